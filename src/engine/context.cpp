#include "engine/context.hpp"

#include "cluster/cores.hpp"

namespace cocktail::engine {

TaskContext::TaskContext(const Workspace& workspace, TaskId id, const Placement& placement,
                         TaskControl& control)
    : workspace_(workspace),
      id_(id),
      placement_(placement),
      control_(control),
      output_(workspace.task_file(id)) {}

void TaskContext::execute(const Workspace& workspace, TaskId id, const Placement& placement,
                          TaskControl& control) {
  const Stopwatch stopwatch;
  TaskContext context(workspace, id, placement, control);
  workspace.graph[id].run(context);

  store::Writer& output = context.output_;
  context.results_.save(output, kResultsGroup);
  output.attribute("/", "rank", int64_t{placement.rank});
  output.attribute("/", "host", cluster::host_name());
  output.attribute("/", "device", context.gpu() < 0 ? placement.cpu_name : placement.gpu_name);
  output.attribute("/", "code_version", placement.code_version);
  output.attribute("/", "threads", int64_t{context.threads()});
  output.attribute("/", "seconds", stopwatch.seconds());
  output.commit();
  std::filesystem::remove(workspace.checkpoint_file(id));
}

store::Reader TaskContext::input(const std::string& name, size_t index) const {
  return workspace_.read(workspace_.graph[id_].inputs.at(name).at(index));
}

size_t TaskContext::input_count(const std::string& name) const {
  const auto& inputs = workspace_.graph[id_].inputs;
  return inputs.contains(name) ? inputs.at(name).size() : 0;
}

int TaskContext::gpu() const {
  return workspace_.graph[id_].resource == Resource::kGpu ? placement_.gpu : -1;
}

void TaskContext::progress(double fraction) {
  control_.progress = fraction;
  if (control_.stop) throw Stopped();
}

void TaskContext::progress(double fraction, const std::function<void(store::Writer&)>& save) {
  control_.progress = fraction;
  const bool stopping = control_.stop;
  if (stopping || since_checkpoint_.seconds() >= placement_.checkpoint_seconds) {
    store::Writer file(workspace_.checkpoint_file(id_));
    save(file);
    file.commit();
    since_checkpoint_.restart();
  }
  if (stopping) throw Stopped();
}

bool TaskContext::may_cut_short() {
  constexpr double kSecondsToTime = 0.4;
  if (!control_.probing) return false;
  const double done = control_.progress;
  if (!first_turn_) first_turn_.emplace(Stopwatch(), done);
  const auto& [stopwatch, first] = *first_turn_;
  if (stopwatch.seconds() < kSecondsToTime) return false;
  control_.skipped_seconds = stopwatch.seconds() / (done - first) * (1 - done);
  return true;
}

std::optional<store::Reader> TaskContext::checkpoint() const {
  const std::filesystem::path path = workspace_.checkpoint_file(id_);
  return store::is_whole(path) ? std::optional(store::Reader(path)) : std::nullopt;
}

}  // namespace cocktail::engine
