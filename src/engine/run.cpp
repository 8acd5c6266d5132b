#include "engine/run.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "cluster/signals.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "engine/coordinator.hpp"
#include "engine/protocol.hpp"
#include "engine/results.hpp"
#include "engine/worker.hpp"

namespace cocktail::engine {
namespace {

using namespace std::literals;

// MPI's own waits keep a core busy, so ranks poll, and less often the longer nothing happens.
constexpr std::chrono::microseconds kShortestWait = 50us;
constexpr std::chrono::microseconds kLongestWait = 4ms;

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

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder / "tasks", error);
  if (error) throw UserError(folder.string(), fmt::format("cannot hold the results ({})", error.message()));
}

/// One rank's part in a run.
class Rank {
 public:
  Rank(const std::function<Sweep()>& read_sweep, const RunOptions& options, cluster::Transport& transport)
      : read_sweep_(read_sweep), options_(options), transport_(transport), placement_(options.placement) {
    workspace_.folder = options.folder;
    placement_.rank = transport.rank();
    transport.send(0, message(Kind::kHello, options.cores.count, options.gpu_streams, options.cores.name));
  }

  ExitStatus lead(std::ostream& summary) {
    const Stopwatch stopwatch;
    const std::vector<Capacity> ranks = meet_ranks();
    try {
      agree_on_plan(ranks);
    } catch (const UserError& error) {
      log::error(error.what());
      for (int rank = 1; rank < transport_.size(); ++rank) transport_.send(rank, message(Kind::kExit));
      return ExitStatus::kBadInput;
    }
    const ExitStatus status = coordinate(ranks);
    const auto path = write_results(sweep_, workspace_, inputs_, summary);
    const std::string time = format_duration(stopwatch.seconds());
    if (status == ExitStatus::kDone) {
      log::info(fmt::format("Done in {}: {}", time, path.string()));
    } else {
      log::info(fmt::format("{} after {}. {} holds what finished; the same command runs the rest.",
                            status == ExitStatus::kStopped ? "Stopped" : "Failed", time, path.string()));
    }
    return status;
  }

  void follow() {
    log::mute_warnings();
    const cluster::Message first = await().message;
    if (kind_of(first) == Kind::kExit) return;
    std::string answer;
    try {
      plan(1, first.value != 0, decode(first.text));
      answer = workspace_.graph.digest();
    } catch (const std::exception& error) {
      answer = error.what();
    }
    transport_.send(0, message(Kind::kReady, 0, 0, answer));
    work(nullptr);
  }

 private:
  cluster::Envelope await() {
    for (;; std::this_thread::sleep_for(kLongestWait)) {
      if (auto envelope = transport_.receive()) return *envelope;
    }
  }

  std::vector<Capacity> meet_ranks() {
    std::vector<Capacity> ranks(transport_.size());
    std::vector<cluster::CoreSet> sets(ranks.size());
    for (size_t heard = 0; heard < ranks.size(); ++heard) {
      const auto [from, hello] = await();
      sets[from] = {hello.text, hello.task};
      ranks[from].gpu_streams = static_cast<int>(hello.value);
    }
    const std::vector<int> parts = cluster::divide_cores(sets);
    for (size_t rank = 0; rank < ranks.size(); ++rank) {
      ranks[rank].cores = parts[rank];
      ranks[rank].pool =
          static_cast<int>(std::ranges::find(sets, sets[rank].name, &cluster::CoreSet::name) - sets.begin());
      ranks[rank].pool_cores = sets[rank].count;
    }
    return ranks;
  }

  void plan(int threads, bool has_gpu, InputHashes known) {
    sweep_ = read_sweep_();
    placement_.checkpoint_seconds = sweep_.checkpoint_seconds;
    make_folder(workspace_.folder);
    Planner planner(workspace_, placement_, threads, has_gpu, std::move(known));
    for (const auto& study : sweep_.studies) study->plan(planner);
    inputs_ = planner.inputs();
  }

  void agree_on_plan(const std::vector<Capacity>& ranks) {
    const bool has_gpu =
        std::ranges::any_of(ranks, [](const Capacity& rank) { return rank.gpu_streams > 0; });
    if (options_.require_gpu && !has_gpu) {
      throw UserError("--device cuda", "no rank sees a GPU that this build can use; use --device cpu");
    }
    plan(ranks[0].pool_cores, has_gpu, {});
    const cluster::Message announcement = message(Kind::kPlan, 0, has_gpu ? 1 : 0, encode(inputs_));
    for (int rank = 1; rank < transport_.size(); ++rank) transport_.send(rank, announcement);

    const std::string digest = workspace_.graph.digest();
    for (int ready = 1; ready < transport_.size();) {
      const auto [from, answer] = await();
      if (kind_of(answer) != Kind::kReady) continue;  // A stop is signalled to rank 0 as well.
      if (answer.text != digest) {
        throw UserError(fmt::format("rank {}", from),
                        fmt::format("did not plan the same tasks as rank 0 ({}); all ranks must see the same "
                                    "sweep, inputs and output folder",
                                    answer.text));
      }
      ++ready;
    }
  }

  ExitStatus coordinate(const std::vector<Capacity>& ranks) {
    std::vector<bool> finished(workspace_.graph.size());
    for (TaskId task = 0; task < workspace_.graph.size(); ++task) finished[task] = workspace_.finished(task);
    log::info(fmt::format("{} tasks, {} to run, on {} rank{}", finished.size(),
                          std::count(finished.begin(), finished.end(), false), ranks.size(),
                          ranks.size() == 1 ? "" : "s"));
    Coordinator coordinator(workspace_.graph, finished, ranks, transport_);
    work(&coordinator);
    return coordinator.status();
  }

  void work(Coordinator* coordinator) {
    Worker worker(workspace_, placement_, transport_);
    bool stop_sent = false;
    for (auto wait = kShortestWait;;) {
      if (cluster::stop_signalled() && !std::exchange(stop_sent, true))
        transport_.send(0, message(Kind::kStop));
      bool active = false;
      while (const auto envelope = transport_.receive()) {
        if (kind_of(envelope->message) == Kind::kExit) return;
        worker.handle(envelope->message);
        if (coordinator != nullptr) coordinator->handle(*envelope);
        active = true;
      }
      if (coordinator != nullptr) coordinator->dispatch();
      active |= worker.report(active ? 0us : wait);
      wait = active ? kShortestWait : std::min(2 * wait, kLongestWait);
    }
  }

  const std::function<Sweep()>& read_sweep_;
  const RunOptions& options_;
  cluster::Transport& transport_;
  Placement placement_;
  Sweep sweep_;
  Workspace workspace_;
  InputHashes inputs_;
};

}  // namespace

ExitStatus run_sweep(const std::function<Sweep()>& read_sweep, const RunOptions& options,
                     cluster::Transport& transport, std::ostream& summary) {
  Rank rank(read_sweep, options, transport);
  if (transport.rank() == 0) return rank.lead(summary);
  rank.follow();
  return ExitStatus::kDone;
}

}  // namespace cocktail::engine
