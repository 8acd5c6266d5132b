#include "studies/attention/summary.hpp"

#include <algorithm>
#include <cmath>

namespace cocktail::attention {

void AmiTable::add(const VariantPlan& variant, const std::vector<float>& ami) {
  const size_t stages = variant.variant.stages.size();
  const auto cell = [&](const std::vector<uint8_t>& gated) {
    double sum = 0;
    int count = 0;
    for (size_t i = 0; i < ami.size(); ++i) {
      if (std::isnan(ami[i]) || variant.conditions[i / trials_ % variant.conditions.size()].gated != gated)
        continue;
      sum += ami[i];
      ++count;
    }
    return count == 0 ? fmt::format("{:>7}", "-") : fmt::format("{:7.2f}", sum / count);
  };
  std::string alone;
  std::string and_above;
  for (size_t stage = 0; stage < stages; ++stage) {
    std::vector<uint8_t> gated(stages);
    gated[stage] = 1;
    alone += cell(gated);
    std::fill(gated.begin() + static_cast<ptrdiff_t>(stage), gated.end(), 1);
    and_above += cell(gated);
  }
  rows_ += fmt::format("{:<9}{:<22}{}\n", variant.variant.name(), "this stage and above", and_above);
  rows_ += fmt::format("{:<9}{:<22}{}\n", "", "this stage alone", alone);
  stages_ = std::max(stages_, stages);
}

std::string AmiTable::text() const {
  if (rows_.empty()) return {};
  std::string heading = fmt::format("{:<9}{:<22}", "variant", "attention at");
  for (size_t stage = 1; stage <= stages_; ++stage)
    heading += fmt::format("{:>7}", fmt::format("S{}", stage));
  return fmt::format("\nMean AMI by stage, over {} trials\n{}\n{}\n", trials_, heading, rows_);
}

}  // namespace cocktail::attention
