#include "studies/attention/variant_settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace cocktail::attention {
namespace {

using config::Setting;

constexpr int64_t kMaxStages = 12;
constexpr int64_t kMaxBlocks = 16;
constexpr int64_t kMaxChannels = 512;
constexpr size_t kMaxVariants = 10'000;

[[noreturn]] void refuse_size(const Setting& variants) {
  variants.refuse(fmt::format("makes more than {} variants; split the sweep", kMaxVariants));
}

std::vector<models::Stage> read_stage_table(const Setting& table) {
  std::vector<models::Stage> stages;
  for (const Setting& row : table.items()) {
    const std::vector<Setting> sizes = row.items();
    if (sizes.size() != 3) row.refuse("needs three numbers, [channels, frequency, time]");
    const models::Stage below =
        stages.empty() ? models::Stage{1, models::kBins, models::kFrames} : stages.back();
    // S1 keeps the spectrogram's size, and a norm needs more than one value per channel.
    stages.push_back({sizes[0].integer({1, kMaxChannels}),
                      sizes[1].integer({stages.empty() ? models::kBins : 2, below.frequency}),
                      sizes[2].integer({stages.empty() ? models::kFrames : 1, below.time})});
  }
  return stages;
}

std::map<int64_t, std::vector<models::Stage>> read_stage_tables(const Setting& section) {
  std::map<int64_t, std::vector<models::Stage>> tables = models::published_stages();
  for (const auto& [key, table] : section.entries()) {
    std::vector<models::Stage> stages = read_stage_table(table);
    const int64_t n = std::ssize(stages);
    if (key != std::to_string(n) || n < 2 || n > kMaxStages) {
      table.refuse(
          fmt::format("has {} stages; a table has 2 to {}, and that number as its key", n, kMaxStages));
    }
    tables[n] = std::move(stages);
  }
  return tables;
}

/// Besides what any axis takes, m may be `k`, alone or in a list.
std::set<int64_t> read_m(const Setting& axis, int64_t k) {
  std::set<int64_t> values;
  if (axis.is_map()) {
    for (const int64_t m : axis.integer_axis({0, kMaxBlocks}, "0")) values.insert(m);
    return values;
  }
  for (const Setting& item : axis.some_items("[0, k]"))
    values.insert(item.text() == "k" ? k : item.integer({0, kMaxBlocks}));
  return values;
}

bool is_all(const Setting& gated) { return !gated.is_list() && !gated.is_map() && gated.text() == "all"; }

/// The stages that a value of `gated_stages` leaves out.
std::set<size_t> read_gateless(const Setting& gated, int64_t n) {
  if (is_all(gated)) return {};
  std::set<size_t> gateless;
  for (int64_t stage = 0; stage < n; ++stage) gateless.insert(stage);
  for (const int64_t stage : gated.integer_axis({1, n}, "1")) gateless.erase(stage - 1);
  return gateless;
}

/// A list of numbers is one set of stages. Several sets are a list of such lists, and perhaps `all`.
std::vector<std::set<size_t>> read_gated_stages(const Setting& axis, int64_t n) {
  const std::vector<Setting> items = axis.some_items("all");
  const auto is_set = [](const Setting& item) { return item.is_list() || is_all(item); };
  if (std::ranges::none_of(items, is_set)) return {read_gateless(axis, n)};
  std::vector<std::set<size_t>> sets;
  for (const Setting& item : items) {
    if (!is_set(item))
      item.refuse("stands among sets of stages; give it brackets too, as in [all, [1], [5, 6]]");
    sets.push_back(read_gateless(item, n));
  }
  return sets;
}

std::vector<models::Controls> read_controls(const Setting& grid, int64_t n) {
  std::vector<models::Controls> all;
  for (const Setting& skips : grid["skips"].some_items("true")) {
    for (const Setting& frozen : grid["frozen"].some_items("false")) {
      for (const Setting& gates : grid["gates"].some_items("frequency")) {
        for (const std::set<size_t>& gateless : read_gated_stages(grid["gated_stages"], n)) {
          all.push_back({skips.flag(true), frozen.flag(false),
                         gates.choice({"frequency", "channels"}) == "channels", gateless});
          if (all.size() > kMaxVariants) refuse_size(grid);
        }
      }
    }
  }
  return all;
}

std::vector<models::Cue> read_cues(const Setting& axis, bool has_corpus) {
  std::vector<models::Cue> cues;
  for (const Setting& item : axis.some_items("embedding")) {
    const bool activity = item.choice({"embedding", "activity"}) == "activity";
    if (activity && !has_corpus)
      item.refuse("is activity, which needs attention.corpus; a pair is cued by embeddings");
    cues.push_back(activity     ? models::Cue::kActivity
                   : has_corpus ? models::Cue::kEmbedding
                                : models::Cue::kTalker);
  }
  return cues;
}

}  // namespace

std::vector<models::Variant> read_variants(const Setting& section) {
  const auto tables = read_stage_tables(section["stages"]);
  std::vector<models::Variant> variants;
  std::set<std::string> names;
  const auto add = [&](models::Variant variant) {
    if (names.insert(variant.name()).second) variants.push_back(std::move(variant));
    if (variants.size() > kMaxVariants) refuse_size(section["variants"]);
  };
  for (const Setting& grid : section["variants"].some_items("{}")) {
    grid.allow({"n", "k", "m", "skips", "frozen", "gates", "gated_stages", "cue"});
    const std::vector<models::Cue> cues = read_cues(grid["cue"], section["corpus"].given());
    for (const int64_t n : grid["n"].integer_axis({2, kMaxStages}, "[4, 6, 9]")) {
      if (!tables.contains(n)) {
        grid["n"].refuse(fmt::format("has the value {0}; use {1}, or give a table as attention.stages.{0}", n,
                                     fmt::join(std::views::keys(tables), ", ")));
      }
      const std::vector<models::Controls> all_controls = read_controls(grid, n);
      for (const int64_t k : grid["k"].integer_axis({0, kMaxBlocks}, "[1, 2, 3]")) {
        for (const int64_t m : read_m(grid["m"], k)) {
          for (const models::Cue cue : cues) {
            for (const models::Controls& controls : all_controls) add({tables.at(n), k, m, controls, cue});
          }
        }
      }
    }
  }
  return variants;
}

}  // namespace cocktail::attention
