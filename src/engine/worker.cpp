#include "engine/worker.hpp"

#include "core/text.hpp"
#include "engine/protocol.hpp"

namespace cocktail::engine {

Worker::~Worker() {
  for (auto& [task, running] : running_) running.control.stop = true;
}

void Worker::handle(const cluster::Message& message) {
  const Kind kind = kind_of(message);
  if (kind == Kind::kStart) start(message.task, static_cast<int>(message.value));
  for (auto& [task, running] : running_) {
    if (kind == Kind::kStop) running.control.stop = true;
    if (kind == Kind::kThreads && workspace_.graph[task].resource == Resource::kSpareCores) {
      running.control.threads = static_cast<int>(message.value);
    }
  }
}

void Worker::start(TaskId task, int threads) {
  Running& running = running_[task];
  running.control.threads = threads;
  running.thread = std::jthread([this, task, &control = running.control] {
    cluster::Message outcome = outcome_of(task, control);
    if (preparing_ && kind_of(outcome) == Kind::kFailed) outcome = message(Kind::kDone, task);
    const std::scoped_lock lock(mutex_);
    outcomes_.push_back(std::move(outcome));
    ended_.notify_one();
  });
}

cluster::Message Worker::outcome_of(TaskId task, TaskControl& control) const {
  const Stopwatch stopwatch;
  try {
    TaskContext::execute(workspace_, task, placement_, control);
    return message(Kind::kDone, task, stopwatch.seconds());
  } catch (const Stopped&) {
    return message(Kind::kStopped, task);
  } catch (const std::bad_alloc&) {
    return message(Kind::kFailed, task, 0, "out of memory");
  } catch (const std::exception& error) {
    return message(Kind::kFailed, task, 0, first_line(error.what()));  // LibTorch adds a backtrace.
  }
}

bool Worker::report(std::chrono::microseconds patience) {
  std::vector<cluster::Message> outcomes;
  {
    std::unique_lock lock(mutex_);
    ended_.wait_for(lock, patience, [&] { return !outcomes_.empty(); });
    outcomes.swap(outcomes_);
  }
  for (const cluster::Message& outcome : outcomes) {
    running_.erase(outcome.task);
    transport_.send(0, outcome);
  }
  if (since_progress_.seconds() >= 0.5) {
    since_progress_.restart();
    for (const auto& [task, running] : running_) {
      const std::shared_ptr<std::string> note = running.control.note;
      transport_.send(0, message(Kind::kProgress, task, running.control.progress, note ? *note : ""));
    }
  }
  return !outcomes.empty();
}

}  // namespace cocktail::engine
