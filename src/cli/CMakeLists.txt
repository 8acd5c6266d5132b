cocktail_module(cli STATIC PUBLIC cocktail_studies cocktail_experiment cocktail_audio cocktail_dsp CLI11::CLI11)
set_source_files_properties(versions.cpp PROPERTIES COMPILE_DEFINITIONS COCKTAIL_TORCH_VERSION="${Torch_VERSION}")

set(version_file ${CMAKE_CURRENT_BINARY_DIR}/version.inc)
set(write_version ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DVERSION=${PROJECT_VERSION}
  -DOUTPUT=${version_file} -P ${PROJECT_SOURCE_DIR}/cmake/version.cmake)
execute_process(COMMAND ${write_version})  # The linters need it before any build.
add_custom_target(cocktail_version COMMAND ${write_version} BYPRODUCTS ${version_file})
add_dependencies(cocktail_cli cocktail_version)
target_include_directories(cocktail_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

add_executable(cocktail ../main.cpp)
target_link_libraries(cocktail PRIVATE cocktail_cli)
