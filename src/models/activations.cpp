#include "models/activations.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/from_blob.h>
#include <ATen/ops/stack.h>

#include <numeric>

#include "models/front_end.hpp"
#include "models/spectrogram.hpp"
#include "models/unmixing.hpp"
#include "models/windows.hpp"

namespace cocktail::models {
namespace {

constexpr auto kHop = static_cast<int64_t>(kStft.hop_samples);

int64_t frames_of(size_t samples) { return (static_cast<int64_t>(samples) + kHop - 1) / kHop; }

/// (kBins, kFrames, 2), with the first frame centred on `start`. The frames at its ends reach into the sound
/// around it.
at::Tensor window_stft(dsp::Stft& transform, std::span<const float> sound, int64_t start) {
  constexpr auto kReach = static_cast<int64_t>(kStft.window_samples) / 2 / kHop + 1;
  const int64_t before = std::min(kReach, start / kHop);
  std::vector<std::complex<float>> cells = transform(sound.subspan(start - before * kHop), before + kFrames);
  return at::from_blob(cells.data(), {kBins, before + kFrames, 2}, at::kFloat).slice(1, before).clone();
}

/// Where the middle of a part lies among `whole` points, when they are resized to `parts`.
double middle_of(size_t part, int64_t parts, int64_t whole) {
  return (static_cast<double>(part) + 0.5) * static_cast<double>(whole) / static_cast<double>(parts) - 0.5;
}

}  // namespace

Extent::Extent(const Stage& stage, size_t samples)
    : frequencies_hz(stage.frequency), times_s(columns_over(frames_of(samples), stage.time)) {
  for (size_t row = 0; row < frequencies_hz.size(); ++row) {
    const double bin = kStft.first_bin + middle_of(row, stage.frequency, kBins);
    frequencies_hz[row] = bin * kRateHz / kStft.window_samples;
  }
  for (size_t column = 0; column < times_s.size(); ++column)
    times_s[column] = middle_of(column, stage.time, kFrames) * kHop / kRateHz;
}

double gain_to_training_level(const Variant& variant, std::span<const float> sound) {
  dsp::Stft transform(kStft);
  // A small tensor for each window would keep the heap from reusing the large ones between them.
  const at::Tensor powers = at::empty({1, frames_of(sound.size())}, at::kDouble);
  for (int64_t first = 0; first < powers.size(1); first += kFrames) {
    const at::Tensor part = powers.slice(1, first, first + kFrames);
    part.copy_(
        frame_powers(window_stft(transform, sound, first * kHop).slice(1, 0, part.size(1)).unsqueeze(0)));
  }
  return gains_to_training_level(variant, powers).item<double>();
}

void record_activations(const TrainedNetwork& network, const Hearing& hearing, const ActivationSinks& sinks) {
  // Stages with an even number of columns share their windows. Half a window would fall between the columns
  // of any other stage, and interpolating there would blur every second window, so such a stage gets windows
  // of its own.
  const std::vector<Stage>& stages = network.variant().stages;
  int64_t shared_steps = kFrames;
  for (const Stage& stage : stages) {
    if (stage.time % 2 == 0) shared_steps = std::gcd(shared_steps, stage.time);
  }
  std::map<int64_t, std::vector<size_t>> stages_by_steps = {{shared_steps, {}}};
  for (const auto& [stage, sink] : sinks.stages)
    stages_by_steps[stages[stage].time % 2 == 0 ? shared_steps : stages[stage].time].push_back(stage);

  dsp::Stft transform(kStft);
  for (const auto& pass : stages_by_steps) {
    const std::vector<size_t>& wanted = pass.second;
    const bool decodes = pass.first == shared_steps;
    // The results are those of the wanted stages, and then the two spectrograms if this pass decodes.
    const auto analyse = [&](const std::vector<int64_t>& starts) {
      std::vector<at::Tensor> stfts(starts.size());
      for (size_t i = 0; i < starts.size(); ++i) stfts[i] = window_stft(transform, hearing.sound, starts[i]);
      const at::Tensor input = spectrogram_of(at::stack(stfts).mul_(hearing.gain));
      at::Tensor recovered;
      const std::vector<at::Tensor> activity =
          network.activity(input, hearing.attention, decodes ? &recovered : nullptr);
      std::vector<at::Tensor> results(wanted.size());
      for (size_t i = 0; i < wanted.size(); ++i) results[i] = activity[wanted[i]];
      if (decodes) results.insert(results.end(), {input, recovered});
      return results;
    };
    const auto finished = [&](size_t result, int64_t first_column, const at::Tensor& piece) {
      if (result >= wanted.size())
        return (result == wanted.size() ? sinks.input : sinks.recovered)(first_column, piece.contiguous());
      const size_t stage = wanted[result];
      sinks.stages.at(stage)(first_column,
                             piece.slice(2, 0, stages[stage].channels).permute({2, 0, 1}).contiguous());
    };
    Windows{frames_of(hearing.sound.size()), pass.first}.slide(analyse, finished);
  }
}

}  // namespace cocktail::models
