#include "studies/attention/variant_results.hpp"

#include <ATen/ops/tensor.h>
#include <ATen/ops/tensordot.h>

#include "studies/attention/result_group.hpp"
#include "studies/attention/tensors.hpp"

namespace cocktail::attention {
namespace {

using Array = ResultGroup::Array;

std::vector<std::string> names_of(const std::vector<Condition>& conditions) {
  std::vector<std::string> names(conditions.size());
  std::ranges::transform(conditions, names.begin(), &Condition::name);
  return names;
}

/// (condition, stage).
std::vector<uint8_t> gates_of(const std::vector<Condition>& conditions) {
  std::vector<uint8_t> gated;
  for (const Condition& condition : conditions)
    gated.insert(gated.end(), condition.gated.begin(), condition.gated.end());
  return gated;
}

class VariantWriter {
 public:
  VariantWriter(const std::vector<Plan>& plans, size_t index, const engine::Workspace& workspace,
                store::Writer& results)
      : plans_(plans),
        index_(index),
        settings_(plans[0].settings),
        plan_(plans[0].variants[index]),
        workspace_(workspace),
        results_(results),
        group_("/attention/" + plan_.variant.name() + "/", plans, results) {}

  void write(engine::TaskId trained, AmiTable& table) {
    write_description(trained);
    write_losses("clean", settings_.clean_phase.steps, [](const RepeatPlan& repeat) { return repeat.clean; });
    write_losses("mixture", settings_.mixture_phase.steps,
                 [](const RepeatPlan& repeat) { return repeat.mixture; });
    summarise(write_evaluations(), table);
    write_separations();
    if (!settings_.profile_steps.empty()) write_profile();
    if (settings_.selectivity) {
      fill(group_.array("selectivity", {"repeat", "stage", "trial", "attended", "source", "pair"}),
           &RepeatPlan::selectivity, "correlation");
    }
    group_.write();
  }

 private:
  void for_each_repeat(const std::function<void(const RepeatPlan&, Place)>& body) const {
    for (int64_t pair = 0; pair < std::ssize(plans_); ++pair) {
      for (int64_t repeat = 0; repeat < settings_.repeats; ++repeat)
        body(plans_[pair].variants[index_].repeats[repeat], {{"pair", pair}, {"repeat", repeat}});
    }
  }

  /// Fills an array with the dataset `name` of each finished part, or with a function of that.
  void fill(const Array& array, std::vector<Part> RepeatPlan::* parts, const std::string& name,
            const std::function<at::Tensor(at::Tensor)>& function = std::identity()) const {
    for_each_repeat([&](const RepeatPlan& repeat, const Place& outer) {
      for (auto [task, place] : repeat.*parts) {
        place.insert(outer.begin(), outer.end());
        if (workspace_.finished(task)) array.put(place, function(map_tensor(workspace_.read(task), name)));
      }
    });
  }

  void write_description(engine::TaskId trained) {
    const models::Variant& variant = plan_.variant;
    const std::string& path = group_.path();
    group_.index_scale("repeat", settings_.repeats);
    group_.index_scale("stage", std::ssize(variant.stages), 1);
    group_.scale("condition", names_of(plan_.conditions));
    group_.scale("extent", std::vector<std::string>{"channels", "frequency", "time"});
    results_.labelled(path + "gated", gates_of(plan_.conditions), {"condition", "stage"});
    results_.labelled(path + "has_gate", variant.has_gate(), {"stage"});
    results_.labelled(path + "stage_size", variant.stage_table(), {"stage", "extent"});
    results_.attribute(path, "n", std::ssize(variant.stages));
    results_.attribute(path, "k", variant.k);
    results_.attribute(path, "m", variant.m);
    results_.attribute(path, "skips", int64_t{variant.controls.skips ? 1 : 0});
    results_.attribute(path, "frozen", int64_t{variant.controls.frozen ? 1 : 0});
    results_.attribute(path, "gates", std::string(variant.controls.channel_gates ? "channels" : "frequency"));
    results_.attribute(path, "parameters", workspace_.read(trained).attribute<int64_t>("/", "parameters"));
  }

  void write_losses(const std::string& phase, int64_t steps,
                    const std::function<std::optional<engine::TaskId>(const RepeatPlan&)>& task_of) {
    if (steps == 0) return;
    group_.index_scale(phase + "_step", steps);
    const Array& losses = group_.array(phase + "_loss", {"repeat", phase + "_step", "pair"});
    for_each_repeat([&](const RepeatPlan& repeat, const Place& place) {
      const auto task = task_of(repeat);
      if (task && workspace_.finished(*task)) losses.put(place, map_tensor(workspace_.read(*task), "loss"));
    });
  }

