#include "audio/sound.hpp"

#include <sndfile.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>
#include <numeric>
#include <set>

#include "audio/resampler.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace cocktail::audio {
namespace {

namespace fs = std::filesystem;
using SoundFile = std::unique_ptr<SNDFILE, decltype(&sf_close)>;

constexpr int kMaxHours = 24;
constexpr int kMinRateHz = 1000;

[[noreturn]] void refuse(const fs::path& path, std::string_view problem) {
  throw UserError(path.string(),
                  fmt::format("{}; remove it, or convert it with `ffmpeg -i FILE out.flac`", problem));
}

SoundFile open_sound(const fs::path& path, SF_INFO& info) {
  open_for_reading(path);   // Its message is clearer than libsndfile's.
  static std::mutex mutex;  // libsndfile keeps the reason that an open failed in a global.
  const std::scoped_lock lock(mutex);
  SoundFile file(sf_open(path.c_str(), SFM_READ, &info), sf_close);
  if (!file) refuse(path, fmt::format("is not audio that libsndfile reads ({})", sf_strerror(nullptr)));
  return file;
}

/// libsndfile reads what there is of a WAV or AIFF file that was cut short, and says nothing.
bool lacks_declared_data(SNDFILE* file, const fs::path& path) {
  constexpr unsigned kUnknownLength = 0x7f000000;  // Programs that write to a pipe declare this or more.
  for (SF_CHUNK_INFO chunk :
       {SF_CHUNK_INFO{.id = "data", .id_size = 4}, SF_CHUNK_INFO{.id = "SSND", .id_size = 4}}) {
    const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(file, &chunk);
    if (found != nullptr && sf_get_chunk_size(found, &chunk) == SF_ERR_NO_ERROR) {
      return chunk.datalen > fs::file_size(path) && chunk.datalen < kUnknownLength;
    }
  }
  return false;
}

/// Formats that libsndfile cannot read are listed too, so that they are refused rather than skipped.
bool named_as_audio(const fs::path& path) {
  static const std::set<std::string> extensions = {".wav",  ".wave", ".flac", ".mp3",  ".mp2", ".ogg", ".oga",
                                                   ".opus", ".aif",  ".aiff", ".aifc", ".au",  ".snd", ".sph",
                                                   ".nist", ".caf",  ".w64",  ".rf64", ".m4a", ".m4b", ".aac",
                                                   ".wma",  ".webm", ".mp4",  ".amr"};
  return extensions.contains(ascii_lower(path.extension().string()));
}

void collect(const fs::path& folder, std::set<fs::path>& visited, std::vector<fs::path>& files) {
  if (!visited.insert(fs::canonical(folder)).second) return;
  std::vector<fs::path> entries(fs::directory_iterator(folder), fs::directory_iterator{});
  std::ranges::sort(entries, natural_less, [](const fs::path& path) { return path.filename().string(); });
  for (const fs::path& entry : entries) {
    if (entry.filename().string().starts_with('.')) continue;
    if (fs::is_directory(entry)) {
      collect(entry, visited, files);
    } else if (named_as_audio(entry)) {
      files.push_back(entry);
    }
  }
}

}  // namespace

Sound read_sound(const fs::path& path, int rate_hz) {
  SF_INFO info{};
  const SoundFile file = open_sound(path, info);
  if (info.samplerate < kMinRateHz) {
    refuse(path, fmt::format("has a sample rate of only {} Hz", info.samplerate));
  }
  const sf_count_t max_frames = sf_count_t{kMaxHours} * 3600 * info.samplerate;
  Resampler resampler(info.samplerate, rate_hz, info.frames <= max_frames ? info.frames : 0);
  constexpr sf_count_t kBlockFrames = 8192;
  std::vector<float> block(kBlockFrames * info.channels);
  sf_count_t total = 0;
  const auto so_far = [&] {
    return fmt::format("after {:.1f} s", static_cast<double>(total) / info.samplerate);
  };
  for (sf_count_t frames = 1; frames > 0; total += frames) {
    frames = sf_readf_float(file.get(), block.data(), kBlockFrames);
    if (sf_error(file.get()) != SF_ERR_NO_ERROR) {
      refuse(path, fmt::format("is damaged {} ({})", so_far(), sf_strerror(file.get())));
    }
    if (total > max_frames)
      throw UserError(path.string(), fmt::format("is longer than {} hours; split it", kMaxHours));
    for (sf_count_t frame = 0; info.channels > 1 && frame < frames; ++frame) {
      const float* first = &block[frame * info.channels];
      block[frame] = std::accumulate(first, first + info.channels, 0.0F) / static_cast<float>(info.channels);
    }
    const auto mono = std::span(block).first(frames);
    if (!std::ranges::all_of(mono, [](float sample) { return std::isfinite(sample); })) {
      refuse(path, "holds samples that are not finite " + so_far());
    }
    resampler.add(mono);
  }
  // FLAC's header is exact, unlike MP3's, so fewer samples than it gives mean that the file was cut short.
  const bool is_flac = (info.format & SF_FORMAT_TYPEMASK) == SF_FORMAT_FLAC;
  if (is_flac ? info.frames != SF_COUNT_MAX && total < info.frames : lacks_declared_data(file.get(), path)) {
    refuse(path, "is cut short " + so_far());
  }
  return resampler.finish();
}

void write_wav(const fs::path& path, const Sound& sound) {
  AtomicFile target(path);
  SF_INFO info{.samplerate = sound.rate_hz, .channels = 1, .format = SF_FORMAT_WAV | SF_FORMAT_FLOAT};
  SoundFile file(sf_open(target.draft().c_str(), SFM_WRITE, &info), sf_close);
  if (file)
    sf_command(file.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);  // It holds the time of writing.
  const sf_count_t frames = std::ssize(sound.samples);
  if (!file || sf_writef_float(file.get(), sound.samples.data(), frames) != frames) {
    throw UserError(path.string(), fmt::format("cannot be written ({})", sf_strerror(file.get())));
  }
  file.reset();
  target.commit();
}

std::vector<fs::path> find_recordings(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::set<fs::path> visited;
  std::vector<fs::path> files;
  try {
    collect(path, visited, files);
  } catch (const fs::filesystem_error& error) {
    throw UserError(error.path1().string(), "cannot be read: " + error.code().message());
  }
  if (files.empty())
    throw UserError(path.string(), "holds no recordings; add WAV, FLAC, MP3, Ogg or Opus files");
  return files;
}

std::string sndfile_version() { return sf_version_string(); }

}  // namespace cocktail::audio
