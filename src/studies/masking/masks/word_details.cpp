#include "studies/masking/masks/word_details.hpp"

#include <cmath>

#include "stats/correlation.hpp"
#include "studies/masking/masks/overlap.hpp"

namespace cocktail::masking {
namespace {

double decibels(double energy, double reference) {
  return energy > 0 && reference > 0 ? 10 * std::log10(energy / reference) : stats::kUndefined;
}

}  // namespace

Levels levels_of(const Stimulus& stimulus, const words::ListedWord& word) {
  double own = 0;
  double rival = 0;
  double samples = 0;
  for (const words::Interval& occurrence : word.occurrences) {
    const Span span = span_of(occurrence);
    own += energy_of(stimulus.story(word.story - 1, span));
    rival += energy_of(stimulus.story(2 - word.story, span));
    samples += static_cast<double>(span.end - span.begin);
  }
  return {decibels(own, samples), decibels(own, rival)};
}

store::Dataset measure_levels(const Sounds& sounds, Words words) {
  std::vector<double> level_db;
  std::vector<double> against_rival_db;
  for (const words::ListedWord& word : words) {
    const Levels levels = levels_of(Stimulus::without_noise(sounds.pair_of(word)), word);
    level_db.push_back(levels.level_db);
    against_rival_db.push_back(levels.against_rival_db);
  }
  return store::Dataset()
      .array("word_level", level_db, {{"word", words.size()}}, "dB")
      .array("word_level_against_rival", against_rival_db, {{"word", words.size()}}, "dB");
}

store::Dataset make_example(Stimulus& stimulus, Span span, Point point) {
  Cochlea cochlea(stimulus, point.channels);
  const Frames frames = frames_of(span, hop_samples(point.window_ms), stimulus.length());
  const auto energies = sum_frames(cochlea.blocks(frames.span(), frames.hop), frames).energies;
  const Criteria criterion(std::array{point.lc_db});

  std::vector<float> energy;
  for (const std::vector<float>& signal : energies) energy.insert(energy.end(), signal.begin(), signal.end());
  const std::vector<float>& noise = energies[2];
  std::vector<uint8_t> mask(2 * noise.size());
  for (size_t unit = 0; unit < mask.size(); ++unit) {
    mask[unit] = criterion.exceeded(energy_ratio(energy[unit], noise[unit % noise.size()]));
  }
  std::vector<double> time_s(frames.count);
  for (int64_t frame = 0; frame < frames.count; ++frame) {
    time_s[frame] = static_cast<double>((frames.first + frame + 1) * frames.hop) / kRateHz;
  }
  const store::Dimension time{"time", time_s.size()}, frequency{"frequency", cochlea.centres_hz().size()};
  return store::Dataset()
      .scale("signal", std::vector<std::string>{"story 1", "story 2", "noise"})
      .index_scale("story", 2, 1)
      .scale("time", time_s, "s")
      .scale("frequency", cochlea.centres_hz(), "Hz")
      .array("example_energy", energy, {{"signal", 3}, time, frequency})
      .array("example_mask", mask, {{"story", 2}, time, frequency});
}

}  // namespace cocktail::masking
