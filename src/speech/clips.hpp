#pragma once

#include "audio/sound.hpp"
#include "speech/repeats.hpp"

/// Cuts a talker's recordings into clips of one length.
namespace cocktail::speech {

struct Clip {
  std::vector<float> samples;
  /// The recording in which it starts, and where.
  int64_t recording;
  double offset_s;
};

/// Joins a recording onto the clips, the last of which may be short. The parts in `left_out` may come in any
/// order and overlap. Returns their seconds.
double append_clips(const audio::Sound& sound, int64_t recording, Repeats left_out, int64_t clip_samples,
                    std::vector<Clip>& clips);

/// Removes the clips that hold the room or a distant voice rather than the talker, and returns how many.
int64_t drop_non_speech(std::vector<Clip>& clips, int rate_hz, int threads = 1);

}  // namespace cocktail::speech
