#pragma once

#include <chrono>

#include "cluster/transport.hpp"

namespace cocktail::engine {

/// The messages of a run, in the order in which they first appear. Rank 0 is a worker too.
enum class Kind : int32_t {
  /// From a rank that has died or fallen silent.
  kLost = cluster::kLost,
  /// Both ways, all the time.
  kHeartbeat,
  /// To rank 0. See hello_of().
  kHello,
  /// To workers. value: 1 if any rank has a GPU; text: the inputs' hashes; task: the call of
  /// Planner::prepare_all() at
  /// which planning ends, or 0 for the whole plan.
  kPlan,
  /// To rank 0. text: the digest of the worker's graph, or why it has none.
  kReady,
  /// To a worker. value: threads.
  kStart,
  /// To a worker. value: the threads that its Resource::kSpareCores task should now use.
  kThreads,
  /// To rank 0. value: the fraction done; text: the task's note.
  kProgress,
  /// To rank 0. value: seconds.
  kDone,
  /// To rank 0. text: why.
  kFailed,
  /// To rank 0, from a rank that got the signal, and then to all workers.
  kStop,
  /// To rank 0: the task stopped unfinished.
  kStopped,
  /// To workers: there are no more tasks, and rank 0 will be silent while it gathers or plans anew.
  kRest,
  /// To workers: nothing more will come.
  kExit,
};

/// MPI's own waits keep a core busy, so ranks poll, and less often the longer nothing happens.
inline constexpr std::chrono::microseconds kShortestWait{50};
inline constexpr std::chrono::microseconds kLongestWait{4000};

inline Kind kind_of(const cluster::Message& message) { return static_cast<Kind>(message.kind); }

inline cluster::Message message(Kind kind, int task = 0, double value = 0, std::string text = {}) {
  return {static_cast<int32_t>(kind), task, value, std::move(text)};
}

inline void broadcast(cluster::Transport& transport, const cluster::Message& message) {
  for (int rank = 0; rank < transport.size(); ++rank) transport.send(rank, message);
}

}  // namespace cocktail::engine
