#include "studies/masking/answers/checklist_checks.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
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

/// Where a stimulus's key may be: beside its stories, and then among or beside the answers.
std::vector<fs::path> key_files(const StimulusSettings& stimulus, const fs::path& responses) {
  const std::set<fs::path> own = folders_of(stimulus);
  std::vector<fs::path> folders(own.begin(), own.end());
  folders.push_back(responses);
  folders.push_back(fs::is_directory(responses) ? (responses / "..").lexically_normal()
                                                : responses.parent_path());
  std::vector<fs::path> files;
  for (const fs::path& folder : folders) {
    const fs::path file = folder / words::AnswerKey::kFileName;
    const auto is_same = [&](const fs::path& other) { return fs::equivalent(file, other); };
    if (fs::is_regular_file(file) && std::ranges::none_of(files, is_same)) files.push_back(file);
  }
  return files;
}

/// A key does not name its stimulus. It is that of the only stimulus whose stories are in its folder, or else
/// of the only one whose words it lists.
std::optional<words::AnswerKey> find_key(engine::Planner& planner, size_t index,
                                         const std::vector<std::vector<std::string>>& checklists,
                                         const Settings& settings) {
  const StimulusSettings& stimulus = settings.stimuli[index];
  std::optional<words::AnswerKey> key;
  for (const fs::path& file : key_files(stimulus, settings.responses)) {
    const std::string text = words::read_text(file);
    const auto is_beside = [&](const StimulusSettings& any) {
      return folders_of(any).contains(file.parent_path());
    };
    const auto fits = [&](const auto& checklist) { return words::AnswerKey::fits(text, file, checklist); };
    const auto objection = [&]() -> std::string {
      if (key) return "another key is used";
      if (!words::AnswerKey::is_one(text)) return "it lacks the column word or story";
      if (is_beside(stimulus) && std::ranges::count_if(settings.stimuli, is_beside) == 1) return "";
      if (!fits(checklists[index])) return "it lists other words";
      return std::ranges::count_if(checklists, fits) > 1 ? "it fits another stimulus too" : "";
    }();
    if (objection.empty()) {
      planner.input(file);
      key.emplace(text, file);
    }
    if (planner.follows()) continue;
    log::info(objection.empty()
                  ? fmt::format("{}: the answer key is {}", stimulus.name, file.string())
                  : fmt::format("{}: {} is passed over, since {}", stimulus.name, file.string(), objection));
  }
  return key;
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

void refuse_near_misses(const std::vector<std::string>& foils, const words::NearMisses& near_misses,
                        const Settings& settings) {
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

/// Describes the stories' words that are spelt almost as a listed word is, and so may be occurrences of it
/// that go uncounted. Without a key, a plain misspelling is refused.
std::vector<std::string> near_spellings(const Division& division, const std::vector<std::string>& checklist,
                                        const words::NearMisses& near_misses, bool has_key) {
  std::vector<std::string> found;
  for (const std::string& listed : std::views::join(division.in_story)) {
    for (const auto& [word, said] : near_misses.of_listed(listed, checklist)) {
      if (!has_key && words::is_plain_misspelling(listed, word)) {
        throw UserError(
            "masking.stimuli",
            fmt::format("{} looks like another spelling of the listed word '{}'; spell them alike, "
                        "or give an answer key if they are different words",
                        said, listed));
      }
      found.push_back(fmt::format("{} is not counted as '{}'", said, listed));
    }
  }
  return found;
}

/// In a wide table, a column such as `consent` passes for a foil that everyone ticks.
void refuse_unanimous_foils(const std::vector<std::string>& foils, const std::vector<std::string>& checklist,
                            Sheets all_sheets, size_t stimulus, const Settings& settings) {
  constexpr double kFewestSheets = 4;
  constexpr double kBeyondChance = 0.01;
  auto own =
      all_sheets | std::views::filter([&](const words::Sheet& sheet) { return sheet.stimulus == stimulus; });
  const auto sheets = static_cast<double>(std::ranges::distance(own));
  std::vector<std::string> unanimous;
  double others = 0;
  double other_ticks = 0;
  for (const std::string& foil : foils) {
    const size_t item = std::ranges::find(checklist, foil) - checklist.begin();
    const auto ticks = static_cast<double>(
        std::ranges::count_if(own, [&](const words::Sheet& sheet) { return sheet.heard[item] != 0; }));
    if (ticks < sheets) {
      ++others;
      other_ticks += ticks;
    } else if (!settings.foils.contains(foil)) {
      unanimous.push_back(foil);
    }
  }
  if (unanimous.empty() || others == 0 || sheets < kFewestSheets) return;
  const double rate = other_ticks / (others * sheets);
  if (rate > 1.0 / 3 || others * std::pow(rate, sheets) > kBeyondChance) return;
  throw UserError(
      settings.source_of_words(),
      fmt::format("everyone ticks {}, which neither story holds, but only {:.0f}% of the other "
                  "foils. Remove a column that is no word, or correct the word times. A true foil "
                  "goes under masking.foils",
                  unanimous, 100 * rate));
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
    const words::NearMisses near_misses(stories);
    const auto key = settings.simulation ? std::nullopt : find_key(planner, index, checklists, settings);
    if (key) {
      key->check_answers(checklists[index], settings.responses);
      key->check_stories(stories);
    } else {
      refuse_near_misses(foils, near_misses, settings);
      if (!settings.simulation)
        refuse_unanimous_foils(foils, checklists[index], design.sheets, index, settings);
    }
    if (planner.follows() || (settings.simulation && settings.simulation->words.empty())) continue;
    log::info(fmt::format("{}: {} listed words in story 1 and {} in story 2; foils: {}", stimulus.name,
                          in_story[0].size(), in_story[1].size(),
                          foils.empty() ? "none" : fmt::to_string(fmt::join(foils, ", "))));
    const auto near = near_spellings(division, checklists[index], near_misses, key.has_value());
    if (!near.empty()) log::info(fmt::format("{}: near spellings: {}", stimulus.name, fmt::join(near, "; ")));
  }
  check_named_foils(design, settings);
}

}  // namespace cocktail::masking
