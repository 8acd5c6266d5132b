# Writes the version, with the commit if SOURCE is a git checkout, as a string literal in OUTPUT. It runs at every
# build, and leaves the file alone if nothing has changed.
execute_process(COMMAND git --git-dir=${SOURCE}/.git describe --always --dirty
  WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(commit)
  string(APPEND VERSION "+${commit}")
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "\"${VERSION}\"\n")
