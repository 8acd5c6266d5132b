#pragma once

#include <array>
#include <string>
#include <vector>

#include "engine/task.hpp"
#include "studies/masking/masks/stimulus.hpp"
#include "words/checklist.hpp"

namespace cocktail::masking {

/// Pairs that are stored together and measured in the same tasks: one stimulus's stories, or many trials.
struct SoundSet {
  /// For the tasks' names.
  std::string name;
  /// Sets that have the same name here shape their noise from the same random numbers.
  std::string noise;
  /// The tasks that stored the first and the second recordings.
  std::array<engine::TaskId, 2> tasks;
  /// Their spectra are left empty.
  std::vector<Pair> pairs;
};

/// Where words get their sound. From here on, stories and single trials are treated alike: a trial is a
/// stimulus whose story 1 is the target and holds one word.
struct Sounds {
  struct Place {
    size_t set;
    size_t pair;
  };

  std::vector<SoundSet> sets;
  /// For each stimulus, in the order of the sets.
  std::vector<Place> places;

  size_t set_of(const words::ListedWord& word) const { return places[word.stimulus].set; }
  const Pair& pair_of(const words::ListedWord& word) const {
    return sets[set_of(word)].pairs[places[word.stimulus].pair];
  }
};

}  // namespace cocktail::masking
