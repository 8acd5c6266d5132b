#include "studies/attention/evaluation/trials.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/full.h>
#include <ATen/ops/stack.h>

#include <algorithm>
#include <cmath>

#include "models/front_end.hpp"
#include "models/spectrogram.hpp"
#include "studies/attention/corpus/voices.hpp"
#include "studies/attention/tasks.hpp"

namespace cocktail::attention {
namespace {

using Loader = std::function<TrialBatch(const speech::MixtureTable& trials)>;

/// A pair's clips each peak at 1.
Loader pair_loader(const engine::TaskContext& task, const at::TensorOptions& options) {
  return [options, stfts = ClipBank(corpus_arrays(task, "stft"), at::kCPU),
          levels = ClipBank(corpus_arrays(task, "level"), at::kCPU)](const speech::MixtureTable& trials) {
    const at::Tensor places = stfts.places_of(trials);
    TrialBatch batch{.rms = levels[places.flatten()].view_as(places).to(options)};
    for (const speech::ClipId source : trials[0]) {
      batch.stfts.push_back(stfts[places.select(1, std::ssize(batch.talkers))].to(options));
      batch.talkers.push_back(source.talker);
    }
    return batch;
  };
}

/// A corpus's clips all have one RMS level.
Loader voice_loader(const engine::TaskContext& task, const at::TensorOptions& options) {
  return [options, voices = Voices(task)](const speech::MixtureTable& trials) mutable {
    const std::vector sizes = {static_cast<int64_t>(trials.size()), static_cast<int64_t>(trials.sources)};
    return TrialBatch{
        .cues = voices.clips(trials.cues).unflatten(0, sizes).unbind(1),
        .stfts = models::stfts_of(voices.clips(trials.clips)).to(options).unflatten(0, sizes).unbind(1),
        .rms = at::full(sizes, models::kVoiceRms, options)};
  };
}

}  // namespace

models::Model load_model(const engine::TaskContext& task, std::optional<int64_t> step) {
  return models::load_model(task.input("network").array<uint8_t>(network_array(step)), "the trained network");
}

models::TrainedNetwork load_network(const engine::TaskContext& task, nn::Precision precision,
                                    std::optional<int64_t> step) {
  return {load_model(task, step), {.gpu = task.gpu(), .precision = precision}};
}

std::vector<at::Tensor> TrialBatch::attention(const models::TrainedNetwork& network) const {
  std::vector<at::Tensor> each(stfts.size());
  for (size_t source = 0; source < each.size(); ++source)
    each[source] =
        cues.empty() ? network.attend_to_talker(talkers[source]) : network.attend_to_cues(cues[source]);
  return each;
}

at::Tensor TrialBatch::clean() const { return models::spectrogram_of(at::stack(stfts, 1)); }

TrialBatch TrialBatch::levelled_for(TargetToMasker ratio_db) const {
  if (!ratio_db) return *this;
  TrialBatch levelled{cues, talkers, {}, rms.log().mean(1, true).exp().expand_as(rms)};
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
  const Loader load = trials.cues.empty() ? pair_loader(task, options) : voice_loader(task, options);
  const size_t size = trials_at_once(options);
  std::vector<std::vector<at::Tensor>> batches;
  for (size_t first = 0; first < trials.size(); first += size) {
    const std::vector<at::Tensor> found = measure(
        load(trials.rows(first, size)), static_cast<double>(first) / static_cast<double>(trials.size()));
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
  const auto measure = [&](int64_t condition, int64_t attended, const at::Tensor& recovered) {
    const auto place = [&](const at::Tensor& all) { return all.select(1, condition).select(1, attended); };
    place(correlation).copy_(sources.mul(standardise(recovered).unsqueeze(1)).sum(-1));
    place(squared_error).copy_(recovered.sub(clean.select(1, attended)).square_().mean({1, 2}));
    after_each();
  };
  const std::vector<at::Tensor> attention = batch.attention(network);
  if (ratio_db.value_or(0) == 0) {
    network.recover(models::spectrogram_of(batch.mixture(ratio_db)), conditions, unattended, attention,
                    measure);
    return {correlation, squared_error};
  }
  // Where the maskers are turned up or down, each source is the target in a mixture of its own.
  for (int64_t target = 0; target < count; ++target) {
    network.recover(models::spectrogram_of(batch.mixture(ratio_db, target)), conditions, unattended,
                    {attention[target]}, [&](int64_t condition, size_t, const at::Tensor& recovered) {
                      measure(condition, target, recovered);
                    });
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
