#pragma once

#include <string>
#include <vector>

#include "studies/masking/masks/mask_tasks.hpp"

namespace cocktail::masking {

/// The tasks that work on the answers, and the arrays in their files.
struct AnswerTasks {
  /// See read_sheets.
  engine::TaskId answers;
  /// Blocks of shuffles, in order. See read_tally.
  std::vector<engine::TaskId> shuffles;
  /// For each pair of kinds of listening, its name, and the arrays difference and difference_{low,high,p}
  /// (measure).
  std::vector<std::pair<std::string, engine::TaskId>> contrasts;
};

/// The design and settings must outlive the tasks.
AnswerTasks plan_answers(engine::Planner& planner, const Design& design, const MaskTasks& masks,
                         const Settings& settings, RandomKey key);

/// The design's sheets, with the ticks in the file of the task `answers`.
std::vector<words::Sheet> read_sheets(const Design& design, const store::Reader& file);

/// Names a test within the file of a block of shuffles. `condition` counts those of listening first, and then
/// the attended ones.
struct TestName {
  size_t condition;
  size_t measure;
  bool corrected;
};

stats::Tally read_tally(const store::Reader& file, TestName test);

}  // namespace cocktail::masking
