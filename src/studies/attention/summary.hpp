#pragma once

#include "studies/attention/plan.hpp"

namespace cocktail::attention {

/// Mean AMI by stage, for the terminal.
class AmiTable {
 public:
  /// `mean_ami` has a value for each condition, NaN if none of its trials has finished.
  void add(const std::string& label, const VariantPlan& variant, std::span<const float> mean_ami);
  /// Empty if nothing was added.
  std::string text(int64_t trials) const;

 private:
  struct Row {
    std::string label;
    std::string and_above;
    std::string alone;
    std::string left_out;
  };

  std::vector<Row> rows_;
  size_t stages_ = 0;
  size_t width_ = 9;
};

}  // namespace cocktail::attention
