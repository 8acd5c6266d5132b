#include "studies/masking/answers/contrast.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "stats/bootstrap.hpp"
#include "stats/correlation.hpp"

namespace cocktail::masking {
namespace {

using Indices = std::vector<size_t>;
using Values = std::vector<double>;

/// Keeps rounding from telling two equal conditions apart.
constexpr double kLeastError = 1e-9;

Indices first_indices(size_t count) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// One kind of listening, from which listeners and words can be drawn.
class Listening {
 public:
  Listening(Words words, Sheets sheets, const std::string& name, const StrataSettings& settings)
      : words_(words), table_(tabulate(words, sheets, name)), stratum_of_(words.size()) {
    const Values heard = scores(first_indices(listeners()));
    Indices given = first_indices(words.size());
    std::erase_if(given, [&](size_t word) { return std::isnan(heard[word]); });
    for (const Indices& positions : strata_of(words, given, settings)) {
      for (const size_t position : positions) stratum_of_[given[position]] = strata_;
      ++strata_;
    }
    given_ = std::ssize(given);
  }

  int64_t word_count() const { return given_; }
  size_t listeners() const { return table_.hit_rate.size(); }
  bool given(size_t listener, size_t word) const {
    return table_.presentations[listener * words_.size() + word] > 0;
  }
  /// Of a partial correlation over its words.
  int64_t degrees_of_freedom() const { return given_ - static_cast<int64_t>(strata_) - 1; }

  /// Each word's score from the drawn listeners; NaN if none was given it. Ticks count per presentation, or a
  /// stimulus would seem better heard whenever it had more sheets.
  Values scores(const Indices& drawn) const {
    const size_t count = words_.size();
    Values heard(count), presentations(count);
    for (const size_t listener : drawn) {
      for (size_t word = 0; word < count; ++word) {
        heard[word] += table_.ticks[listener * count + word];
        presentations[word] += table_.presentations[listener * count + word];
      }
    }
    for (size_t word = 0; word < count; ++word)
      heard[word] /= presentations[word] * static_cast<double>(words_[word].occurrences.size());
    return heard;
  }

  /// Those of the drawn words that it was given, by stratum. A word stands as often as it was drawn.
  stats::Strata strata(const Indices& drawn) const {
    stats::Strata strata(strata_);
    for (const size_t word : drawn) {
      if (const std::optional<size_t> stratum = stratum_of_[word]) strata[*stratum].push_back(word);
    }
    std::erase(strata, Indices());
    return strata;
  }

 private:
  Words words_;
  ListenerTable table_;
  std::vector<std::optional<size_t>> stratum_of_;
  size_t strata_ = 0;
  int64_t given_;
};

/// Groups the listeners who had the same conditions and stimuli.
stats::Strata by_design(const std::array<Listening, 2>& pair, const stats::Strata& stories) {
  return stats::group_by(pair[0].listeners(), [&](size_t listener) {
    std::vector<bool> given;
    for (const Listening& listening : pair) {
      for (const Indices& story : stories)
        given.push_back(
            std::ranges::any_of(story, [&](size_t word) { return listening.given(listener, word); }));
    }
    return given;
  });
}

}  // namespace

Contrast contrast(const std::array<std::string, 2>& listenings, Words words, Sheets sheets,
                  std::span<const double> overlap, const StrataSettings& settings, int64_t resamples,
                  RandomKey key) {
  const std::array pair = {Listening(words, sheets, listenings[0], settings),
                           Listening(words, sheets, listenings[1], settings)};
  const auto scores_of = [&](const Indices& drawn) {
    return std::array{pair[0].scores(drawn), pair[1].scores(drawn)};
  };
  const auto strata_of = [&](const Indices& drawn) {
    return std::array{pair[0].strata(drawn), pair[1].strata(drawn)};
  };
  const auto difference = [&](const std::array<Values, 2>& scores,
                              const std::array<stats::Strata, 2>& strata) {
    const auto correlation = [&](size_t side) {
      // Where listeners hear different trials, the drawn ones may leave a word without a score.
      const auto unscored = [&](size_t word) { return std::isnan(scores[side][word]); };
      if (settings.of_trials.empty()) return stats::partial_correlation(overlap, scores[side], strata[side]);
      return stats::partial_correlation(overlap, scores[side], stats::without(strata[side], unscored));
    };
    return correlation(0) - correlation(1);
  };
  const auto all_scores = scores_of(first_indices(pair[0].listeners()));
  const auto all_strata = strata_of(first_indices(words.size()));

  // Drawing listeners and words in one resample would count the noise of single ticks three times. Drawn
  // apart they count it twice, which still errs on the safe side.
  const stats::Strata stories = masking::strata_of(words, first_indices(words.size()),
                                                   {.occurrences = false, .of_trials = settings.of_trials});
  const stats::Strata designs = by_design(pair, stories);
  Values over_listeners, over_words;
  Random random(key.child(listenings[0]).child(listenings[1]));
  for (int64_t replicate = 0; replicate < resamples; ++replicate) {
    over_listeners.push_back(difference(scores_of(stats::resample(designs, random)), all_strata));
    over_words.push_back(difference(all_scores, strata_of(stats::resample(stories, random))));
  }
  const double observed = difference(all_scores, all_strata);
  // The bootstrap makes too little of the spread of r among n words, so its standard error is scaled by
  // n / (n - 3). That keeps the test's level with a single listener, where the words give all of the
  // variance.
  const auto n = static_cast<double>(std::min(pair[0].word_count(), pair[1].word_count()));
  const double correction = n / (n - 3);
  const int64_t freedom = std::min(pair[0].degrees_of_freedom(), pair[1].degrees_of_freedom());
  const double error = std::sqrt(stats::variance_of(over_listeners) +
                                 correction * correction * stats::variance_of(over_words));
  return {observed, stats::student_interval(observed, std::max(error, kLeastError), freedom)};
}

}  // namespace cocktail::masking
