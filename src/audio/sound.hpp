#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace cocktail::audio {

/// Mono samples, full scale ±1.
struct Sound {
  std::vector<float> samples;
  int rate_hz = 0;

  double seconds() const { return static_cast<double>(samples.size()) / rate_hz; }
};

/// Decodes to the end of the data, whatever length the header gives, averages the channels, and resamples. A
/// channel of the opposite polarity is inverted first. A file that cannot be decoded whole is a UserError.
Sound read_sound(const std::filesystem::path& path, int rate_hz);

/// The length that the header gives or implies, or 0. It is quick to find, and good only for limits.
double declared_seconds(const std::filesystem::path& path);

Sound resample(const Sound& sound, int rate_hz);

/// A file stands for itself. A folder gives the files below it that are named as audio, hidden ones aside, in
/// natural order; it is a UserError if there are none.
std::vector<std::filesystem::path> find_recordings(const std::filesystem::path& path);

std::string sndfile_version();
std::string soxr_version();

}  // namespace cocktail::audio
