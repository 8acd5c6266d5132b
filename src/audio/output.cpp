#include "audio/output.hpp"

#include <sndfile.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "core/errors.hpp"
#include "core/files.hpp"
#include "core/hash.hpp"
#include "core/log.hpp"
#include "core/text.hpp"

namespace cocktail::audio {
namespace {

namespace fs = std::filesystem;
using SoundFile = std::unique_ptr<SNDFILE, decltype(&sf_close)>;

constexpr int kFloatWav = SF_FORMAT_WAV | SF_FORMAT_FLOAT;
constexpr float kFullScale24 = 0x1p23F;
constexpr std::string_view kCommentStart = "Written by cocktail, with sample hash ";

int format_of(const fs::path& path) {
  static const std::map<std::string, int> formats = {{".wav", kFloatWav},
                                                     {".flac", SF_FORMAT_FLAC | SF_FORMAT_PCM_24},
                                                     {".aif", SF_FORMAT_AIFF | SF_FORMAT_PCM_24},
                                                     {".aiff", SF_FORMAT_AIFF | SF_FORMAT_PCM_24}};
  const auto found = formats.find(ascii_lower(path.extension().string()));
  if (found == formats.end())
    throw UserError(path.string(),
                    "is not named as a sound that can be written; end it in .wav, .flac or .aiff");
  return found->second;
}

/// Audio editors keep a file's comment, so only the hash shows that the sound is still as it was written.
std::string comment_for(std::span<const float> samples) {
  return fmt::format("{}{}", kCommentStart, hash_values(samples));
}

bool is_as_written(const fs::path& path) {
  SF_INFO info{};
  const SoundFile file(fs::is_regular_file(path) ? sf_open(path.c_str(), SFM_READ, &info) : nullptr,
                       sf_close);
  const char* comment = file ? sf_get_string(file.get(), SF_STR_COMMENT) : nullptr;
  if (comment == nullptr || !std::string_view(comment).starts_with(kCommentStart)) return false;
  std::vector<float> samples;
  std::vector<float> block(size_t{8192} * info.channels);
  while (const sf_count_t count = sf_read_float(file.get(), block.data(), std::ssize(block)))
    samples.insert(samples.end(), block.begin(), block.begin() + count);
  return comment == comment_for(samples);
}

/// Leaves the samples as a 24-bit file will give them back.
void round_to_24_bits(std::vector<float>& samples, const fs::path& path) {
  float peak = 1;
  for (const float sample : samples) peak = std::max(peak, std::abs(sample));
  if (peak > 1) {
    log::warning(
        fmt::format("{} is turned down by {:.2f} dB so that it does not clip; a .wav keeps the level",
                    path.string(), 20 * std::log10(peak)));
  }
  for (float& sample : samples) {
    const auto steps = static_cast<float>(std::lround(sample / peak * kFullScale24));
    sample = std::min(steps, kFullScale24 - 1) / kFullScale24;
  }
}

void encode(const AtomicFile& target, const fs::path& path, const Sound& sound, int format,
            const std::string& comment = "") {
  SF_INFO info{.samplerate = sound.rate_hz, .channels = 1, .format = format};
  const SoundFile file(sf_open(target.draft().c_str(), SFM_WRITE, &info), sf_close);
  if (file) {
    sf_command(file.get(), SFC_SET_ADD_PEAK_CHUNK, nullptr, SF_FALSE);  // It holds the time of writing.
    sf_command(file.get(), SFC_SET_CLIPPING, nullptr, SF_TRUE);  // Only then is full scale a power of two.
    if (!comment.empty()) sf_set_string(file.get(), SF_STR_COMMENT, comment.c_str());
  }
  const sf_count_t frames = std::ssize(sound.samples);
  if (!file || sf_writef_float(file.get(), sound.samples.data(), frames) != frames)
    throw UserError(path.string(), fmt::format("cannot be written ({})", sf_strerror(file.get())));
}

}  // namespace

void write_wav(const fs::path& path, const Sound& sound) {
  AtomicFile target(path);
  encode(target, path, sound, kFloatWav);
  target.commit();
}

OutputFile::OutputFile(fs::path path) : path_(std::move(path)), format_(format_of(path_)) { check_room(); }

void OutputFile::check_room() const {
  if (is_taken(path_) && !is_as_written(path_)) {
    throw UserError(path_.string(),
                    "is in the way, and is not a sound as this command wrote it; move it, or give the output "
                    "another name");
  }
}

void OutputFile::write(Sound sound) const {
  if (format_ != kFloatWav) round_to_24_bits(sound.samples, path_);
  AtomicFile target(path_);
  encode(target, path_, sound, format_, comment_for(sound.samples));
  // FLAC's last block is written as the file closes, where a full disk goes unreported.
  if (!is_as_written(target.draft()))
    throw UserError(path_.string(), "cannot be written whole; is the disk full?");
  check_room();
  target.commit();
}

}  // namespace cocktail::audio
