#include "studies/attention/corpus/corpus.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "audio/sound.hpp"
#include "core/errors.hpp"
#include "models/front_end.hpp"
#include "studies/attention/corpus/cutting.hpp"

namespace cocktail::attention {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFiles = 100'000;

engine::Task cutting_task(const TalkerSettings& talker, const std::vector<fs::path>& files,
                          const SharedSpeech& shared, ClipForm form, engine::Planner& planner) {
  if (files.size() > kMaxFiles)
    throw UserError(talker.key, fmt::format("has {} recordings; the limit is {}", files.size(), kMaxFiles));
  Fingerprint settings;
  settings.add("voice", talker.voice).add("enrolment", talker.enrolment.has_value());
  settings.add("attention.trim_s", talker.trim_s);
  std::vector<std::string> hashes;
  for (const fs::path& file : files) settings.add("file", hashes.emplace_back(planner.input(file)));
  for (const speech::Repeats& repeats : shared.repeats)
    settings.add("shared", hash_values<speech::Repeat>(repeats));
  return {
      .name = "attention/corpus/" + talker.name + (shared.repeats.empty() ? "" : " beside " + shared.with),
      .kind = form == ClipForm::kSpectra ? "corpus" : "voice",
      .revision = 4,
      .settings = settings,
      .run = [=](engine::TaskContext& context) {
        make_clips(talker, files, hashes, shared.repeats, form, context);
      }};
}

Corpus read_corpus(engine::TaskId task, const TalkerSettings& talker, std::vector<fs::path> files,
                   const engine::Planner& planner) {
  const store::Reader file = planner.read(task);
  const auto clips = static_cast<int64_t>(file.shape("file")[0]);
  return {task,
          std::move(files),
          clips,
          file.attribute<int64_t>("/", "dropped"),
          file.attribute<double>("/", "repeated_s"),
          file.has("samples") ? file.attribute<int64_t>("/", "samples") : clips * models::kClipSamples,
          talker.trim_s[0]};
}

}  // namespace

std::vector<speech::Signature> read_signatures(const store::Reader& corpus) {
  const auto bytes = corpus.array<uint8_t>("signature/frames");
  std::vector<speech::Signature> signatures;
  const uint8_t* next = bytes.data();
  for (const int64_t length : corpus.array<int64_t>("signature/lengths")) {
    const auto frames = std::as_writable_bytes(std::span(signatures.emplace_back(length)));
    std::copy_n(next, frames.size(), reinterpret_cast<uint8_t*>(frames.data()));
    next += frames.size();
  }
  return signatures;
}

std::vector<ClipSpan> read_clip_spans(const store::Reader& corpus) {
  const auto clips = corpus.array<int64_t>("span/clip");
  const auto files = corpus.array<int64_t>("span/file");
  const auto seconds = corpus.array<double>("span/seconds");
  std::vector<ClipSpan> spans(clips.size());
  for (size_t i = 0; i < spans.size(); ++i)
    spans[i] = {clips[i], files[i], seconds[2 * i], seconds[2 * i + 1]};
  return spans;
}

std::vector<models::RecordingSpan> read_spans(const store::Reader& corpus, int64_t clips) {
  const auto hashes = corpus.array<std::string>("hash");
  std::vector<models::RecordingSpan> spans;
  for (const auto& [clip, file, start_s, end_s] : read_clip_spans(corpus)) {
    if (clip >= clips) break;
    if (!spans.empty() && spans.back().hash == hashes[file] && spans.back().end_s == start_s) {
      spans.back().end_s = end_s;
    } else {
      spans.push_back({hashes[file], start_s, end_s});
    }
  }
  return spans;
}

Corpus prepare_corpus(const TalkerSettings& talker, engine::Planner& planner, const SharedSpeech& shared) {
  std::vector<fs::path> files;
  if (talker.enrolment) files.push_back(*talker.enrolment);
  for (const fs::path& path : talker.paths) {
    const std::vector<fs::path> found =
        talker.voice.empty() ? audio::find_recordings(path) : std::vector{path};
    files.insert(files.end(), found.begin(), found.end());
  }
  return read_corpus(planner.prepare(cutting_task(talker, files, shared, ClipForm::kSpectra, planner)),
                     talker, files, planner);
}

std::vector<Corpus> prepare_voices(const std::vector<TalkerSettings>& talkers, engine::Planner& planner) {
  std::vector<engine::Task> tasks(talkers.size());
  std::ranges::transform(talkers, tasks.begin(), [&](const TalkerSettings& talker) {
    return cutting_task(talker, talker.paths, {}, ClipForm::kSamples, planner);
  });
  std::vector<Corpus> corpora;
  for (const engine::TaskId task : planner.prepare_all(std::move(tasks))) {
    const TalkerSettings& talker = talkers[corpora.size()];
    corpora.push_back(read_corpus(task, talker, talker.paths, planner));
  }
  return corpora;
}

std::vector<engine::TaskId> tasks_of(std::span<const Corpus> corpora) {
  std::vector<engine::TaskId> tasks(corpora.size());
  std::ranges::transform(corpora, tasks.begin(), &Corpus::task);
  return tasks;
}

void describe_clips(const std::string& prefix, const std::vector<speech::ClipId>& clips,
                    const store::Dimensions& dimensions, std::span<const Corpus> corpora,
                    const engine::Planner& planner, store::Dataset& results) {
  std::map<int64_t, std::pair<std::vector<int64_t>, std::vector<double>>> starts;
  std::vector<std::string> files;
  std::vector<double> offsets;
  for (const auto& [talker, clip] : clips) {
    files.emplace_back();
    offsets.push_back(NAN);
    if (talker < 0) continue;
    auto& [file, offset_s] = starts[talker];
    if (file.empty()) {
      const store::Reader corpus = planner.read(corpora[talker].task);
      file = corpus.array<int64_t>("file");
      offset_s = corpus.array<double>("offset_s");
    }
    files.back() = corpora[talker].files[file[clip]];
    offsets.back() = offset_s[clip];
  }
  results.array(prefix + "file", files, dimensions).array(prefix + "offset", offsets, dimensions, "s");
}

}  // namespace cocktail::attention
