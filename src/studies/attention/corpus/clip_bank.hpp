#pragma once

#include <ATen/core/Tensor.h>

#include "engine/context.hpp"
#include "speech/mixtures.hpp"

namespace cocktail::attention {

/// One array of all talkers' clips, from which batches are taken.
class ClipBank {
 public:
  /// `talkers` are (clip, ...) on the CPU. There they are used in place, so that the ranks of a node share
  /// the mapped files. A GPU gets one copy of them all.
  ClipBank(std::vector<at::Tensor> talkers, at::Device device);

  /// (row, source): where a table's clips are, on the device.
  at::Tensor places_of(const speech::MixtureTable& table) const;
  /// (batch, ...): the clips at these places. On a GPU this never waits, and so can be replayed.
  at::Tensor operator[](const at::Tensor& places) const;

 private:
  std::vector<at::Tensor> talkers_;
  /// The place of each talker's first clip.
  std::vector<int64_t> firsts_;
  at::Device device_;
  at::Tensor on_gpu_;
};

/// A float array of each of a task's corpora, mapped.
std::vector<at::Tensor> corpus_arrays(const engine::TaskContext& task, const std::string& name);

}  // namespace cocktail::attention
