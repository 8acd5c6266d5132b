#include "experiment/lab.hpp"

#include <yaml-cpp/emitter.h>

#include <algorithm>

#include "audio/output.hpp"
#include "core/attic.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"
#include "core/log.hpp"
#include "experiment/page.hpp"
#include "words/text.hpp"
#include "words/textgrid_writer.hpp"

namespace cocktail::experiment {
namespace {

namespace fs = std::filesystem;
using words::in_quotes;

constexpr auto kIdFile = "experiment.id";
/// The id comes last, so that an interrupted move is taken up again.
constexpr std::array kOurs = {"index.html", "masking.yaml", "schedule.csv", "pauses.csv", "stimuli", kIdFile};
constexpr size_t kListenersShown = 24;
/// Without it, Excel misreads UTF-8.
constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

std::string in_yaml(const std::string& text) {
  YAML::Emitter out;
  out << YAML::DoubleQuoted << text;
  return out.c_str();
}

std::string masking_sweep(const Experiment& experiment) {
  std::string text = fmt::format(
      "# Put the listeners' files in answers/, then: cocktail run masking.yaml --out results\n"
      "seed: {}\nmasking:\n  responses: answers\n  # Answers from another experiment's page are refused.\n"
      "  experiment: {}\n  stimuli:\n",
      experiment.settings.seed, experiment.id);
  for (const Stimulus& stimulus : experiment.stimuli) {
    text += fmt::format("    {}:\n", in_yaml(stimulus.name));
    for (const int story : {1, 2}) {
      const std::string stem = fmt::format("stimuli/{}/story{}", stimulus.name, story);
      text += fmt::format("      - {{audio: {}, words: {}}}\n", in_yaml(stem + ".wav"),
                          in_yaml(stem + ".TextGrid"));
    }
  }
  const auto spoken = [](const StimulusSettings& stimulus) {
    return std::ranges::any_of(stimulus.stories, &story::Source::spoken);
  };
  if (std::ranges::any_of(experiment.settings.stimuli, spoken)) text += "  synthetic_voices: true\n";
  const auto unequal = [](const StimulusSettings& stimulus) { return stimulus.tmr_db != 0; };
  if (std::ranges::any_of(experiment.settings.stimuli, unequal))
    text += "  # The stories keep the levels at which listeners heard them.\n  levels: recorded\n";
  return text;
}

std::string schedule_table(const Experiment& experiment) {
  const bool assigns = experiment.settings.follow != Follow::kChosen;
  std::string text = fmt::format("{}listener,protocol,part,listening,stimulus{}\n", kByteOrderMark,
                                 assigns ? ",assigned" : "");
  const size_t cycle = experiment.schedule.size();
  for (size_t listener = 0; listener < kListenersShown || listener % cycle != 0; ++listener) {
    const auto& [protocol, parts] = experiment.schedule[listener % cycle];
    for (size_t part = 0; part < parts.size(); ++part) {
      const auto& [stimulus, listening, assigned] = parts[part];
      text += fmt::format("{},{},{},{},{}", listener + 1, protocol, part + 1, listening,
                          in_quotes(experiment.stimuli[stimulus].name));
      if (assigns) text += assigned == 0 ? "," : fmt::format(",{}", assigned);
      text += '\n';
    }
  }
  return text;
}

std::string pause_table(const Experiment& experiment) {
  std::string text =
      fmt::format("{}stimulus,when,coincidence,alone_s,tail_s,breaks,shared_breaks\n", kByteOrderMark);
  for (const auto& [name, mixture, checklist] : experiment.stimuli) {
    for (const auto& [when, figures] :
         {std::pair("before", mixture.before), std::pair("after", mixture.after)}) {
      text += fmt::format("{},{},{:.4f},{:.3f},{:.3f},{},{}\n", in_quotes(name), when, figures.shared,
                          figures.alone_s, figures.tail_s, figures.breaks, figures.shared_breaks);
    }
  }
  return text;
}

std::string answer_key(const Stimulus& stimulus) {
  std::string text = fmt::format("{}word,story,occurrences\n", kByteOrderMark);
  words::Concordance occurrences = words::concordance(stimulus.transcripts());
  for (const std::string& word : stimulus.checklist.words) {
    const auto& [first, second] = occurrences[word];
    const size_t count = first.size() + second.size();
    text += fmt::format("{},{},{}\n", in_quotes(word),
                        count == 0      ? "foil"
                        : first.empty() ? "2"
                                        : "1",
                        count);
  }
  return text;
}

bool holds_answers(const fs::path& folder) {
  return fs::is_directory(folder) &&
         std::ranges::any_of(fs::directory_iterator(folder),
                             [](const fs::path& file) { return !file.filename().string().starts_with('.'); });
}

/// Leaves the folder marked as this experiment's, with no files of another.
void claim(const fs::path& folder, const std::string& id) {
  const bool marked = fs::exists(folder / kIdFile);
  const std::string earlier = marked ? words::normalise(words::read_text(folder / kIdFile)) : "";
  if (earlier == id) return;
  if (marked && holds_answers(folder / "answers")) {
    throw UserError(
        folder.string(),
        "holds answers to an experiment with other stimuli or settings, so nothing was changed; give "
        "--out a new folder");
  }
  if (marked) {
    const fs::path attic =
        move_aside(folder, {kOurs.begin(), kOurs.end()}, folder / kAttic / fs::path(earlier).filename());
    log::warning(
        fmt::format("{} held a different experiment, which is now in {}; stop using copies of its page",
                    folder.string(), attic.string()));
  }
  for (const char* name : kOurs) {
    if (!fs::exists(folder / name)) continue;
    throw UserError(
        (folder / name).string(),
        fmt::format("is in the way, and no {} says that this command wrote it; give --out a new folder",
                    kIdFile));
  }
  write_file(folder / kIdFile, id + "\n");
}

/// A page that was kept would go on sending answers to the old address.
void retire_outdated_page(const Experiment& experiment, const fs::path& folder) {
  const fs::path page = folder / "index.html";
  if (!fs::exists(page) ||
      has_online_settings(read_file(page, fs::file_size(page)), experiment.settings.online))
    return;
  const fs::path attic = move_aside(folder, {"index.html"}, folder / kAttic / experiment.id);
  log::warning(fmt::format(
      "{} had other `online` settings, and is written afresh; replace your copies of it, and take "
      "any edits over from {}",
      page.string(), (attic / "index.html").string()));
}

void write_files(const Experiment& experiment, const fs::path& folder) {
  const auto add_text = [](const fs::path& path, const std::string& text) {
    if (!fs::exists(path)) {
      write_file(path, text);
    } else if (fs::file_size(path) != text.size() || read_file(path, text.size()) != text) {
      log::info(
          fmt::format("{} was changed, and is kept; remove it to have it written afresh", path.string()));
    }
  };
  const auto add_sound = [](const fs::path& path, const audio::Sound& sound) {
    if (!fs::exists(path)) {
      audio::write_wav(path, sound);
    } else if (audio::read_sound(path, sound.rate_hz).samples != sound.samples) {
      throw UserError(path.string(),
                      "is not the sound that the page plays; remove it to have it written afresh");
    }
  };
  for (const Stimulus& stimulus : experiment.stimuli) {
    const fs::path own = folder / "stimuli" / stimulus.name;
    for (const int number : {1, 2}) {
      const Story& story = stimulus.mixture.stories[number - 1];
      add_sound(own / fmt::format("story{}.wav", number), story.sound);
      add_text(own / fmt::format("story{}.TextGrid", number),
               words::format_textgrid({{"words", story.transcript.words}}, story.sound.seconds()));
    }
    add_sound(own / "mixture.wav", stimulus.mixture.sum());
    add_text(own / "checklist.csv", answer_key(stimulus));
  }
  if (experiment.settings.calibration_noise)
    add_sound(folder / "stimuli" / "calibration.wav", experiment.volume_check);
  add_text(folder / "pauses.csv", pause_table(experiment));
  add_text(folder / "schedule.csv", schedule_table(experiment));
  add_text(folder / "masking.yaml", masking_sweep(experiment));
  fs::create_directories(folder / "answers");
  add_text(folder / "index.html", make_page(experiment));
}

}  // namespace

void write_lab(const Experiment& experiment, const fs::path& folder) {
  try {
    claim(folder, experiment.id);
    retire_outdated_page(experiment, folder);
    write_files(experiment, folder);
  } catch (const std::system_error& error) {
    throw UserError(folder.string(), "cannot be written: " + error.code().message());
  }
}

}  // namespace cocktail::experiment
