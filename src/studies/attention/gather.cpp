#include "studies/attention/gather.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <regex>
#include <set>

#include "core/files.hpp"
#include "studies/attention/front_end.hpp"
#include "studies/attention/summary.hpp"

namespace cocktail::attention {
namespace {

using engine::Workspace;
using store::Writer;

constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();

void write_spectrogram_scales(const std::string& group, Writer& results) {
  std::vector<double> frequencies(kBins);
  std::vector<double> times(kFrames);
  for (size_t i = 0; i < kBins; ++i)
    frequencies[i] = static_cast<double>(kStft.first_bin + i) * kRateHz / kStft.window_samples;
  for (size_t i = 0; i < kFrames; ++i) times[i] = static_cast<double>(i * kStft.hop_samples) / kRateHz;
  results.scale(group + "frequency", frequencies, "Hz");
  results.scale(group + "time", times, "s");
}

/// Makes weights/ hold this sweep's finished networks and no others. They are only copies of task files.
void export_weights(const Plan& plan, const Workspace& workspace) {
  const std::filesystem::path folder = workspace.folder / "weights";
  std::set<std::filesystem::path> written;
  const auto copy = [&](engine::TaskId task, const std::string& name) {
    if (!workspace.finished(task)) return;
    const std::vector<uint8_t> bytes = workspace.read(task).array<uint8_t>("weights");
    write_file(*written.insert(folder / (name + ".pt")).first,
               {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  };
  copy(plan.features, "feature_net");
  for (const auto& [variant, conditions, repeats] : plan.variants) {
    for (size_t repeat = 0; repeat < repeats.size(); ++repeat) {
      copy(repeats[repeat].mixture, variant.name() + (repeat == 0 ? "" : fmt::format("-repeat{}", repeat)));
    }
  }
  const std::regex ours(R"((feature_net|n\d+k\d+m\d+(-repeat\d+)?)\.pt)");
  for (const std::filesystem::path& file : std::filesystem::directory_iterator(folder)) {
    if (!written.contains(file) && std::regex_match(file.filename().string(), ours))
      std::filesystem::remove(file);
  }
}

void write_talkers(const Settings& settings, const Plan& plan, const Workspace& workspace, Writer& results) {
  const size_t trials = plan.trials.size();
  std::vector<std::string> voices, files(2 * trials);
  std::vector<int64_t> training, dropped;
  std::vector<double> offsets(2 * trials), level_ratios(trials);
  for (size_t talker = 0; talker < 2; ++talker) {
    const store::Reader corpus = workspace.read(plan.corpora[talker].task);
    voices.push_back(settings.talkers[talker].voice);
    training.push_back(plan.split.training(talker));
    dropped.push_back(corpus.attribute<int64_t>("/", "dropped"));
    const auto file = corpus.array<int64_t>("file");
    const auto offset = corpus.array<double>("offset_s");
    const auto rms = corpus.array<double>("rms");
    for (size_t trial = 0; trial < trials; ++trial) {
      const int64_t clip = plan.trials[trial][talker];
      files[2 * trial + talker] = plan.corpora[talker].files[file[clip]];
      offsets[2 * trial + talker] = offset[clip];
      level_ratios[trial] += (talker == 0 ? 20 : -20) * std::log10(rms[clip]);
    }
  }
  results.labelled("/attention/voice", voices, {"source"});
  results.labelled("/attention/training_clips", training, {"source"});
  results.labelled("/attention/dropped_clips", dropped, {"source"});
  results.labelled("/attention/trial_file", files, {"trial", "source"});
  results.labelled("/attention/trial_offset", offsets, {"trial", "source"}, "s");
  results.labelled("/attention/trial_level_ratio", level_ratios, {"trial"}, "dB");
}

void write_baselines(const store::Reader& file, Writer& results) {
  const auto copy = [&](const std::string& name, const std::vector<std::string>& dimensions) {
    results.labelled("/attention/" + name, file.array<float>(name), dimensions);
  };
  copy("example_clean", {"source", "frequency", "time"});
  copy("example_mixture", {"frequency", "time"});
  copy("mixture_correlation", {"trial", "source"});
  std::vector<float> perfect = file.array<float>("clean_correlation");
  for (float& value : perfect) value = 2 - 2 * value;
  results.labelled("/attention/perfect_ami", perfect, {"trial"});
}

void write_features(const store::Reader& file, Writer& results) {
  results.labelled("/attention/feature_accuracy", std::array{file.attribute<double>("/", "accuracy")}, {});
  const std::vector<float> loss = file.array<float>("loss");
  if (loss.empty()) return;
  results.index_scale("/attention/feature_step", loss.size());
  results.labelled("/attention/feature_loss", loss, {"feature_step"});
}

class VariantWriter {
 public:
  VariantWriter(const VariantPlan& plan, size_t trials, const Workspace& workspace, Writer& results)
      : plan_(plan),
        trials_(trials),
        workspace_(workspace),
        results_(results),
        group_("/attention/" + plan.variant.name() + "/") {}

  /// Returns the AMI, (repeat, condition, trial).
  std::vector<float> write(const Settings& settings, engine::TaskId trained) {
    write_description(trained);
    write_losses("clean", settings.clean_phase.steps, [](const RepeatPlan& repeat) { return repeat.clean; });
    write_losses("mixture", settings.mixture_phase.steps,
                 [](const RepeatPlan& repeat) { return repeat.mixture; });

    const std::vector<float> r = join_blocks("correlation", 4);
    std::vector<float> ami(r.size() / 4);
    for (size_t i = 0; i < ami.size(); ++i)
      ami[i] = (r[4 * i] - r[4 * i + 2]) + (r[4 * i + 3] - r[4 * i + 1]);
    results_.labelled(group_ + "correlation", r, {"repeat", "condition", "trial", "attended", "source"});
    results_.labelled(group_ + "ami", ami, {"repeat", "condition", "trial"});
    results_.labelled(group_ + "squared_error", join_blocks("squared_error", 2),
                      {"repeat", "condition", "trial", "attended"});

    const engine::TaskId first = plan_.repeats[0].evaluations[0];
    results_.labelled(group_ + "example_recovered",
                      workspace_.finished(first) ? workspace_.read(first).array<float>("example")
                                                 : std::vector(3 * kBins * kFrames, kMissing),
                      {"attention", "frequency", "time"});
    return ami;
  }

 private:
  void write_description(engine::TaskId trained) {
    std::vector<std::string> names;
    std::vector<uint8_t> gated;
    for (const Condition& condition : plan_.conditions) {
      names.push_back(condition.name);
      gated.insert(gated.end(), condition.gated.begin(), condition.gated.end());
    }
    std::vector<int64_t> stages(plan_.variant.stages.size());
    std::iota(stages.begin(), stages.end(), 1);
    results_.index_scale(group_ + "repeat", plan_.repeats.size());
    results_.index_scale(group_ + "trial", trials_);
    results_.scale(group_ + "condition", names);
    results_.scale(group_ + "stage", stages);
    results_.scale(group_ + "attended", kTalkerNames);
    results_.scale(group_ + "source", kTalkerNames);
    results_.scale(group_ + "attention", std::vector<std::string>{"sp1", "sp2", "nobody"});
    results_.scale(group_ + "extent", std::vector<std::string>{"channels", "frequency", "time"});
    write_spectrogram_scales(group_, results_);
    results_.labelled(group_ + "gated", gated, {"condition", "stage"});
    results_.labelled(group_ + "stage_size", plan_.variant.stage_table(), {"stage", "extent"});
    results_.attribute(group_, "n", stages.back());
    results_.attribute(group_, "k", plan_.variant.k);
    results_.attribute(group_, "m", plan_.variant.m);
    results_.attribute(group_, "parameters", workspace_.read(trained).attribute<int64_t>("/", "parameters"));
  }

  void write_losses(const std::string& phase, size_t steps,
                    const std::function<std::optional<engine::TaskId>(const RepeatPlan&)>& task_of) {
    if (steps == 0) return;
    std::vector<float> losses(plan_.repeats.size() * steps, kMissing);
    for (size_t repeat = 0; repeat < plan_.repeats.size(); ++repeat) {
      const auto task = task_of(plan_.repeats[repeat]);
      if (task && workspace_.finished(*task))
        std::ranges::copy(workspace_.read(*task).array<float>("loss"), &losses[repeat * steps]);
    }
    results_.index_scale(group_ + phase + "_step", steps);
    results_.labelled(group_ + phase + "_loss", losses, {"repeat", phase + "_step"});
  }

  /// (repeat, condition, trial, width) from the blocks' (condition, trial, width).
  std::vector<float> join_blocks(const std::string& name, size_t width) const {
    const size_t conditions = plan_.conditions.size();
    std::vector<float> all(plan_.repeats.size() * conditions * trials_ * width, kMissing);
    for (size_t repeat = 0; repeat < plan_.repeats.size(); ++repeat) {
      const std::vector<engine::TaskId>& blocks = plan_.repeats[repeat].evaluations;
      for (size_t block = 0; block < blocks.size(); ++block) {
        if (!workspace_.finished(blocks[block])) continue;
        const std::vector<float> part = workspace_.read(blocks[block]).array<float>(name);
        const size_t run = part.size() / conditions;
        for (size_t c = 0; c < conditions; ++c) {
          std::copy_n(&part[c * run], run,
                      &all[((repeat * conditions + c) * trials_ + block * kTrialsPerTask) * width]);
        }
      }
    }
    return all;
  }

  const VariantPlan& plan_;
  size_t trials_;
  const Workspace& workspace_;
  Writer& results_;
  std::string group_;
};

}  // namespace

void gather(const Settings& settings, const Plan& plan, const Workspace& workspace, Writer& results,
            std::ostream& summary) {
  results.scale("/attention/source", kTalkerNames);
  results.index_scale("/attention/trial", plan.trials.size());
  write_spectrogram_scales("/attention/", results);
  results.attribute("/attention", "precision",
                    std::string(plan.precision == nn::Precision::kBf16 ? "bf16" : "fp32"));
  write_talkers(settings, plan, workspace, results);
  if (workspace.finished(plan.baselines)) write_baselines(workspace.read(plan.baselines), results);
  if (workspace.finished(plan.features)) write_features(workspace.read(plan.features), results);
  export_weights(plan, workspace);

  AmiTable table(plan.trials.size());
  for (const VariantPlan& variant : plan.variants) {
    const auto trained = std::ranges::find_if(
        variant.repeats, [&](const RepeatPlan& repeat) { return workspace.finished(repeat.mixture); });
    if (trained == variant.repeats.end()) continue;
    table.add(
        variant,
        VariantWriter(variant, plan.trials.size(), workspace, results).write(settings, trained->mixture));
  }
  summary << table.text();
}

}  // namespace cocktail::attention
