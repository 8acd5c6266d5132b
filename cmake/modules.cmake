add_library(cocktail_options INTERFACE)
target_include_directories(cocktail_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(cocktail_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers -fno-math-errno>)

# cocktail_module(FOLDER [PUBLIC targets...] [PRIVATE targets...]) makes the library cocktail_<last part of
# FOLDER> from the folder's sources. Static libraries make executables link FFTW directly, ahead of the
# look-alike in LibTorch's MKL.
function(cocktail_module folder)
  cmake_path(GET folder FILENAME name)
  set(glob GLOB)
  if(folder MATCHES "^studies/")
    set(glob GLOB_RECURSE)  # A study is one library, with its subfolders.
  endif()
  file(${glob} sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  add_library(cocktail_${name} STATIC ${sources})
  target_link_libraries(cocktail_${name} PUBLIC cocktail_options ${ARGN})
endfunction()

# cocktail_embed(TARGET files...) lets the target's sources include each text file, as a string literal, under the
# name FILE.inc. That happens at configure time, because the linters need it before any build.
function(cocktail_embed target)
  foreach(file ${ARGN})
    file(READ ${file} text)
    file(CONFIGURE OUTPUT embedded/${file}.inc CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
  endforeach()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
endfunction()
