#include "studies/masking/trials/trial_design.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/log.hpp"
#include "studies/masking/trials/trial_sounds.hpp"
#include "words/text.hpp"

namespace cocktail::masking {
namespace {

using words::Trial;

constexpr double kLongestScoredSeconds = 120;
/// Times are often rounded, so a word may end this long after its recording.
constexpr double kSlackSeconds = 0.01;

/// The scored part of a trial.
words::Interval occurrence_of(const Trial& trial, const Pair& pair, const Settings& settings) {
  const auto refuse = [&](const std::string& problem) {
    throw UserError(words::place(settings.trials.string(), trial.line),
                    fmt::format("trial {} {}", trial.name, problem));
  };
  const double seconds = static_cast<double>(pair[0].samples.size()) / kRateHz;
  const double shortest = std::max(settings.grid.window_ms.back() / 1000, 2.0 * dsp::kShapingTaps / kRateHz);
  if (seconds < shortest)
    refuse(fmt::format("lasts {:.3f} s; the analysis needs {} s or more", seconds, shortest));
  const auto [start_s, end_s] = trial.times_s.value_or(std::pair(0.0, seconds));
  if (end_s > seconds + kSlackSeconds || start_s >= seconds) {
    refuse(fmt::format(
        "has a word from {} to {} s, but {} lasts {:.3f} s; give seconds from the start of that file",
        start_s, end_s, trial.files[0].string(), seconds));
  }
  if (end_s - start_s > kLongestScoredSeconds) {
    refuse(fmt::format(
        "scores {:.0f} s of sound; the limit is {} s, so give start_s and end_s of the scored part",
        end_s - start_s, kLongestScoredSeconds));
  }
  const words::Interval occurrence{trial.name, start_s, std::min(end_s, seconds), trial.line};
  const Stimulus stimulus = Stimulus::without_noise(pair);
  if (energy_of(stimulus.story(0, span_of(occurrence))) == 0)
    refuse(fmt::format("has a silent target from {} to {} s; check start_s and end_s", start_s, end_s));
  return occurrence;
}

/// Copies of a sound are not independent, as the tests take words to be.
void warn_of_copies(std::span<const Trial> trials) {
  const stats::Strata copies = stats::group_by(
      trials.size(), [&](size_t trial) { return std::pair(trials[trial].files, trials[trial].times_s); });
  const auto found = std::ranges::find_if(copies, [](const auto& members) { return members.size() > 1; });
  if (found == copies.end()) return;
  log::warning(fmt::format(
      "{} trials hold only {} different sounds, as {} and {} are the same; give all rows of a sound one "
      "name under trial, or the tests count it several times",
      trials.size(), copies.size(), trials[(*found)[0]].name, trials[(*found)[1]].name));
}

}  // namespace

Design read_trials(engine::Planner& planner, const Settings& settings) {
  planner.input(settings.trials);
  auto [trials, sheets, details, counted] = words::parse_trials(
      words::read_text(settings.trials), settings.trials, settings.stratum_columns, settings.selection);
  Design design{.sounds = prepare_trial_sounds(planner, trials, settings.trials),
                .sheets = std::move(sheets),
                .details = std::move(details),
                .counted = counted};
  for (const Trial& trial : trials) {
    words::ListedWord& word = design.words.emplace_back(trial.name, design.words.size());
    word.occurrences = {occurrence_of(trial, design.sounds.pair_of(word), settings)};
    design.names.push_back(trial.name);
    design.checklists.push_back({trial.name});
    design.scored_words.push_back(trial.word);
  }
  const stats::Strata strata =
      stats::group_by(trials.size(), [&](size_t trial) { return trials[trial].stratum; });
  if (strata.size() == trials.size() && !settings.stratum_columns.empty()) {
    throw UserError(
        "masking.strata",
        "leaves every trial alone in its stratum, so none can be compared; name columns whose values "
        "many trials share");
  }
  design.strata.of_trials.resize(trials.size());
  for (size_t stratum = 0; stratum < strata.size(); ++stratum) {
    for (const size_t trial : strata[stratum]) design.strata.of_trials[trial] = stratum;
  }
  warn_of_copies(trials);
  return design;
}

}  // namespace cocktail::masking
