#include "dsp/stoi.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <vector>

#include "dsp/fft.hpp"
#include "dsp/stoi_resampler.hpp"

namespace cocktail::dsp {
namespace {

constexpr double kRateHz = 10'000;
constexpr size_t kFrame = 256;
constexpr size_t kHop = kFrame / 2;
constexpr size_t kFftSize = 512;
/// Thirds of an octave, from this centre up.
constexpr size_t kBands = 15;
constexpr double kLowestHz = 150;
/// 384 ms.
constexpr size_t kSegmentFrames = 30;
/// A frame with less of the loudest one's energy is silent: 40 dB.
constexpr float kSilence = 1e-4F;
/// The degraded envelope is clipped at this many times the clean one: 1 + 10^(15/20).
constexpr float kClipping = 6.623413F;
/// Added to norms, so that what is constant correlates 0.
constexpr float kTiny = 1e-15F;

/// Amplitudes. The last is 0, and pads them to whole vectors.
using Bands = std::array<float, kBands + 1>;
using Segment = std::array<Bands, kSegmentFrames>;

/// A symmetric Hann window without its zeros.
const std::vector<float>& window() {
  static const std::vector<float> padded = periodic_hann(kFrame + 1);
  static const std::vector<float> values(padded.begin() + 1, padded.end());
  return values;
}

/// As in the authors' code, a frame that ends on the last sample is left out.
size_t count_frames(size_t samples) { return samples > kFrame ? (samples - kFrame + kHop - 1) / kHop : 0; }

std::vector<size_t> sounding_frames(std::span<const float> clean) {
  const std::vector<float>& weights = window();
  std::vector<float> energies(count_frames(clean.size()));
  std::vector<size_t> frames;
  if (energies.empty()) return frames;
  for (size_t frame = 0; frame < energies.size(); ++frame) {
    energies[frame] = std::transform_reduce(weights.begin(), weights.end(), &clean[frame * kHop], 0.0F,
                                            std::plus(), [](float w, float x) { return w * x * w * x; });
  }
  const float threshold = kSilence * std::ranges::max(energies);
  for (size_t frame = 0; frame < energies.size(); ++frame) {
    if (energies[frame] > threshold) frames.push_back(frame);
  }
  return frames;
}

std::vector<float> overlap_add(std::span<const float> samples, std::span<const size_t> frames) {
  const std::vector<float>& weights = window();
  std::vector<float> joined((frames.size() + 1) * kHop);
  for (size_t index = 0; index < frames.size(); ++index) {
    for (size_t i = 0; i < kFrame; ++i)
      joined[index * kHop + i] += weights[i] * samples[frames[index] * kHop + i];
  }
  return joined;
}

std::vector<Bands> band_envelopes(std::span<const float> samples) {
  std::array<size_t, kBands + 1> edges{};
  for (size_t band = 0; band <= kBands; ++band)
    edges[band] =
        std::lround(kLowestHz * std::exp2((static_cast<double>(band) - 0.5) / 3) * kFftSize / kRateHz);
  thread_local RealFft fft(kFftSize);  // Planning it would take longer than a word's transforms.
  const auto bins = fft.spectrum();
  std::vector<Bands> envelopes(count_frames(samples.size()));
  for (size_t frame = 0; frame < envelopes.size(); ++frame) {
    std::ranges::transform(window(), samples.subspan(frame * kHop, kFrame), fft.signal().begin(),
                           std::multiplies());
    fft.forward();
    for (size_t band = 0; band < kBands; ++band) {
      float energy = 0;
      for (size_t bin = edges[band]; bin < edges[band + 1]; ++bin)
        energy += bins[bin].real() * bins[bin].real() + bins[bin].imag() * bins[bin].imag();
      envelopes[frame][band] = std::sqrt(energy);
    }
  }
  return envelopes;
}

/// For each band, the sum over frames of a × b.
Bands products(const Segment& a, const Segment& b) {
  Bands sums{};
  for (size_t frame = 0; frame < kSegmentFrames; ++frame) {
    for (size_t band = 0; band < sums.size(); ++band) sums[band] += a[frame][band] * b[frame][band];
  }
  return sums;
}

/// Gives each band a mean of 0 and a norm of 1 over time.
Segment standardised(Segment segment) {
  Bands sums{};
  for (const Bands& frame : segment) std::ranges::transform(sums, frame, sums.begin(), std::plus());
  for (float& sum : sums) sum /= kSegmentFrames;
  for (Bands& frame : segment) std::ranges::transform(frame, sums, frame.begin(), std::minus());
  Bands gains = products(segment, segment);
  for (float& gain : gains) gain = 1 / (std::sqrt(gain) + kTiny);
  for (Bands& frame : segment) std::ranges::transform(frame, gains, frame.begin(), std::multiplies());
  return segment;
}

/// Scales each band to the clean one's norm, and clips it.
Segment clipped(Segment degraded, const Segment& clean) {
  Bands gains = products(clean, clean);
  std::ranges::transform(gains, products(degraded, degraded), gains.begin(),
                         [](float x, float y) { return std::sqrt(x) / (std::sqrt(y) + kTiny); });
  for (size_t frame = 0; frame < kSegmentFrames; ++frame) {
    for (size_t band = 0; band < gains.size(); ++band)
      degraded[frame][band] = std::min(gains[band] * degraded[frame][band], kClipping * clean[frame][band]);
  }
  return degraded;
}

/// Pearson's r across the bands of one frame.
float spectral_correlation(const Bands& x, const Bands& y) {
  const float mean_x = std::reduce(x.begin(), x.end()) / kBands;
  const float mean_y = std::reduce(y.begin(), y.end()) / kBands;
  float xx = 0, yy = 0, xy = 0;
  for (size_t band = 0; band < kBands; ++band) {
    const float a = x[band] - mean_x, b = y[band] - mean_y;
    xx += a * a;
    yy += b * b;
    xy += a * b;
  }
  return xy / (std::sqrt(xx * yy) + kTiny);
}

}  // namespace

Intelligibility intelligibility(std::span<const float> clean, std::span<const float> degraded) {
  const std::vector<float> reference = resample_for_stoi(clean);
  const std::vector<size_t> frames = sounding_frames(reference);
  if (frames.size() <= kSegmentFrames) return {NAN, NAN};
  const std::vector<Bands> x = band_envelopes(overlap_add(reference, frames));
  const std::vector<Bands> y = band_envelopes(overlap_add(resample_for_stoi(degraded), frames));

  const size_t segments = x.size() - kSegmentFrames + 1;
  Intelligibility sums{};
  Segment own_x, own_y;
  for (size_t first = 0; first < segments; ++first) {
    std::copy_n(&x[first], kSegmentFrames, own_x.begin());
    std::copy_n(&y[first], kSegmentFrames, own_y.begin());
    const Segment unit_x = standardised(own_x), unit_y = standardised(own_y);
    for (const float r : products(unit_x, standardised(clipped(own_y, own_x)))) sums.stoi += r;
    for (size_t frame = 0; frame < kSegmentFrames; ++frame)
      sums.estoi += spectral_correlation(unit_x[frame], unit_y[frame]);
  }
  return {sums.stoi / static_cast<double>(segments * kBands),
          sums.estoi / static_cast<double>(segments * kSegmentFrames)};
}

}  // namespace cocktail::dsp
