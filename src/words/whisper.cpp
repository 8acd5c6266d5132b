#include "words/whisper.hpp"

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

Interval read_word(const json& word) {
  const auto time = [&](const char* key) { return holds(word, key) ? word[key].get<double>() : kUntimed; };
  return {word.at(word.contains("word") ? "word" : "text").get<std::string>(), time("start"), time("end")};
}

std::vector<Interval> read_words(const json& root, const std::string& source) {
  std::vector<Interval> labels;
  bool by_word = false;
  const auto add = [&](const json& part) {
    if (part.contains("word")) {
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
    for (const json& part : holds(root, "segments") ? root["segments"] : root) add(part);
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

std::vector<Interval> parse_whisper(std::string_view text, const std::string& source) {
  try {
    return read_words(json::parse(without_nan(text)), source);
  } catch (const json::exception& error) {
    const std::string_view cause = error.what();
    throw UserError(
        source, fmt::format("is not JSON as Whisper writes it: {:.200}", cause.substr(cause.find(' ') + 1)));
  }
}

}  // namespace cocktail::words
