#pragma once

#include "studies/attention/plan.hpp"

namespace cocktail::attention {

/// Mean AMI by stage, for the terminal.
class AmiTable {
 public:
  explicit AmiTable(size_t trials) : trials_(trials) {}

  /// `ami` is (repeat, condition, trial), with NaN for what has not finished.
  void add(const VariantPlan& variant, const std::vector<float>& ami);
  /// Empty if nothing was added.
  std::string text() const;

 private:
  size_t trials_;
  size_t stages_ = 0;
  std::string rows_;
};

}  // namespace cocktail::attention
