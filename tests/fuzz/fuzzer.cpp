// libFuzzer's entry to the parser that the variable PARSER names. Any input may be refused with a UserError;
// any other exception, or an accepted input that breaks a rule, is a finding.

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <functional>
#include <map>

#include "audio/sound.hpp"
#include "config/setting.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "words/answer_key.hpp"
#include "words/answers.hpp"
#include "words/foils.hpp"
#include "words/script.hpp"
#include "words/text.hpp"
#include "words/transcript.hpp"
#include "words/trial_table.hpp"
#include "words/word_list.hpp"

namespace cocktail {
namespace {

void unless_refused(const std::function<void()>& read) {
  try {
    read();
  } catch (const UserError&) {  // NOLINT(bugprone-empty-catch)
  }
}

void read_every_way(const config::Setting& setting) {
  unless_refused([&] { ensure(std::abs(setting.integer({-9, 9})) <= 9, "out of range"); });
  unless_refused([&] { ensure(std::ranges::is_sorted(setting.axis({-100, 100}, "0")), "out of order"); });
  unless_refused([&] { setting.flag(true); });
  unless_refused([&] { setting.choice({"single", "cumulative"}); });
  if (setting.is_list()) std::ranges::for_each(setting.items(), read_every_way);
  if (!setting.is_map()) return;
  for (const auto& [key, entry] : setting.entries()) read_every_way(entry);
}

/// What follows a NUL is a --set.
void read_sweep(const std::string& bytes) {
  const size_t nul = bytes.find('\0');
  std::vector<std::string> overrides;
  if (nul != std::string::npos) overrides.push_back(bytes.substr(nul + 1));
  const config::Setting root = config::Setting::parse(bytes.substr(0, nul), "sweep.yaml", overrides);
  read_every_way(root);
  root.resolved();
}

void read_times(const std::string& bytes) {
  words::Transcript transcript = words::parse_transcript(decode_text(bytes, "times"), "times");
  words::fit_within(transcript, 2, "sound");
  const words::StoryPair stories = {transcript, transcript};
  words::NearMisses(stories).by_spelling_or_stem("whale");
  ensure(std::ranges::is_sorted(transcript.words, {}, &words::Interval::start_s), "out of order");
  for (const words::Interval& word : transcript.words)
    ensure(word.start_s >= 0 && word.end_s > word.start_s && !word.text.empty(), "not a word");
}

void read_answers(const std::string& bytes) {
  words::AnswerReader reader({"sea"}, {});
  reader.add(decode_text(bytes, "answers"), "answers");
  const words::Answers answers = reader.finish("answers");
  for (const words::Sheet& sheet : answers.sheets)
    ensure(sheet.heard.size() == answers.checklists[0].size(), "a sheet is not whole");
}

void read_trials(const std::string& bytes) {
  static const TemporaryFolder folder;
  std::ofstream(folder / "a.wav") << "";
  const words::TrialTable table =
      words::parse_trials(decode_text(bytes, "trials"), folder / "trials", {}, {});
  for (const words::Sheet& sheet : table.sheets)
    ensure(sheet.stimulus < table.trials.size() && sheet.count > 0, "an answer has no trial");
}

void read_key(const std::string& bytes) {
  const words::AnswerKey key(decode_text(bytes, "key"), "key");
  unless_refused([&] { key.check_answers({"oven", "whales"}, "answers"); });
  key.check_stories(
      {words::make_transcript({{"whales", 0, 1}}, "one"), words::make_transcript({{"bread", 0, 1}}, "two")});
}

void read_list(const std::string& bytes) {
  for (const std::string& word : words::parse_word_list(decode_text(bytes, "list"), "list"))
    ensure(!word.empty(), "not a word");
}

void read_script(const std::string& bytes) {
  const std::string plain = words::make_script(decode_text(bytes, "script"), "script").plain;
  ensure(std::ranges::all_of(plain, [](unsigned char c) { return c < 0x80; }), "not plain");
}

void read_audio(const std::string& bytes) {
  static const TemporaryFolder folder;
  std::ofstream(folder / "sound", std::ios::binary) << bytes;
  const audio::Sound sound = audio::read_sound(folder / "sound", 8000);
  ensure(std::ranges::all_of(sound.samples, [](float sample) { return std::isfinite(sample); }),
         "not finite");
}

}  // namespace
}  // namespace cocktail

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  using namespace cocktail;
  static const auto read =
      std::map<std::string, void (*)(const std::string&)>{
          {"sweep", read_sweep},   {"textgrid", read_times},  {"table", read_times},  {"labels", read_times},
          {"whisper", read_times}, {"answers", read_answers}, {"key", read_key},      {"list", read_list},
          {"script", read_script}, {"audio", read_audio},     {"trials", read_trials}}
          .at(std::getenv("PARSER"));
  log::mute_warnings();
  unless_refused([&] { read({bytes, size}); });
  return 0;
}
