#include "studies/attention/module.hpp"

#include "nn/devices.hpp"

namespace cocktail::attention {

void cocktail_open_module(Module& module) {
  nn::configure_torch();
  module = {make, separate, write_activations};
}

}  // namespace cocktail::attention
