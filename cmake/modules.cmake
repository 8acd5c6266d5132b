add_library(cocktail_options INTERFACE)
target_include_directories(cocktail_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(cocktail_options INTERFACE
  $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wno-missing-field-initializers -fno-math-errno>
  $<$<AND:$<COMPILE_LANGUAGE:CXX>,$<STREQUAL:$<TARGET_PROPERTY:TYPE>,SHARED_LIBRARY>>:-fno-semantic-interposition>)
# Clang leaves the sanitizers' functions for the executable to define.
if(NOT CMAKE_CXX_FLAGS MATCHES -fsanitize)
  target_link_options(cocktail_options INTERFACE LINKER:--no-undefined)
endif()
# Each library was checked as it was linked. What it needs in turn, such as a site's MPI or CUDA, may lie where only its
# own run path leads, and conda's linker does not follow those.
target_link_options(cocktail_options INTERFACE LINKER:--allow-shlib-undefined)

# cocktail_module(FOLDER [STATIC] [PUBLIC targets...] [PRIVATE targets...]) makes the library cocktail_<last part of
# FOLDER> from the folder's sources. It is shared, so that the program and the networks use one copy, and it fails to
# link if it calls a folder that is not among those targets or below them. STATIC is for what only the program uses.
function(cocktail_module folder)
  cmake_parse_arguments(module STATIC "" "" ${ARGN})
  cmake_path(GET folder FILENAME name)
  set(search GLOB)
  if(folder MATCHES ^studies/)
    set(search GLOB_RECURSE)
  endif()
  file(${search} sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  if(module_STATIC)
    add_library(cocktail_${name} STATIC ${sources})
  else()
    add_library(cocktail_${name} SHARED ${sources})
    set_target_properties(cocktail_${name} PROPERTIES
      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib VISIBILITY_INLINES_HIDDEN ON
      INSTALL_RPATH "$ORIGIN;${TORCH_INSTALL_PREFIX}/lib" INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS cocktail_${name} DESTINATION lib/cocktail)
  endif()
  target_link_libraries(cocktail_${name} PUBLIC cocktail_options ${module_UNPARSED_ARGUMENTS})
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
