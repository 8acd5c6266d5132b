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
  for (const auto& [task, part] : fractions_) seconds += part * graph_[task].expected_seconds;
  return total_seconds_ > 0 ? std::min(1.0, seconds / total_seconds_) : 1;
}

std::string Progress::summary() const {
  const double done = fraction();
  const double elapsed = since_start_.seconds();
  const std::string left = done > 0 ? format_duration(elapsed * (1 - done) / done) : "unknown time";
  return fmt::format("{:3.0f}%, {}/{} tasks, {} gone, {} left", 100 * done, finished_, graph_.size(),
                     format_duration(elapsed), left);
}

void Progress::show() {
  constexpr int kBarWidth = 24;
  // A week-long log gets a line every hour or so, not every half minute.
  const double interval = on_terminal_ ? 0.25 : std::max(30.0, since_start_.seconds() / 100);
  if (since_shown_.seconds() < interval) return;
  since_shown_.restart();
  if (on_terminal_) {
    const std::string bar(static_cast<size_t>(fraction() * kBarWidth), '#');
    log::status_line(fmt::format("[{:.<{}}] {}", bar, kBarWidth, summary()));
  } else {
    log::info(summary());
  }
}

}  // namespace cocktail::engine
