#include "studies/attention/corpus/roles.hpp"

#include <algorithm>

#include "audio/sound.hpp"
#include "core/errors.hpp"

namespace cocktail::attention {
namespace {

/// A talker who is held out should have more than the 8 s that one target and its cue take.
constexpr double kAmpleSeconds = 60;
constexpr double kEnoughSeconds = 10;

bool has_seconds(const TalkerFolder& talker, double seconds) {
  return std::ranges::any_of(talker.files, [&](const std::filesystem::path& file) {
    if (std::filesystem::file_size(file) > 0) seconds -= audio::declared_seconds(file);
    return seconds <= 0;
  });
}

/// The draw goes by the talkers' names, so adding a talker changes at most one of those who are held out.
std::vector<TalkerFolder> hold_out(std::vector<TalkerFolder>& talkers, const TalkerGroup& group,
                                   RandomKey key) {
  std::vector<TalkerFolder*> order(talkers.size());
  std::ranges::transform(talkers, order.begin(), [](TalkerFolder& talker) { return &talker; });
  std::ranges::sort(order, {}, [&](const TalkerFolder* talker) { return key.child(talker->name).value(); });
  std::set<std::string> chosen;
  for (const double seconds : {kAmpleSeconds, kEnoughSeconds}) {
    for (const TalkerFolder* talker : order) {
      if (std::ssize(chosen) < group.count && has_seconds(*talker, seconds)) chosen.insert(talker->name);
    }
  }
  if (std::ssize(chosen) < group.count || std::ssize(talkers) < group.count + 2) {
    throw UserError(group.key,
                    fmt::format("is {}, but only {} talkers are left to choose from; each needs {} s of "
                                "speech, and training needs two more",
                                group.count, talkers.size(), kEnoughSeconds));
  }
  const auto held = std::ranges::stable_partition(
      talkers, [&](const TalkerFolder& talker) { return !chosen.contains(talker.name); });
  std::vector<TalkerFolder> result(held.begin(), held.end());
  talkers.erase(held.begin(), held.end());
  return result;
}

}  // namespace

Roles assign_roles(const CorpusSettings& corpus, RandomKey key) {
  Roles roles{find_talkers(corpus.train.folders), find_talkers(corpus.validation.folders),
              find_talkers(corpus.test.folders)};
  std::map<std::string, const TalkerFolder*> seen;
  for (const auto* talkers : {&roles.train, &roles.validation, &roles.test}) {
    for (const TalkerFolder& talker : *talkers) {
      const auto [first, fresh] = seen.emplace(talker.name, &talker);
      if (fresh) continue;
      throw UserError(
          talker.path.string(),
          fmt::format("the talker {} is also in {}; a talker is for training, validation or testing "
                      "alone. Remove one folder, or rename it if these are two people",
                      talker.name, first->second->path.parent_path().string()));
    }
  }
  if (corpus.test.count > 0) roles.test = hold_out(roles.train, corpus.test, key);
  if (corpus.validation.count > 0) roles.validation = hold_out(roles.train, corpus.validation, key);
  return roles;
}

}  // namespace cocktail::attention
