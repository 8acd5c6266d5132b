#include "studies/masking/trials/trial_sounds.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "audio/channels.hpp"
#include "core/errors.hpp"
#include "speech/mending.hpp"
#include "words/text.hpp"

namespace cocktail::masking {
namespace {

namespace fs = std::filesystem;
using words::Trial;

/// A set is full with this many pairs, or this many bytes of targets.
constexpr size_t kPairsPerSet = 64;
constexpr uintmax_t kBytesPerSet = 32 << 20;
/// A target and a masker that correlate more than this are one sound.
constexpr double kSameSound = 0.98;

/// Gives the user's errors the row of the trial that they are met in.
template <class Work>
auto in_row(const Trial& trial, const std::string& table, Work work) {
  try {
    return work();
  } catch (const UserError& error) {
    throw UserError(words::place(table, trial.line), fmt::format("trial {}: {}", trial.name, error.what()));
  }
}

/// Reads targets and maskers. A masker that one trial after another uses is decoded once.
class PairReader {
 public:
  std::array<audio::Sound, 2> read(std::span<const fs::path> files) {
    std::array sounds = files.size() == 1 ? split(files[0]) : join(files[0], files[1]);
    // An offset cannot be heard. Clicks were, so they stay.
    for (audio::Sound& sound : sounds) speech::remove_offset(sound);
    const std::vector<float>&target = sounds[0].samples, &masker = sounds[1].samples;
    const double energy = energy_of(target);
    if (energy == 0) {
      throw UserError(files[0].string(), files.size() == 1
                                             ? "has a silent left channel, where the target belongs"
                                             : "is silent");
    }
    const double product = std::inner_product(target.begin(), target.end(), masker.begin(), 0.0);
    if (product * product > kSameSound * kSameSound * energy * energy_of(masker)) {
      throw UserError(
          files.back().string(),
          "gives the same sound as target and as masker; give the two apart, and not their mixture");
    }
    return sounds;
  }

 private:
  static std::array<audio::Sound, 2> split(const fs::path& file) {
    std::vector<audio::Sound> channels = audio::read_channels(file, kRateHz);
    if (channels.size() == 2) return {std::move(channels[0]), std::move(channels[1])};
    throw UserError(
        file.string(),
        fmt::format("{}, but a file under audio must be stereo, with the target left and the masker "
                    "right; or give two files, under target and masker",
                    channels.size() == 1 ? "is mono" : fmt::format("has {} channels", channels.size())));
  }

  std::array<audio::Sound, 2> join(const fs::path& target, const fs::path& masker) {
    if (masker != masker_file_) masker_ = audio::read_sound(masker, kRateHz);
    masker_file_ = masker;
    std::array sounds = {audio::read_sound(target, kRateHz), audio::Sound{.rate_hz = kRateHz}};
    std::vector<float>& samples = sounds[1].samples;
    samples.resize(sounds[0].samples.size());
    std::copy_n(masker_.samples.begin(), std::min(samples.size(), masker_.samples.size()), samples.begin());
    return sounds;
  }

  fs::path masker_file_;
  audio::Sound masker_;
};

/// `samples` holds each target and then its masker.
void write_pairs(std::span<const Trial> trials, const std::string& table, store::Writer& file) {
  PairReader reader;
  std::vector<float> samples;
  std::vector<int64_t> lengths;
  std::vector<double> energies;
  for (const Trial& trial : trials) {
    const auto [target, masker] = in_row(trial, table, [&] { return reader.read(trial.files); });
    samples.insert(samples.end(), target.samples.begin(), target.samples.end());
    samples.insert(samples.end(), masker.samples.begin(), masker.samples.end());
    lengths.push_back(std::ssize(target.samples));
    energies.push_back((energy_of(target.samples) + energy_of(masker.samples)) / 2);
  }
  file.array("samples", samples);
  file.array("lengths", lengths);
  file.array("energies", energies);
}

/// Both recordings of a pair get its mean energy, and so one gain.
std::vector<Pair> open_pairs(const store::Reader& file) {
  const std::shared_ptr<const float> mapping = file.map("samples");
  const auto energies = file.array<double>("energies");
  std::vector<Pair> pairs;
  const float* next = mapping.get();
  for (const size_t length : file.array<int64_t>("lengths")) {
    const double energy = energies[pairs.size()];
    for (Recording& recording : pairs.emplace_back()) {
      recording = {.samples = {next, length}, .energy = energy, .owner = mapping};
      next += length;
    }
  }
  return pairs;
}

/// `trials` has the first trial of each pair. The task keeps a copy, since ranks that share the decoding run
/// it after planning has been abandoned.
engine::Task decoding_task(engine::Planner& planner, const std::string& set, const std::vector<Trial>& trials,
                           const std::string& table) {
  engine::Task task{
      .name = fmt::format("masking/{}/sounds", set),
      .kind = "masking-trials",
      .run = [trials, table](engine::TaskContext& context) { write_pairs(trials, table, context.output()); }};
  for (const Trial& trial : trials) {
    std::vector<std::string> hashes;
    hashes.reserve(trial.files.size());
    for (const fs::path& file : trial.files)
      hashes.push_back(in_row(trial, table, [&] { return planner.input(file); }));
    task.settings.add("files", hashes);
  }
  return task;
}

}  // namespace

Sounds prepare_trial_sounds(engine::Planner& planner, std::span<const Trial> trials,
                            const std::string& table) {
  Sounds sounds;
  std::vector<std::vector<Trial>> sets(1);
  uintmax_t bytes = 0;
  for (const Trial& trial : trials) {
    size_t pair = std::ranges::find(sets.back(), trial.files, &Trial::files) - sets.back().begin();
    if (pair == sets.back().size()) {
      if (pair == kPairsPerSet || bytes > kBytesPerSet) {
        sets.emplace_back();
        pair = bytes = 0;
      }
      sets.back().push_back(trial);
      bytes += fs::file_size(trial.files[0]);
    }
    sounds.places.push_back({sets.size() - 1, pair});
  }
  std::vector<engine::Task> tasks;
  for (const std::vector<Trial>& firsts : sets) {
    sounds.sets.push_back({.name = fmt::format("trials{}", tasks.size() + 1), .noise = "trials"});
    tasks.push_back(decoding_task(planner, sounds.sets.back().name, firsts, table));
  }
  const std::vector<engine::TaskId> ids = planner.prepare_all(std::move(tasks));
  for (size_t set = 0; set < ids.size(); ++set) {
    sounds.sets[set].tasks.fill(ids[set]);
    sounds.sets[set].pairs = open_pairs(planner.read(ids[set]));
  }
  return sounds;
}

}  // namespace cocktail::masking
