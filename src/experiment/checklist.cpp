#include "experiment/checklist.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/errors.hpp"
#include "core/log.hpp"
#include "experiment/checklist_rules.hpp"
#include "words/foils.hpp"

namespace cocktail::experiment {
namespace {

using Words = std::vector<std::string>;

constexpr size_t kTopicWords = 3;

class Drawer {
 public:
  Drawer(const StimulusSettings& stimulus, const words::StoryPair& stories, const words::Families& elsewhere,
         const ChecklistSettings& settings, RandomKey key)
      : stimulus_(stimulus),
        stories_(stories),
        elsewhere_(elsewhere),
        settings_(settings),
        key_(key),
        concordance_(words::concordance(stories)),
        families_(families_of(stories)),
        near_misses_(stories) {
    for (const std::string& topic : stimulus.topics) {
      for (const std::string& word : words::split_words(topic)) taken_.add(word);
    }
  }

  /// Draws pairs of words, one from each story, that occur equally often.
  Words targets() {
    std::map<size_t, std::array<Words, 2>> by_count;
    const auto drawable = words::drawable_words(stories_, settings_.max_occurrences);
    for (size_t story = 0; story < 2; ++story) {
      for (const std::string& word : ranked(drawable[story], key_.child("story", story))) {
        if (words::is_content_word(word) && taken_.of(word).empty())
          by_count[concordance_.at(word)[story].size()][story].push_back(word);
      }
    }
    std::vector<std::array<std::string, 2>> pairs;
    Words supply;
    for (const auto& [count, in] : by_count) {
      for (size_t i = 0; i < std::min(in[0].size(), in[1].size()); ++i) pairs.push_back({in[0][i], in[1][i]});
      supply.push_back(fmt::format("{} and {} that occur {}", in[0].size(), in[1].size(),
                                   count == 1 ? "once" : fmt::format("{} times", count)));
    }
    if (pairs.size() < settings_.per_story) {
      throw UserError(
          "stimuli." + stimulus_.name,
          fmt::format(
              "the stories give {} pairs of content words with matching occurrence counts, which is {} too "
              "few. Of words that the other lacks, story 1 and story 2 have {}. Add new words to the one "
              "with fewer, or lower checklist.words",
              pairs.size(), settings_.per_story - pairs.size(),
              supply.empty() ? "none" : fmt::to_string(fmt::join(supply, "; "))));
    }
    Random(key_.child("pairs")).shuffle(std::span(pairs));
    std::ranges::stable_sort(pairs, {}, [&](const auto& pair) { return doubt(pair[0]) + doubt(pair[1]); });
    Words drawn;
    for (const auto& pair : pairs | std::views::take(settings_.per_story))
      drawn.insert(drawn.end(), pair.begin(), pair.end());
    return drawn;
  }

  /// The user's foils come first, and the related text makes up the number. Relatives of the stories' words
  /// are the last resort.
  Words foils() {
    Words given = distinct(stimulus_.foils.words);
    Words unfit;
    std::ranges::copy_if(given, std::back_inserter(unfit),
                         [&](const auto& word) { return !fits_as_foil(word); });
    Words related = distinct(stimulus_.related.words);
    std::erase_if(related,
                  [&](const auto& word) { return !words::is_content_word(word) || resembles(word); });

    Words drawn;
    const auto take = [&](const std::string& word) {
      if (drawn.size() == settings_.foils || !fits_as_foil(word)) return;
      drawn.push_back(word);
      taken_.add(word);
    };
    given = ranked(given, key_.child("foils"));
    for (const std::string& word : given) {
      if (!resembles(word)) take(word);
    }
    for (const std::string& word : ranked(related, key_.child("related"))) {
      if (taken_.of(word).empty()) take(word);
    }
    std::ranges::for_each(given, take);
    const std::string left_out =
        fmt::format("a story or topic holds {}, or nearly so", fmt::join(unfit, ", "));
    if (drawn.size() < settings_.foils) {
      throw UserError(
          related.empty() && !given.empty() ? stimulus_.foils.source : "stimuli." + stimulus_.name,
          fmt::format("gives {} foils, which is {} too few{}; add content words that neither story "
                      "holds in any form, or lower checklist.foils",
                      drawn.size(), settings_.foils - drawn.size(),
                      unfit.empty() ? "" : " (" + left_out + ")"));
    }
    if (!unfit.empty())
      log::warning(fmt::format("{}: foils are left out, since {}", stimulus_.foils.source, left_out));
    return drawn;
  }

