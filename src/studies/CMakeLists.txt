cocktail_module(studies STATIC PUBLIC cocktail_config cocktail_engine PRIVATE ${CMAKE_DL_LIBS})

# cocktail_study(NAME libraries...) builds studies/NAME, which registry.cpp lists.
function(cocktail_study name)
  cocktail_module(studies/${name} STATIC PUBLIC cocktail_config cocktail_engine ${ARGN})
  target_link_libraries(cocktail_studies PUBLIC cocktail_${name})
endfunction()

cocktail_study(gdmm Eigen3::Eigen hwy::hwy)
cocktail_study(masking cocktail_dsp cocktail_speech cocktail_stats cocktail_story cocktail_words)

# LibTorch is slow to load, so nothing links this study: the program opens it when it is needed.
cocktail_module(studies/attention PUBLIC cocktail_config cocktail_engine cocktail_models cocktail_speech
  PRIVATE cocktail_words torch)
add_dependencies(cocktail_studies cocktail_attention)
