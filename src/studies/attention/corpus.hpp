#pragma once

#include "engine/planner.hpp"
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

Corpus prepare_corpus(const TalkerSettings& talker, engine::Planner& planner,
                      const SharedSpeech& shared = {});

}  // namespace cocktail::attention
