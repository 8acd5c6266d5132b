#include "engine/cost_probe.hpp"

#include <malloc.h>

#include <fstream>
#include <map>

namespace cocktail::engine {
namespace {

double status_bytes(const std::string& field) {
  std::ifstream status("/proc/self/status");
  double kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == field) status >> kibibytes;
  }
  return 1024 * kibibytes;
}

class CostProbe {
 public:
  CostProbe(const Workspace& workspace, const Placement& placement)
      : workspace_(workspace), graph_(workspace.graph), placement_(placement), costs_(graph_.size()) {
    for (TaskId task = 0; task < graph_.size(); ++task) {
      if (workspace.finished(task)) costs_[task] = {.disk_bytes = disk_bytes(task), .measured = true};
    }
  }

  std::vector<Cost> costs() {
    // A task is not worth measuring if the inputs that it needs would take longer than this to make.
    constexpr double kMostSecondsForInputs = 10;
    for (TaskId task = 0; task < graph_.size(); ++task) {
      if (!samples_.contains(graph_[task].group()) && seconds_for_inputs(task) <= kMostSecondsForInputs)
        run(task);
    }
    for (TaskId task = 0; task < graph_.size(); ++task) costs_[task] = estimate(task);
    return costs_;
  }

 private:
  struct Sample {
    Cost total;
    double expected_seconds = 0;
    /// How long the last one took here, which is less if it was cut short.
    double probed_seconds = 0;
  };

  double disk_bytes(TaskId task) const {
    return static_cast<double>(std::filesystem::file_size(workspace_.task_file(task)));
  }

  Cost estimate(TaskId task) const {
    if (costs_[task].measured) return costs_[task];
    const auto sample = samples_.find(graph_[task].group());
    if (sample == samples_.end()) return {.seconds = graph_[task].expected_seconds};
    const Cost& total = sample->second.total;
    const double scale = graph_[task].expected_seconds / sample->second.expected_seconds;
    return {scale * total.seconds, total.memory_bytes, scale * total.disk_bytes, true};
  }

  double seconds_for_inputs(TaskId task) const {
    double seconds = 0;
    for (const TaskId need : graph_.needs(task)) {
      if (costs_[need].measured) continue;
      const auto sample = samples_.find(graph_[need].group());
      seconds += seconds_for_inputs(need) +
                 (sample == samples_.end() ? graph_[need].expected_seconds : sample->second.probed_seconds);
    }
    return seconds;
  }

  void run(TaskId task) {
    if (costs_[task].measured) return;
    for (const TaskId need : graph_.needs(task)) run(need);
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << "5";  // Restarts the peak from what is resident now.
    const double before = resident_bytes();
    TaskControl control{.probing = true};
    const Stopwatch stopwatch;
    TaskContext::execute(workspace_, task, placement_, control);
    const double seconds = stopwatch.seconds();
    const Cost& cost = costs_[task] = {seconds + control.skipped_seconds, peak_resident_bytes() - before,
                                       disk_bytes(task), true};
    Sample& sample = samples_[graph_[task].group()];
    sample.expected_seconds += graph_[task].expected_seconds;
    sample.probed_seconds = seconds;
    sample.total.seconds += cost.seconds;
    sample.total.disk_bytes += cost.disk_bytes;
    sample.total.memory_bytes = std::max(sample.total.memory_bytes, cost.memory_bytes);
  }

  const Workspace& workspace_;
  const TaskGraph& graph_;
  const Placement& placement_;
  std::vector<Cost> costs_;
  std::map<std::string, Sample> samples_;
};

}  // namespace

std::vector<Cost> probe_costs(const Workspace& workspace, const Placement& placement) {
  return CostProbe(workspace, placement).costs();
}

double resident_bytes() { return status_bytes("VmRSS:"); }
double peak_resident_bytes() { return status_bytes("VmHWM:"); }

}  // namespace cocktail::engine
