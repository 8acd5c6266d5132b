#include "studies/attention/corpus/pair.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/log.hpp"
#include "studies/attention/corpus/leaks.hpp"

namespace cocktail::attention {
namespace {

/// Of a talker's speech.
constexpr double kMostShared = 0.5;
/// A recording with more speech than this, its pauses aside, is no announcement. If both talkers have all of
/// it, it is in the wrong folder.
constexpr double kLongestAnnouncementSeconds = 15;

/// A talker as it was prepared alone.
struct Side {
  std::string name;
  Corpus corpus;
};

/// Refuses more than an announcement, and names the files that are skipped.
void check_shared(const Side& own, const Side& other, const std::vector<speech::Signature>& signatures,
                  const std::vector<speech::Repeats>& shared) {
  const auto source_of = [&](size_t file) { return other.corpus.files[shared[file][0].source].string(); };
  const auto refuse = [&](size_t file) {
    throw UserError(
        own.corpus.files[file].string(),
        fmt::format("is given for {}, but holds the same audio as {}'s {}; the talkers must differ", own.name,
                    other.name, source_of(file)));
  };
  double all_s = 0;
  double shared_s = 0;
  std::pair<double, size_t> most_shared;
  std::vector<size_t> skipped;
  for (size_t file = 0; file < shared.size(); ++file) {
    const double seconds = speech::active_seconds(signatures[file], shared[file]);
    all_s += speech::active_seconds(signatures[file]);
    shared_s += seconds;
    if (seconds > most_shared.first) most_shared = {seconds, file};
    if (!speech::is_whole(signatures[file], shared[file])) continue;
    if (seconds > kLongestAnnouncementSeconds) refuse(file);
    skipped.push_back(file);
  }
  if (shared_s > kMostShared * all_s) refuse(most_shared.second);
  for (const size_t file : skipped) {
    log::warning(fmt::format("{}: repeats {}'s {}; used for neither talker", own.corpus.files[file].string(),
                             other.name, source_of(file)));
  }
}

/// Writes an array (repeat, 4) for each talker, of the file and the repeat's begin, end and source.
void compare(const std::array<Side, 2>& sides, engine::TaskContext& task) {
  const std::array signatures = {read_signatures(task.input("corpus", 0)),
                                 read_signatures(task.input("corpus", 1))};
  for (const size_t talker : {1, 0}) {
    const auto shared = speech::find_shared(signatures[talker], signatures[1 - talker], task.threads());
    check_shared(sides[talker], sides[1 - talker], signatures[talker], shared);
    std::vector<int64_t> rows;
    for (int64_t file = 0; file < std::ssize(shared); ++file) {
      for (const auto& [begin, end, source] : shared[file])
        rows.insert(rows.end(), {file, begin, end, source});
    }
    task.output().array(kTalkerNames[talker], rows);
  }
}

std::vector<speech::Repeats> read_shared(const std::vector<int64_t>& rows, size_t files) {
  std::vector<speech::Repeats> shared(files);
  for (size_t i = 0; i < rows.size(); i += 4)
    shared[rows[i]].push_back({rows[i + 1], rows[i + 2], rows[i + 3]});
  return shared;
}

void report_left_out(const std::string& name, const Corpus& corpus) {
  if (corpus.repeated_s > 0) {
    log::warning(fmt::format("{}: {:.1f} s of sound occurs twice, and is left out", name, corpus.repeated_s));
  }
  if (corpus.dropped > 0) {
    log::warning(fmt::format("{}: {} of {} clips of 4 s hold no speech, and are left out", name,
                             corpus.dropped, corpus.clips + corpus.dropped));
  }
}

std::array<Corpus, 2> prepare_pair(const std::array<TalkerSettings, 2>& talkers, engine::Planner& planner) {
  const std::array sides = {Side{talkers[0].name, prepare_corpus(talkers[0], planner)},
                            Side{talkers[1].name, prepare_corpus(talkers[1], planner)}};
  const store::Reader comparison = planner.read(
      planner.prepare({.name = fmt::format("attention/corpus/{} against {}", sides[0].name, sides[1].name),
                       .kind = "corpus-comparison",
                       .inputs = {{"corpus", {sides[0].corpus.task, sides[1].corpus.task}}},
                       .run = [sides](engine::TaskContext& context) { compare(sides, context); }}));
  std::array corpora = {sides[0].corpus, sides[1].corpus};
  for (size_t talker = 0; talker < 2; ++talker) {
    Corpus& corpus = corpora[talker];
    if (const auto rows = comparison.array<int64_t>(kTalkerNames[talker]); !rows.empty()) {
      corpus = prepare_corpus(talkers[talker], planner,
                              {sides[1 - talker].name, read_shared(rows, corpus.files.size())});
    }
    report_left_out(talkers[talker].name, corpus);
  }
  return corpora;
}

speech::Split split_clips(const Settings& settings, const Pair& pair, const std::array<Corpus, 2>& corpora) {
  constexpr int64_t kMinTrainingClips = 6;
  const int64_t fewest = std::min(corpora[0].clips, corpora[1].clips);
  speech::Split split{
      {corpora[0].clips, corpora[1].clips},
      settings.validation_clips,
      settings.test_clips.value_or(std::clamp<int64_t>(fewest * 15 / 100, 1, kPaperTestClips))};
  for (size_t talker = 0; talker < 2; ++talker) {
    if (split.training(talker) >= kMinTrainingClips) continue;
    const int64_t needed = split.clips[talker] + kMinTrainingClips - split.training(talker);
    std::string validation;
    std::string advice = settings.test_clips ? ", or lower attention.test_clips" : "";
    if (split.validation > 0) {
      validation = fmt::format(", {} for validation", split.validation);
      advice += ", or lower attention.validation_clips";
    }
    throw UserError(
        pair.talkers[talker].key,
        fmt::format(
            "{} has too little speech: {} usable clips of 4 s, where enrolment, training{} and {} for "
            "testing need {}; give at least {} s{}",
            pair.talkers[talker].paths[0].string(), split.clips[talker], validation, split.test, needed,
            4 * needed, advice));
  }
  return split;
}

speech::MixtureTable without_trained(const speech::MixtureTable& trials, const std::array<Corpus, 2>& corpora,
                                     const Settings& settings, const engine::Planner& planner) {
  const std::array trained = {trained_clips(planner.read(corpora[0].task), settings.saved),
                              trained_clips(planner.read(corpora[1].task), settings.saved)};
  speech::MixtureTable kept{trials.sources};
  for (size_t trial = 0; trial < trials.size(); ++trial) {
    if (std::ranges::none_of(trials[trial],
                             [&](speech::ClipId id) { return trained[id.talker].contains(id.clip); }))
      std::ranges::copy(trials[trial], std::back_inserter(kept.clips));
  }
  if (kept.size() == 0)
    throw UserError("attention.networks",
                    "were trained on a clip of every test trial; give other recordings");
  if (kept.size() < trials.size())
    log::warning(fmt::format("{} of {} trials have a clip that was trained on, and are left out",
                             trials.size() - kept.size(), trials.size()));
  return kept;
}

/// The talkers, and where each trial's clips come from.
store::Dataset describe(const Pair& pair, const std::array<Corpus, 2>& corpora, const speech::Split& split,
                        const speech::MixtureTable& trials, const engine::Planner& planner) {
  std::vector<double> level_ratios(trials.size());
  for (size_t talker = 0; talker < 2; ++talker) {
    const auto rms = planner.read(corpora[talker].task).array<double>("rms");
    for (size_t trial = 0; trial < trials.size(); ++trial)
      level_ratios[trial] += (talker == 0 ? 20 : -20) * std::log10(rms[trials[trial][talker].clip]);
  }
  const store::Dimension source{"source", 2};
  const store::Dimension trial{"trial", trials.size()};
  const auto& [first, second] = pair.talkers;
  store::Dataset results;
  describe_clips("trial_", trials.clips, {trial, source}, corpora, planner, results);
  return results.array("talker", std::array{first.name, second.name}, {source})
      .array("voice", std::array{first.voice, second.voice}, {source})
      .array("training_clips", std::array{split.training(0), split.training(1)}, {source})
      .array("dropped_clips", std::array{corpora[0].dropped, corpora[1].dropped}, {source})
      .array("repeated_sound", std::array{corpora[0].repeated_s, corpora[1].repeated_s}, {source}, "s")
      .array("trial_level_ratio", level_ratios, {trial}, "dB");
}

}  // namespace

Material pair_material(const Settings& settings, const Pair& pair, RandomKey key, engine::Planner& planner) {
  const std::array<Corpus, 2> corpora = prepare_pair(pair.talkers, planner);
  const speech::Split split = split_clips(settings, pair, corpora);
  const speech::MixtureTable trials =
      without_trained(speech::draw_test_trials(split, key.child("trials")), corpora, settings, planner);
  return {.talkers = {{kTalkerNames.begin(), kTalkerNames.end()}, split},
          .training_inputs = tasks_of(corpora),
          .test_inputs = tasks_of(corpora),
          .validation = speech::draw_validation_trials(split, key.child("validation")),
          .trials = trials,
          .description = describe(pair, corpora, split, trials, planner)};
}

}  // namespace cocktail::attention
