#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace cocktail::stats {

/// A partition of observations 0 to n - 1 into groups.
using Strata = std::vector<std::vector<size_t>>;

/// Groups the observations whose `label(index)` is equal.
template <class Label>
Strata group_by(size_t count, Label label) {
  std::map<decltype(label(count)), std::vector<size_t>> groups;
  for (size_t index = 0; index < count; ++index) groups[label(index)].push_back(index);
  Strata strata;
  for (auto& [name, members] : groups) strata.push_back(std::move(members));
  return strata;
}

inline size_t count_members(const Strata& strata) {
  size_t count = 0;
  for (const std::vector<size_t>& members : strata) count += members.size();
  return count;
}

/// The strata without the members for which `unwanted(member)` holds, and without those that are left empty.
template <class Unwanted>
Strata without(Strata strata, Unwanted unwanted) {
  for (std::vector<size_t>& members : strata) std::erase_if(members, unwanted);
  std::erase(strata, std::vector<size_t>());
  return strata;
}

inline Strata one_stratum(size_t count) {
  return group_by(count, [](size_t) { return 0; });
}

}  // namespace cocktail::stats
