#include <ATen/ops/zeros.h>

#include <cmath>

#include "models/front_end.hpp"
#include "models/unmixing.hpp"
#include "studies/attention/corpus/voices.hpp"
#include "studies/attention/evaluation/trials.hpp"
#include "studies/attention/tasks.hpp"

namespace cocktail::attention {
namespace {

/// Some trials of a scene at 0 dB, where the target and the sum of the maskers are each at kVoiceRms.
struct SceneBatch {
  SceneBatch(Voices& voices, const speech::MixtureTable& targets, const speech::MixtureTable& table,
             const at::TensorOptions& options)
      : target(models::stfts_of(voices.clips(targets.clips)).to(options)) {
    const at::Tensor sounds = voices.clips(table.clips).unflatten(0, {target.size(0), -1});
    const at::Tensor gains = sounds.sum(1, true).square().mean(-1, true).rsqrt().mul(models::kVoiceRms);
    maskers =
        models::stfts_of(sounds.mul(gains).flatten(0, 1)).to(options).unflatten(0, {target.size(0), -1});
  }

  /// STFTs: (trial, ...) and (trial, masker, ...).
  at::Tensor target;
  at::Tensor maskers;
};

enum Score : uint8_t { kTarget, kMasker, kSiSdrGain, kScores };

}  // namespace

void SceneTask::operator()(engine::TaskContext& task) const {
  const std::unique_ptr<const models::TrainedNetwork> network(
      task.input_count("network") > 0 ? new auto(load_network(task, precision)) : nullptr);
  const at::TensorOptions options = network ? network->parameter_options() : at::kFloat;
  const at::Tensor scores = at::zeros(
      {kScores, network ? std::ssize(conditions) : 1, std::ssize(targets.clips), 1, std::ssize(ratios_db)},
      at::kFloat);
  Voices voices(task);
  const size_t size = trials_at_once(options);
  for (size_t first = 0; first < targets.size(); first += size) {
    const double done = static_cast<double>(first) / static_cast<double>(targets.size());
    task.progress(done);
    if (first > 0 && task.may_cut_short()) break;
    const speech::MixtureTable own = targets.rows(first, size);
    const SceneBatch batch(voices, own, maskers.rows(first, size), options);
    const at::Tensor attention = network ? network->attend_to_cues(voices.clips(own.cues)) : at::Tensor();
    const at::Tensor reference = models::waveforms_of(batch.target, models::kClipSamples);
    for (int64_t ratio = 0; ratio < std::ssize(ratios_db); ++ratio) {
      // The target goes up by half of the ratio and the maskers down by half, so the level does not give the
      // target away.
      const double gain = std::pow(10, ratios_db[ratio] / 40);
      const at::Tensor stft = batch.target.mul(gain).add_(batch.maskers.sum(1), 1 / gain);
      const at::Tensor mixture = models::spectrogram_of(stft);
      const at::Tensor target = standardise(models::spectrogram_of(batch.target.mul(gain)));
      const at::Tensor others = standardise(models::spectrogram_of(batch.maskers.div(gain)));
      const auto sdr_db = [&](const at::Tensor& sound) {
        return si_sdr_db(models::waveforms_of(sound, models::kClipSamples), reference);
      };
      const at::Tensor unprocessed_db = network ? sdr_db(stft) : at::Tensor();
      const auto measure = [&](int64_t condition, size_t, const at::Tensor& recovered) {
        const at::Tensor found = scores.select(1, condition)
                                     .narrow(1, static_cast<int64_t>(first), target.size(0))
                                     .select(3, ratio)
                                     .squeeze(2);
        const at::Tensor cells = standardise(recovered);
        found[kTarget].copy_(cells.mul(target).sum(-1));
        // A masker may lie wholly below the spectrogram's floor. It then resembles nothing.
        found[kMasker].copy_(others.nan_to_num(0).mul(cells.unsqueeze(1)).sum(-1).amax(1));
        if (network)
          found[kSiSdrGain].copy_(
              sdr_db(stft.mul(models::mask_of(recovered, mixture).unsqueeze(-1))).sub(unprocessed_db));
        task.progress(done);
      };
      if (network) {
        network->recover(mixture, gated_stages(conditions), unattended, {attention}, measure);
      } else {
        measure(0, 0, mixture);
      }
    }
  }
  std::vector<std::string> dimensions = {"trial", "scene", "tmr_db"};
  if (network) dimensions.insert(dimensions.begin(), {"repeat", "condition"});
  const at::Tensor found = network ? scores : scores.squeeze(1);
  store::Dataset& results = task.results();
  label_tensor(results, "target_correlation", found[kTarget], dimensions);
  label_tensor(results, "masker_correlation", found[kMasker], dimensions);
  label_tensor(results, "confused", found[kMasker].gt(found[kTarget]), dimensions);
  if (network) label_tensor(results, "si_sdr_improvement", found[kSiSdrGain], dimensions, "dB");
}

}  // namespace cocktail::attention
