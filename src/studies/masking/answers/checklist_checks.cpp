#include "studies/masking/answers/checklist_checks.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "core/errors.hpp"
#include "core/log.hpp"
#include "words/answer_key.hpp"
#include "words/foils.hpp"
#include "words/text.hpp"

namespace cocktail::masking {
namespace {

namespace fs = std::filesystem;

/// How a checklist divides.
struct Division {
  std::array<std::vector<std::string>, 2> in_story;
  std::vector<std::string> foils;
};

Division divide(const std::vector<std::string>& checklist, Words words, size_t stimulus) {
  Division division{.foils = checklist};
  for (const words::ListedWord& word : words) {
    if (word.stimulus != stimulus) continue;
    division.in_story[word.story - 1].push_back(word.text);
    std::erase(division.foils, word.text);
  }
  // Simulated foils are no words, but "(foil 1)" and so on.
  std::erase_if(division.foils, [](const std::string& foil) { return foil.starts_with('('); });
  return division;
}

std::set<fs::path> folders_of(const StimulusSettings& stimulus) {
  std::set<fs::path> folders;
  for (const story::Source& story : stimulus.stories) {
    folders.insert({story.words.parent_path(), fs::path(story.name()).parent_path()});
  }
  return folders;
}

/// A key does not name its stimulus, so it counts only in a folder that no other stimulus uses.
std::optional<words::AnswerKey> find_key(engine::Planner& planner, const StimulusSettings& stimulus,
                                         const Settings& settings) {
  for (const fs::path& folder : folders_of(stimulus)) {
    const fs::path file = folder / "checklist.csv";
    const auto uses_folder = [&](const StimulusSettings& any) { return folders_of(any).contains(folder); };
    if (!fs::is_regular_file(file) || std::ranges::count_if(settings.stimuli, uses_folder) > 1) continue;
    const std::string text = words::read_text(file);
    if (!words::AnswerKey::is_one(text)) continue;
    planner.input(file);
    return words::AnswerKey(text, file);
  }
  return std::nullopt;
}

void require_listed(const words::StoryPair& stories, const Division& division, const std::string& stimulus,
                    const Settings& settings) {
  for (size_t story = 0; story < 2; ++story) {
    if (!division.in_story[story].empty()) continue;
    const auto first =
        stories[story].words | std::views::take(5) | std::views::transform(&words::Interval::text);
    throw UserError(
        stories[story].source,
        fmt::format(
            "holds no listed word of '{}'; check the file and `tier`. It begins with {}. Each story "
            "needs some listed words, and both together {} or more. Of those in {}, the other holds {}",
            stimulus, first, kFewestWords, settings.source_of_words(), division.in_story[1 - story]));
  }
}

void refuse_near_misses(const std::vector<std::string>& foils, const words::StoryPair& stories,
                        const Settings& settings) {
  const words::NearMisses near_misses(stories);
  std::vector<std::string> doubtful;
  std::vector<std::string> doubts;
  for (const std::string& foil : foils) {
    if (settings.foils.contains(foil)) continue;
    if (const std::optional<std::string> said = near_misses.by_spelling_or_stem(foil)) {
      doubtful.push_back(foil);
      doubts.push_back(fmt::format("'{}' is near {}", foil, *said));
    }
  }
  if (doubtful.empty()) return;
  throw UserError(
      settings.source_of_words(),
      fmt::format("some listed words are in neither story, but nearly so: {}. Correct the spelling or "
                  "`tier`. If they are meant as foils, list them under masking.foils: {}",
                  fmt::join(doubts, "; "), doubtful));
}

/// A foil of one stimulus may be a word of another.
void check_named_foils(const Design& design, const Settings& settings) {
  for (const words::ListedWord& word : design.words) {
    if (!settings.foils.contains(word.text) || std::ranges::count(design.foils, word.text) > 0) continue;
    const std::string& source = design.stimuli[word.stimulus].transcripts[word.story - 1].source;
    throw UserError("masking.foils",
                    fmt::format("lists '{}', but {} holds it; take it off, or correct the word times",
                                word.text, words::place(source, word.occurrences[0].line)));
  }
}

}  // namespace

void check_checklists(engine::Planner& planner, const Design& design,
                      const std::vector<std::vector<std::string>>& checklists, const Settings& settings) {
  for (size_t index = 0; index < checklists.size(); ++index) {
    const StimulusSettings& stimulus = settings.stimuli[index];
    const words::StoryPair& stories = design.stimuli[index].transcripts;
    const Division division = divide(checklists[index], design.words, index);
    const auto& [in_story, foils] = division;
    require_listed(stories, division, stimulus.name, settings);
    if (const auto key = settings.simulation ? std::nullopt : find_key(planner, stimulus, settings)) {
      key->check_answers(checklists[index], settings.responses);
      key->check_stories(stories);
    } else {
      refuse_near_misses(foils, stories, settings);
    }
    if (planner.follows() || (settings.simulation && settings.simulation->words.empty())) continue;
    log::info(fmt::format("{}: {} listed words in story 1 and {} in story 2; foils: {}", stimulus.name,
                          in_story[0].size(), in_story[1].size(),
                          foils.empty() ? "none" : fmt::to_string(fmt::join(foils, ", "))));
  }
  check_named_foils(design, settings);
}

}  // namespace cocktail::masking
