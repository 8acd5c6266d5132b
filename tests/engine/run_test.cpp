#include "engine/run.hpp"

#include <future>
#include <sstream>

#include "support/helpers.hpp"

namespace cocktail::engine {
namespace {

struct Behaviour {
  int terms = 5;
  int failing_term = -1;
  std::atomic<int> runs = 0;
  std::function<void()> after_sum = [] {};
  std::function<void()> on_gathering = [] {};
};

/// Squares 0 to terms - 1 in a task each, and adds them up in another.
class SumOfSquares final : public Study {
 public:
  explicit SumOfSquares(Behaviour& behaviour) : behaviour_(behaviour) {}

  void plan(Planner& planner) override {
    std::vector<TaskId> squares;
    squares.reserve(behaviour_.terms);
    for (int64_t i = 0; i < behaviour_.terms; ++i) {
      squares.push_back(planner.add({.name = "square",
                                     .kind = "square",
                                     .settings = Fingerprint().add("i", i),
                                     .run = [this, i](TaskContext& task) {
                                       ++behaviour_.runs;
                                       if (i == behaviour_.failing_term) throw std::runtime_error("planted");
                                       task.output().attribute("/", "value", i * i);
                                     }}));
    }
    const TaskId sum = planner.add(
        {.name = "sum", .kind = "sum", .inputs = {{"square", squares}}, .run = [this](TaskContext& task) {
           ++behaviour_.runs;
           int64_t total = 0;
           for (size_t i = 0; i < task.input_count("square"); ++i)
             total += task.input("square", i).attribute<int64_t>("/", "value");
           task.results().attribute("value", total);
           behaviour_.after_sum();
         }});
    planner.publish("/squares", sum);
  }

  void summarise(const std::string&, const store::Dataset& results, std::ostream& out) const override {
    behaviour_.on_gathering();
    if (results.has("value")) out << results.values<int64_t>("value")[0];
  }

 private:
  Behaviour& behaviour_;
};

class Run : public testing::Test {
 protected:
  /// Rank 0's status and summary. `broken_rank` cannot read the sweep.
  std::pair<ExitStatus, std::string> run(int ranks, int broken_rank = -1) {
    behaviour.runs = 0;
    std::ostringstream summary;
    std::vector<std::future<ExitStatus>> statuses;
    const auto transports = cluster::make_local_transports(ranks);
    statuses.reserve(ranks);
    for (int rank = 0; rank < ranks; ++rank) {
      statuses.push_back(std::async(std::launch::async, [&, rank] {
        const auto read = [&] {
          if (rank == broken_rank) throw UserError("sweep.yaml", "planted");
          Sweep sweep;
          sweep.studies.emplace_back().points.push_back(std::make_unique<SumOfSquares>(behaviour));
          return sweep;
        };
        return run_sweep(read, {.folder = folder.path()}, *transports[rank], summary);
      }));
    }
    const ExitStatus status = statuses[0].get();
    statuses.clear();
    return {status, summary.str()};
  }

  int64_t complete(const std::string& path = "results.h5") const {
    return store::Reader(folder / path).attribute<int64_t>("/", "complete");
  }

  /// The file that is last by name, which is a square's until the sum has finished.
  std::filesystem::path last_task_file() const {
    std::set<std::string> names = list_folder(folder / "tasks");
    std::erase_if(names, [](const std::string& name) { return !name.ends_with(".h5"); });
    return folder / "tasks" / *names.rbegin();
  }

  TemporaryFolder folder;
  Behaviour behaviour;
};

using testing::Pair;

TEST_F(Run, MoreRanksThanTasksRunEachOnce) {
  EXPECT_THAT(run(8), Pair(ExitStatus::kDone, "30"));
  EXPECT_EQ(behaviour.runs, 6);
}

TEST_F(Run, ARerunDoesOnlyWhatIsNew) {
  run(1);
  EXPECT_THAT(run(2), Pair(ExitStatus::kDone, "30"));
  EXPECT_EQ(behaviour.runs, 0);
  behaviour.terms = 6;
  EXPECT_THAT(run(2), Pair(ExitStatus::kDone, "55"));
  EXPECT_EQ(behaviour.runs, 2);
}

TEST_F(Run, AFailureSparesOtherTasksAndIsRetried) {
  behaviour.failing_term = 2;
  EXPECT_THAT(run(3), Pair(ExitStatus::kTaskFailed, ""));
  EXPECT_EQ(behaviour.runs, 4 + 3);  // Each rank tries the failing one.
  EXPECT_EQ(complete(), 0);
  behaviour.failing_term = -1;
  EXPECT_THAT(run(3), Pair(ExitStatus::kDone, "30"));
  EXPECT_EQ(behaviour.runs, 2);
}

TEST_F(Run, ATaskFileThatVanishesIsAFailureAndIsMadeAgain) {
  behaviour.after_sum = [&] { std::filesystem::remove(last_task_file()); };
  EXPECT_EQ(run(2).first, ExitStatus::kTaskFailed);
  EXPECT_EQ(complete(), 0);
  EXPECT_THAT(run(2), Pair(ExitStatus::kDone, "30"));
  EXPECT_EQ(behaviour.runs, 1);
  EXPECT_EQ(complete(), 1);
}

TEST_F(Run, ATaskFileThatVanishesWhileBeingGatheredIsNotCounted) {
  std::once_flag once;
  behaviour.on_gathering = [&] { std::call_once(once, [&] { std::filesystem::remove(last_task_file()); }); };
  EXPECT_THAT(run(1), Pair(ExitStatus::kTaskFailed, ""));
  EXPECT_EQ(complete(), 0);
}

TEST_F(Run, AFailedWideningLeavesTheCompleteResultsAndGathersItsOwnApart) {
  run(1);
  const std::string before = hash_file(folder / "results.h5");
  behaviour.terms = 7;
  behaviour.failing_term = 6;
  EXPECT_EQ(run(1).first, ExitStatus::kTaskFailed);
  EXPECT_EQ(hash_file(folder / "results.h5"), before);
  EXPECT_EQ(complete("unfinished/results.h5"), 0);
  behaviour.failing_term = -1;
  EXPECT_THAT(run(1), Pair(ExitStatus::kDone, "91"));
  EXPECT_FALSE(std::filesystem::exists(folder / "unfinished"));
}

TEST_F(Run, BadInputOnAnyRankStartsNothing) {
  for (const int broken_rank : {0, 2}) {
    EXPECT_EQ(run(3, broken_rank).first, ExitStatus::kBadInput);
    EXPECT_EQ(behaviour.runs, 0);
  }
}

}  // namespace
}  // namespace cocktail::engine
