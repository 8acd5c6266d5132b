#include "studies/masking/predictors/predictors.hpp"

#include <cmath>

#include "dsp/stoi.hpp"
#include "studies/masking/masks/cochleagram.hpp"
#include "studies/masking/masks/word_details.hpp"

namespace cocktail::masking {
namespace {

/// Glimpses are counted at the paper's starting point, so that they need no search.
constexpr size_t kGlimpseChannels = 32;
constexpr double kGlimpseWindowMs = 20;
/// 3 dB.
constexpr float kGlimpseRatio = 1.9952623F;
/// STOI takes in 200 ms on either side of a word.
constexpr int64_t kContextSamples = kRateHz / 5;

double glimpse_share(const Stimulus& stimulus, size_t target, Span word, const dsp::Gammatone& bank) {
  const Frames frames = frames_of(word, hop_samples(kGlimpseWindowMs), stimulus.length());
  const Span span = with_warm_up(frames.span(), frames.hop);
  const std::vector<float> own = bank.block_energies(stimulus.story(target, span), frames.hop);
  const std::vector<float> rival = bank.block_energies(stimulus.story(1 - target, span), frames.hop);
  const size_t units = frames.count * kGlimpseChannels;
  double glimpsed = 0;
  for (size_t next = own.size() - units; next < own.size(); ++next) {
    const size_t first = next - kGlimpseChannels;  // A frame is two blocks.
    glimpsed += own[first] + own[next] > kGlimpseRatio * (rival[first] + rival[next]) ? 1 : 0;
  }
  return glimpsed / static_cast<double>(units);
}

dsp::Intelligibility intelligibility_of(const Stimulus& stimulus, size_t target, Span word) {
  const Span span = {std::max<int64_t>(word.begin - kContextSamples, 0),
                     std::min(word.end + kContextSamples, stimulus.length())};
  const std::vector<float> clean = stimulus.story(target, span);
  std::vector<float> mixture = stimulus.story(1 - target, span);
  std::ranges::transform(mixture, clean, mixture.begin(), std::plus());
  return dsp::intelligibility(clean, mixture);
}

}  // namespace

std::vector<double> measure_predictors(const Sounds& sounds, Words words, const MaskSettings& settings,
                                       const std::function<void(double)>& progress) {
  const dsp::Gammatone bank(dsp::erb_centres(kGlimpseChannels, settings.low_hz, settings.high_hz), kRateHz);
  std::vector<double> values(kPredictors.size() * words.size());
  for (size_t index = 0; index < words.size(); ++index) {
    progress(static_cast<double>(index) / static_cast<double>(words.size()));
    const words::ListedWord& word = words[index];
    const Stimulus stimulus = Stimulus::without_noise(sounds.pair_of(word));
    double glimpses = 0;
    dsp::Intelligibility sums{};
    double long_enough = 0;
    for (const words::Interval& occurrence : word.occurrences) {
      glimpses += glimpse_share(stimulus, word.story - 1, span_of(occurrence), bank);
      const auto [stoi, estoi] = intelligibility_of(stimulus, word.story - 1, span_of(occurrence));
      if (std::isnan(stoi)) continue;
      sums = {sums.stoi + stoi, sums.estoi + estoi};
      ++long_enough;
    }
    const std::array own = {levels_of(stimulus, word).against_rival_db,
                            glimpses / static_cast<double>(word.occurrences.size()), sums.stoi / long_enough,
                            sums.estoi / long_enough};
    for (size_t predictor = 0; predictor < own.size(); ++predictor)
      values[predictor * words.size() + index] = own[predictor];
  }
  return values;
}

}  // namespace cocktail::masking
