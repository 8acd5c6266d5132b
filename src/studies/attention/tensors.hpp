#pragma once

#include "engine/context.hpp"
#include "models/spectrogram.hpp"
#include "studies/attention/split.hpp"

/// Between tensors and task files.
namespace cocktail::attention {

/// A float array of a file, mapped rather than read. It must not be written to.
at::Tensor map_tensor(const store::Reader& file, const std::string& name);
void write_tensor(store::Writer& file, const std::string& name, const at::Tensor& tensor);

/// (clip, kBins, kFrames, 2) for each talker.
using Stfts = std::array<at::Tensor, 2>;

/// All clips of the corpora that are a task's first two inputs.
Stfts corpus_stfts(const engine::TaskContext& task, const at::TensorOptions& options);

/// The last `dimensions` as one, centred and of length 1, in double precision. NaN if they are constant.
at::Tensor standardise(const at::Tensor& tensor, int64_t dimensions = 2);
/// Pearson's r over all cells of each pair of spectrograms, or of whatever the last `dimensions` hold.
at::Tensor correlate(const at::Tensor& first, const at::Tensor& second, int64_t dimensions = 2);

}  // namespace cocktail::attention
