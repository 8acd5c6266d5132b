#include "engine/coordinator.hpp"

#include "core/log.hpp"
#include "engine/protocol.hpp"

namespace cocktail::engine {

using State = Scheduler::State;

Coordinator::Coordinator(const Workspace& workspace, const std::vector<bool>& finished,
                         const std::vector<Capacity>& ranks, cluster::Transport& transport)
    : workspace_(workspace),
      transport_(transport),
      scheduler_(workspace.graph, finished, ranks),
      retries_(workspace.graph, scheduler_),
      progress_(workspace.graph, finished),
      spare_cores_(ranks.size()) {}

void Coordinator::finish(TaskId task, int rank, double seconds) {
  for (const int retired : retries_.finish(task, rank)) {
    log::warning(fmt::format("rank {} gets no more tasks, since those that failed on it succeeded elsewhere",
                             retired));
  }
  progress_.finish(task, seconds);
}

void Coordinator::fail(TaskId task, int rank, const std::string& reason) {
  if (!retries_.fail(task, rank)) return report_failure(task, rank, reason);
  progress_.drop(task);
  log::warning(fmt::format("another rank will try {}, which rank {} could not finish: {}",
                           workspace_.graph[task].name, rank, reason));
}

void Coordinator::report_failure(TaskId task, int rank, const std::string& reason) {
  progress_.drop(task);
  failures_[task] = reason;
  log::error(fmt::format("{} failed on rank {}: {}", workspace_.graph[task].name, rank, reason));
}

void Coordinator::lose(int rank) {
  log::warning(fmt::format("rank {} has died or fallen silent; the others will do its work", rank));
  transport_.send(rank, message(Kind::kExit));  // In case it wakes.
  for (const TaskId task : scheduler_.retire(rank)) {
    if (workspace_.finished(task)) {
      handle({rank, message(Kind::kDone, task)});
    } else if (++losses_[task] < 2) {
      handle({rank, message(Kind::kStopped, task)});
    } else {
      retries_.give_up(task);
      report_failure(task, rank, "two ranks were lost while running it, perhaps for lack of memory");
    }
  }
}

void Coordinator::handle(const cluster::Envelope& envelope) {
  const cluster::Message& report = envelope.message;
  switch (kind_of(report)) {
    case Kind::kProgress:
      progress_.update(report.task, report.value, report.text);
      break;
    case Kind::kDone:
      finish(report.task, envelope.from, report.value);
      break;
    case Kind::kFailed:
      fail(report.task, envelope.from, report.text);
      break;
    case Kind::kLost:
      lose(envelope.from);
      break;
    case Kind::kStopped:
      scheduler_.release(report.task);
      progress_.drop(report.task);
      break;
    case Kind::kStop:
      if (!stopping_ && !over_) broadcast(transport_, message(Kind::kStop));
      stopping_ = true;
      break;
    default:
      break;
  }
}

void Coordinator::dispatch() {
  if (over_) return;
  while (const auto assignment = stopping_ ? std::nullopt : scheduler_.next()) {
    const auto [task, rank] = *assignment;
    progress_.update(task, 0);
    const bool spreads = workspace_.graph[task].resource == Resource::kSpareCores;
    if (spreads) spare_cores_[rank] = scheduler_.spare_cores(rank);
    transport_.send(rank, message(Kind::kStart, task, spreads ? spare_cores_[rank] : 1));
  }
  for (int rank = 0; rank < transport_.size(); ++rank) {
    if (spare_cores_[rank] != 0 && spare_cores_[rank] != scheduler_.spare_cores(rank)) {
      spare_cores_[rank] = scheduler_.spare_cores(rank);
      transport_.send(rank, message(Kind::kThreads, 0, spare_cores_[rank]));
    }
  }
  progress_.show();
  over_ = scheduler_.count(State::kRunning) == 0;
  constexpr double kActivitySeconds = 2;
  if (over_ || since_activity_.seconds() >= kActivitySeconds) {
    write_activity(workspace_.folder,
                   {progress_.running(), failures_, progress_.summary(), over_ && !stopping_});
    since_activity_.restart();
  }
  if (over_) {
    log::status_line("");
    broadcast(transport_, message(Kind::kRest));
  }
}

ExitStatus Coordinator::status() const {
  if (scheduler_.count(State::kDone) == workspace_.graph.size()) return ExitStatus::kDone;
  return stopping_ ? ExitStatus::kStopped : ExitStatus::kTaskFailed;
}

}  // namespace cocktail::engine
