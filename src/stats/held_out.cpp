#include "stats/held_out.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "stats/correlation.hpp"

namespace cocktail::stats {
namespace {

using Values = std::vector<double>;

constexpr size_t kFolds = 5;
constexpr size_t kDeals = 20;
/// A sum of squares that is no more than rounding.
constexpr double kConstant = 1e-18;
/// Keeps rounding from telling two equal families apart.
constexpr double kLeastError = 1e-9;
/// The variance of r takes the predictions as given. But each observation also helps to predict the others,
/// and to choose the predictor. In simulations that raises the variance up to this many times, where the
/// families are about equally good.
constexpr double kReuse = 2.5;

/// Both sides have the same strata.
struct Split {
  Strata training;
  Strata test;
};

/// Deals each stratum round the folds, so that one of two or more members always has some for training.
std::array<Split, kFolds> deal(Strata strata, Random& random) {
  std::array<Split, kFolds> splits;
  splits.fill({Strata(strata.size()), Strata(strata.size())});
  size_t dealt = 0;
  for (size_t stratum = 0; stratum < strata.size(); ++stratum) {
    random.shuffle(std::span(strata[stratum]));
    for (const size_t member : strata[stratum]) {
      for (size_t fold = 0; fold < kFolds; ++fold)
        (fold == dealt % kFolds ? splits[fold].test : splits[fold].training)[stratum].push_back(member);
      ++dealt;
    }
  }
  return splits;
}

double mean_of(std::span<const double> values, const std::vector<size_t>& members) {
  double sum = 0;
  for (const size_t member : members) sum += values[member];
  return sum / static_cast<double>(members.size());
}

/// Writes how far each test value lies from its stratum's mean in training, which is itself less certain in a
/// small stratum. A mean over all members would let the test values into the training.
void write_deviations(std::span<const double> values, const Split& split, double factor, Values& deviations) {
  for (size_t stratum = 0; stratum < split.test.size(); ++stratum) {
    const double mean = mean_of(values, split.training[stratum]);
    const auto count = static_cast<double>(split.training[stratum].size());
    for (const size_t member : split.test[stratum])
      deviations[member] = factor * std::sqrt(count / (count + 1)) * (values[member] - mean);
  }
}

void normalise(Values& values) {
  const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
  for (double& value : values) value = squares > kConstant ? value / std::sqrt(squares) : 0;
}

/// Gathers one family's results over the splits.
class Family {
 public:
  Family(std::span<const double> predictors, size_t observations)
      : predictors_(predictors),
        count_(predictors.size() / observations),
        transposed_(predictors.size()),
        predictions_(observations),
        result_{0, Values(count_), 0} {
    for (size_t i = 0; i < predictors.size(); ++i)
      transposed_[i % observations * count_ + i / observations] = predictors[i];
  }

  void predict(const Split& split, std::span<const double> scores) {
    const auto [squares, products] = moments(split.training, scores);
    size_t best = count_;
    double most = -1;
    for (size_t i = 0; i < count_; ++i) {
      if (squares[i] <= kConstant || products[i] * products[i] / squares[i] <= most) continue;
      most = products[i] * products[i] / squares[i];
      best = i;
    }
    if (best == count_) return;
    result_.chosen[best] += 1.0 / (kFolds * kDeals);
    result_.negative += products[best] < 0 ? 1.0 / (kFolds * kDeals) : 0;
    write_deviations(predictors_.subspan(best * scores.size(), scores.size()), split,
                     std::copysign(1 / std::sqrt(squares[best]), products[best]), predictions_);
  }

  /// After all folds of a deal. `outcomes` are the scores' deviations, with a norm of 1. Returns how much
  /// each observation raises r; the sum of those squared is the variance of r.
  Values judge(const Values& outcomes) {
    Values influence = std::exchange(predictions_, Values(outcomes.size()));
    normalise(influence);
    const double r = correlation_of(influence, outcomes);
    result_.correlation += r / kDeals;
    std::ranges::transform(influence, outcomes, influence.begin(),
                           [r](double x, double y) { return x * y - r * (x * x + y * y) / 2; });
    return influence;
  }

  HeldOut result() const {
    const bool predicted = std::ranges::any_of(result_.chosen, [](double share) { return share > 0; });
    return predicted ? result_ : HeldOut{kUndefined, Values(count_, kUndefined), kUndefined};
  }

 private:
  /// For each predictor, centred within strata: the sum of its squares, and of its products with the scores.
  std::pair<Values, Values> moments(const Strata& strata, std::span<const double> scores) const {
    Values squares(count_), products(count_), means(count_);
    for (const std::vector<size_t>& members : strata) {
      std::ranges::fill(means, 0);
      for (const size_t member : members) {
        for (size_t i = 0; i < count_; ++i) means[i] += transposed_[member * count_ + i];
      }
      for (double& mean : means) mean /= static_cast<double>(members.size());
      const double mean_score = mean_of(scores, members);
      for (const size_t member : members) {
        const double score = scores[member] - mean_score;
        for (size_t i = 0; i < count_; ++i) {
          const double value = transposed_[member * count_ + i] - means[i];
          squares[i] += value * value;
          products[i] += value * score;
        }
      }
    }
    return {squares, products};
  }

  std::span<const double> predictors_;
  size_t count_;
  /// (observation, predictor).
  Values transposed_;
  Values predictions_;
  HeldOut result_;
};

}  // namespace

HeldOutComparison compare_held_out(const std::array<std::span<const double>, 2>& families,
                                   std::span<const double> scores, const Strata& strata, RandomKey key) {
  const size_t count = count_members(strata);
  const bool enough = count >= strata.size() + kFewestHeldOut && !standardise(scores, strata).empty();
  std::array both = {Family(families[0], scores.size()), Family(families[1], scores.size())};
  Random random(key);
  Values outcomes(scores.size());
  double squares = 0;
  for (size_t round = 0; enough && round < kDeals; ++round) {
    for (const Split& split : deal(strata, random)) {
      write_deviations(scores, split, 1, outcomes);
      for (Family& family : both) family.predict(split, scores);
    }
    normalise(outcomes);
    const Values first = both[0].judge(outcomes), second = both[1].judge(outcomes);
    for (size_t i = 0; i < first.size(); ++i) squares += std::pow(first[i] - second[i], 2) / kDeals;
  }

  const int64_t freedom = static_cast<int64_t>(count - strata.size()) - 2;
  const double error =
      std::sqrt(kReuse * squares * static_cast<double>(count) / static_cast<double>(freedom));
  const std::array results = {both[0].result(), both[1].result()};
  const double difference = results[0].correlation - results[1].correlation;
  return {results, difference, student_interval(difference, std::max(error, kLeastError), freedom)};
}

}  // namespace cocktail::stats
