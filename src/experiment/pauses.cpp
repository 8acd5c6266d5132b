#include "experiment/pauses.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace cocktail::experiment {
namespace {

/// What a step heard alone costs, where changing a silence by a step costs 1.
constexpr int kAloneCost = 20;
constexpr int kUnreached = std::numeric_limits<int>::max();

int steps(double seconds) { return static_cast<int>(std::lround(seconds * kStepsPerSecond)); }

/// A sentence in steps.
struct Block {
  int start;
  int length;
  /// The silence before it.
  int gap;
  /// Its speech, measured from its end.
  std::vector<std::pair<int, int>> runs;
};

std::vector<Block> blocks_of(const std::vector<Sentence>& sentences) {
  std::vector<Block> blocks;
  int last_end = 0;
  for (const Sentence& sentence : sentences) {
    const int start = steps(sentence.front().start_s);
    const int end = steps(sentence.back().end_s);
    Block& block = blocks.emplace_back(start, end - start, start - last_end);
    for (const auto [start_s, end_s] : sentence)
      block.runs.emplace_back(steps(start_s) - end, steps(end_s) - end);
    last_end = end;
  }
  return blocks;
}

/// The steps in which both speak, if the first ends `lead` steps after the second.
int shared_steps(const Block& first, const Block& second, int lead) {
  int shared = 0;
  for (const auto [a_start, a_end] : first.runs) {
    for (const auto [b_start, b_end] : second.runs)
      shared += std::max(0, std::min(a_end + lead, b_end) - std::max(a_start + lead, b_start));
  }
  return shared;
}

int count_shared_breaks(const std::vector<Sentence>& own, const std::vector<Sentence>& other) {
  int shared = 0;
  for (size_t i = 1, j = 1; i < own.size(); ++i) {
    while (j < other.size() && other[j][0].start_s <= own[i - 1].back().end_s) ++j;
    shared += j < other.size() && other[j - 1].back().end_s < own[i][0].start_s ? 1 : 0;
  }
  return shared;
}

/// Dynamic programming. The story that is behind always gets its next sentence, which can then overlap only
/// the other's latest. So all that matters of the past is those two sentences, and how far apart they end.
class Aligner {
 public:
  Aligner(std::array<std::vector<Block>, 2> blocks, const PauseSettings& settings)
      : blocks_(std::move(blocks)),
        shortest_(static_cast<int>(std::ceil(settings.min_s * kStepsPerSecond - 1e-9))),
        longest_(std::max(shortest_, static_cast<int>(settings.max_s * kStepsPerSecond + 1e-9))),
        cells_(blocks_[0].size() * blocks_[1].size()) {
    const int lead = blocks_[0][0].length - blocks_[1][0].length;
    Cell& first = open({0, 0});
    first.cost[lead - first.lowest_lead] = 0;
    for (size_t i = 0; i < blocks_[0].size(); ++i) {
      for (size_t j = 0; j < blocks_[1].size(); ++j) expand({i, j});
    }
  }

  std::array<std::vector<int>, 2> shifts() {
    std::array gaps = {std::vector(blocks_[0].size(), shortest_), std::vector(blocks_[1].size(), shortest_)};
    auto [cost, latest, lead] = best_;
    while (latest != Latest{0, 0}) {
      const int move = cell(latest).move[lead - cell(latest).lowest_lead];
      const size_t story = move > 0 ? 0 : 1;
      gaps[story][latest[story]] = std::abs(move);
      lead -= move + (story == 0 ? 1 : -1) * blocks_[story][latest[story]].length;
      --latest[story];
    }
    std::array<std::vector<int>, 2> shifts;
    for (size_t story = 0; story < 2; ++story) {
      gaps[story][0] = 0;
      for (int index = 0, shift = 0; index < std::ssize(blocks_[story]); ++index)
        shifts[story].push_back(shift += gaps[story][index] - blocks_[story][index].gap);
    }
    return shifts;
  }

