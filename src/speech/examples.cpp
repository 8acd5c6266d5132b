#include "speech/examples.hpp"

#include <algorithm>
#include <cmath>

namespace cocktail::speech {
namespace {

constexpr size_t kMostMaskers = 8;
/// Noise is within this much of a masking talker's level.
constexpr double kNoiseRangeDb = 15;

double amplitude_of(double db) { return std::pow(10, db / 20); }

}  // namespace

ExampleDrawer::ExampleDrawer(std::vector<int64_t> lengths, Recipe recipe)
    : lengths_(std::move(lengths)), recipe_(std::move(recipe)) {
  double sum = 0;
  for (const int64_t length : lengths_) cumulative_weights_.push_back(sum += std::sqrt(length));
}

int64_t ExampleDrawer::draw_talker(Random& random) const {
  return std::ranges::lower_bound(cumulative_weights_, random.uniform() * cumulative_weights_.back()) -
         cumulative_weights_.begin();
}

std::pair<Excerpt, Excerpt> ExampleDrawer::draw_excerpts(int64_t talker, Random& random) const {
  for (;;) {
    const size_t speed = random.below(recipe_.excerpt_samples.size());
    const int64_t samples = recipe_.excerpt_samples[speed];
    const int64_t spare = lengths_[talker] - 2 * samples;
    if (spare < 0) continue;
    // Two places within the speech that the excerpts leave over. The later one then moves on past the earlier
    // excerpt.
    const auto first = static_cast<int64_t>(random.below(spare + 1));
    const auto second = static_cast<int64_t>(random.below(spare + 1));
    return {{talker, speed, first + (first > second ? samples : 0)},
            {talker, speed, second + (first > second ? 0 : samples)}};
  }
}

std::array<Example, 2> ExampleDrawer::draw(RandomKey key) const {
  Random random(key);
  const auto [target, cue] = draw_excerpts(draw_talker(random), random);
  Example example{target, cue};
  const double ratio_db = std::lerp(recipe_.min_tmr_db, recipe_.max_tmr_db, random.uniform());
  const double noise = amplitude_of(kNoiseRangeDb * (2 * random.uniform() - 1));
  if (random.uniform() < recipe_.noise) example.noise_level = noise;
  std::vector<Excerpt> maskers_cues;
  do {
    // Neither target may mask itself.
    int64_t talker = target.talker;
    while (talker == target.talker || (!maskers_cues.empty() && talker == maskers_cues[0].talker))
      talker = draw_talker(random);
    const auto [masker, its_cue] = draw_excerpts(talker, random);
    example.maskers.push_back(masker);
    maskers_cues.push_back(its_cue);
  } while (example.maskers.size() < std::min(kMostMaskers, lengths_.size() - 1) &&
           random.uniform() < recipe_.further_talkers);

  // The target goes up by half of the ratio, and the maskers, whose powers add, go down by half.
  example.target.level = amplitude_of(ratio_db / 2);
  const double gain =
      amplitude_of(-ratio_db / 2) / std::hypot(std::sqrt(example.maskers.size()), example.noise_level);
  for (Excerpt& masker : example.maskers) masker.level = gain;
  example.noise_level *= gain;

  std::array both = {example, example};
  std::swap(both[1].target, both[1].maskers[0]);
  both[1].cue = maskers_cues[0];
  for (Example& one : both) one.cued = random.uniform() >= recipe_.uncued;
  return both;
}

}  // namespace cocktail::speech
