#include "studies/attention/corpus/cutting.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "audio/synthesis.hpp"
#include "core/errors.hpp"
#include "core/log.hpp"
#include "core/thread_pool.hpp"
#include "dsp/mel.hpp"
#include "models/front_end.hpp"
#include "speech/clips.hpp"
#include "speech/mending.hpp"
#include "words/text.hpp"

namespace cocktail::attention {
namespace {

namespace fs = std::filesystem;
using speech::Clip;

constexpr int kMaxHours = 100;

double rms(const std::vector<float>& samples) {
  return std::sqrt(std::inner_product(samples.begin(), samples.end(), samples.begin(), 0.0) /
                   models::kClipSamples);
}

/// Reads only headers, so that too much speech is refused before any of it is held.
void check_hours(const TalkerSettings& talker, const std::vector<fs::path>& files) {
  double seconds = 0;
  for (const fs::path& file : files) {
    if (fs::file_size(file) > 0) seconds += audio::declared_seconds(file);
    if (seconds > kMaxHours * 3600)
      throw UserError(talker.key,
                      fmt::format("has over {} hours of speech; give fewer recordings", kMaxHours));
  }
}

audio::Sound read_recording(const fs::path& path, const std::string& voice) {
  if (!voice.empty())
    return audio::resample(audio::speak(voice, words::read_text(path), path).sound, models::kRateHz);
  return fs::file_size(path) > 0 ? speech::read_speech(path, models::kRateHz)
                                 : audio::Sound{.rate_hz = models::kRateHz};
}

audio::Sound trimmed(audio::Sound sound, std::array<double, 2> trim_s) {
  std::vector<float>& samples = sound.samples;
  const int64_t head = std::llround(trim_s[0] * models::kRateHz);
  const int64_t tail = std::llround(trim_s[1] * models::kRateHz);
  if (head + tail >= std::ssize(samples)) return {.rate_hz = models::kRateHz};
  samples.resize(samples.size() - tail);
  samples.erase(samples.begin(), samples.begin() + head);
  return sound;
}

Clip enrolment_clip(std::vector<Clip> clips, const fs::path& path) {
  const bool long_enough =
      !clips.empty() && std::ssize(clips[0].samples) >= models::kFeatureFrames * models::kMelHopSamples;
  clips.resize(1);
  clips[0].samples.resize(models::kClipSamples);
  if (!long_enough || speech::drop_non_speech(clips, models::kRateHz) > 0) {
    throw UserError(path.string(),
                    "is too short or silent for enrolment; it needs 2 s of the talker's own speech in its "
                    "first 4 s, after trim_s");
  }
  return std::move(clips[0]);
}

void write_spectra(std::vector<Clip>& clips, engine::TaskContext& task) {
  store::Writer& out = task.output();
  std::vector<double> levels(clips.size());
  out.reserve("stft", {clips.size(), models::kBins, models::kFrames, 2});
  out.reserve("mel", {clips.size(), models::kMelFrames, models::kMelBands});
  ThreadPool().run(clips.size(), task.threads(), [&](size_t i, int) {
    thread_local dsp::Stft stft(models::kStft);
    thread_local dsp::LogMel mel(models::kRateHz, models::kMelWindowSamples, models::kMelHopSamples,
                                 models::kMelBands);
    std::vector<float> samples = std::move(clips[i].samples);
    const auto [low, high] = std::ranges::minmax(samples);
    for (float& sample : samples) sample /= std::max(-low, high);
    const std::vector<std::complex<float>> spectrum = stft(samples, models::kFrames);
    out.fill("stft", i, {reinterpret_cast<const float*>(spectrum.data()), 2 * spectrum.size()});
    out.fill("mel", i, mel(samples, models::kMelFrames));
    levels[i] = rms(samples);
  });
  out.array("rms", levels);
  out.array("level", std::vector<float>(levels.begin(), levels.end()));
}

void write_samples(const std::vector<Clip>& clips, store::Writer& out) {
  out.reserve("samples", {clips.size(), models::kClipSamples});
  int64_t samples = 0;
  for (size_t i = 0; i < clips.size(); ++i) {
    out.fill("samples", i, clips[i].samples);
    for (const speech::Span& span : clips[i].spans)
      samples += std::llround((span.end_s - span.start_s) * models::kRateHz);
  }
  out.attribute("/", "samples", samples);
}

void write_spans(const std::vector<Clip>& clips, double head_s, const std::vector<std::string>& hashes,
                 store::Writer& out) {
  std::vector<int64_t> first_files;
  std::vector<double> offsets;
  std::vector<int64_t> owners;
  std::vector<int64_t> files;
  std::vector<double> seconds;
  for (int64_t clip = 0; clip < std::ssize(clips); ++clip) {
    first_files.push_back(clips[clip].spans.front().recording);
    offsets.push_back(head_s + clips[clip].spans.front().start_s);
    for (const auto& [file, start_s, end_s] : clips[clip].spans) {
      owners.push_back(clip);
      files.push_back(file);
      seconds.insert(seconds.end(), {head_s + start_s, head_s + end_s});
    }
  }
  out.array("file", first_files);
  out.array("offset_s", offsets);
  out.array("hash", hashes);
  out.array("span/clip", owners);
  out.array("span/file", files);
  out.array("span/seconds", seconds, {owners.size(), 2});
}

/// What repeats is stored as a pause, so that the talker's speech counts once.
void write_signatures(std::vector<speech::Signature> signatures, const std::vector<speech::Repeats>& repeats,
                      store::Writer& out) {
  std::vector<int64_t> lengths;
  std::vector<uint8_t> bytes;
  for (size_t i = 0; i < signatures.size(); ++i) {
    for (const speech::Repeat& repeat : repeats[i]) {
      for (int64_t frame = repeat.begin; frame < repeat.end; ++frame) signatures[i][frame].active = 0;
    }
    lengths.push_back(std::ssize(signatures[i]));
    const auto* first = reinterpret_cast<const uint8_t*>(signatures[i].data());
    bytes.insert(bytes.end(), first, first + std::span(signatures[i]).size_bytes());
  }
  out.array("signature/lengths", lengths);
  out.array("signature/frames", bytes);
}

}  // namespace

void make_clips(const TalkerSettings& talker, const std::vector<fs::path>& files,
                const std::vector<std::string>& hashes, const std::vector<speech::Repeats>& shared,
                ClipForm form, engine::TaskContext& task) {
  const auto enrols = [&](size_t file) { return file == 0 && talker.enrolment; };
  if (talker.voice.empty()) check_hours(talker, files);
  std::vector<audio::Sound> sounds(files.size());
  std::vector<speech::Signature> signatures(files.size());
  ThreadPool().run(files.size(), task.threads(), [&](size_t i, int) {
    sounds[i] = trimmed(read_recording(files[i], enrols(i) ? "" : talker.voice), talker.trim_s);
    signatures[i] = speech::signature_of(sounds[i].samples, models::kRateHz);
  });
  const std::vector<speech::Repeats> repeats = speech::find_repeats(signatures, task.threads());

  std::vector<Clip> clips;
  std::optional<Clip> enrolment;
  double repeated_s = 0;
  for (size_t i = 0; i < files.size(); ++i) {
    const audio::Sound sound = std::move(sounds[i]);
    speech::Repeats left_out = repeats[i];
    if (!shared.empty()) left_out.insert(left_out.end(), shared[i].begin(), shared[i].end());
    repeated_s += speech::append_clips(sound, static_cast<int64_t>(i), left_out, models::kClipSamples, clips);
    if (enrols(i)) enrolment = enrolment_clip(std::exchange(clips, {}), files[i]);
    if (!shared.empty()) continue;  // The files were named when the talker was first prepared.
    if (sound.samples.empty()) {
      log::warning(fmt::format("{}: is empty, or no longer than trim_s; skipped", files[i].string()));
    } else if (speech::is_whole(signatures[i], repeats[i]) && !enrols(repeats[i][0].source)) {
      log::warning(
          fmt::format("{}: repeats {}; used once", files[i].string(), files[repeats[i][0].source].string()));
    }
  }
  if (!clips.empty() && std::ssize(clips.back().samples) < models::kClipSamples) {
    // Many talkers of a corpus have only a few seconds, so there the last part of a clip is worth keeping.
    clips.back().samples.resize(models::kClipSamples);
    if (form == ClipForm::kSpectra) clips.pop_back();
  }
  task.output().attribute("/", "dropped", speech::drop_non_speech(clips, models::kRateHz, task.threads()));
  task.output().attribute("/", "repeated_s", repeated_s);
  if (enrolment) clips.insert(clips.begin(), std::move(*enrolment));
  if (form == ClipForm::kSpectra) {
    write_spectra(clips, task);
  } else {
    write_samples(clips, task.output());
  }
  write_spans(clips, talker.trim_s[0], hashes, task.output());
  write_signatures(std::move(signatures), repeats, task.output());
}

}  // namespace cocktail::attention
