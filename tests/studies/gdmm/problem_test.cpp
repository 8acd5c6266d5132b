#include "studies/gdmm/problem.hpp"

#include <cmath>

#include "studies/gdmm/settings.hpp"
#include "support/helpers.hpp"

namespace cocktail::gdmm {
namespace {

using test::refuses;

constexpr size_t kRows = 40'001;

/// The mean product of two features over the rows of one class.
double moment(const std::vector<float>& table, int label, int a, int b) {
  double sum = 0;
  for (size_t row = label; row < kRows; row += 2) sum += table[a * kRows + row] * table[b * kRows + row];
  return 2 * sum / kRows;
}

TEST(GdmmGenerator, TurnsThePatternAnticlockwise) {
  // 45° takes class 0 from the diagonal to the vertical axis, and class 1 to the horizontal.
  const auto table = draw_rows({45, false}, kRows, RandomKey(1));
  const double along = 1 + 2 * 1.75 * 1.75;
  EXPECT_NEAR(moment(table, 0, 0, 0), 1, 0.05);
  EXPECT_NEAR(moment(table, 0, 1, 1), along, 0.15);
  EXPECT_NEAR(moment(table, 1, 0, 0), along, 0.15);
  EXPECT_NEAR(moment(table, 0, 7, 7), 4.0625, 0.15);
  EXPECT_NEAR(moment(table, 0, 7, 1), 0, 0.15);
}

TEST(GdmmGenerator, CopiesHoldSignalAndNoiseOfEqualPower) {
  const auto table = draw_rows({0, true}, kRows, RandomKey(1));
  for (int feature = 2; feature < kFeatures; ++feature) {
    EXPECT_NEAR(moment(table, 0, feature, feature % 2), 4.0625, 0.15);
    EXPECT_NEAR(moment(table, 0, feature, feature), 2 * 4.0625, 0.3);
  }
}

/// Confounds a table in which every value is its row's number.
std::vector<double> confound_numbers(MixingMode mode, double fraction) {
  std::vector<float> table(kRows * kFeatures);
  for (size_t i = 0; i < table.size(); ++i) table[i] = i % kRows;
  return confound(table, mode, fraction, RandomKey(2));
}

TEST(GdmmConfounder, BlendsTheChosenFeaturesWithOneRowOfTheOtherClass) {
  const auto partners = confound_numbers(MixingMode::kAll, 1);
  const auto all = confound_numbers(MixingMode::kAll, 0.25);
  const auto gist = confound_numbers(MixingMode::kGist, 0.25);
  const auto candidates = confound_numbers(MixingMode::kCandidates, 0.25);
  for (size_t i = 0; i < all.size(); ++i) {
    const size_t row = i % kRows, feature = i / kRows;
    const bool in_gist = feature == 0 || feature == 2;
    ASSERT_EQ(std::fmod(row + partners[row], 2), 1);
    ASSERT_EQ(all[i], 0.75 * row + 0.25 * partners[row]);
    ASSERT_EQ(gist[i], in_gist ? all[i] : row);
    ASSERT_EQ(candidates[i], in_gist ? row : all[i]);
  }
}

TEST(GdmmConfounder, SwapsThatFractionOfTheFeatures) {
  const auto partners = confound_numbers(MixingMode::kAll, 1);
  const auto mixed = confound_numbers(MixingMode::kSwap, 0.25);
  double swapped = 0;
  for (size_t i = 0; i < mixed.size(); ++i) {
    ASSERT_TRUE(mixed[i] == partners[i] || mixed[i] == i % kRows);
    swapped += mixed[i] == partners[i] ? 1 : 0;
  }
  EXPECT_NEAR(swapped / mixed.size(), 0.25, 0.004);
}

auto reading(const std::string& section) {
  return [=] {
    const config::Setting gdmm = config::Setting::parse("gdmm: " + section)["gdmm"];
    config::Grid(gdmm, 1'000'000, [&](config::Grid& grid) { read_settings(gdmm, grid); });
  };
}

TEST(GdmmSettings, RefusesWhatCannotBeRun) {
  EXPECT_THAT(reading("{mixing_fraction: 1.5}"), refuses("gdmm.mixing_fraction", "1.5", "0 to 1"));
  EXPECT_THAT(reading("{beta: [0, 1]}"), refuses("gdmm.beta[0]", "0.01 to 10"));
  EXPECT_THAT(reading("{gamma: -1}"), refuses("gdmm.gamma", "0 to inf"));
  EXPECT_THAT(reading("{repeat: 3}"), refuses("gdmm.repeat", "repeats"));
  EXPECT_THAT(reading("{mixing_mode: swop}"), refuses("gdmm.mixing_mode", "swap"));
  EXPECT_THAT(reading("{mixing_mode: [gist, gist]}"), refuses("gdmm.mixing_mode", "gist twice"));
  EXPECT_THAT(reading("{mixing_mode: []}"), refuses("gdmm.mixing_mode", "empty"));
  EXPECT_THAT(reading("{gamma: {from: 1, to: 10000}}"), refuses("110000 tasks", "100000"));
  EXPECT_THAT(reading("{repeats: 1000, test_rows: 100000, rotation_deg: [0, 22]}"),
              refuses("200000000 test rows"));
}

}  // namespace
}  // namespace cocktail::gdmm
