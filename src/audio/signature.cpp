#include "audio/signature.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/hash.hpp"

namespace cocktail::audio {
namespace {

constexpr double kHopSeconds = 0.02;
constexpr size_t kHopsPerWindow = 3;
/// Encoders add a little silence at either end.
constexpr double kLengthToleranceSeconds = 0.3;
constexpr size_t kMaxLag = 10;
/// Single words by one talker can have the same envelope.
constexpr double kShortestSeconds = 3;
constexpr double kSameCorrelation = 0.98;

/// How much of the envelope a sound of this length fills.
size_t frames_of(double seconds) {
  const auto hops = static_cast<size_t>(seconds / kHopSeconds);
  return std::min(Signature::kEnvelopeFrames, hops - std::min(hops, kHopsPerWindow + 1));
}

double correlation(const float* a, const float* b, size_t count) {
  double sum_a = 0, sum_b = 0, aa = 0, bb = 0, ab = 0;
  for (size_t i = 0; i < count; ++i) {
    const double x = a[i], y = b[i];
    sum_a += x, sum_b += y, aa += x * x, bb += y * y, ab += x * y;
  }
  const auto n = static_cast<double>(count);
  return (n * ab - sum_a * sum_b) / std::sqrt((n * aa - sum_a * sum_a) * (n * bb - sum_b * sum_b));
}

}  // namespace

Signature signature_of(const Sound& sound) {
  Signature signature{hash_values<float>(sound.samples), sound.seconds(),
                      std::vector<float>(Signature::kEnvelopeFrames)};
  const auto hop = static_cast<size_t>(kHopSeconds * sound.rate_hz);
  const size_t frames = frames_of(sound.seconds());
  for (size_t frame = 0; frame < frames; ++frame) {
    const float* start =
        &sound.samples[(sound.samples.size() - (frames + kHopsPerWindow) * hop) / 2 + frame * hop];
    signature.envelope[frame] =
        std::sqrt(std::inner_product(start, start + kHopsPerWindow * hop, start, 0.0F));
  }
  return signature;
}

bool same_recording(const Signature& first, const Signature& second) {
  const double shorter = std::min(first.seconds, second.seconds);
  if (shorter == 0 || std::abs(first.seconds - second.seconds) > kLengthToleranceSeconds) return false;
  if (first.hash == second.hash) return true;
  for (size_t lag = 0; shorter >= kShortestSeconds && lag <= 2 * kMaxLag; ++lag) {
    const size_t count = frames_of(shorter) - 2 * kMaxLag;
    if (correlation(&first.envelope[kMaxLag], &second.envelope[lag], count) > kSameCorrelation) return true;
  }
  return false;
}

}  // namespace cocktail::audio
