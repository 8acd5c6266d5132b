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
    sum_ = planner.add({.name = "sum", .kind = "sum", .needs = squares, .run = [this](TaskContext& task) {
                          ++behaviour_.runs;
                          int64_t sum = 0;
                          for (size_t i = 0; i < task.input_count(); ++i)
                            sum += task.input(i).attribute<int64_t>("/", "value");
                          task.output().attribute("/", "value", sum);
                        }});
  }

  void gather(const Workspace& workspace, store::Writer&, std::ostream& summary) const override {
    if (workspace.finished(sum_)) summary << workspace.read(sum_).attribute<int64_t>("/", "value");
  }

 private:
  Behaviour& behaviour_;
  TaskId sum_ = 0;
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
          sweep.studies.push_back(std::make_unique<SumOfSquares>(behaviour));
          return sweep;
        };
        return run_sweep(read, {.folder = folder.path()}, *transports[rank], summary);
      }));
    }
    const ExitStatus status = statuses[0].get();
    statuses.clear();
    return {status, summary.str()};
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
  EXPECT_EQ(behaviour.runs, 5);
  EXPECT_EQ(store::Reader(folder / "results.h5").attribute<int64_t>("/", "complete"), 0);
  behaviour.failing_term = -1;
  EXPECT_THAT(run(3), Pair(ExitStatus::kDone, "30"));
  EXPECT_EQ(behaviour.runs, 2);
}

TEST_F(Run, BadInputOnAnyRankStartsNothing) {
  for (const int broken_rank : {0, 2}) {
    EXPECT_EQ(run(3, broken_rank).first, ExitStatus::kBadInput);
    EXPECT_EQ(behaviour.runs, 0);
  }
}

}  // namespace
}  // namespace cocktail::engine
