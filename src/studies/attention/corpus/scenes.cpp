#include "studies/attention/corpus/scenes.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "audio/sound.hpp"
#include "core/errors.hpp"
#include "models/front_end.hpp"
#include "speech/noise.hpp"

namespace cocktail::attention {
namespace {

using Maskers = Scene::Maskers;
using models::kClipSamples;

constexpr int64_t kNoiseClips = 100;
/// Of a scene's own recordings, which is over two hours.
constexpr size_t kMostClips = 2000;

/// Stores sound as a corpus's talker is stored, without its silent clips.
void write_sound(std::span<const float> samples, store::Writer& out) {
  constexpr double kSilentRms = 1e-5;
  std::vector<float> kept;
  for (; samples.size() >= kClipSamples; samples = samples.subspan(kClipSamples)) {
    if (speech::rms_of(samples.first(kClipSamples)) > kSilentRms)
      kept.insert(kept.end(), samples.begin(), samples.begin() + kClipSamples);
  }
  out.array("samples", kept);
  out.attribute("/", "samples", std::ssize(kept));
}

engine::Task noise_task(const PreparedTalkers& test, RandomKey key) {
  const auto run = [key](engine::TaskContext& task) {
    std::vector<std::shared_ptr<const float>> mappings;
    std::vector<std::span<const float>> talkers;
    for (size_t talker = 0; talker < task.input_count("corpus"); ++talker) {
      const store::Reader file = task.input("corpus", talker);
      talkers.emplace_back(mappings.emplace_back(file.map("samples")).get(),
                           file.attribute<int64_t>("/", "samples"));
    }
    write_sound(speech::speech_shaped_noise(talkers, kNoiseClips * kClipSamples, key), task.output());
  };
  return {.name = "attention/corpus/noise",
          .kind = "scene-noise",
          .settings = Fingerprint().add("seed", key.value()),
          .inputs = {{"corpus", tasks_of(test.corpora)}},
          .run = run};
}

engine::Task recordings_task(const Scene& scene, const PreparedTalkers& test, engine::Planner& planner) {
  std::map<std::string, std::filesystem::path> targets;
  for (const Corpus& talker : test.corpora) {
    for (const std::filesystem::path& file : talker.files) targets[planner.input(file)] = file;
  }
  const std::vector<std::filesystem::path> files = audio::find_recordings(scene.recordings);
  Fingerprint settings;
  for (const std::filesystem::path& file : files) {
    settings.add("file", planner.input(file));
    if (const auto same = targets.find(planner.input(file)); same != targets.end())
      throw UserError(file.string(),
                      fmt::format("is a masker, but is also the test recording {}", same->second.string()));
  }
  const auto run = [files](engine::TaskContext& task) {
    std::vector<float> samples;
    for (const std::filesystem::path& file : files) {
      if (samples.size() >= kMostClips * kClipSamples) break;
      std::ranges::copy(audio::read_sound(file, models::kRateHz).samples, std::back_inserter(samples));
    }
    write_sound(std::span(samples).first(std::min(samples.size(), kMostClips * kClipSamples)), task.output());
  };
  return {
      .name = "attention/corpus/" + scene.name, .kind = "scene-recordings", .settings = settings, .run = run};
}

/// Maskers from a sound of the scene's own, which joins the material's inputs.
speech::MixtureTable draw_sounds(const Scene& scene, engine::Task task, RandomKey key,
                                 engine::Planner& planner, Material& material) {
  const int64_t input = std::ssize(material.scene_inputs);
  const engine::TaskId sound = material.scene_inputs.emplace_back(planner.prepare(std::move(task)));
  const int64_t clips = planner.read(sound).attribute<int64_t>("/", "samples") / kClipSamples;
  if (clips == 0)
    throw UserError(scene.recordings.string(),
                    "is silent or too short for a scene, which needs 4 s of sound");
  speech::Deck deck(clips, key);
  speech::MixtureTable maskers{1, std::vector<speech::ClipId>(material.trials.size())};
  for (speech::ClipId& masker : maskers.clips) masker = {input, deck.deal()};
  return maskers;
}

/// A trial's maskers are all different people, and none is its target.
speech::MixtureTable draw_talkers(const Scene& scene, const PreparedTalkers& test,
                                  const speech::MixtureTable& targets, RandomKey key) {
  speech::MixtureTable maskers{scene.count};
  for (size_t trial = 0; trial < targets.size(); ++trial) {
    const int64_t target = targets[trial][0].talker;
    std::vector<int64_t> others = shuffled_indices(test.names.size(), key.child("talkers", trial));
    std::erase_if(others, [&](int64_t other) {
      return other == target ||
             (scene.maskers != Maskers::kAnyone &&
              (test.sexes[other] == test.sexes[target]) != (scene.maskers == Maskers::kSameSex));
    });
    if (others.size() < scene.count) {
      throw UserError("attention.scenes",
                      fmt::format("{} needs {} masking talker{} for the test talker {}, and there are {}; "
                                  "add test talkers, or leave the scene out",
                                  scene.name, scene.count, scene.count == 1 ? "" : "s", test.names[target],
                                  others.size()));
    }
    Random random(key.child("clips", trial));
    for (const int64_t talker : std::span(others).first(scene.count))
      maskers.clips.push_back(test.clips[talker][random.below(test.clips[talker].size())].id);
  }
  return maskers;
}

/// Who the targets and maskers are, and where their clips start.
store::Dataset describe(const PreparedTalkers& test, const Material& material,
                        const engine::Planner& planner) {
  const speech::ClipId nobody{-1, 0};
  const store::Dimension trial{"trial", material.trials.size()};
  const store::Dimension scene{"scene", material.scenes.size()};
  const size_t most = std::ranges::max(material.scenes, {}, &speech::MixtureTable::sources).sources;
  std::vector<std::string> targets, names;
  std::vector<speech::ClipId> clips;
  for (size_t row = 0; row < trial.size; ++row) {
    targets.push_back(test.names[material.scene_targets[row][0].talker]);
    for (const speech::MixtureTable& maskers : material.scenes) {
      std::vector<std::string> talkers;
      for (size_t i = 0; i < most; ++i) {
        const bool is_talker = i < maskers.sources && maskers[row][i].talker < std::ssize(test.names);
        clips.push_back(is_talker ? maskers[row][i] : nobody);
        if (is_talker) talkers.push_back(test.names[clips.back().talker]);
      }
      names.push_back(fmt::to_string(fmt::join(talkers, ",")));
    }
  }
  store::Dataset results;
  describe_clips("target_", material.scene_targets.clips, {trial}, test.corpora, planner, results);
  describe_clips("masker_", clips, {trial, scene, {"masker", most}}, test.corpora, planner, results);
  return results.array("target_talker", targets, {trial}).array("masker_talkers", names, {trial, scene});
}

}  // namespace

void add_scenes(const std::vector<Scene>& scenes, const PreparedTalkers& test, RandomKey key,
                engine::Planner& planner, Material& material) {
  for (size_t first = 0; first < material.trials.clips.size(); first += material.trials.sources) {
    material.scene_targets.clips.push_back(material.trials.clips[first]);
    material.scene_targets.cues.push_back(material.trials.cues[first]);
  }
  material.scene_inputs = material.test_inputs;
  for (const Scene& scene : scenes) {
    const RandomKey own = key.child(scene.name);
    if (scene.maskers == Maskers::kNoise) {
      material.scenes.push_back(draw_sounds(scene, noise_task(test, own), own, planner, material));
    } else if (scene.maskers == Maskers::kRecordings) {
      material.scenes.push_back(
          draw_sounds(scene, recordings_task(scene, test, planner), own, planner, material));
    } else {
      material.scenes.push_back(draw_talkers(scene, test, material.scene_targets, own));
    }
  }
  material.scene_description = describe(test, material, planner);
}

}  // namespace cocktail::attention
