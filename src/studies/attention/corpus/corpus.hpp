#pragma once

#include "engine/planner.hpp"
#include "models/description.hpp"
#include "speech/mixtures.hpp"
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
///
/// A talker of `attention.corpus` has no enrolment clip. In place of `stft`, `mel`, `rms` and `level`, its
/// file holds `samples` (clip, kClipSamples), of which the last may end in padding.
struct Corpus {
  engine::TaskId task;
  std::vector<std::filesystem::path> files;
  int64_t clips;
  /// Clips left out because they hold no speech.
  int64_t dropped;
  /// Sound left out because it occurs twice.
  double repeated_s;
  /// In all clips, without padding.
  int64_t samples;
  /// What was cut from the start of each file.
  double head_s;
};

/// A stretch of a recording that is in a clip.
struct ClipSpan {
  int64_t clip;
  int64_t file;
  double start_s;
  double end_s;
};

/// The parts of a talker's files that another talker's hold too.
struct SharedSpeech {
  std::string with;
  /// For each file; empty if nothing is shared.
  std::vector<speech::Repeats> repeats;
};

/// Of each file, in which only the first occurrence of any speech is active.
std::vector<speech::Signature> read_signatures(const store::Reader& corpus);

std::vector<ClipSpan> read_clip_spans(const store::Reader& corpus);

/// The sound in the first `clips` clips, with stretches that adjoin made one.
std::vector<models::RecordingSpan> read_spans(const store::Reader& corpus, int64_t clips = INT64_MAX);

Corpus prepare_corpus(const TalkerSettings& talker, engine::Planner& planner,
                      const SharedSpeech& shared = {});
/// Talkers of `attention.corpus`, whose `paths` are files.
std::vector<Corpus> prepare_voices(const std::vector<TalkerSettings>& talkers, engine::Planner& planner);

std::vector<engine::TaskId> tasks_of(std::span<const Corpus> corpora);

/// Adds PREFIXfile and PREFIXoffset, which say where each clip starts. A talker below 0 leaves a gap.
void describe_clips(const std::string& prefix, const std::vector<speech::ClipId>& clips,
                    const store::Dimensions& dimensions, std::span<const Corpus> corpora,
                    const engine::Planner& planner, store::Dataset& results);

}  // namespace cocktail::attention
