#pragma once

#include "engine/context.hpp"
#include "speech/repeats.hpp"
#include "studies/attention/settings.hpp"

namespace cocktail::attention {

/// A pair's clips are stored ready for the networks. A corpus's stay sound, which training cuts anew at each
/// step.
enum class ClipForm : uint8_t { kSpectra, kSamples };

/// The work of the task that corpus.hpp describes. An enrolment recording, if there is one, is files[0].
/// `shared` has an entry for each file, or none.
void make_clips(const TalkerSettings& talker, const std::vector<std::filesystem::path>& files,
                const std::vector<std::string>& hashes, const std::vector<speech::Repeats>& shared,
                ClipForm form, engine::TaskContext& task);

}  // namespace cocktail::attention
