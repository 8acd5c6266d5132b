#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "experiment/checklist.hpp"
#include "experiment/mixture.hpp"
#include "experiment/schedule.hpp"

namespace cocktail::experiment {

struct Stimulus {
  std::string name;
  Mixture mixture;
  Checklist checklist;

  words::StoryPair transcripts() const {
    return {mixture.stories[0].transcript, mixture.stories[1].transcript};
  }
};

/// All sounds share one gain, so the volume that a listener sets at the start holds throughout.
struct Experiment {
  Settings settings;
  std::vector<Stimulus> stimuli;
  Stimulus practice;
  audio::Sound volume_check;
  /// Without sounds, unless the settings ask for it.
  HeadphoneCheck headphone_check;
  std::vector<Session> schedule;
  /// A hash of all that listeners meet. Their answers carry it.
  std::string id;
};

Experiment build_experiment(Settings settings);

/// A few lines for the terminal.
void describe(const Experiment& experiment, std::ostream& out);

}  // namespace cocktail::experiment
