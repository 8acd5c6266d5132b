#include "experiment/settings.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "core/text.hpp"
#include "words/text.hpp"
#include "words/vocabulary.hpp"
#include "words/word_list.hpp"

namespace cocktail::experiment {
namespace {

using config::Setting;

constexpr size_t kMaxStimuli = 16;
constexpr size_t kMaxGroups = 12;
constexpr size_t kLongestName = 100;
constexpr config::Range<double> kTmrDb = {-40, 40};

const std::map<std::string, std::string> kInstructions = {
    {"welcome",
     "You will hear two stories told at the same time. Afterwards you will see a list of words, and tick "
     "those "
     "that you heard. Please put on headphones, in a quiet room."},
    {"undirected", "Catch as many words as you can, from either story."},
    {"directed",
     "Choose one of the two stories, and follow it from start to end. Keep to the same story each time. "
     "Afterwards, tick every word that you heard, whichever story it was in."}};
const std::string kAssignedInstruction =
    "Follow the story that is named below from start to end, and ignore the other. Afterwards, tick every "
    "word that you heard, whichever story it was in.";

WordList read_list(const Setting& setting) {
  if (!setting.given()) return {};
  if (!setting.is_list()) {
    return {setting.path(), words::parse_word_list(words::read_text(setting.path()), setting.path())};
  }
  WordList list{setting.name()};
  for (const Setting& item : setting.items())
    list.words.push_back(words::listed_word(item.text(), item.name()));
  return list;
}

/// A name becomes a folder, and a cell of the answers.
void check_name(const std::string& name, const Setting& stimulus) {
  const auto unsafe = [](unsigned char c) {
    return c < ' ' || std::string_view("/\\,;").find(static_cast<char>(c)) != std::string_view::npos;
  };
  const bool starts_plainly = std::isalnum(static_cast<unsigned char>(name[0])) != 0 || (name[0] & 0x80) != 0;
  if (!starts_plainly || std::ranges::any_of(name, unsafe) || name.size() > kLongestName) {
    stimulus.refuse(fmt::format(
        "needs a name that starts with a letter or digit, has at most {} bytes, and holds none of / \\ , ;",
        kLongestName));
  }
}

StimulusSettings read_stimulus(const std::string& name, const Setting& section, double tmr_db) {
  check_name(name, section);
  if (section.is_list()) section.refuse("is a list; put it under `stories:`, beside `foils:` or `related:`");
  section.allow({"stories", "foils", "related", "checklist", "tmr_db"});
  StimulusSettings stimulus{.name = name, .stories = story::read_pair(section["stories"], {"topic"})};
  for (size_t index = 0; index < 2; ++index) {
    const Setting topic = section["stories"].items()[index]["topic"];
    if (topic.given()) stimulus.topics[index] = topic.text();
  }
  if (!stimulus.topics[0].empty() && ascii_lower(stimulus.topics[0]) == ascii_lower(stimulus.topics[1])) {
    section["stories"].refuse("have the same topic; listeners need to tell them apart");
  }
  if (section["checklist"].given() == (section["foils"].given() || section["related"].given())) {
    section.refuse("needs `foils` or a `related` text to draw them from, or else a whole `checklist` alone");
  }
  stimulus.checklist = read_list(section["checklist"]);
  stimulus.foils = read_list(section["foils"]);
  if (section["related"].given()) {
    const std::filesystem::path path = section["related"].path();
    stimulus.related = {path, words::split_words(words::read_text(path))};
  }
  stimulus.tmr_db = section["tmr_db"].number(kTmrDb, tmr_db);
  return stimulus;
}

ChecklistSettings read_checklist(const Setting& section) {
  section.allow({"words", "foils", "max_occurrences"});
  const ChecklistSettings paper;
  return {static_cast<size_t>(section["words"].integer({2, 200}, paper.per_story)),
          static_cast<size_t>(section["foils"].integer({0, 400}, paper.foils)),
          static_cast<size_t>(section["max_occurrences"].integer({1, 1000}, paper.max_occurrences))};
}

PauseSettings read_pauses(const Setting& section) {
  section.allow({"align", "min_s", "max_s"});
  PauseSettings pauses;
  pauses.align = section["align"].flag(pauses.align);
  pauses.min_s = section["min_s"].number({0.1, 5}, pauses.min_s);
  pauses.max_s = section["max_s"].number({pauses.min_s, 5}, std::max(pauses.min_s, pauses.max_s));
  return pauses;
}

/// The default is the first two choices.
std::vector<std::string> read_choices(const Setting& list, const std::vector<std::string>& choices) {
  std::vector<std::string> chosen;
  for (const Setting& item : list.items(fmt::format("[{}, {}]", choices[0], choices[1])))
    chosen.push_back(item.choice(choices));
  if (chosen.empty() || chosen.size() > kMaxGroups) {
    list.refuse(fmt::format("has {} entries; list 1 to {} out of {}", chosen.size(), kMaxGroups,
                            fmt::join(choices, ", ")));
  }
  return chosen;
}

std::string read_screen(const Setting& file) {
  if (!file.given()) return "";
  std::string text(words::trim(words::read_text(file.path())));
  if (words::normalise(text).empty()) file.refuse("is a file without words; write the screen's text in it");
  return text;
}

std::optional<HeadphoneSettings> read_headphone_check(const Setting& section) {
  const HeadphoneSettings usual;
  if (!section.is_map()) return section.flag(false) ? std::optional(usual) : std::nullopt;
  section.allow({"pass_mark", "attempts", "required"});
  return HeadphoneSettings{
      static_cast<int>(section["pass_mark"].integer({1, kHeadphoneTrials}, usual.pass_mark)),
      static_cast<int>(section["attempts"].integer({1, 5}, usual.attempts)),
      section["required"].flag(usual.required)};
}

}  // namespace

Settings read_settings(const Setting& root) {
  root.allow({"seed", "title", "stimuli", "checklist", "pauses", "listening", "protocols", "instructions",
              "rate_hz", "tmr_db", "follow", "consent", "debrief", "calibration", "headphone_check",
              "online"});
  Settings settings{
      .seed = root["seed"].integer({0, std::numeric_limits<int64_t>::max()}, 1),
      .title = root["title"].text("Listening experiment"),
      .rate_hz = std::stoi(root["rate_hz"].choice({"16000", "22050", "24000", "44100", "48000"}, "16000")),
      .checklist = read_checklist(root["checklist"]),
      .pauses = read_pauses(root["pauses"]),
      .listening = read_choices(root["listening"], {"undirected", "directed"}),
      .protocols = read_choices(root["protocols"], {"three_times", "twice", "once"}),
      .follow = root["follow"].choice_as<Follow>({"chosen", "first", "alternating"}, "chosen"),
      .consent = read_screen(root["consent"]),
      .debrief = read_screen(root["debrief"]),
      .calibration_noise = root["calibration"].choice({"voice", "noise"}, "voice") == "noise",
      .headphone_check = read_headphone_check(root["headphone_check"]),
      .online = read_online(root["online"])};
  if (settings.listening.size() > 1 &&
      settings.listening != std::vector<std::string>{"undirected", "directed"}) {
    root["listening"].refuse(
        "must be [undirected, directed] or one of them, since a task is hard to unlearn");
  }
  const bool assigned = settings.follow != Follow::kChosen;
  if (assigned && settings.listening.back() != "directed")
    root["follow"].refuse("assigns a story, but no listening is directed; add `directed` to `listening`");
  root["instructions"].allow({"welcome", "undirected", "directed"});
  for (const auto& [name, text] : kInstructions) {
    settings.instructions[name] =
        root["instructions"][name].text(assigned && name == "directed" ? kAssignedInstruction : text);
  }
  const double tmr_db = root["tmr_db"].number(kTmrDb, 0);
  for (const auto& [name, stimulus] : story::named_stimuli(root["stimuli"], kMaxStimuli)) {
    settings.stimuli.push_back(read_stimulus(name, stimulus, tmr_db));
    if (assigned && std::ranges::count(settings.stimuli.back().topics, "") > 0)
      stimulus["stories"].refuse("need a `topic` each, by which the page can say which story to follow");
  }
  return settings;
}

}  // namespace cocktail::experiment
