#include "studies/attention/settings.hpp"

#include <fmt/ranges.h>

#include <ranges>
#include <set>

#include "audio/synthesis.hpp"

namespace cocktail::attention {
namespace {

using config::Setting;

constexpr int64_t kMaxStages = 12;
constexpr int64_t kMaxBlocks = 16;
constexpr int64_t kMaxChannels = 512;
constexpr int64_t kMaxSteps = 1'000'000;

TalkerSettings read_talker(const Setting& section, const std::string& name) {
  const Setting source = section["talkers"].allow({"sp1", "sp2"})[name];
  TalkerSettings talker{.name = source.name()};
  if (!source.given()) {
    source.refuse(fmt::format("is missing; name a folder of speech, as in --set {}=FOLDER", source.name()));
  }
  if (source.is_map()) {
    talker.voice = source.allow({"voice", "text"})["voice"].choice(audio::voice_names());
    talker.paths = {source["text"].path()};
  } else {
    for (const Setting& item : source.items()) talker.paths.push_back(item.path());
    if (talker.paths.empty()) source.refuse("is an empty list; name files or folders of speech");
  }
  if (const Setting enrolment = section["enrolment"].allow({"sp1", "sp2"})[name]; enrolment.given()) {
    talker.enrolment = enrolment.path();
  }
  const std::vector<Setting> trim = section["trim_s"].items("[0, 0]");
  if (trim.size() != 2) section["trim_s"].refuse("needs two times in seconds, [head, tail]");
  talker.trim_s = {trim[0].number({0, 3600}), trim[1].number({0, 3600})};
  return talker;
}

std::vector<Stage> read_stage_table(const Setting& table) {
  std::vector<Stage> stages;
  for (const Setting& row : table.items()) {
    const std::vector<Setting> sizes = row.items();
    if (sizes.size() != 3) row.refuse("needs three numbers, [channels, frequency, time]");
    const Stage below = stages.empty() ? Stage{1, kBins, kFrames} : stages.back();
    // S1 keeps the spectrogram's size, and a norm needs more than one value per channel.
    stages.push_back({sizes[0].integer({1, kMaxChannels}),
                      sizes[1].integer({stages.empty() ? kBins : 2, below.frequency}),
                      sizes[2].integer({stages.empty() ? kFrames : 1, below.time})});
  }
  return stages;
}

std::map<int64_t, std::vector<Stage>> read_stage_tables(const Setting& section) {
  std::map<int64_t, std::vector<Stage>> tables = published_stages();
  for (const auto& [key, table] : section.entries()) {
    std::vector<Stage> stages = read_stage_table(table);
    const int64_t n = std::ssize(stages);
    if (key != std::to_string(n) || n < 2 || n > kMaxStages) {
      table.refuse(
          fmt::format("has {} stages; a table has 2 to {}, and that number as its key", n, kMaxStages));
    }
    tables[n] = std::move(stages);
  }
  return tables;
}

/// Besides what any axis takes, m may be `k`, alone or in a list.
std::set<int64_t> read_m(const Setting& axis, int64_t k) {
  std::set<int64_t> values;
  if (axis.is_map()) {
    for (const int64_t m : axis.integer_axis({0, kMaxBlocks}, "0")) values.insert(m);
    return values;
  }
  for (const Setting& item : axis.items("[0, k]"))
    values.insert(item.text() == "k" ? k : item.integer({0, kMaxBlocks}));
  if (values.empty()) axis.refuse("is an empty list; give whole numbers or k");
  return values;
}

std::vector<Variant> read_variants(const Setting& section) {
  const auto tables = read_stage_tables(section["stages"]);
  const Setting axes = section["variants"].allow({"n", "k", "m"});
  std::vector<Variant> variants;
  for (const int64_t n : axes["n"].integer_axis({2, kMaxStages}, "[4, 6, 9]")) {
    if (!tables.contains(n)) {
      axes["n"].refuse(fmt::format("has the value {0}; use {1}, or give a table as attention.stages.{0}", n,
                                   fmt::join(std::views::keys(tables), ", ")));
    }
    for (const int64_t k : axes["k"].integer_axis({0, kMaxBlocks}, "[1, 2, 3]")) {
      for (const int64_t m : read_m(axes["m"], k)) variants.push_back({tables.at(n), k, m});
    }
  }
  return variants;
}

void read_training(const Setting& training, Settings& settings) {
  training.allow({"batch", "feature_steps", "clean_steps", "mixture_steps", "learning_rate",
                  "feature_learning_rate", "feature_batch", "schedule", "precision"});
  const config::Range<double> rates{1e-8, 1};
  const int64_t batch = training["batch"].integer({1, 256}, 10);
  const double rate = training["learning_rate"].number(rates, 3e-3);
  const bool one_cycle = training["schedule"].choice({"one_cycle", "constant"}, "one_cycle") == "one_cycle";
  settings.clean_phase = {training["clean_steps"].integer({0, kMaxSteps}, 6480), batch, rate, one_cycle};
  settings.mixture_phase = {training["mixture_steps"].integer({0, kMaxSteps}, 6480), batch, rate, one_cycle};
  settings.feature_phase = {training["feature_steps"].integer({0, kMaxSteps}, 100),
                            training["feature_batch"].integer({2, 256}, 10),
                            training["feature_learning_rate"].number(rates, 3e-4), true};
  const std::string precision = training["precision"].choice({"auto", "fp32", "bf16"}, "auto");
  if (precision != "auto")
    settings.precision = precision == "fp32" ? nn::Precision::kFp32 : nn::Precision::kBf16;
}

}  // namespace

Settings read_settings(const Setting& section) {
  section.allow({"talkers", "enrolment", "trim_s", "variants", "stages", "conditions", "repeats",
                 "test_clips", "feature_net", "training"});
  Settings settings{.variants = read_variants(section), .repeats = section["repeats"].integer({1, 1000}, 1)};
  for (const Setting& family : section["conditions"].items("[cumulative, single]")) {
    const bool single = family.choice({"cumulative", "single"}) == "single";
    (single ? settings.conditions.single : settings.conditions.cumulative) = true;
  }
  if (section["test_clips"].given()) settings.test_clips = section["test_clips"].integer({1, 100'000});
  const Setting feature_net = section["feature_net"].allow({"hidden", "layers"});
  settings.feature_net = {feature_net["hidden"].integer({1, 4096}, 768),
                          feature_net["layers"].integer({1, 8}, 3)};
  read_training(section["training"], settings);
  settings.talkers = {read_talker(section, kTalkerNames[0]), read_talker(section, kTalkerNames[1])};
  return settings;
}

}  // namespace cocktail::attention
