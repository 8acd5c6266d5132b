#include "studies/attention/separation/listening.hpp"

#include <ATen/ops/stack.h>
#include <ATen/ops/tensor.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "core/errors.hpp"
#include "models/front_end.hpp"
#include "speech/clips.hpp"
#include "speech/mending.hpp"

namespace cocktail::attention {
namespace {

constexpr double kShortestCueSeconds = 1;
/// Of sound that stands out from the background, which is about half of fluent speech.
constexpr double kLeastActiveSeconds = 0.3;
constexpr size_t kMostCueClips = 15;

/// (clip, kClipSamples): the cue's first minute of speech. A cue that is shorter than a clip is repeated to
/// fill it.
at::Tensor read_cue(const std::filesystem::path& path) {
  audio::Sound sound = speech::read_speech(path, models::kRateHz);
  if (sound.seconds() < kShortestCueSeconds) {
    throw UserError(path.string(),
                    fmt::format("is too short for a cue: it lasts {:.2f} s. Give at least {} s of the voice, "
                                "and better 4 s or more",
                                sound.seconds(), kShortestCueSeconds));
  }
  const bool is_active =
      speech::active_seconds(speech::signature_of(sound.samples, models::kRateHz)) >= kLeastActiveSeconds;
  // The last clip is filled from the start, so that no speech is lost.
  std::vector<float>& samples = sound.samples;
  for (size_t i = 0; samples.size() % models::kClipSamples != 0; ++i) samples.push_back(samples[i]);
  std::vector<speech::Clip> clips;
  speech::append_clips(sound, 0, {}, models::kClipSamples, clips);
  speech::drop_non_speech(clips, models::kRateHz);
  if (!is_active || clips.empty()) {
    throw UserError(path.string(),
                    fmt::format("is silent, or holds too little speech for a cue. Give at least {} s of the "
                                "voice, and better 4 s or more",
                                kShortestCueSeconds));
  }
  std::vector<at::Tensor> tensors(std::min(clips.size(), kMostCueClips));
  for (size_t i = 0; i < tensors.size(); ++i) tensors[i] = at::tensor(clips[i].samples);
  return at::stack(tensors);
}

}  // namespace

models::Listening listening_of(const models::Model& model, const models::TrainedNetwork& network,
                               const std::string& talker, const std::filesystem::path& cue) {
  const std::vector<std::string>& talkers = model.description.talkers;
  if (talkers.empty() || (!cue.empty() && model.description.cue_encoder)) {
    if (cue.empty())
      throw UserError("--cue",
                      "is needed, since this network was trained on many talkers; give a recording of the "
                      "voice to attend to");
    return {network.attend_to_cues(read_cue(cue)).mean(0, true)};
  }
  const std::string choices = fmt::to_string(fmt::join(talkers, " or "));
  if (!cue.empty())
    throw UserError(
        "--cue", fmt::format("needs the feature_net.pt of this network's sweep beside it; or use --attend {}",
                             choices));
  const size_t attended = std::ranges::find(talkers, talker) - talkers.begin();
  if (attended == talkers.size())
    throw UserError("--attend",
                    fmt::format("is {}; use {}", talker.empty() ? "missing" : "'" + talker + "'", choices));
  return {network.attend_to_talker(attended),
          talkers.size() == 2 ? network.attend_to_talker(1 - attended) : at::Tensor()};
}

}  // namespace cocktail::attention
