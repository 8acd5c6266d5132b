#include "studies/attention/saved_networks.hpp"

#include <ATen/ops/cat.h>

#include <algorithm>

#include "core/errors.hpp"
#include "models/feature_net.hpp"
#include "models/network.hpp"
#include "studies/attention/corpus/clip_bank.hpp"
#include "studies/attention/material_plan.hpp"
#include "studies/attention/separation/model_choice.hpp"
#include "studies/attention/tasks.hpp"

namespace cocktail::attention {
namespace {

namespace fs = std::filesystem;

/// As a set, since another seed holds out other talkers for validation.
std::set<std::string> recordings_of(const models::Description& description) {
  std::set<std::string> hashes;
  for (const models::RecordingSpan& span : description.spans) hashes.insert(span.hash);
  return hashes;
}

bool trained_alike(const models::Description& first, const models::Description& second) {
  return first.settings == second.settings && recordings_of(first) == recordings_of(second);
}

void add_network(const fs::path& file, const config::Setting& item, bool on_corpus, Settings& settings) {
  const models::Model model = models::read_network(file);
  const models::Variant& variant = model.variant();
  if (variant.cue != models::Cue::kTalker && !on_corpus)
    item.refuse(
        fmt::format("has {}, which was trained on many talkers; test it on attention.corpus", file.string()));
  if (variant.cue == models::Cue::kTalker && !model.description.cue_encoder)
    item.refuse(fmt::format("has {}, which needs the feature_net.pt of its sweep beside it", file.string()));

  const size_t place = std::ranges::find(settings.variants, variant.name(), &models::Variant::name) -
                       settings.variants.begin();
  if (place == settings.variants.size()) settings.variants.push_back(variant);
  int64_t repeat = 0;
  for (const SavedNetwork& other : settings.saved) {
    if (other.variant != place) continue;
    if (fs::equivalent(other.path, file))
      item.refuse(fmt::format("repeats {}; give each network once", file.string()));
    const models::Variant& known = settings.variants[place];
    if (known.cue != variant.cue || known.stage_table() != variant.stage_table() ||
        !trained_alike(other.description, model.description)) {
      item.refuse(fmt::format(
          "has {} and {}, which are both {} but were trained differently; test each in a sweep of "
          "its own",
          other.path.string(), file.string(), variant.name()));
    }
    ++repeat;
  }
  settings.saved.push_back({file, model.description, place, repeat});
}

/// Writes a model file as phase 3 does. For a pair of talkers, its embeddings become theirs.
void import_network(const fs::path& file, engine::TaskContext& task) {
  models::Model model = models::read_network(file);
  if (task.input_count("corpus") > 0) {
    std::vector<at::Tensor> enrolment = corpus_arrays(task, "mel");
    for (at::Tensor& clips : enrolment) clips = clips.narrow(0, 0, 1);
    at::Tensor embeddings = models::TrainedFeatureNet(model).embed_mel(at::cat(enrolment));
    if (!model.description.spans.empty()) embeddings = models::turned_apart(embeddings);  // Format 1 did not.
    // The talkers that it was trained on keep their very bits, which another processor might not give.
    at::Tensor& stored = model.network.at("embeddings");
    if (!stored.is_same_size(embeddings) || !stored.allclose(embeddings, 0, 1e-2)) stored = embeddings;
    model.description.talkers = {kTalkerNames.begin(), kTalkerNames.end()};
    model.description.cue_encoder.reset();
    model.cue_encoder.clear();
  }
  task.output().array(network_array(), models::save_model(model));
  const auto backend = nn::make_backend({});
  task.results().attribute("parameters", models::Network(model.variant(), true, *backend).parameter_count());
}

}  // namespace

void read_saved_networks(const config::Setting& section, Settings& settings) {
  for (const char* key : {"variants", "stages", "profile_steps"}) {
    if (section[key].given())
      section[key].refuse("cannot go with attention.networks, which are trained already");
  }
  if (settings.repeats != 1)
    section["repeats"].refuse("cannot go with attention.networks; list the file of each seed");
  for (const config::Setting& item : section["networks"].some_items()) {
    for (const fs::path& file : network_files(item.path()))
      add_network(file, item, section["corpus"].given(), settings);
  }
}

std::vector<PlannedNetwork> plan_saved_networks(const MaterialPlan& plan, nn::Precision otherwise) {
  std::vector<PlannedNetwork> networks;
  for (const SavedNetwork& saved : plan.settings.saved) {
    const models::Variant& variant = plan.settings.variants[saved.variant];
    PlannedNetwork network{variant, saved.repeat,
                           variant.name() + (saved.repeat > 0 ? fmt::format("/{}", saved.repeat) : ""),
                           otherwise};
    for (const auto& [key, value] : saved.description.settings) {
      if (key == "precision" && plan.settings.training.precision == "auto")
        network.precision = value == "bf16" ? nn::Precision::kBf16 : nn::Precision::kFp32;
    }
    engine::Task task{
        .name = "attention/" + plan.folder + network.name + "/reading",
        .kind = "saved-network",
        .settings = Fingerprint()
                        .add("file", plan.planner.input(saved.path))
                        .add("attention.training.precision", name_of(network.precision)),
        .run = [file = saved.path](engine::TaskContext& context) { import_network(file, context); }};
    if (saved.description.spans.empty())
      task.settings.add("file", plan.planner.input(models::format1_feature_net(saved.path)));
    if (plan.material.talkers.split) task.inputs["corpus"] = plan.material.test_inputs;
    network.task = plan.planner.add(std::move(task));
    plan.publish(network, network.task);
    networks.push_back(network);
  }
  return networks;
}

}  // namespace cocktail::attention
