#include "engine/lock.hpp"

#include <future>

#include "support/helpers.hpp"

namespace cocktail::engine {
namespace {

using namespace std::chrono_literals;

TEST(FolderLock, OneOfManyRivalsGetsItAndItCanBeTakenAgain) {
  const TemporaryFolder folder;
  for (int round = 0; round < 10; ++round) {
    std::array<std::future<std::unique_ptr<FolderLock>>, 4> rivals;
    for (auto& rival : rivals)
      rival = std::async(std::launch::async, [&] { return std::make_unique<FolderLock>(folder.path()); });
    std::vector<std::unique_ptr<FolderLock>> winners;
    for (auto& rival : rivals) rival.wait();
    size_t refused = 0;
    for (auto& rival : rivals) {
      try {
        winners.push_back(rival.get());
      } catch (const UserError&) {
        ++refused;
      }
    }
    EXPECT_EQ(refused, rivals.size() - 1);
    EXPECT_TRUE(FolderLock::is_held(folder.path()));
  }
  EXPECT_FALSE(FolderLock::is_held(folder.path()));
}

TEST(FolderLock, AnotherHostHoldsItOnlyWhileItRenewsTheLease) {
  const TemporaryFolder folder;
  write_file(folder / "state/lock.7", "1 1 elsewhere/a/b\n");
  {
    const std::jthread holder([&](const std::stop_token& stop) {
      for (; !stop.stop_requested(); std::this_thread::sleep_for(5ms)) {
        std::filesystem::last_write_time(folder / "state/lock.7",
                                         std::filesystem::file_time_type::clock::now());
      }
    });
    EXPECT_THAT([&] { return FolderLock(folder.path(), 5); }, test::refuses("in use", "elsewhere"));
  }
  const FolderLock taken(folder.path(), 0.05);
  EXPECT_TRUE(std::filesystem::exists(folder / "state/lock.8"));
}

}  // namespace
}  // namespace cocktail::engine
