#include "words/transcript.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "core/errors.hpp"
#include "words/label.hpp"
#include "words/text.hpp"
#include "words/time_json.hpp"
#include "words/time_table.hpp"
#include "words/vocabulary.hpp"

namespace cocktail::words {
namespace {

/// Aligners round times to hundredths of a second, so a last word may end just past its recording.
constexpr double kRoundingSeconds = 0.01;
/// Recognisers guess at the last word's end. Many times that run on for longer belong to another recording.
constexpr double kOverrunSeconds = 1;
/// Whisper pads a recording with up to this much silence, and may invent words in it.
constexpr double kPaddingSeconds = 30;

const Tier& choose_tier(const std::vector<Tier>& tiers, const std::string& source,
                        const std::optional<std::string>& wanted) {
  std::vector<std::string> names;
  std::vector<const Tier*> matches;
  for (const Tier& tier : tiers) {
    const std::string name = normalise(tier.name);
    names.push_back(tier.name);
    if (wanted ? name == normalise(*wanted) : name == "words" || name == "word" || tiers.size() == 1) {
      matches.push_back(&tier);
    }
  }
  if (matches.size() > 1)
    std::erase_if(matches, [&](const Tier* tier) { return wanted && tier->name != *wanted; });
  if (matches.size() == 1) return *matches[0];
  throw UserError(source,
                  fmt::format("has {} interval tier called '{}'; set `tier` to one of {}",
                              matches.empty() ? "no" : "more than one", wanted.value_or("words"), names));
}

std::vector<Tier> parse_tiers(std::string_view text, const std::string& source) {
  if (is_textgrid(text)) return parse_textgrid(text, source);
  if (is_json(text)) return parse_time_json(text, source);
  if (is_label_track(text)) return {{"", parse_label_track(text, source)}};
  return parse_time_table(text, source);
}

bool is_timed(const Interval& label) {
  return !std::isnan(label.start_s) && !std::isnan(label.end_s) && label.start_s != label.end_s;
}

/// Notes a label without times, and the words of a label that holds several.
void note_flaws(const Interval& label, std::map<std::string, Flaw>& untimed) {
  if (!is_timed(label)) {
    untimed.try_emplace(label.text, label.line,
                        label.start_s == label.end_s ? fmt::format("starts and ends at {} s", label.start_s)
                                                     : "lacks a start or an end");
  }
  const std::vector<std::string> parts = split_words(label.text);
  if (parts.size() < 2) return;
  for (const std::string& part : parts) {
    if (part.size() == 1 && !is_phrase(label.text)) continue;  // A letter of "a.m.".
    untimed.try_emplace(part, label.line, fmt::format("is only a part of the phrase '{:.60}'", label.text));
  }
}

void require_words(const Transcript& transcript) {
  if (!transcript.words.empty()) return;
  throw UserError(transcript.source,
                  "holds no words that last any time; give each word with its start and end");
}

/// Aligners and recognisers slip on a few words. More than that shows a fault in the whole file.
bool are_many(size_t flawed, size_t words) { return flawed > std::max<size_t>(2, words / 10); }

/// What is wrong with a word's times, or nothing. `earlier` is the last good occurrence of the same word.
std::string problem_of(const Interval& word, const Interval* earlier) {
  if (word.start_s < 0 || word.end_s <= word.start_s) {
    return fmt::format("runs from {} to {} s, but must start at 0 or later, and before its end", word.start_s,
                       word.end_s);
  }
  if (earlier == nullptr || earlier->end_s <= std::min(word.start_s + kRoundingSeconds, word.end_s))
    return "";
  return fmt::format("at {} s overlaps the same word {}", word.start_s,
                     earlier->line == 0 ? "before it" : fmt::format("on line {}", earlier->line));
}

/// Takes words that run backwards, or are given twice, for untimed.
void drop_impossible_times(Transcript& transcript) {
  std::vector<Interval> kept;
  std::map<std::string_view, const Interval*> latest;
  std::optional<Flaw> first;
  for (const Interval& word : transcript.words) {
    const std::string problem = problem_of(word, latest[word.text]);
    if (problem.empty()) {
      latest[word.text] = &word;
      kept.push_back(word);
      continue;
    }
    transcript.untimed.try_emplace(word.text, word.line, problem);
    if (!first) first = {word.line, fmt::format("'{}' {}", word.text, problem)};
  }
  const size_t dropped = transcript.words.size() - kept.size();
  if (first && (kept.empty() || are_many(dropped, transcript.words.size()))) {
    throw UserError(place(transcript.source, first->line),
                    fmt::format("{}. {} of {} words have such faults; give each occurrence once, with its "
                                "start and then its end",
                                first->problem, dropped, transcript.words.size()));
  }
  transcript.words = std::move(kept);
}

}  // namespace

Transcript make_transcript(std::vector<Interval> labels, const std::string& source) {
  Transcript transcript{source};
  for (Interval& label : labels) {
    label.text = normalise(label.text);
    if (label.text.empty()) continue;
    note_flaws(label, transcript.untimed);
    if (is_timed(label)) transcript.words.push_back(std::move(label));
  }
  require_words(transcript);
  std::ranges::stable_sort(transcript.words, {}, &Interval::start_s);
  drop_impossible_times(transcript);
  return transcript;
}

Transcript parse_transcript(std::string_view text, const std::string& source,
                            const std::optional<std::string>& tier) {
  std::vector<Tier> tiers = parse_tiers(text, source);
  if (tier && !is_textgrid(text) && tiers[0].name.empty())
    throw UserError(source, fmt::format("is not a TextGrid, so it has no tier '{}'; remove `tier`", *tier));
  for (Tier& each : tiers) {
    for (Interval& label : each.intervals) label.text = word_of_label(label.text);
  }
  const Tier& chosen = choose_tier(tiers, source, tier);
  Transcript transcript = make_transcript(chosen.intervals, source);
  for (const Tier& other : tiers) {
    if (&other == &chosen) continue;
    for (const Interval& label : other.intervals) {
      for (const std::string& word : split_words(label.text))
        transcript.other_tiers.try_emplace(word, other.name);
    }
  }
  return transcript;
}

void fit_within(Transcript& transcript, double seconds, const std::string& audio) {
  const auto overruns = [&](const Interval& word) { return word.end_s > seconds + kRoundingSeconds; };
  const auto far_over = [&](const Interval& word) { return word.end_s > seconds + kOverrunSeconds; };
  const auto problem = [&](const Interval& word) {
    return fmt::format("ends at {} s, but {} lasts {:.2f} s", word.end_s, audio, seconds);
  };
  std::vector<Interval>& words = transcript.words;
  const Interval& last = *std::ranges::max_element(words, {}, &Interval::end_s);
  if (last.end_s > seconds + kPaddingSeconds || std::ranges::all_of(words, overruns) ||
      are_many(std::ranges::count_if(words, far_over), words.size())) {
    throw UserError(
        place(transcript.source, last.line),
        fmt::format("'{}' {}; give that recording's times, in seconds", last.text, problem(last)));
  }
  for (const Interval& word : words) {
    if (overruns(word)) transcript.untimed.try_emplace(word.text, word.line, problem(word));
  }
  std::erase_if(words, overruns);
}

}  // namespace cocktail::words
