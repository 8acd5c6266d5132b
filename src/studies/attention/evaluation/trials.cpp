#include "studies/attention/evaluation/trials.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/stack.h>

#include <algorithm>
#include <cmath>

#include "models/spectrogram.hpp"

namespace cocktail::attention {

at::Tensor TrialBatch::clean() const { return models::spectrogram_of(at::stack(stfts, 1)); }

TrialBatch TrialBatch::levelled_for(TargetToMasker ratio_db) const {
  if (!ratio_db) return *this;
  TrialBatch levelled{talkers, {}, rms.log().mean(1, true).exp().expand_as(rms)};
  const at::Tensor gains = levelled.rms.div(rms);
  for (int64_t source = 0; source < std::ssize(stfts); ++source)
    levelled.stfts.push_back(stfts[source].mul(gains.select(1, source).view({-1, 1, 1, 1})));
  return levelled;
}

at::Tensor TrialBatch::mixture(TargetToMasker ratio_db, size_t target) const {
  at::Tensor sum = stfts[target];
  for (size_t source = 0; source < stfts.size(); ++source) {
    if (source != target) sum = sum.add(stfts[source], std::pow(10, -ratio_db.value_or(0) / 20));
  }
  return sum;
}

std::vector<at::Tensor> measure_trials(const engine::TaskContext& task, const speech::MixtureTable& trials,
                                       const at::TensorOptions& options, const Measure& measure) {
  const ClipBank stfts(corpus_arrays(task, "stft"), at::kCPU);
  const ClipBank levels(corpus_arrays(task, "level"), at::kCPU);
  // On a CPU, a few trials at a time keep the activations in the cache.
  const size_t size = options.device().is_cpu() ? 4 : 20;
  std::vector<std::vector<at::Tensor>> batches;
  for (size_t first = 0; first < trials.size(); first += size) {
    const at::Tensor places = stfts.places_of(trials.rows(first, size));
    TrialBatch batch{.rms = levels[places.flatten()].view_as(places).to(options)};
    for (const speech::ClipId source : trials[first]) {
      batch.stfts.push_back(stfts[places.select(1, std::ssize(batch.talkers))].to(options));
      batch.talkers.push_back(source.talker);
    }
    const std::vector<at::Tensor> found =
        measure(batch, static_cast<double>(first) / static_cast<double>(trials.size()));
    if (found.empty()) break;
    batches.resize(found.size());
    for (size_t i = 0; i < found.size(); ++i) batches[i].push_back(found[i].cpu());
  }
  std::vector<at::Tensor> joined(batches.size());
  std::ranges::transform(batches, joined.begin(), [](const auto& parts) { return at::cat(parts); });
  return joined;
}

std::vector<at::Tensor> run_trials(engine::TaskContext& task, const speech::MixtureTable& trials,
                                   const at::TensorOptions& options, const Measure& measure) {
  return measure_trials(task, trials, options, [&](const TrialBatch& batch, double done) {
    task.progress(done);
    return done > 0 && task.may_cut_short() ? std::vector<at::Tensor>() : measure(batch, done);
  });
}

std::vector<at::Tensor> score(const models::TrainedNetwork& network, const TrialBatch& at_peak,
                              const std::vector<models::GatedStages>& conditions,
                              models::Unattended unattended, TargetToMasker ratio_db,
                              const std::function<void()>& after_each) {
  const TrialBatch batch = at_peak.levelled_for(ratio_db);
  const at::Tensor clean = batch.clean();
  const at::Tensor sources = standardise(clean);
  const int64_t count = clean.size(1);
  const at::Tensor correlation =
      at::empty({clean.size(0), std::ssize(conditions), count, count}, clean.options());
  const at::Tensor squared_error = at::empty({clean.size(0), std::ssize(conditions), count}, clean.options());
  const auto measure = [&](int64_t condition, size_t talker, const at::Tensor& recovered) {
    const int64_t attended = std::ranges::find(batch.talkers, talker) - batch.talkers.begin();
    const auto place = [&](const at::Tensor& all) { return all.select(1, condition).select(1, attended); };
    place(correlation).copy_(sources.mul(standardise(recovered).unsqueeze(1)).sum(-1));
    place(squared_error).copy_(recovered.sub(clean.select(1, attended)).square_().mean({1, 2}));
    after_each();
  };
  // Where the maskers are turned up or down, each source is the target in a mixture of its own.
  const bool one_mixture = ratio_db.value_or(0) == 0;
  for (size_t target = 0; target < (one_mixture ? 1 : batch.talkers.size()); ++target) {
    network.recover(models::spectrogram_of(batch.mixture(ratio_db, target)), conditions, unattended,
                    one_mixture ? batch.talkers : std::vector{batch.talkers[target]}, measure);
  }
  return {correlation, squared_error};
}

at::Tensor ami_of(const at::Tensor& correlation) {
  const auto r = [&](int64_t attended, int64_t source) {
    return correlation.select(-1, source).select(-1, attended);
  };
  return r(0, 0).sub(r(1, 0)).add(r(1, 1).sub(r(0, 1)));
}

}  // namespace cocktail::attention
