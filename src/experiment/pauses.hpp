#pragma once

#include <array>
#include <vector>

#include "experiment/story.hpp"

namespace cocktail::experiment {

/// Sentences move by whole steps, which are whole samples at every rate that is offered.
inline constexpr int kStepsPerSecond = 50;

/// How far two stories pause together, from the first word of either to the last.
struct Coincidence {
  /// The time in which both pause, over that in which either does. 1 if neither ever does.
  double shared;
  /// The time in which one story is heard alone.
  double alone_s;
  /// How much later one ends than the other.
  double tail_s;
  /// The silences between sentences in both stories, and those during which the other story has one too.
  int breaks;
  int shared_breaks;
};

Coincidence coincidence(const std::vector<Sentence>& first, const std::vector<Sentence>& second);

/// For each story, the steps by which to move each sentence so that both start at time 0, and one is heard
/// alone as little as can be. Time after the other's end counts double, and ties go to the least change.
std::array<std::vector<int>, 2> align_pauses(const std::vector<Sentence>& first,
                                             const std::vector<Sentence>& second,
                                             const PauseSettings& settings);

}  // namespace cocktail::experiment
