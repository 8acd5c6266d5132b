#pragma once

#include "models/variant.hpp"
#include "nn/tape.hpp"

/// From a cue to the gains of a network's gates. All gates' gains lie end to end, in a row for each example.
namespace cocktail::models {

/// Where each gate's gains are in such a row.
class GateLayout {
 public:
  struct Gate {
    size_t stage;
    int64_t offset;
    /// The stage's frequencies, or 1 if the gate is over channels.
    int64_t rows;
    /// With padding.
    int64_t channels;
  };

  /// A value for each gain, as one parameter for each gate.
  struct Parameters {
    nn::Parameter all() const { return set->span(*first, *last); }

    const nn::ParameterSet* set;
    const nn::Parameter* first;
    const nn::Parameter* last;
  };

  explicit GateLayout(const Variant& variant);

  const std::vector<Gate>& gates() const { return gates_; }
  /// Null if the stage has none.
  const Gate* gate_of(size_t stage) const;
  /// Adds gates.STAGE.PART for each gate, with these further dimensions.
  Parameters add(nn::ParameterSet& set, const char* part, const std::vector<int64_t>& inputs = {}) const;

  /// A gate's part of (batch, all gains), as (batch, rows, channels).
  static at::Tensor part_of(const at::Tensor& gains, const Gate& gate);
  /// (batch, frequency, channels) for each stage, and undefined for those without a gate.
  std::vector<at::Tensor> by_stage(const at::Tensor& gains) const;
  /// Brings the gradients of by_stage(gradient) back into `gradient`.
  void collect(const std::vector<at::Tensor>& stage_gradients, const at::Tensor& gradient) const;

 private:
  std::vector<Stage> stages_;
  bool channel_gates_;
  std::vector<Gate> gates_;
};

/// The gains where `cued` (batch, 1, ...) is 1, and ones where it is 0. If it is undefined, all are cued.
at::Tensor where_cued(const at::Tensor& gains, const at::Tensor& cued);

/// AttentionNet (Kuo et al. §2.4): gains of 2·sigmoid(linear(embedding)). The gates' layers are computed as
/// one.
class AttentionNet {
 public:
  AttentionNet(const GateLayout& layout, nn::ParameterSet& parameters)
      : weight_(layout.add(parameters, "weight", {kEmbeddingSize})), bias_(layout.add(parameters, "bias")) {}

  const nn::Parameter& first_parameter() const { return *weight_.first; }
  /// From (batch, kEmbeddingSize).
  at::Tensor gains(const at::Tensor& embeddings) const;
  /// Sets the parameters' gradients, and returns that of the linear layer's output.
  at::Tensor backward(const at::Tensor& embeddings, const at::Tensor& gains,
                      const at::Tensor& gains_gradient) const;
  /// From what backward() returns.
  at::Tensor embeddings_gradient(const at::Tensor& gradient) const { return gradient.mm(weight()); }

 private:
  at::Tensor weight() const { return weight_.all().value.view({-1, kEmbeddingSize}); }

  GateLayout::Parameters weight_;
  GateLayout::Parameters bias_;
};

/// The gains of Griffith, Hess and McDermott (2026), which favour the units that the cue excites. A unit's
/// gain is floor + (1 − floor)·2·sigmoid(slope·(mean − threshold)), where `mean` is its mean activity during
/// the cue.
class ActivityGates {
 public:
  ActivityGates(const GateLayout& layout, nn::ParameterSet& parameters);

  const nn::Parameter& first_parameter() const { return *curves_.begin()->second.floor; }
  /// (batch, rows, channels), from a stage's output for the cues.
  at::Tensor gains(const GateLayout::Gate& gate, const at::Tensor& activity) const;
  /// For training. The batch `x` holds the mixtures and then their cues, and only the mixtures are gated. The
  /// tape's backward pass sets this gate's gradients, and goes on through the cues too.
  nn::Variable gate(nn::Tape& tape, const GateLayout::Gate& gate, const nn::Variable& x,
                    const at::Tensor& cued) const;

 private:
  struct Curve {
    const nn::Parameter* floor;
    const nn::Parameter* slope;
    const nn::Parameter* threshold;
  };

  /// The steps from a stage's activity to its gains.
  struct Response {
    Response(const Curve& curve, const GateLayout::Gate& gate, const at::Tensor& activity);

    /// The mean activity minus the threshold.
    at::Tensor excess;
    at::Tensor sigmoid;
    at::Tensor gains;
  };

  /// By stage.
  std::map<size_t, Curve> curves_;
};

}  // namespace cocktail::models