  /// Returns the AMI.
  const Array& write_evaluations() {
    const auto array = [&](const std::string& name, std::vector<std::string> dimensions) -> const Array& {
      for (const char* axis : {"unattended", "tmr_db", "pair"}) dimensions.emplace_back(axis);
      return group_.array(name, dimensions);
    };
    const Array& correlation = array("correlation", {"repeat", "condition", "trial", "attended", "source"});
    fill(correlation, &RepeatPlan::evaluations, "correlation");
    fill(array("squared_error", {"repeat", "condition", "trial", "attended"}), &RepeatPlan::evaluations,
         "squared_error");
    const Array& ami = array("ami", {"repeat", "condition", "trial"});
    ami.put({}, ami_of(correlation.values, 3));
    if (settings_.conditions.subsets) {
      const at::Tensor weights =
          at::tensor(shapley_weights(plan_.conditions)).view({-1, std::ssize(plan_.conditions)});
      array("shapley", {"repeat", "stage", "trial"})
          .put({}, at::tensordot(weights, ami.values.to(at::kDouble), {1}, {1}).transpose(0, 1));
    }
    return ami;
  }

  void write_profile() {
    std::vector<int64_t> steps(settings_.profile_steps.begin(), settings_.profile_steps.end());
    steps.push_back(settings_.mixture_phase.steps);
    group_.scale("profile_step", steps);
    group_.scale("profile_condition", names_of(plan_.profile_conditions));
    results_.labelled(group_.path() + "profile_gated", gates_of(plan_.profile_conditions),
                      {"profile_condition", "stage"});
    fill(group_.array("profile_ami",
                      {"repeat", "profile_step", "profile_condition", "trial", "unattended", "pair"}),
         &RepeatPlan::profile, "correlation", [](const at::Tensor& r) { return ami_of(r, 2); });
  }

  void write_separations() {
    group_.scale("attention", std::vector<std::string>{"sp1", "sp2", "nobody"});
    const Array& improvement =
        group_.array("si_sdr_improvement", {"repeat", "trial", "attended", "pair"}, "dB");
    const Array& audio = group_.array("example_audio", {"attended", "sample", "pair"});
    const Array& recovered =
        group_.array("example_recovered", {"attention", "frequency", "time", "unattended", "pair"});
    for_each_repeat([&](const RepeatPlan& repeat, Place place) {
      if (!workspace_.finished(repeat.separation)) return;
      const store::Reader file = workspace_.read(repeat.separation);
      improvement.put(place, map_tensor(file, "si_sdr_improvement"));
      if (place["repeat"] > 0) return;
      audio.put(place, map_tensor(file, "example_audio"));
      for (int64_t way = 0; way < std::ssize(settings_.unattended); ++way) {
        place["unattended"] = way;
        recovered.put(place,
                      map_tensor(file, "example_recovered")[fmt::underlying(settings_.unattended[way])]);
      }
    });
  }

  void summarise(const Array& ami, AmiTable& table) const {
    for (int64_t pair = 0; pair < std::ssize(plans_); ++pair) {
      for (int64_t way = 0; way < std::ssize(settings_.unattended); ++way) {
        for (int64_t ratio = 0; ratio < std::ssize(settings_.ratios_db); ++ratio) {
          std::string label = plan_.variant.name();
          if (!settings_.pair.empty()) label += " " + plans_[pair].settings.pair;
          if (settings_.unattended.size() > 1) label += " " + kUnattendedNames[way];
          if (const TargetToMasker db = settings_.ratios_db[ratio]) label += fmt::format(" {} dB", *db);
          const at::Tensor means = ami.get({{"pair", pair}, {"unattended", way}, {"tmr_db", ratio}})
                                       .nanmean(at::IntArrayRef{0, 2})
                                       .contiguous();
          table.add(label, plan_, std::span(means.data_ptr<float>(), means.numel()));
        }
      }
    }
  }

  const std::vector<Plan>& plans_;
  size_t index_;
  const Settings& settings_;
  const VariantPlan& plan_;
  const engine::Workspace& workspace_;
  store::Writer& results_;
  ResultGroup group_;
};

}  // namespace

void write_variant(const std::vector<Plan>& plans, size_t index, const engine::Workspace& workspace,
                   store::Writer& results, AmiTable& table) {
  for (const Plan& plan : plans) {
    for (const RepeatPlan& repeat : plan.variants[index].repeats) {
      if (workspace.finished(repeat.mixture))
        return VariantWriter(plans, index, workspace, results).write(repeat.mixture, table);
    }
  }
}

}  // namespace cocktail::attention
