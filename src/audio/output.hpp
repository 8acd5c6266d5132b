#pragma once

#include "audio/sound.hpp"

namespace cocktail::audio {

/// 32-bit float WAV, whatever the path's extension.
void write_wav(const std::filesystem::path& path, const Sound& sound);

/// A sound file that the user names, so that it may be in the way of one of theirs.
class OutputFile {
 public:
  /// Throws UserError if the extension is not that of WAV, FLAC or AIFF, or if the path is taken by anything
  /// but a sound that this class wrote and nobody has edited since.
  explicit OutputFile(std::filesystem::path path);

  /// WAV holds 32-bit floats. FLAC and AIFF hold 24-bit integers, so a sound that would clip in them is
  /// turned down to full scale, with a warning.
  void write(Sound sound) const;

 private:
  void check_room() const;

  std::filesystem::path path_;
  /// libsndfile's code.
  int format_;
};

}  // namespace cocktail::audio