  /// The user's name for a story, or else its commonest words that are neither listed nor in the other.
  std::string topic(size_t story, const Words& listed) const {
    words::Families on_list;
    for (const std::string& word : listed) on_list.add(word);
    if (const std::string& given = stimulus_.topics[story]; !given.empty()) {
      for (const std::string& word : words::split_words(given)) {
        if (std::ranges::count(listed, word) == 0) continue;
        throw UserError(
            stimulus_.checklist.source,
            fmt::format("lists '{}', which the topic '{}' gives away; change either", word, given));
      }
      return given;
    }
    Words own;
    for (const words::Interval& word : stories_[story].words) {
      if (concordance_.at(word.text)[1 - story].empty() && words::is_content_word(word.text) &&
          on_list.of(word.text).empty()) {
        own.push_back(word.text);
        on_list.add(word.text);
      }
    }
    if (own.empty()) {
      throw UserError(stories_[story].source,
                      "has no unlisted word of its own to name it by; give it a `topic`");
    }
    std::ranges::stable_sort(own, std::greater(),
                             [&](const auto& word) { return concordance_.at(word)[story].size(); });
    return fmt::to_string(fmt::join(own | std::views::take(kTopicWords), ", "));
  }

 private:
  static Words distinct(const Words& all) {
    const std::set<std::string> sorted(all.begin(), all.end());
    return {sorted.begin(), sorted.end()};
  }

  bool resembles(const std::string& word) const {
    return families_.of(word).size() > concordance_.count(word);
  }

  /// A recording's word times may spell a word otherwise than the list of foils does.
  bool may_be_said(const std::string& word) const {
    const bool recorded = !std::ranges::all_of(stimulus_.stories, &story::Source::spoken);
    return concordance_.contains(word) || (recorded && near_misses_.by_spelling(word));
  }

  bool fits_as_foil(const std::string& word) const {
    return !may_be_said(word) && !taken_.of(word).contains(word);
  }

  int doubt(const std::string& word) const {
    return (resembles(word) ? 3 : 0) + (elsewhere_.of(word).empty() ? 0 : 1);
  }

  /// In random order, but for the doubtful, which come last.
  Words ranked(Words candidates, RandomKey key) const {
    Random(key).shuffle(std::span(candidates));
    std::multimap<int, std::string> by_doubt;
    for (const std::string& word : candidates) by_doubt.emplace(doubt(word), word);
    std::ranges::copy(std::views::values(by_doubt), candidates.begin());
    return candidates;
  }

  const StimulusSettings& stimulus_;
  const words::StoryPair& stories_;
  const words::Families& elsewhere_;
  const ChecklistSettings& settings_;
  RandomKey key_;
  words::Concordance concordance_;
  words::Families families_;
  words::NearMisses near_misses_;
  /// The words of the topics, and the foils so far.
  words::Families taken_;
};

}  // namespace

Checklist make_checklist(const StimulusSettings& stimulus, const words::StoryPair& stories,
                         const words::Families& elsewhere, const ChecklistSettings& settings, RandomKey key) {
  Drawer drawer(stimulus, stories, elsewhere, settings, key);
  WordList list = stimulus.checklist;
  if (list.source.empty()) {
    list = {"stimuli." + stimulus.name, drawer.targets()};
    std::ranges::move(drawer.foils(), std::back_inserter(list.words));
  }
  std::ranges::sort(list.words);
  check_rules(list, stories, elsewhere, settings);
  return {list.words, {drawer.topic(0, list.words), drawer.topic(1, list.words)}};
}

}  // namespace cocktail::experiment
