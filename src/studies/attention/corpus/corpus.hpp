#pragma once

#include "engine/planner.hpp"
#include "models/description.hpp"
#include "speech/repeats.hpp"
#include "studies/attention/settings.hpp"

namespace cocktail::attention {

/// One talker's clips, in a prepared task. Clip 0 is for enrolment. The task's file holds
///
///   stft      (clip, kBins, kFrames, 2)
///   mel       (clip, kMelFrames, kMelBands)
///   file      (clip): the index in `files` of the recording in which the clip starts
///   offset_s  (clip): where in that recording
///   rms       (clip): after scaling to peak 1
///   level     (clip): the same as floats
///   hash      (file): of its contents
///   span/     `clip`, `file` and `seconds` (start, end) of each stretch of a recording that is in a clip
///   signature/  those of the files, one after another
struct Corpus {
  engine::TaskId task;
  std::vector<std::filesystem::path> files;
  int64_t clips;
  /// Clips left out because they hold no speech.
  int64_t dropped;
  /// Sound left out because it occurs twice.
  double repeated_s;
};

/// The parts of a talker's files that another talker's hold too.
struct SharedSpeech {
  std::string with;
  /// For each file; empty if nothing is shared.
  std::vector<speech::Repeats> repeats;
};

/// Of each file, in which only the first occurrence of any speech is active.
std::vector<speech::Signature> read_signatures(const store::Reader& corpus);

/// The sound in the first `clips` clips, with stretches that adjoin made one.
std::vector<models::RecordingSpan> read_spans(const store::Reader& corpus, int64_t clips);

Corpus prepare_corpus(const TalkerSettings& talker, engine::Planner& planner,
                      const SharedSpeech& shared = {});

}  // namespace cocktail::attention
