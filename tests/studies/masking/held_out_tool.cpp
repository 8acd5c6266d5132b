// held_out_tool RESULTS.h5 STUDIES WORDS STRATA OVERLAP_SLOPE SNR_SLOPE calibrates the held-out comparison.
// Each simulated study draws its words, with replacement, from those of a finished run with the default grid,
// and deals them into strata. It prints as CSV the mean difference, and the shares of studies whose interval
// lies above 0, below 0, above that mean and below it.

#include <fmt/format.h>

#include <cmath>

#include "core/errors.hpp"
#include "core/log.hpp"
#include "stats/correlation.hpp"
#include "store/reader.hpp"
#include "studies/masking/answers/simulation.hpp"
#include "studies/masking/predictors/comparison.hpp"

namespace cocktail::masking {
namespace {

constexpr int kListeners = 15;
/// Of words' and of strata's own effects on the log-odds.
constexpr double kSpread = 0.5;

struct Scenario {
  size_t words;
  size_t strata;
  /// Changes in the log-odds for a standard deviation of temporal overlap at kPlantedPoint, and of the SNR.
  double overlap_slope;
  double snr_slope;
};

/// The columns of a table (row, width).
std::vector<double> columns_of(std::span<const double> table, size_t width, std::span<const size_t> columns) {
  std::vector<double> chosen;
  chosen.reserve(table.size() / width * columns.size());
  for (size_t row = 0; row < table.size(); row += width) {
    for (const size_t column : columns) chosen.push_back(table[row + column]);
  }
  return chosen;
}

class Pool {
 public:
  explicit Pool(const store::Reader& file)
      : overlaps_{file.array<double>("masking/overlap"), file.shape("masking/word")[0]},
        predictors_(file.array<double>("masking/predictor_value")) {
    const Grid grid{file.array<int64_t>("masking/channels"), file.array<double>("masking/window_ms"),
                    file.array<double>("masking/lc_db")};
    const stats::Strata all = stats::one_stratum(overlaps_.words);
    overlap_ = stats::standardise(overlaps_.at(0, grid.nearest(kPlantedPoint)), all);
    snr_ = stats::standardise(std::span(predictors_).first(overlaps_.words), all);
  }

  /// Its comparisons, for both measures.
  std::array<stats::HeldOutComparison, 2> simulate(const Scenario& scenario, RandomKey key) const {
    Random random(key);
    std::vector<size_t> drawn;
    Condition condition{.strata =
                            stats::group_by(scenario.words, [&](size_t i) { return i % scenario.strata; })};
    for (size_t index = 0; index < scenario.words; ++index) {
      const size_t word = drawn.emplace_back(random.below(overlaps_.words));
      const double effect = scenario.overlap_slope * overlap_[word] + scenario.snr_slope * snr_[word];
      const double own = random.normal() + Random(key.child("stratum", index % scenario.strata)).normal();
      const double log_odds = -0.5 + kSpread * own + std::sqrt(overlaps_.words) * effect;
      double heard = 0;
      for (int listener = 0; listener < kListeners; ++listener)
        heard += random.uniform() * (1 + std::exp(-log_odds)) < 1 ? 1 : 0;
      condition.words.push_back(index);
      condition.score.push_back(heard);
    }
    const Overlaps overlaps{columns_of(overlaps_.values, overlaps_.words, drawn), drawn.size()};
    const std::vector<double> predictors = columns_of(predictors_, overlaps_.words, drawn);
    const auto compare = [&](size_t measure) {
      return compare_with_rivals(Analysis(condition, overlaps, measure, key), predictors, key).comparison;
    };
    return {compare(0), compare(1)};
  }

 private:
  Overlaps overlaps_;
  std::vector<double> predictors_;
  /// Standardised.
  std::vector<double> overlap_;
  std::vector<double> snr_;
};

void calibrate(const Pool& pool, int studies, const Scenario& scenario) {
  std::vector<std::array<stats::HeldOutComparison, 2>> all;
  all.reserve(studies);
  for (int study = 0; study < studies; ++study)
    all.push_back(pool.simulate(scenario, RandomKey(1).child("study", study)));
  fmt::print("measure,difference,above_zero,below_zero,above_mean,below_mean\n");
  for (size_t measure = 0; measure < 2; ++measure) {
    double mean = 0;
    for (const auto& study : all) mean += study[measure].difference / studies;
    fmt::print("{},{:.3f}", kMeasures[measure], mean);
    for (const double value : {0.0, mean}) {
      double above = 0, below = 0;
      for (const auto& study : all) {
        above += study[measure].interval.low > value ? 1 : 0;
        below += study[measure].interval.high < value ? 1 : 0;
      }
      fmt::print(",{:.4f},{:.4f}", above / studies, below / studies);
    }
    fmt::print("\n");
  }
}

}  // namespace
}  // namespace cocktail::masking

int main(int argc, char** argv) {
  using namespace cocktail;
  try {
    if (argc != 7)
      throw UserError("usage", "held_out_tool RESULTS.h5 STUDIES WORDS STRATA OVERLAP_SLOPE SNR_SLOPE");
    masking::calibrate(masking::Pool(store::Reader(argv[1])), std::stoi(argv[2]),
                       {std::stoul(argv[3]), std::stoul(argv[4]), std::stod(argv[5]), std::stod(argv[6])});
  } catch (const std::exception& error) {
    log::error(error.what());
    return 2;
  }
}
