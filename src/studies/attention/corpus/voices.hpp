#pragma once

#include <ATen/core/Tensor.h>

#include "engine/context.hpp"
#include "speech/mixtures.hpp"

namespace cocktail::attention {

/// The speech of a corpus's talkers, who are a task's inputs "corpus". It is mapped rather than read, so the
/// ranks of a node share it, and the system can reclaim it.
class Voices {
 public:
  explicit Voices(const engine::TaskContext& task) : task_(task) {}

  /// All of a talker's speech, end to end. It stays valid while this object lives.
  std::span<const float> operator[](int64_t talker);
  /// (clip, kClipSamples), each at an RMS of kVoiceRms.
  at::Tensor clips(std::span<const speech::ClipId> ids);

 private:
  struct Mapped {
    std::shared_ptr<const float> samples;
    size_t count;
  };

  const engine::TaskContext& task_;
  std::map<int64_t, Mapped> talkers_;
};

}  // namespace cocktail::attention
