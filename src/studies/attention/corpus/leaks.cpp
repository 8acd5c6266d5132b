#include "studies/attention/corpus/leaks.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/log.hpp"
#include "models/front_end.hpp"

namespace cocktail::attention {
namespace {

/// Of a talker's speech.
constexpr double kMostShared = 0.5;

/// All files of some talkers, one talker after another.
struct Recordings {
  Recordings(const std::vector<Corpus>& talkers, const engine::TaskContext& task, const std::string& input) {
    for (size_t talker = 0; talker < talkers.size(); ++talker) {
      std::ranges::move(read_signatures(task.input(input, talker)), std::back_inserter(signatures));
      files.insert(files.end(), talkers[talker].files.begin(), talkers[talker].files.end());
    }
  }

  std::vector<speech::Signature> signatures;
  std::vector<std::filesystem::path> files;
};

/// The seconds of each file that are shared.
using Stretches = std::vector<std::vector<std::pair<double, double>>>;

/// Adds what `repeats` found in `sources` to the stretches of a talker whose first file is `first`.
void add_shared(const Recordings& own, size_t first, const std::vector<speech::Repeats>& repeats,
                const Recordings& sources, Stretches& stretches) {
  const auto refuse = [&](size_t file) {
    throw UserError(
        own.files[file].string(),
        fmt::format("holds the same audio as {}; a recording may belong to only one talker, and be for "
                    "training, validation or testing alone",
                    sources.files[repeats[file][0].source].string()));
  };
  double all_s = 0;
  double shared_s = 0;
  std::pair<double, size_t> most_shared;
  for (size_t file = first; file < first + stretches.size(); ++file) {
    if (speech::is_whole(own.signatures[file], repeats[file])) refuse(file);
    const double seconds = speech::active_seconds(own.signatures[file], repeats[file]);
    all_s += speech::active_seconds(own.signatures[file]);
    shared_s += seconds;
    most_shared = std::max(most_shared, {seconds, file});
    for (const speech::Repeat& repeat : repeats[file]) {
      stretches[file - first].emplace_back(static_cast<double>(repeat.begin) / speech::Frame::kPerSecond,
                                           static_cast<double>(repeat.end) / speech::Frame::kPerSecond);
    }
  }
  if (shared_s > kMostShared * all_s) refuse(most_shared.second);
}

/// Writes the array `leaks` (clip, 2), of the talker and the clip.
void find_leaks(const std::vector<Corpus>& unseen, const std::vector<Corpus>& seen,
                engine::TaskContext& task) {
  const Recordings own(unseen, task, "unseen");
  const Recordings others(seen, task, "seen");
  const auto with_others = speech::find_shared(own.signatures, others.signatures, task.threads());
  const auto among_own = speech::find_repeats(own.signatures, task.threads());
  std::vector<int64_t> leaks;
  size_t first = 0;
  for (int64_t talker = 0; talker < std::ssize(unseen); ++talker) {
    Stretches shared(unseen[talker].files.size());
    add_shared(own, first, with_others, others, shared);
    add_shared(own, first, among_own, own, shared);
    first += shared.size();
    for (const ClipSpan& span : read_clip_spans(task.input("unseen", talker))) {
      const auto overlaps = [&](const auto& stretch) {
        return stretch.first < span.end_s - unseen[talker].head_s &&
               span.start_s - unseen[talker].head_s < stretch.second;
      };
      if (std::ranges::any_of(shared[span.file], overlaps)) leaks.insert(leaks.end(), {talker, span.clip});
    }
  }
  task.output().array("leaks", leaks);
}

}  // namespace

std::vector<std::vector<int64_t>> clips_without_leaks(const std::vector<Corpus>& unseen,
                                                      const std::vector<Corpus>& seen,
                                                      const std::string& role, engine::Planner& planner) {
  if (unseen.empty()) return {};
  const engine::TaskId task =
      planner.prepare({.name = "attention/corpus/leaks into " + role,
                       .kind = "corpus-leaks",
                       .inputs = {{"unseen", tasks_of(unseen)}, {"seen", tasks_of(seen)}},
                       .run = [=](engine::TaskContext& context) { find_leaks(unseen, seen, context); }});
  std::vector<std::vector<int64_t>> clips(unseen.size());
  for (size_t talker = 0; talker < unseen.size(); ++talker) {
    for (int64_t clip = 0; clip < unseen[talker].samples / models::kClipSamples; ++clip)
      clips[talker].push_back(clip);
  }
  const auto leaks = planner.read(task).array<int64_t>("leaks");
  size_t left_out = 0;
  for (size_t i = 0; i < leaks.size(); i += 2) left_out += std::erase(clips[leaks[i]], leaks[i + 1]);
  if (left_out > 0)
    log::warning(fmt::format("{} clips for {} hold sound that another talker has too, and are left out",
                             left_out, role));
  return clips;
}

std::set<int64_t> trained_clips(const store::Reader& corpus, const std::vector<SavedNetwork>& networks) {
  if (networks.empty()) return {};
  const auto hashes = corpus.array<std::string>("hash");
  std::map<std::string, std::vector<const models::RecordingSpan*>> trained;
  for (const std::string& hash : hashes) trained[hash];
  for (const SavedNetwork& network : networks) {
    for (const models::RecordingSpan& span : network.description.spans) {
      if (trained.contains(span.hash)) trained[span.hash].push_back(&span);
    }
  }
  std::set<int64_t> clips;
  for (const ClipSpan& own : read_clip_spans(corpus)) {
    const auto overlaps = [&](const auto* span) {
      return span->start_s < own.end_s && own.start_s < span->end_s;
    };
    if (std::ranges::any_of(trained[hashes[own.file]], overlaps)) clips.insert(own.clip);
  }
  return clips;
}

}  // namespace cocktail::attention
