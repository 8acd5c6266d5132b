#include "studies/attention/training/voice_examples.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/tensor.h>
#include <ATen/ops/zeros.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "models/front_end.hpp"
#include "models/spectrogram.hpp"
#include "speech/noise.hpp"

namespace cocktail::attention {
namespace {

using models::kBins, models::kFrames;

constexpr int64_t kNoiseClips = 30;

/// Playing speech faster and then taking its STFT equals taking its STFT with a longer window and hop, and
/// keeping the same bins. So no speech is resampled. The window is the nearest that FFTW is quick at, within
/// about 1%.
dsp::StftShape shape_at(double speed) {
  const auto is_quick = [](size_t size) {
    for (const size_t prime : {2, 3, 5, 7, 11, 13}) {
      while (size % prime == 0) size /= prime;
    }
    return size == 1;
  };
  const double wanted = speed * models::kStft.window_samples;
  const auto distance = [&](size_t size) { return std::abs(static_cast<double>(size) - wanted); };
  dsp::StftShape shape = models::kStft;
  for (size_t size = 2; size <= 2 * models::kStft.window_samples; size += 2) {
    if (is_quick(size) && distance(size) < distance(shape.window_samples)) shape.window_samples = size;
  }
  shape.hop_samples = shape.hop_samples * shape.window_samples / models::kStft.window_samples;
  return shape;
}

std::vector<dsp::StftShape> shapes_at(const std::vector<double>& speeds) {
  std::vector<dsp::StftShape> shapes(speeds.size());
  std::ranges::transform(speeds, shapes.begin(), shape_at);
  return shapes;
}

speech::ExampleDrawer drawer_of(const std::vector<std::span<const float>>& speech,
                                const std::vector<dsp::StftShape>& shapes, const TrainingSettings& training) {
  speech::Recipe recipe{{},
                        training.min_tmr_db,
                        training.max_tmr_db,
                        training.further_talkers,
                        training.noise,
                        training.uncued};
  for (const dsp::StftShape& shape : shapes)
    recipe.excerpt_samples.push_back(static_cast<int64_t>(shape.hop_samples) * kFrames);
  std::vector<int64_t> lengths(speech.size());
  std::ranges::transform(speech, lengths.begin(), std::ranges::ssize);
  return {lengths, recipe};
}

/// (kBins, 1, 1): a gain that rises and falls smoothly over the band, as another microphone's or room's
/// might.
at::Tensor colouring(double deviation_db, Random& random) {
  constexpr int kWaves = 4;
  std::vector<float> db(kBins);
  for (int wave = 1; wave <= kWaves; ++wave) {
    const auto size = static_cast<float>(random.normal() * deviation_db * std::sqrt(2.0 / kWaves));
    for (int bin = 0; bin < kBins; ++bin)
      db[bin] += size * std::cos(std::numbers::pi_v<float> * static_cast<float>(wave * bin) / kBins);
  }
  return at::tensor(db).mul_(std::numbers::ln10 / 20).exp_().view({kBins, 1, 1});
}

at::Tensor as_tensor(const std::vector<std::complex<float>>& stft) {
  const at::Tensor tensor = at::empty({kBins, std::ssize(stft) / kBins, 2}, at::kFloat);
  std::ranges::copy(stft, static_cast<std::complex<float>*>(tensor.data_ptr()));
  return tensor;
}

}  // namespace

VoiceExamples::VoiceExamples(std::vector<std::span<const float>> speech, const TrainingSettings& training,
                             Parts parts, int64_t batch, RandomKey key, const at::TensorOptions& options,
                             std::function<int()> threads)
    : speech_(std::move(speech)),
      shapes_(shapes_at(training.speeds)),
      drawer_(drawer_of(speech_, shapes_, training)),
      colouring_db_(training.colouring_db),
      parts_(parts),
      key_(key),
      threads_(std::move(threads)) {
  if (parts == Parts::kAll && training.noise > 0) {
    const std::vector<float> noise =
        speech::speech_shaped_noise(speech_, kNoiseClips * models::kClipSamples, key.child("noise"));
    noise_ = as_tensor(dsp::Stft(models::kStft)(noise, kNoiseClips * kFrames)).mul_(models::kVoiceRms);
  }
  const auto spectrograms = [&] { return at::zeros({batch, kBins, kFrames}, at::kFloat); };
  staged_ = {spectrograms(), spectrograms(), spectrograms(), at::zeros({batch, 1}, at::kFloat),
             at::zeros({batch}, at::kLong)};
  // On a CPU, these are the staged tensors themselves.
  on_device_ = {staged_.input.to(options), staged_.target.to(options),          staged_.cue.to(options),
                staged_.cued.to(options),  staged_.voices.to(options.device()), training.naming_weight};
}

at::Tensor VoiceExamples::stft_of(const speech::Excerpt& excerpt) const {
  const dsp::StftShape& shape = shapes_[excerpt.speed];
  thread_local std::map<size_t, dsp::Stft> transforms;
  dsp::Stft& transform = transforms.try_emplace(shape.window_samples, shape).first->second;
  const auto samples = speech_[excerpt.talker].subspan(excerpt.start, shape.hop_samples * kFrames);
  // An excerpt may fall in a pause, which must not be raised without limit.
  constexpr double kLeastRms = 1e-5;
  const double gain = excerpt.level * models::kVoiceRms / std::max(speech::rms_of(samples), kLeastRms);
  return as_tensor(transform(samples, kFrames))
      .mul_(gain * models::kStft.window_samples / static_cast<double>(shape.window_samples));
}

void VoiceExamples::make(int64_t first, RandomKey key) const {
  const std::array both = drawer_.draw(key);
  Random random(key.child("sound"));
  // With an odd batch, the last mixture has only one of its two examples.
  const int64_t count = std::min<int64_t>(2, staged_.input.size(0) - first);
  for (int64_t i = 0; i < count && parts_ != Parts::kTarget; ++i) {
    const speech::Excerpt& cue = both[i].cue;
    staged_.cue[first + i].copy_(models::spectrogram_of(stft_of(cue).mul_(colouring(colouring_db_, random))));
    staged_.voices[first + i] = cue.talker * std::ssize(shapes_) + static_cast<int64_t>(cue.speed);
    staged_.cued[first + i] = both[i].cued ? 1 : 0;
  }
  if (parts_ == Parts::kCue) return;

  const std::array targets = {stft_of(both[0].target), stft_of(both[1].target)};
  at::Tensor mixture;
  if (parts_ == Parts::kAll) {
    mixture = targets[0].add(targets[1]);
    for (const speech::Excerpt& masker : std::span(both[0].maskers).subspan(1)) mixture.add_(stft_of(masker));
    if (both[0].noise_level > 0)
      mixture.add_(noise_.narrow(1, static_cast<int64_t>(random.below(noise_.size(1) - kFrames)), kFrames),
                   both[0].noise_level);
    mixture = models::spectrogram_of(mixture);
  }
  for (int64_t i = 0; i < count; ++i) {
    const at::Tensor target = models::spectrogram_of(targets[i]);
    staged_.input[first + i].copy_(mixture.defined() ? mixture : target);
    staged_.target[first + i].copy_(both[i].cued ? target : staged_.input[first + i]);
  }
}

void VoiceExamples::stage(int64_t step) {
  const int64_t mixtures = (staged_.input.size(0) + 1) / 2;
  pool_.run(mixtures, threads_(), [&](size_t i, int) {
    make(2 * static_cast<int64_t>(i), key_.child("mixture", step * mixtures + i));
  });
  for (const auto part : {&models::Batch::input, &models::Batch::target, &models::Batch::cue,
                          &models::Batch::cued, &models::Batch::voices})
    (on_device_.*part).copy_(staged_.*part);
}

std::vector<std::span<const float>> speech_of(Voices& voices, size_t count) {
  std::vector<std::span<const float>> speech(count);
  for (size_t talker = 0; talker < count; ++talker) speech[talker] = voices[static_cast<int64_t>(talker)];
  return speech;
}

}  // namespace cocktail::attention
