#pragma once

#include "audio/signature.hpp"
#include "engine/planner.hpp"
#include "studies/attention/settings.hpp"

namespace cocktail::attention {

/// One talker's clips, in a prepared task. Clip 0 is for enrolment. The task's file holds
///
///   stft      (clip, kBins, kFrames, 2)
///   mel       (clip, kMelFrames, kMelBands)
///   file      (clip): the index in `files` of the recording in which the clip starts
///   offset_s  (clip): where in that recording
///   rms       (clip): after scaling to peak 1
///   signature/  hash, seconds and envelope (file): no seconds for a file that was skipped
///
/// and the attribute `dropped`, the number of clips left out as too quiet.
struct Corpus {
  engine::TaskId task;
  std::vector<std::filesystem::path> files;
  int64_t clips;
};

std::vector<audio::Signature> read_signatures(const store::Reader& corpus);

Corpus prepare_corpus(const TalkerSettings& talker, engine::Planner& planner);

}  // namespace cocktail::attention
