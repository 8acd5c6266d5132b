#include "engine/run.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "cluster/signals.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "engine/coordinator.hpp"
#include "engine/heartbeat.hpp"
#include "engine/output_folder.hpp"
#include "engine/protocol.hpp"
#include "engine/roster.hpp"
#include "engine/worker.hpp"

namespace cocktail::engine {
namespace {

namespace fs = std::filesystem;
using namespace std::literals;

std::string encode(const InputHashes& inputs) {
  std::string text;
  for (const auto& [path, hash] : inputs) text += fmt::format("{}\0{}\0"sv, path, hash);
  return text;
}

InputHashes decode(const std::string& text) {
  InputHashes inputs;
  std::istringstream stream(text);
  for (std::string path; std::getline(stream, path, '\0');) std::getline(stream, inputs[path], '\0');
  return inputs;
}

/// What every rank does.
class Rank {
 protected:
  Rank(const RunOptions& options, cluster::Transport& transport)
      : options(options), link(transport, options.patience_seconds), placement(options.placement) {
    workspace.folder = options.folder;
    placement.rank = transport.rank();
    link.send(0, hello_of(options));
  }

  /// Plans the sweep from the start, either whole or as far as a preparation that the ranks are to share.
  std::optional<Unprepared> plan(int threads, bool has_gpu, InputHashes known, int first_shared_call) {
    workspace = {options.folder};
    placement.checkpoint_seconds = sweep.checkpoint_seconds;
    Planner planner(workspace, placement, threads, has_gpu, std::move(known));
    if (first_shared_call > 0) planner.share_preparation_from(first_shared_call);
    std::optional<Unprepared> unprepared;
    try {
      sweep.plan(planner);
    } catch (const Unprepared& stop) {
      unprepared = stop;
    }
    inputs = planner.inputs();
    return unprepared;
  }

  /// Runs tasks until rank 0 says that there are no more, or is lost. Returns the message that ended it.
  Kind work(Coordinator* coordinator, bool preparing) {
    Worker worker(workspace, placement, link, preparing);
    bool stop_sent = false;
    for (auto wait = kShortestWait;;) {
      if (cluster::stop_signalled() && !std::exchange(stop_sent, true)) link.send(0, message(Kind::kStop));
      bool active = false;
      while (const auto envelope = link.receive()) {
        const Kind kind = kind_of(envelope->message);
        if (envelope->from == 0 && (kind == Kind::kRest || kind == Kind::kExit || kind == Kind::kLost))
          return kind;
        if (kind == Kind::kLost) lost[envelope->from] = true;
        worker.handle(envelope->message);
        if (coordinator != nullptr) coordinator->handle(*envelope);
        active = true;
      }
      if (coordinator != nullptr) coordinator->dispatch();
      active |= worker.report(active ? 0us : wait);
      wait = active ? kShortestWait : std::min(2 * wait, kLongestWait);
    }
  }

  const RunOptions& options;
  HeartbeatTransport link;
  Placement placement;
  Sweep sweep;
  Workspace workspace;
  InputHashes inputs;
  /// Only rank 0 knows of the others.
  std::vector<bool> lost = std::vector<bool>(link.size());
};

class Follower : Rank {
 public:
  Follower(const RunOptions& options, cluster::Transport& transport) : Rank(options, transport) {}

  ExitStatus run(const std::function<Sweep()>& read_sweep) {
    cluster::Message order = next_order();
    while (kind_of(order) == Kind::kPlan) {
      const bool preparing = order.task > 0;
      log::mute_warnings();
      std::string answer;
      try {
        if (sweep.studies.empty()) sweep = read_sweep();
        plan(1, order.value != 0, decode(order.text), order.task);
        answer = workspace.graph.digest();
      } catch (const std::exception& error) {
        answer = error.what();
      }
      link.send(0, message(Kind::kReady, 0, 0, answer));
      log::mute_warnings(
          !preparing);  // What is wrong with a recording is met only by the rank that prepares it.
      link.watch();
      const Kind last = work(nullptr, preparing);
      link.relax();
      order = last == Kind::kRest ? next_order() : message(last);
    }
    if (kind_of(order) != Kind::kLost) return ExitStatus::kDone;
    if (link.rank() == 1)
      log::error("rank 0 is lost. Finished tasks are kept; the same command runs the rest.");
    return ExitStatus::kTaskFailed;
  }

 private:
  cluster::Message next_order() {
    for (;;) {
      if (const auto [from, order] = link.await(); from == 0) return order;
    }
  }
};

class Leader : Rank {
 public:
  Leader(const RunOptions& options, cluster::Transport& transport) : Rank(options, transport) {}

  ExitStatus run(const std::function<Sweep()>& read_sweep, std::ostream& summary) {
    ExitStatus status = ExitStatus::kBadInput;
    try {
      meet_ranks();
      sweep = read_sweep();
      take_folder();
      status = plan_and_run(summary);
    } catch (const UserError& error) {
      log::error(error.what());
      if (unmark_) fs::remove(planning_marker(workspace.folder));
    } catch (const std::exception& error) {
      log::error(fmt::format("{}. Finished tasks are kept; the same command runs the rest.",
                             first_line(error.what())));
      status = ExitStatus::kTaskFailed;
    }
    output_.reset();
    for (int rank = 1; rank < link.size(); ++rank) link.send(rank, message(Kind::kExit));
    return status;
  }

