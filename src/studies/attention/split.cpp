#include "studies/attention/split.hpp"

#include <algorithm>

#include "core/errors.hpp"

namespace cocktail::attention {
namespace {

constexpr int64_t kMinTrainingClips = 6;

/// Deals training clips from one shuffled deck after another.
class Deck {
 public:
  Deck(int64_t clips, RandomKey key) : clips_(clips), key_(key) {}

  int64_t deal() {
    if (dealt_ % clips_ == 0) order_ = shuffled_indices(clips_, key_.child("epoch", dealt_ / clips_));
    return Split::kFirstTraining + order_[dealt_++ % clips_];
  }

 private:
  int64_t clips_;
  RandomKey key_;
  int64_t dealt_ = 0;
  std::vector<int64_t> order_;
};

}  // namespace

Split split_clips(const Settings& settings, const std::array<Corpus, 2>& corpora) {
  const int64_t fewest = std::min(corpora[0].clips, corpora[1].clips);
  const Split split{{corpora[0].clips, corpora[1].clips},
                    settings.test_clips.value_or(std::clamp<int64_t>(fewest * 15 / 100, 1, kPaperTestClips))};
  for (size_t talker = 0; talker < 2; ++talker) {
    if (split.training(talker) >= kMinTrainingClips) continue;
    const int64_t needed = Split::kFirstTraining + kMinTrainingClips + split.test;
    throw UserError(
        settings.talkers[talker].key,
        fmt::format("{} has too little speech: {} usable clips of 4 s, where enrolment, training and {} for "
                    "testing need "
                    "{}; give at least {} s{}",
                    settings.talkers[talker].paths[0].string(), split.clips[talker], split.test, needed,
                    4 * needed, settings.test_clips ? ", or lower attention.test_clips" : ""));
  }
  return split;
}

std::vector<ClipPair> draw_trials(const Split& split, RandomKey key) {
  std::vector<ClipPair> trials(split.test);
  for (size_t talker = 0; talker < 2; ++talker) {
    const std::vector<int64_t> order = shuffled_indices(split.test, key.child("talker", talker));
    for (size_t trial = 0; trial < trials.size(); ++trial)
      trials[trial][talker] = split.first_test(talker) + order[trial];
  }
  return trials;
}

std::vector<int64_t> draw_batches(const Split& split, const PhaseSettings& phase, RandomKey key) {
  std::vector<Deck> decks;
  decks.reserve(4);
  for (size_t deck = 0; deck < 4; ++deck)
    decks.emplace_back(split.training(deck % 2), key.child("deck", deck));
  std::vector<int64_t> table(phase.steps * 3 * phase.batch);
  for (int64_t example = 0; example < phase.steps * phase.batch; ++example) {
    const int64_t target = example % 2;
    int64_t* column = &table[example / phase.batch * 3 * phase.batch + example % phase.batch];
    column[0] = target;
    column[phase.batch] = decks[2 * target].deal();
    column[2 * phase.batch] = decks[2 * target + 1].deal();
  }
  return table;
}

}  // namespace cocktail::attention
