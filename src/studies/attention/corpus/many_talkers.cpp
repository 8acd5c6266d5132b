#include "studies/attention/corpus/many_talkers.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/log.hpp"
#include "models/front_end.hpp"
#include "studies/attention/corpus/leaks.hpp"
#include "studies/attention/corpus/roles.hpp"
#include "studies/attention/corpus/scenes.hpp"

namespace cocktail::attention {
namespace {

constexpr int64_t kDefaultTrials = 400;
constexpr int64_t kDefaultValidationTrials = 100;

struct PreparedCorpus {
  PreparedTalkers train;
  PreparedTalkers validation;
  PreparedTalkers test;
  std::vector<std::string> skipped;
};

std::vector<speech::TestClip> test_clips(const TalkerFolder& folder, const store::Reader& corpus,
                                         int64_t talker, const std::vector<int64_t>& usable) {
  const std::vector<int64_t> sessions = sessions_of(folder);
  std::map<int64_t, speech::TestClip> all;
  for (const ClipSpan& span : read_clip_spans(corpus)) {
    const speech::TestClip first{{talker, span.clip}, sessions[span.file]};
    all.try_emplace(span.clip, first).first->second.last_session = sessions[span.file];
  }
  std::vector<speech::TestClip> clips(usable.size());
  std::ranges::transform(usable, clips.begin(), [&](int64_t clip) { return all.at(clip); });
  return clips;
}

void require_two(const PreparedTalkers& group, const TalkerGroup& settings) {
  if (group.names.size() >= 2) return;
  throw UserError(settings.key,
                  fmt::format("has {} talker{} with enough speech for a target and a cue, which is 8 s; "
                              "a mixture needs two",
                              group.names.size(), group.names.size() == 1 ? "" : "s"));
}

void refuse_heard(const std::vector<TalkerFolder>& talkers, const std::vector<SavedNetwork>& saved) {
  for (const SavedNetwork& network : saved) {
    for (const TalkerFolder& talker : talkers) {
      if (std::ranges::count(network.description.heard, talker.name) == 0) continue;
      throw UserError(talker.path.string(),
                      fmt::format("{} was trained on the talker {}. Remove this folder, or rename "
                                  "it if these are two people",
                                  network.path.string(), talker.name));
    }
  }
}

PreparedCorpus prepare(const CorpusSettings& settings, const std::vector<SavedNetwork>& saved, RandomKey key,
                       engine::Planner& planner) {
  const Roles roles = assign_roles(settings, key.child("roles"));
  refuse_heard(roles.test, saved);
  std::optional<SexLabels> labels;
  if (settings.sex) {
    planner.input(*settings.sex);
    labels.emplace(*settings.sex);
    for (const TalkerFolder& talker : roles.test) labels->of(talker.name);  // Before the slow part.
  }
  std::vector<TalkerSettings> talkers;
  for (const auto* folders : {&roles.train, &roles.validation, &roles.test}) {
    for (const TalkerFolder& folder : *folders)
      talkers.push_back(
          {.key = folder.path, .name = folder.name, .paths = folder.files, .trim_s = settings.trim_s});
  }
  const std::vector<Corpus> corpora = prepare_voices(talkers, planner);

  PreparedCorpus prepared;
  for (size_t talker = 0; talker < roles.train.size(); ++talker) {
    const bool enough = corpora[talker].samples >= 2 * models::kClipSamples;
    (enough ? prepared.train.names : prepared.skipped).push_back(roles.train[talker].name);
    if (enough) prepared.train.corpora.push_back(corpora[talker]);
  }
  if (saved.empty()) require_two(prepared.train, settings.train);

  // Each group must be new to all that come before it.
  auto next = corpora.begin() + std::ssize(roles.train);
  const auto unseen = [&](const std::vector<TalkerFolder>& folders, const TalkerGroup& given,
                          const char* role, int64_t first_talker) {
    const std::vector<Corpus> seen(corpora.begin(), next);
    const std::vector<Corpus> own(next, next + std::ssize(folders));
    next += std::ssize(folders);
    auto usable = clips_without_leaks(own, seen, role, planner);
    PreparedTalkers group;
    for (size_t i = 0; i < own.size(); ++i) {
      const std::set<int64_t> trained = trained_clips(planner.read(own[i].task), saved);
      if (const size_t count = std::erase_if(usable[i], [&](int64_t clip) { return trained.contains(clip); }))
        log::warning(
            fmt::format("{}: {} clips were trained on, and are left out", folders[i].path.string(), count));
      (usable[i].size() >= 2 ? group.names : prepared.skipped).push_back(folders[i].name);
      if (usable[i].size() < 2) continue;
      group.clips.push_back(test_clips(folders[i], planner.read(own[i].task),
                                       first_talker + std::ssize(group.corpora), usable[i]));
      group.corpora.push_back(own[i]);
    }
    if (!own.empty()) require_two(group, given);
    return group;
  };
  prepared.validation =
      unseen(roles.validation, settings.validation, "validation", std::ssize(prepared.train.names));
  prepared.test = unseen(roles.test, settings.test, "testing", 0);
  for (const std::string& name : prepared.test.names) {
    if (labels) prepared.test.sexes.push_back(labels->of(name));
  }
  if (const size_t count = prepared.skipped.size(); count > 0) {
    log::warning(fmt::format(
        "{} of {} talkers have too little speech for a target and a cue, and are skipped: {}{}", count,
        corpora.size(), fmt::join(std::span(prepared.skipped).first(std::min<size_t>(count, 10)), ", "),
        count > 10 ? " and others" : ""));
  }
  return prepared;
}

store::Dataset describe(const PreparedCorpus& prepared, const speech::MixtureTable& trials,
                        const engine::Planner& planner) {
  const store::Dimensions by_source = {{"trial", trials.size()}, {"source", trials.sources}};
  store::Dataset results;
  describe_clips("trial_", trials.clips, by_source, prepared.test.corpora, planner, results);
  describe_clips("trial_cue_", trials.cues, by_source, prepared.test.corpora, planner, results);
  std::vector<std::string> names(trials.clips.size());
  std::ranges::transform(trials.clips, names.begin(),
                         [&](speech::ClipId id) { return prepared.test.names[id.talker]; });
  results.array("trial_talker", names, by_source);
  if (!prepared.test.sexes.empty()) {
    std::vector<uint8_t> same(trials.size());
    for (size_t trial = 0; trial < same.size(); ++trial)
      same[trial] =
          prepared.test.sexes[trials[trial][0].talker] == prepared.test.sexes[trials[trial][1].talker] ? 1
                                                                                                       : 0;
    results.array("trial_same_sex", same, {by_source[0]});
  }
  int64_t samples = 0;
  for (const Corpus& corpus : prepared.train.corpora) samples += corpus.samples;
  return results.attribute("training_talkers", std::ssize(prepared.train.names))
      .attribute("validation_talkers", std::ssize(prepared.validation.names))
      .attribute("test_talkers", std::ssize(prepared.test.names))
      .attribute("skipped_talkers", std::ssize(prepared.skipped))
      .attribute("training_hours", static_cast<double>(samples) / models::kRateHz / 3600);
}

}  // namespace

Material corpus_material(const Settings& settings, RandomKey key, engine::Planner& planner) {
  const auto prepared = planner.once("attention/corpus", {},
                                     [&] { return prepare(*settings.corpus, settings.saved, key, planner); });
  Material material{
      .talkers = {prepared->train.names},
      .training_inputs = tasks_of(prepared->train.corpora),
      .test_inputs = tasks_of(prepared->test.corpora),
      .trials = speech::draw_cued_trials(prepared->test.clips, settings.test_clips.value_or(kDefaultTrials),
                                         key.child("trials"))};
  if (const PreparedTalkers& validation = prepared->validation; !validation.names.empty()) {
    std::ranges::copy(tasks_of(validation.corpora), std::back_inserter(material.training_inputs));
    material.validation = speech::draw_cued_trials(
        validation.clips,
        settings.validation_clips > 0 ? settings.validation_clips : kDefaultValidationTrials,
        key.child("validation"));
  }
  material.description = describe(*prepared, material.trials, planner);
  if (!settings.scenes.empty())
    add_scenes(settings.scenes, prepared->test, key.child("scenes"), planner, material);
  return material;
}

}  // namespace cocktail::attention
