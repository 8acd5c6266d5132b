#pragma once

#include "engine/context.hpp"
#include "models/spectrogram.hpp"

/// Between tensors and task files.
namespace cocktail::attention {

/// A float array of a file, mapped rather than read. It must not be written to.
at::Tensor map_tensor(const store::Reader& file, const std::string& name);
void write_tensor(store::Writer& file, const std::string& name, const at::Tensor& tensor);

/// Puts a tensor among a task's results, as floats. Where it has fewer dimensions than are named, the first
/// have one place each.
void label_tensor(store::Dataset& results, const std::string& name, const at::Tensor& tensor,
                  const std::vector<std::string>& dimensions, const std::string& units = "");
/// Adds the scales `frequency`, `time` and `sample` of a clip.
store::Dataset& label_front_end(store::Dataset& results);

/// The last `dimensions` as one, centred and of length 1, in double precision. NaN if they are constant.
at::Tensor standardise(const at::Tensor& tensor, int64_t dimensions = 2);
/// Pearson's r over all cells of each pair of spectrograms, or of whatever the last `dimensions` hold.
at::Tensor correlate(const at::Tensor& first, const at::Tensor& second, int64_t dimensions = 2);

/// Scale-invariant signal-to-distortion ratio (Le Roux et al. 2019) of each waveform.
at::Tensor si_sdr_db(const at::Tensor& estimate, const at::Tensor& reference);

}  // namespace cocktail::attention
