#include "studies/attention/separation/activations.hpp"

#include <ATen/ops/ones.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "studies/attention/separation/activations_file.hpp"
#include "studies/attention/separation/listening.hpp"
#include "studies/attention/separation/model_choice.hpp"

namespace cocktail::attention {
namespace {

/// Counted from 0.
using Stages = std::set<size_t>;

std::string name_of(size_t stage) { return fmt::format("S{}", stage + 1); }

std::string names_of(const Stages& stages) {
  std::vector<std::string> names(stages.size());
  std::ranges::transform(stages, names.begin(), name_of);
  return fmt::to_string(fmt::join(names, ","));
}

/// The stages that an option names, or all that it could. `kind` says what those are.
Stages chosen(const char* option, const std::vector<std::string>& names, const Stages& possible,
              const char* kind) {
  Stages stages;
  for (const std::string& name : names) {
    std::string number = ascii_lower(name);
    std::erase(number, ' ');
    if (number.starts_with('s')) number.erase(0, 1);
    const auto found =
        std::ranges::find(possible, number, [](size_t stage) { return std::to_string(stage + 1); });
    if (found == possible.end())
      throw UserError(option,
                      fmt::format("has '{}', but this network's {} are {}", name, kind, names_of(possible)));
    stages.insert(*found);
  }
  return stages.empty() ? possible : stages;
}

/// The gains that the request asks for at the gated stages, and ones at all other gates.
at::Tensor attention_of(const Request& request, const Stages& gated, const models::Model& model,
                        const models::TrainedNetwork& network) {
  const at::Tensor gains = network.attend_to_nobody();
  if (gated.empty()) return gains;
  const at::Tensor attending = listening_of(model, network, request.attend, request.cue).target;
  const models::GateLayout layout(model.variant());
  for (const size_t stage : gated) {
    const models::GateLayout::Gate& gate = *layout.gate_of(stage);
    models::GateLayout::part_of(gains, gate).copy_(models::GateLayout::part_of(attending, gate));
  }
  return gains;
}

store::Dataset scales_of(const models::Extent& extent) {
  return store::Dataset().scale("frequency", extent.frequencies_hz, "Hz").scale("time", extent.times_s, "s");
}

models::ActivationSinks add_spectrograms(ActivationsFile& file, size_t samples) {
  const models::Extent extent({1, models::kBins, models::kFrames}, samples);
  file.add_group("spectrogram", scales_of(extent));
  const store::Dimensions dimensions = {{"frequency", models::kBins}, {"time", extent.times_s.size()}};
  return {file.add_series("spectrogram", "input", dimensions, models::kFrames),
          file.add_series("spectrogram", "recovered", dimensions, models::kFrames)};
}

/// `gains` are (1, frequency, padded channels), or undefined for a stage without a gate.
ActivationsFile::Sink add_stage(ActivationsFile& file, const std::string& group, const models::Stage& stage,
                                const at::Tensor& gains, size_t samples) {
  const models::Extent extent(stage, samples);
  const store::Dimension channel{"channel", static_cast<size_t>(stage.channels)};
  const store::Dimension frequency{"frequency", extent.frequencies_hz.size()};
  const at::Tensor table = at::ones({stage.channels, stage.frequency});
  if (gains.defined()) table.copy_(gains[0].slice(1, 0, stage.channels).t());
  file.add_group(group,
                 scales_of(extent)
                     .index_scale(channel.name, channel.size)
                     .array("gain", std::span(table.data_ptr<float>(), table.numel()), {channel, frequency}));
  return file.add_series(group, "activity", {channel, frequency, {"time", extent.times_s.size()}},
                         stage.time);
}

}  // namespace

void write_activations(const ActivationsRequest& request) {
  check_output_name(request, "sound");
  const bool attends = !request.attend.empty() || !request.cue.empty();
  if (!attends && !request.gated.empty())
    throw UserError("--gated",
                    "needs a voice to attend to; add --cue or --attend, or leave it out for no attention");
  const models::Model model = read_chosen(request.model);
  const models::Variant& variant = model.variant();
  const models::GateLayout layout(variant);
  Stages all, with_gates;
  for (size_t stage = 0; stage < variant.stages.size(); ++stage) all.insert(stage);
  for (const models::GateLayout::Gate& gate : layout.gates()) with_gates.insert(gate.stage);
  const Stages stored = chosen("--stages", request.stages, all, "stages");
  const Stages gated =
      attends ? chosen("--gated", request.gated, with_gates, "stages with a gate") : Stages();

  const models::TrainedNetwork network(model, {.threads = [count = request.threads] { return count; }});
  const at::Tensor attention = attention_of(request, gated, model, network);
  const std::vector<float> sound = read_samples(request);
  const double gain = request.amplification_db ? std::pow(10, *request.amplification_db / 20)
                                               : models::gain_to_training_level(variant, sound);

  ActivationsFile file(request.output);
  file.add_group(
      "/", store::Dataset()
               .attribute("version", request.version)
               .attribute("model", request.model.path.string())
               .attribute("variant", variant.name())
               .attribute("sound", request.sound.string())
               .attribute("cue", request.cue.string())
               .attribute("attend", request.attend)
               .attribute("gated", names_of(gated))
               .attribute("amplification_db", request.amplification_db.value_or(20 * std::log10(gain))));
  models::ActivationSinks sinks = add_spectrograms(file, sound.size());
  const std::vector<at::Tensor> gains = layout.by_stage(attention);
  for (const size_t stage : stored)
    sinks.stages[stage] = add_stage(file, name_of(stage), variant.stages[stage], gains[stage], sound.size());
  file.check_space();
  models::record_activations(network, {sound, gain, attention}, sinks);
  file.commit();
}

}  // namespace cocktail::attention
