cocktail_module(studies PUBLIC cocktail_config cocktail_engine PRIVATE ${CMAKE_DL_LIBS})

# cocktail_study(NAME libraries...) builds studies/NAME, which registry.cpp lists.
function(cocktail_study name)
  cocktail_module(studies/${name} PUBLIC cocktail_config cocktail_engine ${ARGN})
  target_link_libraries(cocktail_studies PUBLIC cocktail_${name})
endfunction()

cocktail_study(gdmm Eigen3::Eigen hwy::hwy)
cocktail_study(masking cocktail_dsp cocktail_speech cocktail_stats cocktail_story cocktail_words)

# All that needs LibTorch goes into one module, which takes the rest of our code from the program that loads it.
cocktail_module(studies/attention PUBLIC cocktail_config cocktail_engine cocktail_nn cocktail_speech
  PRIVATE cocktail_dsp cocktail_words torch)
add_library(cocktail_networks MODULE)
foreach(part cocktail_attention cocktail_nn)
  set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${part} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-semantic-interposition>)
  target_sources(cocktail_networks PRIVATE $<TARGET_OBJECTS:${part}>)
endforeach()
target_link_libraries(cocktail_networks PRIVATE torch hwy::hwy fmt::fmt)
set_target_properties(cocktail_networks PROPERTIES LINKER_LANGUAGE CXX LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