 private:
  /// The latest sentence of each story.
  using Latest = std::array<size_t, 2>;

  /// By the lead of the first story's end over the second's.
  struct Cell {
    int lowest_lead = 0;
    std::vector<int> cost;
    /// The silence before the sentence that came last, negative if that was the second story's.
    std::vector<int16_t> move;
  };

  Cell& cell(Latest latest) { return cells_[latest[0] * blocks_[1].size() + latest[1]]; }

  Cell& open(Latest latest) {
    Cell& opened = cell(latest);
    if (opened.move.empty()) {
      opened.lowest_lead = -blocks_[1][latest[1]].length - longest_;
      opened.cost.assign(blocks_[0][latest[0]].length + longest_ - opened.lowest_lead + 1, kUnreached);
      opened.move.resize(opened.cost.size());
    }
    return opened;
  }

  void expand(Latest latest) {
    const std::vector<int> costs = std::move(cell(latest).cost);
    for (int index = 0; index < std::ssize(costs); ++index) {
      if (costs[index] == kUnreached) continue;
      const int lead = cell(latest).lowest_lead + index;
      // A step in which both speak is one step less of each alone.
      const int cost =
          costs[index] - 2 * kAloneCost * shared_steps(blocks_[0][latest[0]], blocks_[1][latest[1]], lead);
      const size_t behind = lead <= 0 ? 0 : 1;
      if (latest[behind] + 1 < blocks_[behind].size()) {
        advance(latest, behind, lead, cost);
        continue;
      }
      int tail = std::abs(lead);
      for (size_t rest = latest[1 - behind] + 1; rest < blocks_[1 - behind].size(); ++rest)
        tail += shortest_ + blocks_[1 - behind][rest].length;
      best_ = std::min(best_, {cost + kAloneCost * tail, latest, lead});
    }
  }

  void advance(Latest latest, size_t story, int lead, int cost) {
    const Block& block = blocks_[story][++latest[story]];
    Cell& next = open(latest);
    const int sign = story == 0 ? 1 : -1;
    for (int gap = shortest_; gap <= longest_; ++gap) {
      const int index = lead + sign * (gap + block.length) - next.lowest_lead;
      if (const int total = cost + std::abs(gap - block.gap); total < next.cost[index]) {
        next.cost[index] = total;
        next.move[index] = static_cast<int16_t>(sign * gap);
      }
    }
  }

  std::array<std::vector<Block>, 2> blocks_;
  int shortest_;
  int longest_;
  std::vector<Cell> cells_;
  std::tuple<int, Latest, int> best_{kUnreached, {}, 0};
};

}  // namespace

Coincidence coincidence(const std::vector<Sentence>& first, const std::vector<Sentence>& second) {
  std::vector<std::pair<double, int>> changes;
  for (const std::vector<Sentence>* story : {&first, &second}) {
    for (const Sentence& sentence : *story) {
      for (const auto [start_s, end_s] : sentence) changes.insert(changes.end(), {{start_s, 1}, {end_s, -1}});
    }
  }
  std::ranges::sort(changes);
  std::array<double, 3> seconds_by_talkers{};
  for (int i = 1, talkers = 1; i < std::ssize(changes); talkers += changes[i++].second) {
    seconds_by_talkers.at(talkers) += changes[i].first - changes[i - 1].first;
  }
  const auto [silent_s, alone_s, together_s] = seconds_by_talkers;
  return {silent_s + alone_s > 0 ? silent_s / (silent_s + alone_s) : 1, alone_s,
          std::abs(first.back().back().end_s - second.back().back().end_s),
          static_cast<int>(first.size() + second.size() - 2),
          count_shared_breaks(first, second) + count_shared_breaks(second, first)};
}

std::array<std::vector<int>, 2> align_pauses(const std::vector<Sentence>& first,
                                             const std::vector<Sentence>& second,
                                             const PauseSettings& settings) {
  return Aligner({blocks_of(first), blocks_of(second)}, settings).shifts();
}

}  // namespace cocktail::experiment
