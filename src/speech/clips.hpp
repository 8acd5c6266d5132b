#pragma once

#include "audio/sound.hpp"
#include "speech/repeats.hpp"

/// Cuts a talker's recordings into clips of one length.
namespace cocktail::speech {

/// A stretch of a recording.
struct Span {
  int64_t recording;
  double start_s;
  double end_s;
};

struct Clip {
  std::vector<float> samples;
  /// Where the samples came from, in order. There are several if the clip runs on into the next recording, or
  /// across a part that is left out.
  std::vector<Span> spans;
};

/// Joins a recording onto the clips, the last of which may be short. The parts in `left_out` may come in any
/// order and overlap. Returns their seconds.
double append_clips(const audio::Sound& sound, int64_t recording, Repeats left_out, int64_t clip_samples,
                    std::vector<Clip>& clips);

/// Removes the clips that hold the room or a distant voice rather than the talker, and returns how many.
int64_t drop_non_speech(std::vector<Clip>& clips, int rate_hz, int threads = 1);

}  // namespace cocktail::speech
