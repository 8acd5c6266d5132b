#pragma once

#include "core/thread_pool.hpp"
#include "dsp/stft.hpp"
#include "speech/examples.hpp"
#include "studies/attention/corpus/voices.hpp"
#include "studies/attention/settings.hpp"
#include "studies/attention/training/examples.hpp"

namespace cocktail::attention {

/// Fresh mixtures of a corpus's talkers, made on the CPU for each step. A GPU holds only the present batch.
class VoiceExamples final : public Examples {
 public:
  /// What a phase needs of each example.
  enum class Parts : uint8_t { kCue, kTarget, kAll };

  /// `speech` has that of each talker, and `threads` is asked at each step.
  VoiceExamples(std::vector<std::span<const float>> speech, const TrainingSettings& training, Parts parts,
                int64_t batch, RandomKey key, const at::TensorOptions& options, std::function<int()> threads);

  /// Each talker at each speed counts as a voice.
  int64_t voices() const override { return std::ssize(speech_) * std::ssize(shapes_); }
  void stage(int64_t step) override;
  models::Batch batch(const nn::Optimiser&) const override { return on_device_; }

 private:
  /// The two examples of one mixture.
  void make(int64_t first, RandomKey key) const;
  at::Tensor stft_of(const speech::Excerpt& excerpt) const;

  std::vector<std::span<const float>> speech_;
  /// For each speed.
  std::vector<dsp::StftShape> shapes_;
  speech::ExampleDrawer drawer_;
  /// The STFT (kBins, frames, 2) of steady noise with the spectrum of the speech, if any example has noise.
  at::Tensor noise_;
  double colouring_db_;
  Parts parts_;
  RandomKey key_;
  std::function<int()> threads_;
  ThreadPool pool_;
  models::Batch staged_;
  models::Batch on_device_;
};

/// The speech of a task's first `count` talkers.
std::vector<std::span<const float>> speech_of(Voices& voices, size_t count);

}  // namespace cocktail::attention
