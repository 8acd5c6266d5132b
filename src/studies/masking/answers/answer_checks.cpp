#include "studies/masking/answers/answer_checks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>

#include "core/errors.hpp"
#include "core/log.hpp"
#include "stats/permutation.hpp"
#include "stats/student.hpp"

namespace cocktail::masking {
namespace {

/// Guessing listeners meet either of the tests across words in this share of conditions, or fewer.
constexpr double kLevel = 0.0005;
constexpr double kListenersLevel = 0.005;
constexpr int64_t kShuffles = 19'999;

/// The answers to one word of a checklist, or to several together.
struct Count {
  double ticks = 0;
  double answers = 0;

  double rate() const { return ticks / answers; }
  void add(Count other) {
    ticks += other.ticks;
    answers += other.answers;
  }
};

/// By stimulus, and place in its checklist.
using Item = std::pair<size_t, size_t>;
using Counts = std::map<Item, Count>;

std::map<std::string, Counts> count_by_listening(Sheets sheets) {
  std::map<std::string, Counts> counts;
  for (const words::Sheet& sheet : sheets) {
    Counts& own = counts[sheet.listening];
    for (size_t item = 0; item < sheet.heard.size(); ++item) {
      Count& count = own[{sheet.stimulus, item}];
      count.ticks += sheet.heard[item];
      ++count.answers;
    }
  }
  return counts;
}

/// Shuffles which words of each checklist are the foils. Words are the unit, because even guessers favour
/// some.
bool foils_lead(const Counts& counts, const std::set<Item>& said) {
  std::vector<double> is_said;
  std::vector<double> rates;
  std::vector<size_t> stimuli;
  for (const auto& [item, count] : counts) {
    is_said.push_back(said.contains(item) ? 1 : 0);
    rates.push_back(count.rate());
    stimuli.push_back(item.first);
  }
  const stats::PermutationTest test(
      is_said, rates, stats::group_by(rates.size(), [&](size_t index) { return stimuli[index]; }), kShuffles,
      RandomKey(0));
  return test.lower_p(test.run(0, test.shuffles())) <= kLevel;
}

/// A few foils are too few for shuffling to tell. Then nearly all of them must have been ticked, and far more
/// often than the words, by a test of two proportions.
bool foils_nearly_all_ticked(Count hits, Count false_alarms) {
  const double pooled = (hits.ticks + false_alarms.ticks) / (hits.answers + false_alarms.answers);
  const double excess = false_alarms.rate() - hits.rate();
  const double z = excess / std::sqrt(pooled * (1 - pooled) * (1 / hits.answers + 1 / false_alarms.answers));
  return false_alarms.rate() >= 0.8 && excess >= 0.2 && std::erfc(z / std::sqrt(2)) / 2 <= kLevel;
}

/// Student's paired test, one-sided, that each listener's false-alarm rate exceeds their hit rate.
bool listeners_prefer_foils(Sheets sheets, const std::string& listening, const std::set<Item>& said) {
  std::map<std::string, std::pair<Count, Count>> by_listener;
  for (const words::Sheet& sheet : sheets) {
    if (sheet.listening != listening) continue;
    auto& [hits, false_alarms] = by_listener[sheet.listener];
    for (size_t item = 0; item < sheet.heard.size(); ++item)
      (said.contains({sheet.stimulus, item}) ? hits : false_alarms).add({1.0 * sheet.heard[item], 1});
  }
  int64_t listeners = 0;
  double sum = 0;
  double squares = 0;
  for (const auto& [hits, false_alarms] : std::views::values(by_listener)) {
    if (false_alarms.answers == 0) continue;
    const double excess = false_alarms.rate() - hits.rate();
    ++listeners;
    sum += excess;
    squares += excess * excess;
  }
  const auto n = static_cast<double>(listeners);
  const double standard_error = std::sqrt(std::max(1e-12, squares - sum * sum / n) / (n * (n - 1)));
  return listeners > 2 && sum > 0 &&
         stats::student_interval(sum / n, standard_error, listeners - 1).p / 2 <= kListenersLevel;
}

/// Guessers favour some words, so that a few foils may lead a little, or one by far. Swapped answers put all
/// of them above half, with odds several times those of the words.
bool foils_mostly_ticked(Count hits, Count false_alarms, Count top_foil) {
  const double odds_ratio = false_alarms.rate() >= 0.85 ? 2.5 : 4.5;
  const Count others{false_alarms.ticks - top_foil.ticks, false_alarms.answers - top_foil.answers};
  return others.answers > 0 && others.rate() > std::max(0.5, hits.rate()) &&
         false_alarms.rate() * (1 - hits.rate()) >= odds_ratio * hits.rate() * (1 - false_alarms.rate());
}

void check_false_alarms(Sheets sheets, const std::string& listening, const Counts& counts,
                        const std::set<Item>& said, const std::string& source) {
  Count hits;
  Count false_alarms;
  Count top_foil{0, 1};
  for (const auto& [item, count] : counts) {
    (said.contains(item) ? hits : false_alarms).add(count);
    if (!said.contains(item) && count.rate() > top_foil.rate()) top_foil = count;
  }
  if (false_alarms.answers == 0 || false_alarms.rate() <= hits.rate()) return;
  const bool swapped = (foils_mostly_ticked(hits, false_alarms, top_foil) &&
                        listeners_prefer_foils(sheets, listening, said)) ||
                       foils_nearly_all_ticked(hits, false_alarms) || foils_lead(counts, said);
  if (!swapped) return;
  throw UserError(
      source, fmt::format("in {} listening the false alarms clearly exceed the hits: {:.0f}% of foils are "
                          "ticked, but {:.0f}% of the stories' words; check that 1 means heard and 0 not "
                          "heard, and that the answers are to these stories",
                          listening, 100 * false_alarms.rate(), 100 * hits.rate()));
}

/// The chance that another listener gives these very sheets, at the rates of all. A sheet that repeats an
/// earlier one adds nothing.
double chance_of(const std::vector<const words::Sheet*>& sheets,
                 const std::map<std::string, Counts>& counts) {
  double chance = 1;
  std::set<std::vector<uint8_t>> seen;
  for (const words::Sheet* sheet : sheets) {
    if (!seen.insert(sheet->heard).second) continue;
    for (size_t item = 0; item < sheet->heard.size(); ++item) {
      const double rate = counts.at(sheet->listening).at({sheet->stimulus, item}).rate();
      chance *= sheet->heard[item] != 0 ? rate : 1 - rate;
    }
  }
  return chance;
}

/// Listeners who hear everything, or nothing, agree with each other however rare they are.
bool is_middling(const std::vector<const words::Sheet*>& sheets, const std::set<Item>& said) {
  Count hits;
  for (const words::Sheet* sheet : sheets) {
    for (size_t item = 0; item < sheet->heard.size(); ++item) {
      if (!said.contains({sheet->stimulus, item})) continue;
      hits.ticks += sheet->heard[item];
      ++hits.answers;
    }
  }
  return hits.rate() > 0.15 && hits.rate() < 0.85;
}

void check_twins(Sheets sheets, const std::map<std::string, Counts>& counts, const std::set<Item>& said,
                 const std::string& source) {
  constexpr size_t kTellingItems = 24;
  constexpr double kBeyondChance = 1e-6;
  std::map<std::string, std::vector<const words::Sheet*>> by_listener;
  for (const words::Sheet& sheet : sheets) by_listener[sheet.listener].push_back(&sheet);
  const auto pairs = static_cast<double>(by_listener.size() * (by_listener.size() - 1)) / 2;
  std::map<std::vector<uint8_t>, std::string> owners;
  for (const auto& [listener, own] : by_listener) {
    std::vector<uint8_t> ticks;
    for (const words::Sheet* sheet : own) std::ranges::copy(sheet->heard, std::back_inserter(ticks));
    if (ticks.size() < kTellingItems || std::ranges::min(ticks) == std::ranges::max(ticks)) continue;
    const auto [owner, fresh] = owners.emplace(ticks, listener);
    if (fresh) continue;
    const std::string twins =
        fmt::format("listeners {} and {} have exactly the same ticks", owner->second, listener);
    if (is_middling(own, said) && pairs * chance_of(own, counts) < kBeyondChance) {
      throw UserError(source, twins + ", which cannot be chance; remove the copy, or use exclude_listeners");
    }
    log::warning(twins + "; if these were handed in twice, remove the copy");
  }
}

}  // namespace

void check_answers(const Design& design, const std::string& source) {
  std::set<Item> said;
  for (const words::ListedWord& word : design.words) said.emplace(word.stimulus, word.item);
  const std::map<std::string, Counts> counts = count_by_listening(design.sheets);
  for (const auto& [listening, own] : counts) check_false_alarms(design.sheets, listening, own, said, source);
  check_twins(design.sheets, counts, said, source);
}

}  // namespace cocktail::masking
