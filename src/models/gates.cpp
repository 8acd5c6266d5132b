#include "models/gates.hpp"

#include <ATen/ops/addmm.h>
#include <ATen/ops/empty_like.h>
#include <ATen/ops/mm.h>
#include <ATen/ops/ones.h>
#include <fmt/format.h>

#include <algorithm>

namespace cocktail::models {

GateLayout::GateLayout(const Variant& variant)
    : stages_(variant.stages), channel_gates_(variant.controls.channel_gates) {
  int64_t offset = 0;
  for (size_t stage = 0; stage < stages_.size(); ++stage) {
    if (variant.controls.gateless.contains(stage)) continue;
    gates_.push_back(
        {stage, offset, channel_gates_ ? 1 : stages_[stage].frequency, nn::padded(stages_[stage].channels)});
    offset += gates_.back().rows * gates_.back().channels;
  }
}

const GateLayout::Gate* GateLayout::gate_of(size_t stage) const {
  const auto found = std::ranges::find(gates_, stage, &Gate::stage);
  return found == gates_.end() ? nullptr : &*found;
}

GateLayout::Parameters GateLayout::add(nn::ParameterSet& set, const char* part,
                                       const std::vector<int64_t>& inputs) const {
  Parameters added{&set};
  for (const Gate& gate : gates_) {
    nn::ParameterSpec spec{.name = fmt::format("gates.{}.{}", gate.stage, part),
                           .sizes = {gate.rows, stages_[gate.stage].channels},
                           .padded_sizes = {gate.rows, gate.channels},
                           .order = {1, 0}};
    for (const int64_t size : inputs) {
      spec.order.push_back(std::ssize(spec.sizes));
      spec.sizes.push_back(size);
      spec.padded_sizes.push_back(size);
    }
    added.last = &set.add(std::move(spec));
    if (added.first == nullptr) added.first = added.last;
  }
  return added;
}

at::Tensor GateLayout::part_of(const at::Tensor& gains, const Gate& gate) {
  return gains.narrow(1, gate.offset, gate.rows * gate.channels).unflatten(1, {gate.rows, gate.channels});
}

std::vector<at::Tensor> GateLayout::by_stage(const at::Tensor& gains) const {
  std::vector<at::Tensor> parts(stages_.size());
  for (const Gate& gate : gates_) {
    const at::Tensor part = part_of(gains, gate);
    parts[gate.stage] = channel_gates_ ? part.repeat({1, stages_[gate.stage].frequency, 1}) : part;
  }
  return parts;
}

void GateLayout::collect(const std::vector<at::Tensor>& stage_gradients, const at::Tensor& gradient) const {
  if (!channel_gates_) return;  // They are views of it.
  for (const Gate& gate : gates_) part_of(gradient, gate).copy_(stage_gradients[gate.stage].sum(1, true));
}

at::Tensor where_cued(const at::Tensor& gains, const at::Tensor& cued) {
  return cued.defined() ? gains.mul(cued).add_(cued.neg().add_(1)) : gains;
}

at::Tensor AttentionNet::gains(const at::Tensor& embeddings) const {
  return at::addmm(bias_.all().value, embeddings, weight().t()).sigmoid_().mul_(2);
}

at::Tensor AttentionNet::backward(const at::Tensor& embeddings, const at::Tensor& gains,
                                  const at::Tensor& gains_gradient) const {
  const at::Tensor gradient = gains.addcmul(gains, gains, -0.5).mul_(gains_gradient);  // g′ = g - g²/2.
  at::Tensor weight_gradient = weight_.all().gradient.view({-1, kEmbeddingSize});
  at::mm_out(weight_gradient, gradient.t(), embeddings);
  bias_.all().gradient.copy_(gradient.sum(0));
  return gradient;
}

ActivityGates::ActivityGates(const GateLayout& layout, nn::ParameterSet& parameters) {
  for (const GateLayout::Gate& gate : layout.gates()) {
    const auto add = [&](const char* part, double first_value) {
      return &parameters.add(
          {.name = fmt::format("gates.{}.{}", gate.stage, part), .sizes = {1}, .centre = first_value});
    };
    curves_[gate.stage] = {add("floor", 0), add("slope", 1), add("threshold", 0)};
  }
}

ActivityGates::Response::Response(const Curve& curve, const GateLayout::Gate& gate,
                                  const at::Tensor& activity) {
  const at::Tensor& floor = curve.floor->value;
  const at::Tensor mean = activity.mean(2, false, floor.scalar_type());
  excess = (gate.rows == 1 ? mean.mean(1, true) : mean).sub(curve.threshold->value);
  sigmoid = excess.mul(curve.slope->value).sigmoid_();
  gains = floor.addcmul(floor.neg().add_(1), sigmoid, 2);
}

at::Tensor ActivityGates::gains(const GateLayout::Gate& gate, const at::Tensor& activity) const {
  return Response(curves_.at(gate.stage), gate, activity).gains;
}

nn::Variable ActivityGates::gate(nn::Tape& tape, const GateLayout::Gate& gate, const nn::Variable& x,
                                 const at::Tensor& cued) const {
  const Curve& curve = curves_.at(gate.stage);
  const at::Tensor& activity = x->value.data;
  const int64_t batch = activity.size(0) / 2;
  const Response response(curve, gate, activity.slice(0, batch));
  const at::Tensor mask = cued.defined() ? cued.unsqueeze(2) : cued;
  const at::Tensor gains =
      at::ones({2 * batch, activity.size(1), activity.size(3)}, response.gains.options());
  gains.slice(0, 0, batch).copy_(where_cued(response.gains, mask));
  const at::Tensor gains_gradient = at::empty_like(gains);

  return tape.gate(x, gains, gains_gradient, [=, &curve] {
    const auto& [excess, sigmoid, unused] = response;
    at::Tensor gradient = gains_gradient.slice(0, 0, batch).sum_to_size(excess.sizes());
    if (mask.defined()) gradient = gradient.mul(mask);
    curve.floor->gradient.copy_(gradient.addcmul(gradient, sigmoid, -2).sum());
    // From here on it is the gradient of the sigmoid's argument, and then that of the mean.
    gradient = gradient.mul(sigmoid.addcmul(sigmoid, sigmoid, -1)).mul_(curve.floor->value.mul(-2).add_(2));
    curve.slope->gradient.copy_(gradient.mul(excess).sum());
    gradient.mul_(curve.slope->value);
    curve.threshold->gradient.copy_(gradient.sum().neg_());

    const at::Tensor of_activity = at::empty_like(activity);
    const int64_t averaged = activity.size(1) / gate.rows * activity.size(2);
    of_activity.slice(0, 0, batch).zero_();
    of_activity.slice(0, batch).copy_(gradient.div_(averaged).to(activity.options()).unsqueeze(2));
    return of_activity;
  });
}

}  // namespace cocktail::models