 private:
  /// Calls `take` with a message of this kind from each rank from `first` on, unless that rank is lost.
  void hear_all(Kind kind, int first, const std::function<void(int, const cluster::Message&)>& take) {
    std::vector<bool> settled = lost;
    std::fill_n(settled.begin(), first, true);
    for (auto left = std::count(settled.begin(), settled.end(), false); left > 0;) {
      const auto [from, heard] = link.await();
      if (kind_of(heard) == Kind::kLost) {
        lost[from] = true;
      } else if (kind_of(heard) == kind) {
        take(from, heard);
      } else {
        continue;  // An early stop, which is signalled to rank 0 as well.
      }
      if (!settled[from]) --left;
      settled[from] = true;
    }
  }

  void meet_ranks() {
    std::vector<cluster::Message> hellos(link.size());
    link.watch();
    hear_all(Kind::kHello, 0, [&](int from, const cluster::Message& hello) { hellos[from] = hello; });
    ranks_ = admit_ranks(hellos, options);
    has_gpu_ = std::ranges::any_of(ranks_, [](const Capacity& rank) { return rank.gpu_streams > 0; });
  }

  void take_folder() {
    try {
      output_ = std::make_unique<OutputFolder>(workspace);
      unmark_ = !fs::exists(planning_marker(workspace.folder));
      write_file(planning_marker(workspace.folder), "");
    } catch (const std::system_error& error) {
      throw UserError(workspace.folder.string(),
                      fmt::format("cannot hold the results ({})", error.code().message()));
    }
  }

  /// Planning may have to wait for recordings to be prepared. The ranks then share that, and planning starts
  /// again.
  ExitStatus plan_and_run(std::ostream& summary) {
    for (int next_call = link.size() > 1 ? 1 : 0;;) {
      const Stopwatch planning;
      const std::optional<Unprepared> unprepared = plan(ranks_[0].pool_cores, has_gpu_, {}, next_call);
      if (!unprepared) output_->check_room();
      agree_on_plan(unprepared ? unprepared->call : 0, planning.seconds());
      if (!unprepared) return run_tasks(summary);

      std::vector<bool> others(workspace.graph.size(), true);
      for (const TaskId task : unprepared->tasks) others[task] = false;
      log::info(
          fmt::format("Preparing {} sets of recordings on {} ranks", unprepared->tasks.size(), link.size()));
      if (coordinate(others, true) == ExitStatus::kStopped) {
        log::info("Stopped while preparing. What is prepared is kept; the same command does the rest.");
        return ExitStatus::kStopped;
      }
      next_call = unprepared->call + 1;
    }
  }

  void agree_on_plan(int last_call, double planning_seconds) {
    const cluster::Message announcement = message(Kind::kPlan, last_call, has_gpu_ ? 1 : 0, encode(inputs));
    for (int rank = 1; rank < link.size(); ++rank) link.send(rank, announcement);
    const std::string digest = workspace.graph.digest();
    link.watch(planning_seconds);
    hear_all(Kind::kReady, 1, [&](int from, const cluster::Message& answer) {
      if (answer.text == digest) return;
      throw UserError(
          fmt::format("rank {}", from),
          fmt::format("did not plan the same tasks as rank 0 ({}); all ranks must see the same sweep, "
                      "inputs and output folder",
                      answer.text));
    });
  }

  ExitStatus coordinate(const std::vector<bool>& finished, bool preparing) {
    Coordinator coordinator(workspace, finished, ranks_, link);
    for (int rank = 0; rank < link.size(); ++rank) {
      if (lost[rank]) coordinator.handle({rank, message(Kind::kLost)});
    }
    work(&coordinator, preparing);
    return coordinator.status();
  }

  ExitStatus run_tasks(std::ostream& summary) {
    const std::vector<bool> finished = workspace.finished(workspace.listed());
    write_task_list(workspace, inputs);
    fs::remove(planning_marker(workspace.folder));
    log::info(fmt::format("{} tasks, {} to run, on {} rank{}{}", finished.size(),
                          std::count(finished.begin(), finished.end(), false), link.size(),
                          link.size() == 1 ? "" : "s", has_gpu_ ? " with GPUs" : ""));
    ExitStatus status = coordinate(finished, false);

    const auto [path, missing] = output_->gather(sweep, inputs, summary);
    const std::string time = format_duration(since_start_.seconds());
    if (status == ExitStatus::kDone && !missing.empty()) {
      for (const TaskId task : missing) {
        log::error(fmt::format("{} finished, but its file {} has vanished or is damaged",
                               workspace.graph[task].name, workspace.task_file(task).string()));
      }
      status = ExitStatus::kTaskFailed;
    }
    log::info(status == ExitStatus::kDone
                  ? fmt::format("Done in {}: {}", time, path)
                  : fmt::format("{} after {}. {} holds what finished; the same command runs the rest.",
                                status == ExitStatus::kStopped ? "Stopped" : "Failed", time, path));
    return status;
  }

  Stopwatch since_start_;
  std::vector<Capacity> ranks_;
  bool has_gpu_ = false;
  std::unique_ptr<OutputFolder> output_;
  /// Whether the folder's state is that of an earlier sweep again, if this one is refused.
  bool unmark_ = false;
};

}  // namespace

ExitStatus run_sweep(const std::function<Sweep()>& read_sweep, const RunOptions& options,
                     cluster::Transport& transport, std::ostream& summary) {
  return transport.rank() == 0 ? Leader(options, transport).run(read_sweep, summary)
                               : Follower(options, transport).run(read_sweep);
}

}  // namespace cocktail::engine
