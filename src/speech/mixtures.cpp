#include "speech/mixtures.hpp"

#include "core/hash.hpp"

namespace cocktail::speech {
namespace {

/// Of the `count` clips that begin `from_end` before each talker's end.
MixtureTable draw_trials(const Split& split, int64_t from_end, int64_t count, RandomKey key) {
  const int64_t talkers = std::ssize(split.clips);
  MixtureTable trials{split.clips.size(), std::vector<ClipId>(count * talkers)};
  for (int64_t talker = 0; talker < talkers; ++talker) {
    const std::vector<int64_t> order = shuffled_indices(count, key.child("talker", talker));
    for (int64_t trial = 0; trial < count; ++trial)
      trials.clips[trial * talkers + talker] = {talker, split.clips[talker] - from_end + order[trial]};
  }
  return trials;
}

}  // namespace

int64_t Deck::deal() {
  if (dealt_ % count_ == 0) order_ = shuffled_indices(count_, key_.child("epoch", dealt_ / count_));
  return order_[dealt_++ % count_];
}

MixtureTable MixtureTable::rows(size_t first, size_t count) const {
  const auto part = [&](std::span<const ClipId> all) {
    if (!all.empty()) all = all.subspan(first * sources, std::min(count, size() - first) * sources);
    return std::vector(all.begin(), all.end());
  };
  return {sources, part(clips), part(cues)};
}

std::string MixtureTable::hash() const {
  std::vector<ClipId> all = clips;
  all.insert(all.end(), cues.begin(), cues.end());
  return hash_values<ClipId>(all);
}

MixtureTable draw_test_trials(const Split& split, RandomKey key) {
  return draw_trials(split, split.test, split.test, key);
}

MixtureTable draw_validation_trials(const Split& split, RandomKey key) {
  return draw_trials(split, split.test + split.validation, split.validation, key);
}

MixtureTable draw_examples(const Split& split, int64_t count, RandomKey key) {
  const int64_t talkers = std::ssize(split.clips);
  std::vector<Deck> decks;  // For each target and talker.
  decks.reserve(talkers * talkers);
  for (int64_t deck = 0; deck < talkers * talkers; ++deck)
    decks.emplace_back(split.training(deck % talkers), key.child("deck", deck));
  MixtureTable examples{split.clips.size()};
  for (int64_t example = 0; example < count; ++example) {
    const int64_t target = example % talkers;
    for (int64_t source = 0; source < talkers; ++source) {
      const int64_t talker = (target + source) % talkers;
      examples.clips.push_back({talker, Split::kFirstTraining + decks[target * talkers + talker].deal()});
    }
  }
  return examples;
}

}  // namespace cocktail::speech
