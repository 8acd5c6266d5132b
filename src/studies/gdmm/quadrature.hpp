#pragma once

#include <vector>

namespace cocktail::gdmm {

struct Node {
  float position;
  float weight;
};

/// The Gauss–Hermite rule for the mean of f(z) over a standard normal z: Σ weight · f(position).
std::vector<Node> gauss_hermite(int count);

}  // namespace cocktail::gdmm
