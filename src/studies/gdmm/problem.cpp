#include "studies/gdmm/problem.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "studies/gdmm/sizes.hpp"

namespace cocktail::gdmm {
namespace {

constexpr int kSignals = 2;
/// Each mean's distance from both axes. It and the default rotation were fitted to the paper's baselines.
constexpr double kSpacing = 1.75;

}  // namespace

std::vector<float> draw_rows(const Generator& generator, size_t rows, RandomKey key) {
  const double angle = generator.rotation_deg * std::numbers::pi / 180;
  const double cosine = std::cos(angle), sine = std::sin(angle);
  const double signal_deviation = std::sqrt(1 + kSpacing * kSpacing);
  Random random(key);
  std::vector<float> table(rows * kFeatures);
  for (size_t row = 0; row < rows; ++row) {
    const double corner = random.below(2) == 0 ? kSpacing : -kSpacing;
    const double x = corner + random.normal();
    const double y = (class_of(row) == 0 ? corner : -corner) + random.normal();
    table[row] = cosine * x - sine * y;
    table[rows + row] = sine * x + cosine * y;
    for (int feature = kSignals; feature < kFeatures; ++feature) {
      const double copy = generator.noisy_copies ? table[feature % kSignals * rows + row] : 0;
      table[feature * rows + row] = copy + signal_deviation * random.normal();
    }
  }
  return table;
}

std::vector<double> confound(std::span<const float> table, MixingMode mode, double fraction, RandomKey key) {
  const size_t rows = table.size() / kFeatures;
  Random random(key);
  std::vector<size_t> partners(rows);
  for (size_t row = 0; row < rows; ++row) partners[row] = random_row_of(1 - class_of(row), rows, random);

  std::vector<double> mixed(table.size());
  for (int feature = 0; feature < kFeatures; ++feature) {
    const bool in_gist = std::ranges::find(kGist, feature) != kGist.end();
    const bool spared = mode == (in_gist ? MixingMode::kCandidates : MixingMode::kGist);
    const auto column = table.subspan(feature * rows, rows);
    for (size_t row = 0; row < rows; ++row) {
      double share = spared ? 0 : fraction;
      if (mode == MixingMode::kSwap) share = random.uniform() < fraction ? 1 : 0;
      mixed[feature * rows + row] = (1 - share) * column[row] + share * column[partners[row]];
    }
  }
  return mixed;
}

}  // namespace cocktail::gdmm
