#include "speech/noise.hpp"

#include <Eigen/Core>
#include <cmath>
#include <numeric>

#include "dsp/shaped_noise.hpp"

namespace cocktail::speech {

double rms_of(std::span<const float> samples) {
  const Eigen::Map<const Eigen::ArrayXf> values(samples.data(), std::ssize(samples));
  return std::sqrt(values.square().mean());
}

std::vector<float> speech_shaped_noise(const std::vector<std::span<const float>>& talkers, size_t samples,
                                       RandomKey key) {
  constexpr size_t kMostSamples = 200'000;
  Eigen::ArrayXd sum = Eigen::ArrayXd::Zero(dsp::kShapingTaps / 2 + 1);
  for (const std::span<const float> speech : talkers) {
    const std::vector<double> own =
        dsp::long_term_spectrum(speech.first(std::min(speech.size(), kMostSamples)));
    const Eigen::Map<const Eigen::ArrayXd> spectrum(own.data(), sum.size());
    sum += spectrum / std::accumulate(own.begin(), own.end(), 0.0);
  }
  return dsp::ShapedNoise(dsp::shaping_taps({sum.data(), static_cast<size_t>(sum.size())}), key)
      .samples(0, samples);
}

}  // namespace cocktail::speech
