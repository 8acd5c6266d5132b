cocktail_module(cli PUBLIC cocktail_studies cocktail_audio cocktail_dsp cocktail_nn CLI11::CLI11)
set_source_files_properties(versions.cpp PROPERTIES COMPILE_DEFINITIONS COCKTAIL_VERSION="${PROJECT_VERSION}")

add_executable(cocktail ../main.cpp)
target_link_libraries(cocktail PRIVATE cocktail_cli)
