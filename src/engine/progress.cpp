#include "engine/progress.hpp"

#include <algorithm>

#include "core/log.hpp"
#include "core/text.hpp"

namespace cocktail::engine {

Progress::Progress(const TaskGraph& graph, const std::vector<bool>& finished)
    : graph_(graph), on_terminal_(log::on_terminal()) {
  for (TaskId task = 0; task < graph.size(); ++task) {
    if (finished[task]) {
      ++finished_;
    } else {
      total_seconds_ += graph[task].expected_seconds;
    }
  }
}

void Progress::finish(TaskId task, double seconds) {
  constexpr double kNotableSeconds = 5;
  drop(task);
  ++finished_;
  finished_seconds_ += graph_[task].expected_seconds;
  if (!on_terminal_ && seconds >= kNotableSeconds) {
    log::info(fmt::format("{}; {} took {}", summary(), graph_[task].name, format_duration(seconds)));
    since_shown_.restart();
  }
}

double Progress::fraction() const {
  double seconds = finished_seconds_;
  for (const auto& [task, state] : running_) seconds += state.first * graph_[task].expected_seconds;
  return total_seconds_ > 0 ? std::min(1.0, seconds / total_seconds_) : 1;
}

std::string Progress::summary() const {
  const double done = fraction();
  const double elapsed = since_start_.seconds();
  const std::string left = done > 0 ? format_duration(elapsed * (1 - done) / done) : "unknown time";
  return fmt::format("{:3.0f}%, {}/{} tasks, {} gone, {} left", 100 * done, finished_, graph_.size(),
                     format_duration(elapsed), left);
}

std::map<TaskId, std::string> Progress::running() const {
  std::map<TaskId, std::string> texts;
  for (const auto& [task, state] : running_) {
    const auto& [fraction, note] = state;
    texts[task] = fmt::format("{:.0f}%{}{}", 100 * fraction, note.empty() ? "" : ", ", note);
  }
  return texts;
}

std::string Progress::notes(int most) const {
  std::string text;
  for (const auto& [task, state] : running_) {
    const std::string& name = graph_[task].name;
    if (!state.second.empty() && most-- > 0)
      text += fmt::format("; {}: {}", name.substr(name.find('/') + 1), state.second);
  }
  return text;
}

void Progress::show() {
  constexpr int kBarWidth = 24;
  // A week-long log gets a line every hour or so, not every half minute.
  const double interval = on_terminal_ ? 0.25 : std::max(30.0, since_start_.seconds() / 100);
  if (since_shown_.seconds() < interval) return;
  since_shown_.restart();
  if (on_terminal_) {
    const std::string bar(static_cast<size_t>(fraction() * kBarWidth), '#');
    log::status_line(fmt::format("[{:.<{}}] {}{}", bar, kBarWidth, summary(), notes(1)));
  } else {
    log::info(summary() + notes(4));
  }
}

}  // namespace cocktail::engine
