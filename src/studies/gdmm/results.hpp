#pragma once

#include <ostream>
#include <vector>

#include "store/writer.hpp"
#include "studies/gdmm/settings.hpp"

namespace cocktail::gdmm {

/// NaN where a task has not finished.
struct Scores {
  /// Attention × repeat × mixing fraction × curve.
  std::vector<double> error;
  std::vector<double> signal_choice;
  /// Attention × repeat × curve: the error without a confounder.
  std::vector<double> baseline_error;
};

/// Writes /gdmm, and a few lines for the terminal.
void write_results(const Settings& settings, const Scores& scores, store::Writer& results,
                   std::ostream& summary);

}  // namespace cocktail::gdmm
