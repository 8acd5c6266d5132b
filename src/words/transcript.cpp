#include "words/transcript.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <utility>

#include "core/errors.hpp"
#include "words/table.hpp"
#include "words/text.hpp"

namespace cocktail::words {
namespace {

/// Aligners round times to hundredths of a second, so a last word may end just past its recording.
constexpr double kRoundingSeconds = 0.01;

std::vector<Interval> choose_tier(const std::vector<Tier>& tiers, const std::string& source,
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
  if (matches.size() == 1) return matches[0]->intervals;
  throw UserError(source,
                  fmt::format("has {} interval tier called '{}'; set `tier` to one of {}",
                              matches.empty() ? "no" : "more than one", wanted.value_or("words"), names));
}

std::vector<Interval> parse_rows(std::string_view text, const std::string& source) {
  std::vector<Interval> labels;
  for (Table table(text, source, {"word", "start_s", "end_s"}); table.next();) {
    labels.push_back(
        {std::string(table.optional("word")), table.number("start_s"), table.number("end_s"), table.line()});
  }
  return labels;
}

}  // namespace

Transcript make_transcript(std::vector<Interval> labels, const std::string& source) {
  for (Interval& label : labels) label.text = normalise(label.text);
  std::erase_if(labels, [](const Interval& label) { return label.text.empty(); });
  if (labels.empty()) throw UserError(source, "holds no words; give each word of the story with its times");
  std::ranges::stable_sort(labels, {}, &Interval::start_s);

  std::map<std::string_view, const Interval*> latest;
  for (const Interval& word : labels) {
    if (word.start_s < 0 || word.end_s <= word.start_s) {
      throw UserError(
          place(source, word.line),
          fmt::format("'{}' runs from {} to {} s; a word starts at 0 or later, and before its end", word.text,
                      word.start_s, word.end_s));
    }
    const Interval* earlier = std::exchange(latest[word.text], &word);
    if (earlier != nullptr && earlier->end_s > std::min(word.start_s + kRoundingSeconds, word.end_s)) {
      throw UserError(place(source, word.line),
                      fmt::format("'{}' at {} s overlaps the same word on line {}; give each occurrence once",
                                  word.text, word.start_s, earlier->line));
    }
  }
  return {source, std::move(labels)};
}

Transcript parse_transcript(std::string_view text, const std::string& source,
                            const std::optional<std::string>& tier) {
  if (text.substr(0, 200).find("ooTextFile") != std::string_view::npos) {
    return make_transcript(choose_tier(parse_textgrid(text, source), source, tier), source);
  }
  if (tier)
    throw UserError(source, fmt::format("is not a TextGrid, so it has no tier '{}'; remove `tier`", *tier));
  return make_transcript(parse_rows(text, source), source);
}

void check_within(const Transcript& transcript, double seconds, const std::string& audio) {
  for (const Interval& word : transcript.words) {
    if (word.end_s <= seconds + kRoundingSeconds) continue;
    throw UserError(
        place(transcript.source, word.line),
        fmt::format("'{}' ends at {} s, but {} lasts {:.2f} s; give that recording's times, in seconds",
                    word.text, word.end_s, audio, seconds));
  }
}

}  // namespace cocktail::words
