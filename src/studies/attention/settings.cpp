#include "studies/attention/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "audio/synthesis.hpp"
#include "core/errors.hpp"
#include "studies/attention/corpus_settings.hpp"
#include "studies/attention/saved_networks.hpp"
#include "studies/attention/variant_settings.hpp"

namespace cocktail::attention {
namespace {

using config::Setting;

constexpr size_t kMaxPairs = 1000;
constexpr size_t kMaxProfileSteps = 32;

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
  talker.trim_s = read_trim(section);
  return talker;
}

/// Refuses a setting with one of these tags, unless it has its default.
void refuse_idle(const Settings& settings, const std::vector<std::string>& tags, const std::string& reason) {
  const Setting nothing = Setting::parse("attention: {}")["attention"];
  config::Grid(nothing, 1, [&](config::Grid& grid) {
    const auto defaults = config::read<Settings>(nothing, grid);
    for (const std::string& tag : tags) {
      const Fingerprint given = settings.key_for(tag);
      const auto changed = std::ranges::mismatch(given.entries(), defaults.key_for(tag).entries()).in1;
      if (changed != given.entries().end())
        throw UserError(changed->first, "would have no effect, since " + reason);
    }
  });
}

void check_training(const Settings& settings) {
  const TrainingSettings& training = settings.training;
  const std::vector<Setting> optimisers = training["optimiser"].items();
  const bool has_muon =
      std::ranges::any_of(optimisers, [](const Setting& one) { return one.text() == "muon"; });
  if (!has_muon && training.muon_learning_rate != TrainingSettings::kMuonLearningRate)
    training["muon_learning_rate"].refuse("would have no effect; set `optimiser: muon` too, or leave it out");
  if (training.min_tmr_db > training.max_tmr_db) training["min_tmr_db"].refuse("is above max_tmr_db");
  if (training.speeds.front() > 1) training["speeds"].refuse("has no speed of 1 or less; add one");
  if (settings.corpus) {
    refuse_idle(settings, {"features"}, "a corpus has no FeatureNet; leave it out");
  } else {
    refuse_idle(settings, {"speeds", "corpus", "voice-encoder", "embedding", "activity"},
                "it is for attention.corpus; leave it out");
  }
  const auto frozen = [](const models::Variant& variant) { return variant.controls.frozen; };
  if (training.clean_steps == 0 && settings.saved.empty() && std::ranges::any_of(settings.variants, frozen))
    training["clean_steps"].refuse("is 0, so a frozen variant would never be trained; raise it");
}

void read_tests(const Setting& section, Settings& settings) {
  for (const Setting& item :
       section["conditions"].items(settings.scenes.empty() ? "[cumulative, single]" : "[]")) {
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
    const int64_t last = settings.training.mixture_steps;
    const std::vector<int64_t> steps = profile.integer_axis({1, TrainingSettings::kMaxSteps}, "1");
    if (steps.back() > last || steps.front() == last) {
      profile.refuse(fmt::format("has the step {}; give steps within training.mixture_steps, which is {}",
                                 steps.back(), last));
    }
    if (steps.size() > kMaxProfileSteps)
      profile.refuse(fmt::format("has {} steps; the limit is {}", steps.size(), kMaxProfileSteps));
    settings.profile_steps.insert(steps.begin(), std::ranges::find(steps, last));
  }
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
void refuse_too_many_tests(const Setting& section, const Settings& settings, const config::Grid& grid) {
  size_t copies = std::max<size_t>(settings.pairs.size(), 1);
  for (const Axis& axis : grid.axes()) copies = std::min<size_t>(copies * axis.size(), 1'000'000'000);
  constexpr double kMaxTests = 1e8;
  constexpr size_t kMaxNetworks = 100'000;
  if (const size_t networks = settings.variants.size() * settings.repeats * copies; networks > kMaxNetworks) {
    section.refuse(
        fmt::format("asks for {} networks (variants × repeats × pairs × swept settings), and the limit is "
                    "{}; split the sweep",
                    networks, kMaxNetworks));
  }
  double conditions = 0;
  for (const models::Variant& variant : settings.variants) {
    const size_t gates = variant.stages.size() - variant.controls.gateless.size();
    conditions += static_cast<double>(settings.conditions.subsets ? size_t{1} << gates : 3 * gates);
  }
  const size_t points = settings.unattended.size() * settings.ratios_db.size() * copies;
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

Settings read_settings(const Setting& section, config::Grid& grid) {
  auto settings = config::read<Settings>(section, grid);
  grid.reserve({"selectivity"});
  if (section["networks"].given()) {
    read_saved_networks(section, settings);
    refuse_idle(settings,
                {"features", "mixture", "muon", "uncued", "speeds", "corpus", "voice-encoder", "embedding",
                 "activity"},
                "attention.networks are trained already; leave it out");
  } else {
    settings.variants = read_variants(section);
  }
  if (section["corpus"].given()) settings.corpus = read_corpus(section, settings);
  settings.scenes = read_scenes(section, settings.corpus);
  read_tests(section, settings);
  check_training(settings);
  for (const auto& [first, second] :
       settings.corpus ? decltype(read_pairs(section))() : read_pairs(section)) {
    settings.pairs.push_back({section["pairs"].given() ? fmt::format("{}+{}", first, second) : "",
                              {read_talker(section, first), read_talker(section, second)}});
  }
  refuse_too_many_tests(section, settings, grid);
  return settings;
}

}  // namespace cocktail::attention
