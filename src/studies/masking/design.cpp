#include "studies/masking/design.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/errors.hpp"
#include "core/log.hpp"
#include "core/text.hpp"
#include "stats/permutation.hpp"
#include "studies/masking/answers/answer_checks.hpp"
#include "studies/masking/answers/checklist_checks.hpp"
#include "studies/masking/answers/simulation.hpp"
#include "studies/masking/trials/trial_design.hpp"
#include "words/answer_files.hpp"
#include "words/text.hpp"

namespace cocktail::masking {
namespace {

constexpr double kLongestWordSeconds = 10;
constexpr size_t kMaxListenings = 16;
constexpr size_t kMaxValues = 10'000'000;
constexpr size_t kMaxSliceValues = 200'000'000;
constexpr size_t kMaxShuffles = 20'000'000;
constexpr double kFewPermutations = 1000;

void check_limit(size_t value, size_t limit, std::string_view what) {
  if (value > limit)
    throw UserError("masking", fmt::format("{} come to {}; the limit is {}", what, value, limit));
}

words::Answers read_answers(engine::Planner& planner, const Settings& settings) {
  std::vector<std::string> names(settings.stimuli.size());
  std::ranges::transform(settings.stimuli, names.begin(), &StimulusSettings::name);
  words::AnswerReader reader(names, settings.selection);
  for (const std::filesystem::path& file : words::find_answer_files(settings.responses)) {
    planner.input(file);
    reader.add(words::read_text(file), file);
  }
  return reader.finish(settings.responses);
}

words::Answers blank_answers(const SimulationSettings& simulation, const std::vector<Stories>& stimuli,
                             RandomKey key) {
  words::Answers answers;
  size_t items = 0;
  for (const Stories& stories : stimuli) {
    answers.checklists.push_back(simulated_checklist(simulation, stories.transcripts,
                                                     key.child("checklist", answers.checklists.size())));
    items += answers.checklists.back().size();
  }
  check_limit(2 * items * simulation.listeners * simulation.presentations, kMaxValues,
              "the simulated answers");
  answers.sheets = blank_sheets(simulation, answers.checklists, key.child("attended"));
  return answers;
}

void check_condition(const Condition& condition, const Design& design, const Settings& settings) {
  const std::string source = settings.source_of_words();
  if (!settings.trials.empty() && condition.words.size() < kFewestWords) {
    throw UserError(source, fmt::format("has {} trials under the listening '{}'; give {} or more",
                                        condition.words.size(), condition.name, kFewestWords));
  }
  if (condition.words.size() < kFewestWords) {
    const auto found =
        condition.words | std::views::transform([&](size_t word) { return design.words[word].text; });
    throw UserError(
        source, fmt::format("{} listening has {} listed words that occur in its stories {}; list {} or more",
                            condition.name, condition.words.size(), found, kFewestWords));
  }
  if (!settings.simulation && std::ranges::min(condition.score) == std::ranges::max(condition.score)) {
    throw UserError(source,
                    fmt::format("in {} listening every word has the times-heard score {}, so nothing can "
                                "correlate with it; check the column heard",
                                condition.name, condition.score[0]));
  }
  if (const double count = stats::count_permutations(condition.strata); count < kFewPermutations) {
    log::warning(
        fmt::format("the words of {} listening have only {} orders within their strata, so p cannot fall "
                    "below {:.3g}; {}",
                    condition.name, count, 1 / count,
                    settings.trials.empty() ? "list more words with equal numbers of occurrences"
                                            : "give more trials, or fewer strata"));
  }
}

void check_conditions(const Design& design, const Settings& settings) {
  const auto conditions = listening_conditions(design.words, design.sheets, design.strata);
  check_limit(conditions.size(), kMaxListenings, "the labels in the column listening");
  for (const Condition& condition : conditions) check_condition(condition, design, settings);
  const size_t tested =
      conditions.size() + attended_conditions(design.words, design.sheets, design.strata).size();
  check_limit(tested * settings.permutations, kMaxShuffles, "conditions times permutations");
  check_limit(conditions.size() * listeners_of(design.sheets).size() * design.words.size(), kMaxValues,
              "conditions times listeners times words");
}

/// Unless one is named, the word whose first occurrence is longest.
size_t choose_example(const Design& design, const std::optional<std::string>& named) {
  const Words words = design.words;
  const auto duration = [](const words::ListedWord& word) {
    return word.occurrences[0].end_s - word.occurrences[0].start_s;
  };
  if (!named) return std::ranges::max_element(words, {}, duration) - words.begin();
  std::vector<std::string> texts(words.size());
  std::ranges::transform(words, texts.begin(), &words::ListedWord::text);
  for (const std::vector<std::string>& labels : {texts, design.scored_words}) {
    const auto found = std::ranges::find(labels, words::normalise(*named), words::normalise);
    if (found != labels.end()) return found - labels.begin();
  }
  throw UserError("masking.example_word", fmt::format("'{}' is no listed word of a story, and no trial; {}",
                                                      *named, suggest(*named, texts)));
}

Design read_stories(engine::Planner& planner, const Settings& settings, RandomKey key) {
  words::Answers answers;
  if (!settings.simulation) answers = read_answers(planner, settings);  // First, since it is quick.
  Design design{.strata = settings.strata};
  for (const StimulusSettings& stimulus : settings.stimuli) {
    const Stories& stories = design.stimuli.emplace_back(
        *planner.once("masking stories", Fingerprint().add("stimulus", stimulus.name),
                      [&] { return prepare_stories(planner, stimulus, settings.grid); }));
    design.sounds.places.push_back({design.sounds.sets.size(), 0});
    design.sounds.sets.push_back({stimulus.name, stimulus.name, stories.sounds, {stories.recordings}});
    design.names.push_back(stimulus.name);
  }
  if (settings.simulation) answers = blank_answers(*settings.simulation, design.stimuli, key);
  design.sheets = std::move(answers.sheets);
  design.details = std::move(answers.details);
  design.checklists = answers.checklists;
  for (size_t stimulus = 0; stimulus < design.stimuli.size(); ++stimulus) {
    std::vector<std::string> foils = answers.checklists[stimulus];
    for (words::ListedWord& word :
         words::find_listed(foils, design.stimuli[stimulus].transcripts, stimulus)) {
      std::erase(foils, word.text);
      design.words.push_back(std::move(word));
    }
    design.foils.insert(design.foils.end(), foils.begin(), foils.end());
  }
  // It prints the listed words' counts, which other numbers of listeners or foils leave as they are.
  const auto texts = design.words | std::views::transform(&words::ListedWord::text);
  planner.once("masking checklists", Fingerprint().add("words", texts), [&] {
    check_checklists(planner, design, answers.checklists, settings);
    return true;
  });
  return design;
}

}  // namespace

void check_words(const Design& design, const Settings& settings) {
  size_t occurrences = 0;
  for (const words::ListedWord& word : design.words) {
    occurrences += word.occurrences.size();
    for (const auto& [text, start_s, end_s, line] : word.occurrences) {
      if (end_s - start_s <= kLongestWordSeconds || !settings.trials.empty()) continue;
      throw UserError(
          words::place(design.stimuli[word.stimulus].transcripts[word.story - 1].source, line),
          fmt::format("'{}' lasts {:.1f} s; the limit is {} s", text, end_s - start_s, kLongestWordSeconds));
    }
  }
  check_limit(design.words.size() * settings.grid.size(), kMaxValues, "cells times listed words");
  check_limit(occurrences * settings.grid.size(), kMaxSliceValues, "cells times occurrences of listed words");
}

Design prepare_design(engine::Planner& planner, const Settings& settings, RandomKey key) {
  Design design =
      settings.trials.empty() ? read_stories(planner, settings, key) : read_trials(planner, settings);
  check_words(design, settings);
  check_conditions(design, settings);
  if (!settings.responses.empty() && !planner.follows()) check_answers(design, settings.responses);
  design.example = choose_example(design, settings.example_word);
  return design;
}

}  // namespace cocktail::masking
