#pragma once

#include <optional>

#include "models/variant.hpp"
#include "nn/tape.hpp"

namespace cocktail::models {

/// The ResUnet of Kuo et al. (§2.2). Its PyTorch twin is analysis/cocktail_analysis/twin/.
class ResUnet {
 public:
  /// A stage's gated output, and what decode() has made of that alone, which a further decode() reuses.
  struct Skip {
    nn::Variable output;
    nn::Variable convolved;
  };

  ResUnet(const Variant& variant, nn::Layers& layers, const at::TensorOptions& options);

  size_t stages() const { return encoder_.size(); }
  /// An encoder stage up to its gate, from the spectrogram or the gated stage below.
  nn::Variable encode(nn::Tape& tape, size_t stage, nn::Variable x) const;
  /// From all stages' gated outputs to the spectrogram, before adding output_bias().
  nn::Variable decode(nn::Tape& tape, std::vector<Skip>& skips) const;
  /// Whether decode() reads this stage's output.
  bool decodes(size_t stage) const { return stage + 1 == stages() || skips_; }
  const nn::Parameter& output_filter() const { return *output_; }
  const nn::Parameter& output_bias() const { return *output_bias_; }

 private:
  struct ResBlock {
    ResBlock(nn::Layers& layers, const std::string& name, int64_t in, int64_t out);
    nn::Variable operator()(nn::Tape& tape, const nn::Variable& x) const;

    const nn::Parameter* shortcut;
    const nn::Parameter& conv1;
    const nn::Norm& norm1;
    const nn::Parameter& conv2;
    const nn::Norm& norm2;
  };

  /// From the stage below to this stage's size.
  struct Down {
    Down(nn::Layers& layers, const std::string& name, Stage below, Stage stage,
         const at::TensorOptions& options);
    nn::Variable operator()(nn::Tape& tape, const nn::Variable& x) const;

    nn::Resize resize;
    const nn::Parameter& conv;
    const nn::Norm& norm;
  };

  /// ResTranspose to the size of the stage below, and the convolution that merges its skip.
  struct Up {
    Up(nn::Layers& layers, const std::string& name, Stage below, Stage stage, bool skips,
       const at::TensorOptions& options);
    nn::Variable operator()(nn::Tape& tape, const nn::Variable& x, Skip& skip) const;

    nn::Resize resize;
    nn::Resize enlarge;
    const nn::Parameter& transpose;
    const nn::Norm& norm1;
    const nn::Parameter& conv;
    const nn::Norm& norm2;
    const nn::Parameter& merge_own;
    /// Null without skips.
    const nn::Parameter* merge_skip;
    const nn::Norm& merge_norm;
  };

  struct EncoderStage {
    std::optional<Down> down;
    std::vector<ResBlock> blocks;
  };

  struct DecoderStage {
    std::vector<ResBlock> blocks;
    std::optional<Up> up;
  };

  bool skips_;
  std::vector<EncoderStage> encoder_;
  std::vector<DecoderStage> decoder_;
  const nn::Parameter* output_;
  const nn::Parameter* output_bias_;
};

}  // namespace cocktail::models
