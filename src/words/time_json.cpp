#include "words/time_json.hpp"

#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "words/text.hpp"

namespace cocktail::words {
namespace {

using nlohmann::json;

/// Python writes NaN for a missing number, which JSON does not allow.
std::string without_nan(std::string_view text) {
  constexpr std::string_view kNan = ": NaN";
  std::string valid;
  for (size_t at = text.find(kNan); at != std::string_view::npos; at = text.find(kNan)) {
    valid.append(text.substr(0, at)).append(": null");
    text.remove_prefix(at + kNan.size());
  }
  return valid.append(text);
}

bool holds(const json& object, const char* key) { return object.contains(key) && !object[key].is_null(); }

bool holds_words(const json& object) { return holds(object, "words") && !object["words"].empty(); }

double read_time(const json& time) { return time.is_null() ? kUntimed : time.get<double>(); }

Interval read_word(const json& word) {
  const auto text = word.at(word.contains("word") ? "word" : "text").get<std::string>();
  if (holds(word, "timestamp"))
    return {text, read_time(word["timestamp"].at(0)), read_time(word["timestamp"].at(1))};
  return {text, read_time(word.value("start", json())), read_time(word.value("end", json()))};
}

/// Each entry of an interval tier is its start, end and label.
std::vector<Tier> read_tiers(const json& by_name) {
  std::vector<Tier> tiers;
  for (const auto& [name, tier] : by_name.items()) {
    std::vector<Interval>& labels = tiers.emplace_back(name).intervals;
    for (const json& entry : tier.at("entries")) {
      if (entry.size() == 2) continue;  // A point.
      labels.push_back({entry.at(2).get<std::string>(), read_time(entry.at(0)), read_time(entry.at(1))});
    }
  }
  return tiers;
}

std::vector<Interval> read_words(const json& root, const std::string& source) {
  std::vector<Interval> labels;
  bool by_word = false;
  const auto add = [&](const json& part) {
    if (part.contains("word") || part.contains("timestamp")) {
      labels.push_back(read_word(part));
    } else if (holds_words(part)) {
      for (const json& word : part["words"]) labels.push_back(read_word(word));
    } else {
      // A segment that could not be aligned was said all the same.
      if (holds(part, "text")) labels.push_back({part["text"].get<std::string>(), kUntimed, kUntimed});
      return;
    }
    by_word = true;
  };
  if (holds_words(root)) {
    add(root);
  } else {
    const char* parts = holds(root, "chunks") ? "chunks" : "segments";
    for (const json& part : holds(root, parts) ? root[parts] : root) add(part);
  }
  if (!by_word) {
    throw UserError(
        source,
        "gives no times of single words; run Whisper with `--word_timestamps True`, or give a table "
        "of word, start and end");
  }
  return labels;
}

}  // namespace

bool is_json(std::string_view text) {
  text = trim(text);
  return (text.starts_with('[') ? trim(text.substr(1)) : text).starts_with('{');
}

std::vector<Tier> parse_time_json(std::string_view text, const std::string& source) {
  try {
    const json root = json::parse(without_nan(text));
    if (holds(root, "tiers") && !root["tiers"].empty()) return read_tiers(root["tiers"]);
    return {{"", read_words(root, source)}};
  } catch (const json::exception& error) {
    const std::string_view cause = error.what();
    throw UserError(source,
                    fmt::format("is not JSON as Whisper or the Montreal Forced Aligner writes it: {:.200}",
                                cause.substr(cause.find(' ') + 1)));
  }
}

}  // namespace cocktail::words
