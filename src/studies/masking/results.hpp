#pragma once

#include <algorithm>
#include <ostream>

#include "engine/workspace.hpp"
#include "store/writer.hpp"
#include "studies/masking/answers/answer_tasks.hpp"

namespace cocktail::masking {

/// A planned study.
struct Plan {
  Settings settings;
  RandomKey key;
  Design design;
  MaskTasks masks;
  AnswerTasks answers;
};

/// Writes the grid's axes, the words and what is known of them, and the example.
void gather_words(const Plan& plan, const engine::Workspace& workspace, store::Writer& results);

/// Writes the answers, their correlations with overlap and the tests, as far as they have finished.
void gather_answers(const Plan& plan, const engine::Workspace& workspace, store::Writer& results,
                    std::ostream& summary);

/// The path of a dataset of the study.
inline std::string in_group(std::string_view name) { return "/masking/" + std::string(name); }

inline bool all_finished(const engine::Workspace& workspace, const std::vector<engine::TaskId>& tasks) {
  return std::ranges::all_of(tasks, [&](engine::TaskId id) { return workspace.finished(id); });
}

template <class T, class Values>
void append(std::vector<T>& all, const Values& more) {
  all.insert(all.end(), more.begin(), more.end());
}

}  // namespace cocktail::masking
