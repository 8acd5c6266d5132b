#include "studies/attention/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "audio/synthesis.hpp"
#include "studies/attention/variant_settings.hpp"

namespace cocktail::attention {
namespace {

using config::Setting;

constexpr size_t kMaxPairs = 1000;
constexpr size_t kMaxProfileSteps = 32;
constexpr int64_t kMaxSteps = 1'000'000;

TalkerSettings read_talker(const Setting& section, const std::string& name) {
  const Setting source = section["talkers"][name];
  TalkerSettings talker{.key = source.name(), .name = name};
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
  if (const Setting enrolment = section["enrolment"][name]; enrolment.given()) {
    talker.enrolment = enrolment.path();
  }
  const std::vector<Setting> trim = section["trim_s"].items("[0, 0]");
  if (trim.size() != 2) section["trim_s"].refuse("needs two times in seconds, [head, tail]");
  talker.trim_s = {trim[0].number({0, 3600}), trim[1].number({0, 3600})};
  return talker;
}

void read_training(const Setting& training, Settings& settings) {
  training.allow({"batch", "feature_steps", "clean_steps", "mixture_steps", "learning_rate",
                  "feature_learning_rate", "feature_batch", "schedule", "optimiser", "muon_learning_rate",
                  "precision"});
  const config::Range<double> rates{1e-8, 1};
  const int64_t batch = training["batch"].integer({1, 256}, 10);
  const double rate = training["learning_rate"].number(rates, 3e-3);
  const auto schedule = training["schedule"].choice_as<Schedule>(kScheduleNames, "one_cycle");
  std::optional<double> muon_rate;
  if (training["optimiser"].choice({"adam", "muon"}, "adam") == "muon") {
    muon_rate = training["muon_learning_rate"].number(rates, 0.02);
  } else if (training["muon_learning_rate"].given()) {
    training["muon_learning_rate"].refuse("would have no effect; set `optimiser: muon` too, or leave it out");
  }
  settings.clean_phase = {training["clean_steps"].integer({0, kMaxSteps}, 6480), batch, rate, schedule,
                          muon_rate};
  settings.mixture_phase = {training["mixture_steps"].integer({0, kMaxSteps}, 6480), batch, rate, schedule,
                            muon_rate};
  settings.feature_phase = {training["feature_steps"].integer({0, kMaxSteps}, 100),
                            training["feature_batch"].integer({2, 256}, 10),
                            training["feature_learning_rate"].number(rates, 1e-4), Schedule::kOneCycle};
  const std::string precision = training["precision"].choice({"auto", "fp32", "bf16"}, "auto");
  if (precision != "auto")
    settings.precision = precision == "fp32" ? nn::Precision::kFp32 : nn::Precision::kBf16;
}

void read_tests(const Setting& section, Settings& settings) {
  for (const Setting& item : section["conditions"].items("[cumulative, single]")) {
    const std::string family = item.choice({"cumulative", "single", "subsets"});
    settings.conditions.cumulative |= family == "cumulative";
    settings.conditions.single |= family == "single";
    settings.conditions.subsets |= family == "subsets";
  }
  // A stage alone says little of gates that work together.
  settings.conditions.left_out = settings.conditions.single;
  std::set<models::Unattended> unattended;
  for (const Setting& item : section["unattended"].some_items("one"))
    unattended.insert(item.choice_as<models::Unattended>(kUnattendedNames));
  settings.unattended.assign(unattended.begin(), unattended.end());

  settings.ratios_db = {std::nullopt};
  if (section["tmr_db"].given()) {
    const std::vector<double> ratios = section["tmr_db"].axis({-60, 60}, "0");
    settings.ratios_db.assign(ratios.begin(), ratios.end());
  }
  if (const Setting profile = section["profile_steps"]; profile.given()) {
    const int64_t last = settings.mixture_phase.steps;
    const std::vector<int64_t> steps = profile.integer_axis({1, kMaxSteps}, "1");
    if (steps.back() > last || steps.front() == last) {
      profile.refuse(fmt::format("has the step {}; give steps within training.mixture_steps, which is {}",
                                 steps.back(), last));
    }
    if (steps.size() > kMaxProfileSteps)
      profile.refuse(fmt::format("has {} steps; the limit is {}", steps.size(), kMaxProfileSteps));
    settings.profile_steps.insert(steps.begin(), std::ranges::find(steps, last));
  }
  settings.selectivity = section["selectivity"].flag(false);
}

/// The names of each pair's talkers.
std::vector<std::array<std::string, 2>> read_pairs(const Setting& section) {
  std::vector<std::string> names(kTalkerNames.begin(), kTalkerNames.end());
  std::vector<std::array<std::string, 2>> pairs = {kTalkerNames};
  if (const Setting list = section["pairs"]; list.given()) {
    names.clear();
    pairs.clear();
    for (const auto& [name, talker] : section["talkers"].entries()) {
      // The names become those of folders.
      if (name.size() > 64 || !std::regex_match(name, std::regex(R"([\w-]+)")))
        talker.refuse("cannot name a talker; use up to 64 of A-Z, a-z, 0-9, - and _");
      names.push_back(name);
    }
    if (names.empty()) section["talkers"].refuse("is missing; name the talkers that `pairs` refers to");
    for (const Setting& item : list.some_items()) {
      const std::vector<Setting> both = item.items();
      if (both.size() != 2) item.refuse("needs two talkers; write pairs as in [[ben, anna], [ben, carl]]");
      const std::array pair = {both[0].choice(names), both[1].choice(names)};
      if (pair[0] == pair[1]) item.refuse(fmt::format("has {} twice; the talkers must differ", pair[0]));
      if (std::ranges::find(pairs, pair) != pairs.end()) item.refuse("repeats a pair; give each once");
      pairs.push_back(pair);
      if (pairs.size() > kMaxPairs) list.refuse(fmt::format("has more than {} pairs", kMaxPairs));
    }
  }
  section["talkers"].allow(names);
  section["enrolment"].allow(names);
  return pairs;
}

/// Planning lists every network's tasks, and gathering holds a variant's results in memory.
void refuse_too_many_tests(const Setting& section, const Settings& settings, size_t pairs) {
  constexpr double kMaxTests = 1e8;
  constexpr size_t kMaxNetworks = 100'000;
  if (const size_t networks = settings.variants.size() * settings.repeats * pairs; networks > kMaxNetworks) {
    section.refuse(
        fmt::format("asks for {} networks (variants × repeats × pairs), and the limit is {}; split the sweep",
                    networks, kMaxNetworks));
  }
  double conditions = 0;
  for (const models::Variant& variant : settings.variants) {
    const size_t gates = variant.stages.size() - variant.controls.gateless.size();
    conditions += static_cast<double>(settings.conditions.subsets ? size_t{1} << gates : 3 * gates);
  }
  const size_t points = settings.unattended.size() * settings.ratios_db.size() * pairs;
  const double tests = conditions * static_cast<double>(points) *
                       static_cast<double>(settings.repeats * settings.test_clips.value_or(kPaperTestClips));
  if (tests > kMaxTests) {
    section.refuse(
        fmt::format("asks for {:.2g} tests (variants × repeats × conditions × trials × the other "
                    "axes), and the limit is {:.0g}; split the sweep",
                    tests, kMaxTests));
  }
}

}  // namespace

std::vector<Settings> read_settings(const Setting& section) {
  section.allow({"talkers", "pairs", "enrolment", "trim_s", "variants", "stages", "conditions", "unattended",
                 "tmr_db", "profile_steps", "selectivity", "repeats", "test_clips", "feature_net",
                 "training"});
  Settings settings{.variants = read_variants(section), .repeats = section["repeats"].integer({1, 1000}, 1)};
  if (section["test_clips"].given()) settings.test_clips = section["test_clips"].integer({1, 100'000});
  const Setting feature_net = section["feature_net"].allow({"hidden", "layers"});
  settings.feature_net = {feature_net["hidden"].integer({1, 4096}, 768),
                          feature_net["layers"].integer({1, 8}, 3)};
  read_training(section["training"], settings);
  read_tests(section, settings);
  const auto frozen = [](const models::Variant& variant) { return variant.controls.frozen; };
  if (settings.clean_phase.steps == 0 && std::ranges::any_of(settings.variants, frozen))
    section["training"]["clean_steps"].refuse("is 0, so a frozen variant would never be trained; raise it");

  const auto pairs = read_pairs(section);
  refuse_too_many_tests(section, settings, pairs.size());
  std::vector<Settings> all;
  for (const auto& [first, second] : pairs) {
    if (section["pairs"].given()) settings.pair = fmt::format("{}+{}", first, second);
    settings.talkers = {read_talker(section, first), read_talker(section, second)};
    all.push_back(settings);
  }
  return all;
}

}  // namespace cocktail::attention
