#include "engine/coordinator.hpp"

#include "core/log.hpp"
#include "engine/protocol.hpp"

namespace cocktail::engine {

using State = Scheduler::State;

Coordinator::Coordinator(const TaskGraph& graph, const std::vector<bool>& finished,
                         const std::vector<Capacity>& ranks, cluster::Transport& transport)
    : graph_(graph),
      transport_(transport),
      scheduler_(graph, finished, ranks),
      progress_(graph, finished),
      spare_cores_(ranks.size()) {}

void Coordinator::handle(const cluster::Envelope& envelope) {
  const cluster::Message& report = envelope.message;
  switch (kind_of(report)) {
    case Kind::kProgress:
      progress_.update(report.task, report.value);
      break;
    case Kind::kDone:
      scheduler_.finish(report.task);
      progress_.finish(report.task, report.value);
      break;
    case Kind::kFailed:
      scheduler_.fail(report.task);
      progress_.drop(report.task);
      log::error(
          fmt::format("{} failed on rank {}: {}", graph_[report.task].name, envelope.from, report.text));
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
    const bool spreads = graph_[task].resource == Resource::kSpareCores;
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
  if (over_) broadcast(transport_, message(Kind::kExit));
}

ExitStatus Coordinator::status() const {
  if (scheduler_.count(State::kDone) == graph_.size()) return ExitStatus::kDone;
  return stopping_ ? ExitStatus::kStopped : ExitStatus::kTaskFailed;
}

}  // namespace cocktail::engine
