#include "audio/sound.hpp"

#include <fcntl.h>
#include <sndfile.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <memory>
#include <mutex>

#include "audio/channels.hpp"
#include "audio/container.hpp"
#include "audio/mixdown.hpp"
#include "audio/mpeg.hpp"
#include "audio/resampler.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"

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
  // Given a name, libsndfile takes the `._` file that macOS leaves beside an MP3 for part of it. Given only a
  // descriptor, it cannot know an MP3 that starts with padding.
  if (!file) file.reset(sf_open_fd(open(path.c_str(), O_RDONLY | O_CLOEXEC), SFM_READ, &info, SF_TRUE));
  if (!file) refuse(path, fmt::format("is not audio that libsndfile reads ({})", sf_strerror(nullptr)));
  if (info.samplerate < kMinRateHz)
    refuse(path, fmt::format("has a sample rate of only {} Hz", info.samplerate));
  return file;
}

double seconds_of(sf_count_t frames, const SF_INFO& info) {
  return static_cast<double>(frames) / info.samplerate;
}

double header_seconds(const SF_INFO& info) {
  return info.frames == SF_COUNT_MAX ? 0 : seconds_of(info.frames, info);
}

/// What the chunk of sound in a WAV, AIFF or CAF file says of its size, or 0.
double declared_data_bytes(SNDFILE* file) {
  for (SF_CHUNK_INFO chunk :
       {SF_CHUNK_INFO{.id = "data", .id_size = 4}, SF_CHUNK_INFO{.id = "SSND", .id_size = 4}}) {
    const SF_CHUNK_ITERATOR* found = sf_get_chunk_iterator(file, &chunk);
    if (found != nullptr && sf_get_chunk_size(found, &chunk) == SF_ERR_NO_ERROR) {
      return means_unknown(chunk.datalen) ? 0 : chunk.datalen;
    }
  }
  return 0;
}

/// Passes blocks of interleaved samples to `take`, until the data ends or is at fault.
Fault decode(SNDFILE* file, const SF_INFO& info, const fs::path& path,
             const std::function<void(std::span<float>)>& take) {
  const int format = info.format & SF_FORMAT_TYPEMASK;
  if (format == SF_FORMAT_MPEG) return decode_mpeg(path, info.samplerate, info.channels, take);

  constexpr sf_count_t kBlockFrames = 8192;
  std::vector<float> block(kBlockFrames * info.channels);
  sf_count_t total = 0;
  for (sf_count_t frames = 1; frames > 0; total += frames) {
    frames = sf_readf_float(file, block.data(), kBlockFrames);
    // The FLAC decoder takes a tag after the last frame for damage.
    if (sf_error(file) != SF_ERR_NO_ERROR && !(total + frames == info.frames && ends_with_tag(path)))
      return fmt::format("{} ({})", kDamaged, sf_strerror(file));
    take(std::span(block).first(frames * info.channels));
  }
  if (format == SF_FORMAT_OGG) return check_ogg_pages(path);
  if (format == SF_FORMAT_FLAC)
    return info.frames != SF_COUNT_MAX && total < info.frames ? kCutShort : Fault();
  const double sound_bytes = seconds_of(total, info) * sf_current_byterate(file);
  // CAF has no outer length to check. Its chunk counts four bytes more than its sound.
  const bool exact = format == SF_FORMAT_CAF && sound_bytes > 0;
  if (declared_data_bytes(file) >
      (exact ? std::round(sound_bytes) + 4 : static_cast<double>(fs::file_size(path))))
    return kCutShort;
  return check_declared_length(path, total, sound_bytes);
}

void check_duration(const fs::path& path, double seconds) {
  if (seconds > kMaxHours * 3600)
    throw UserError(path.string(), fmt::format("is longer than {} hours; split it", kMaxHours));
}

struct Reading {
  Sound sound;
  Mixdown channels;
};

/// Channels for which `signs` has no value count as they are.
Reading read_with_signs(const fs::path& path, int rate_hz, std::vector<float> signs) {
  SF_INFO info{};
  const SoundFile file = open_sound(path, info);
  check_duration(path, header_seconds(info));
  Resampler resampler(info.samplerate, rate_hz, info.frames == SF_COUNT_MAX ? 0 : info.frames);
  signs.resize(info.channels, 1);
  Mixdown channels(std::move(signs), info.samplerate);
  sf_count_t total = 0;
  const auto refuse_here = [&](std::string_view problem) {
    refuse(path, fmt::format("{} after {:.1f} s", problem, seconds_of(total, info)));
  };
  const Fault fault = decode(file.get(), info, path, [&](std::span<float> block) {
    const std::span<float> mono = channels.add(block);
    if (!Eigen::ArrayXf::Map(mono.data(), std::ssize(mono)).allFinite())
      refuse_here("holds samples that are not finite");
    total += std::ssize(mono);
    check_duration(path, seconds_of(total, info));
    resampler.add(mono);
  });
  if (fault) refuse_here(*fault);
  channels.finish();
  return {resampler.finish(), std::move(channels)};
}

}  // namespace

double declared_seconds(const fs::path& path) {
  SF_INFO info{};
  open_sound(path, info);
  return header_seconds(info);
}

Sound read_sound(const fs::path& path, int rate_hz) {
  Reading reading = read_with_signs(path, rate_hz, {});
  if (const std::vector<float> signs = reading.channels.agreeing_signs(); std::ranges::min(signs) < 0)
    reading = read_with_signs(path, rate_hz, signs);
  if (const auto start_s = reading.channels.cancellation_s()) {
    throw UserError(
        path.string(),
        fmt::format("has channels that agree in some parts, but have opposite polarity and cancel "
                    "from {:.0f} s on; keep one of them with `ffmpeg -i FILE -af 'pan=mono|c0=c0' "
                    "out.flac`",
                    *start_s));
  }
  return std::move(reading.sound);
}

std::vector<Sound> read_channels(const fs::path& path, int rate_hz) {
  SF_INFO info{};
  const SoundFile file = open_sound(path, info);
  check_duration(path, header_seconds(info));
  std::vector<Sound> channels(info.channels, {.rate_hz = info.samplerate});
  const Fault fault = decode(file.get(), info, path, [&](std::span<float> block) {
    if (!std::ranges::all_of(block, [](float sample) { return std::isfinite(sample); }))
      refuse(path, "holds samples that are not finite");
    for (size_t i = 0; i < block.size(); ++i) channels[i % channels.size()].samples.push_back(block[i]);
    check_duration(path, channels[0].seconds());
  });
  if (fault) refuse(path, fmt::format("{} after {:.1f} s", *fault, channels[0].seconds()));
  for (Sound& channel : channels) channel = resample(channel, rate_hz);
  return channels;
}

std::string sndfile_version() { return sf_version_string(); }

}  // namespace cocktail::audio
