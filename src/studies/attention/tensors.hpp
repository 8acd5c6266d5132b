#pragma once

#include "engine/context.hpp"
#include "nn/parameters.hpp"
#include "studies/attention/split.hpp"

/// Between tensors and task files.
namespace cocktail::attention {

/// A float array of a file, mapped rather than read. It must not be written to.
at::Tensor map_tensor(const store::Reader& file, const std::string& name);
void write_tensor(store::Writer& file, const std::string& name, const at::Tensor& tensor);

nn::StateDict read_weights(const store::Reader& file);
/// Refuses values that are not finite.
void write_weights(store::Writer& file, const nn::StateDict& state);

/// (clip, kBins, kFrames, 2) for each talker.
using Stfts = std::array<at::Tensor, 2>;

/// All clips of the corpora that are a task's first two inputs.
Stfts corpus_stfts(const engine::TaskContext& task, const at::TensorOptions& options);
/// Just the clips of these trials, in their order.
Stfts trial_stfts(const engine::TaskContext& task, std::span<const ClipPair> trials,
                  const at::TensorOptions& options);

/// log10(max(|2X|², 1)). A mixture's STFT is the sum of its parts'.
at::Tensor spectrogram_of(const at::Tensor& stft);

}  // namespace cocktail::attention
