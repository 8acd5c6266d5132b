#include "studies/attention/summary.hpp"

#include <algorithm>
#include <cmath>

namespace cocktail::attention {

void AmiTable::add(const std::string& label, const VariantPlan& variant, std::span<const float> mean_ami) {
  const std::vector<uint8_t> has_gate = variant.variant.has_gate();
  const auto cell = [&](const std::vector<uint8_t>& gated, size_t stage) {
    const size_t index =
        std::ranges::find(variant.conditions, gated, &Condition::gated) - variant.conditions.begin();
    const bool known = has_gate[stage] != 0 && index < mean_ami.size() && !std::isnan(mean_ami[index]);
    return known ? fmt::format("{:7.2f}", mean_ami[index]) : fmt::format("{:>7}", "-");
  };
  Row row{.label = label};
  for (size_t stage = 0; stage < has_gate.size(); ++stage) {
    std::vector<uint8_t> gated = has_gate;
    gated[stage] = 0;
    row.left_out += cell(gated, stage);
    gated[stage] = has_gate[stage];
    const auto own = gated.begin() + static_cast<ptrdiff_t>(stage);
    std::fill(gated.begin(), own, 0);
    row.and_above += cell(gated, stage);
    std::fill(own + 1, gated.end(), 0);
    row.alone += cell(gated, stage);
  }
  rows_.push_back(row);
  stages_ = std::max(stages_, has_gate.size());
  width_ = std::max(width_, label.size() + 2);
}

std::string AmiTable::text(int64_t trials) const {
  if (rows_.empty()) return {};
  std::string text = fmt::format("\nMean AMI by stage, over {} trials\n", trials);
  const auto line = [&](const std::string& label, const char* what, const std::string& cells) {
    text += fmt::format("{:<{}}{:<22}{}\n", label, width_, what, cells);
  };
  std::string heading;
  for (size_t stage = 1; stage <= stages_; ++stage)
    heading += fmt::format("{:>7}", fmt::format("S{}", stage));
  line("variant", "attention at", heading);
  for (const Row& row : rows_) {
    line(row.label, "this stage and above", row.and_above);
    line("", "this stage alone", row.alone);
    line("", "all but this stage", row.left_out);
  }
  return text + '\n';
}

}  // namespace cocktail::attention
