#include "speech/cued_trials.hpp"

#include <algorithm>

namespace cocktail::speech {
namespace {

ClipId draw_cue(const TestTalker& talker, const TestClip& target, Random& random) {
  std::vector<ClipId> others, from_elsewhere;
  for (const TestClip& clip : talker) {
    if (clip.id.clip != target.id.clip) others.push_back(clip.id);
    if (clip.last_session < target.first_session || clip.first_session > target.last_session)
      from_elsewhere.push_back(clip.id);
  }
  const std::vector<ClipId>& choices = from_elsewhere.empty() ? others : from_elsewhere;
  return choices[random.below(choices.size())];
}

}  // namespace

MixtureTable draw_cued_trials(const std::vector<TestTalker>& talkers, int64_t count, RandomKey key) {
  const int64_t people = std::ssize(talkers);
  std::vector<Deck> clips;
  clips.reserve(people);
  for (int64_t talker = 0; talker < people; ++talker)
    clips.emplace_back(std::ssize(talkers[talker]), key.child("clips", talker));
  Deck pairs(people * (people - 1) / 2, key.child("pairs"));
  MixtureTable trials{2};
  for (int64_t trial = 0; trial < count; ++trial) {
    // Pairs are numbered round a circle of the talkers: first all neighbours, then all who are two apart, and
    // so on.
    const int64_t pair = pairs.deal();
    std::array both = {pair % people, (pair + pair / people + 1) % people};
    Random random(key.child("trial", trial));
    random.shuffle<int64_t>(both);
    for (const int64_t talker : both) {
      const TestClip& clip = talkers[talker][clips[talker].deal()];
      trials.clips.push_back(clip.id);
      trials.cues.push_back(draw_cue(talkers[talker], clip, random));
    }
  }
  return trials;
}

}  // namespace cocktail::speech
