#include "audio/mixdown.hpp"

#include <Eigen/Core>
#include <algorithm>
#include <numeric>

namespace cocktail::audio {
namespace {

/// Unrelated channels correlate far more weakly than this, and inverting one of them would do no harm.
constexpr double kOpposedCorrelation = -0.3;
/// The power of the channels' sum over the sum of their powers, which is 1 for unrelated channels.
constexpr double kCancelledPower = 0.1;
constexpr double kCancelledSeconds = 3;

}  // namespace

Mixdown::Mixdown(std::vector<float> signs, int rate_hz)
    : signs_(std::move(signs)), rate_hz_(rate_hz), covariance_(signs_.size() * signs_.size()) {}

std::span<float> Mixdown::add(std::span<float> block) {
  const auto channels = std::ssize(signs_);
  if (channels == 1) return block;
  Eigen::Map<Eigen::ArrayXXf> frames(block.data(), channels, std::ssize(block) / channels);
  if (std::ranges::min(signs_) < 0) frames.colwise() *= Eigen::ArrayXf::Map(signs_.data(), channels);
  pending_.insert(pending_.end(), block.begin(), block.end());
  if (std::ssize(pending_) >= channels * rate_hz_) end_second();
  for (Eigen::Index frame = 0; frame < frames.cols(); ++frame) {
    const float* first = &frames(0, frame);
    block[frame] = std::accumulate(first, first + channels, 0.0F) / static_cast<float>(channels);
  }
  return block.first(frames.cols());
}

void Mixdown::end_second() {
  if (pending_.empty()) return;
  const auto channels = std::ssize(signs_);
  // Differences over a millisecond keep the speech, but lose any offset and most hum that the channels share.
  const auto frames = Eigen::MatrixXf::Map(pending_.data(), channels, std::ssize(pending_) / channels);
  const Eigen::Index count = std::max<Eigen::Index>(frames.cols() - rate_hz_ / 1000, 0);
  const Eigen::MatrixXf samples = (frames.rightCols(count) - frames.leftCols(count)).transpose();
  const Eigen::MatrixXd covariance = samples.transpose().lazyProduct(samples).cast<double>();
  Eigen::MatrixXd::Map(covariance_.data(), channels, channels) += covariance;
  if (cancelled_seconds_ < kCancelledSeconds) {
    const bool cancelled = covariance.sum() < kCancelledPower * covariance.trace();
    const double seconds = static_cast<double>(frames.cols()) / rate_hz_;
    seconds_before_ += cancelled ? 0 : cancelled_seconds_ + seconds;
    cancelled_seconds_ = cancelled ? cancelled_seconds_ + seconds : 0;
  }
  pending_.clear();
}

std::vector<float> Mixdown::agreeing_signs() const {
  const auto channels = std::ssize(signs_);
  const auto covariance = Eigen::MatrixXd::Map(covariance_.data(), channels, channels);
  Eigen::Index loudest = 0;
  covariance.diagonal().maxCoeff(&loudest);
  std::vector<float> signs = signs_;
  for (Eigen::Index channel = 0; channel < channels; ++channel) {
    const double scale = std::sqrt(covariance(channel, channel) * covariance(loudest, loudest));
    if (covariance(channel, loudest) < kOpposedCorrelation * scale) signs[channel] *= -1;
  }
  if (signs[0] < 0) std::ranges::transform(signs, signs.begin(), std::negate());
  return signs;
}

std::optional<double> Mixdown::cancellation_s() const {
  return cancelled_seconds_ < kCancelledSeconds ? std::nullopt : std::optional(seconds_before_);
}

}  // namespace cocktail::audio
