#pragma once

#include "studies/attention/separation/activations.hpp"
#include "studies/attention/separation/separation.hpp"
#include "studies/attention/study.hpp"

namespace cocktail::attention {

/// The program opens this folder's library late, so that only commands with networks wait for LibTorch to
/// load. These are the ways into it.
struct Module {
  decltype(&attention::make) make;
  decltype(&attention::separate) separate;
  decltype(&attention::write_activations) write_activations;
};

/// Call it once.
extern "C" void cocktail_open_module(Module& module);

}  // namespace cocktail::attention
