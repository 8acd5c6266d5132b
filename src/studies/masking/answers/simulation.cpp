#include "studies/masking/answers/simulation.hpp"

#include <fmt/format.h>

#include <cmath>

#include "stats/correlation.hpp"

namespace cocktail::masking {
namespace {

// Log-odds of detecting one occurrence.
constexpr double kIntercept = -0.5;
constexpr double kSpread = 0.5;
constexpr double kFollowed = 1;
constexpr double kIgnored = -2;

/// The chance of ticking a word that was not detected.
constexpr double kGuess = 0.05;

/// Mean 0 and variance 1, or all 0 if the values are constant.
std::vector<double> z_scores(std::span<const double> values) {
  std::vector<double> z = stats::standardise(values, stats::one_stratum(values.size()));
  z.resize(values.size());
  for (double& value : z) value *= std::sqrt(static_cast<double>(values.size()));
  return z;
}

}  // namespace

std::vector<std::string> simulated_checklist(const SimulationSettings& settings,
                                             const words::StoryPair& stories, RandomKey key) {
  std::vector<std::string> checklist =
      settings.words.empty()
          ? words::draw_checklist(stories, settings.words_per_story, settings.max_occurrences, key)
          : settings.words;
  // No word of a story starts with a bracket.
  for (int64_t foil = 1; foil <= settings.foils; ++foil) checklist.push_back(fmt::format("(foil {})", foil));
  return checklist;
}

std::vector<words::Sheet> blank_sheets(const SimulationSettings& settings,
                                       const std::vector<std::vector<std::string>>& checklists,
                                       RandomKey key) {
  std::vector<words::Sheet> sheets;
  const auto present = [&](const words::Sheet& sheet) {
    for (int64_t presentation = 1; presentation <= settings.presentations; ++presentation)
      sheets.emplace_back(sheet).presentation = std::to_string(presentation);
  };
  Random random(key);
  for (int64_t listener = 1; listener <= settings.listeners; ++listener) {
    for (size_t stimulus = 0; stimulus < checklists.size(); ++stimulus) {
      words::Sheet sheet{fmt::format("simulated{}", listener), "undirected", stimulus, 0,
                         std::vector<uint8_t>(checklists[stimulus].size())};
      present(sheet);
      sheet.listening = "directed";
      sheet.attended = 1 + static_cast<int>(random.below(2));
      present(sheet);
    }
  }
  return sheets;
}

void simulate_ticks(const SimulationSettings& settings, std::span<const words::ListedWord> words,
                    std::span<const double> overlaps, RandomKey key, std::span<words::Sheet> sheets) {
  const std::vector<double> z = z_scores(overlaps);
  Random random(key);
  std::vector<double> word_effects(words.size());
  for (double& effect : word_effects) effect = kSpread * random.normal();

  for (words::Sheet& sheet : sheets) {
    const double listener_effect = kSpread * Random(key.child(sheet.listener)).normal();
    const double slope = sheet.attended == 0 ? settings.slope : settings.directed_slope;
    std::vector<double> missed(sheet.heard.size(), 1 - kGuess);
    for (size_t index = 0, first = 0; index < words.size(); first += words[index++].occurrences.size()) {
      const words::ListedWord& word = words[index];
      if (word.stimulus != sheet.stimulus) continue;
      double log_odds = kIntercept + listener_effect + word_effects[index];
      if (sheet.attended != 0) {
        log_odds += word.story == sheet.attended ? kFollowed : kIgnored;
      } else {
        log_odds += settings.story_advantage * (word.story == 1 ? 0.5 : -0.5);
      }
      for (const double overlap : std::span(z).subspan(first, word.occurrences.size())) {
        missed[word.item] /= 1 + std::exp(log_odds + slope * overlap);
      }
    }
    for (size_t item = 0; item < missed.size(); ++item)
      sheet.heard[item] = random.uniform() >= missed[item] ? 1 : 0;
  }
}

}  // namespace cocktail::masking
