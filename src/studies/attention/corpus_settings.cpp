#include "studies/attention/corpus_settings.hpp"

#include <algorithm>
#include <regex>

namespace cocktail::attention {
namespace {

using config::Setting;
using Maskers = Scene::Maskers;

constexpr size_t kMaxScenes = 100;

const std::vector<Scene> kScenes = {{"one_talker", Maskers::kAnyone},
                                    {"same_sex", Maskers::kSameSex},
                                    {"different_sex", Maskers::kDifferentSex},
                                    {"two_talkers", Maskers::kAnyone, 2},
                                    {"four_talkers", Maskers::kAnyone, 4},
                                    {"babble", Maskers::kAnyone, 8},
                                    {"noise", Maskers::kNoise}};

/// Folders or, if `may_count`, a number.
TalkerGroup read_group(const Setting& given, bool may_count) {
  TalkerGroup group{given.name()};
  if (!given.given()) return group;
  if (may_count && !given.is_list() && std::regex_match(given.text(), std::regex(R"([-+]?[\d.]*\d)"))) {
    group.count = given.integer({2, 10'000});
  } else {
    for (const Setting& item : given.some_items()) group.folders.push_back(item.path());
  }
  return group;
}

/// One of kScenes by name, or the user's own as {NAME: FOLDER}, or a folder alone, which names its scene.
Scene read_scene(const Setting& item) {
  std::vector<std::string> names(kScenes.size());
  std::ranges::transform(kScenes, names.begin(), &Scene::name);
  if (!item.is_map() && item.text().find('/') == std::string::npos)
    return *std::ranges::find(kScenes, item.choice(names), &Scene::name);
  if (item.is_map() && item.entries().size() != 1)
    item.refuse("needs one name and its folder, as in {traffic: sounds/traffic}");
  const std::filesystem::path folder = (item.is_map() ? item.entries()[0].second : item).path();
  const std::string name =
      item.is_map() ? item.entries()[0].first : std::filesystem::canonical(folder).stem().string();
  if (std::ranges::count(names, name) > 0)
    item.refuse(fmt::format(
        "is named {0}, as a built-in scene is; give it another name, as in {{my_{0}: FOLDER}}", name));
  return {name, Maskers::kRecordings, 1, folder};
}

}  // namespace

std::array<double, 2> read_trim(const Setting& section) {
  const std::vector<Setting> trim = section["trim_s"].items("[0, 0]");
  if (trim.size() != 2) section["trim_s"].refuse("needs two times in seconds, [head, tail]");
  return {trim[0].number({0, 3600}), trim[1].number({0, 3600})};
}

CorpusSettings read_corpus(const Setting& section, const Settings& settings) {
  for (const char* key : {"talkers", "pairs", "enrolment"}) {
    if (section[key].given())
      section[key].refuse("is for a pair of talkers, and cannot go with attention.corpus; remove one");
  }
  const Setting corpus = section["corpus"].allow({"train", "validation", "test", "sex"});
  for (const char* key : {"train", "test"}) {
    if (corpus[key].given() || (key == std::string("train") && !settings.saved.empty())) continue;
    corpus[key].refuse(fmt::format("is missing; name a folder of talkers' folders, as in --set {}=FOLDER",
                                   corpus[key].name()));
  }
  if (settings.validation_clips > 0 && !corpus["validation"].given())
    section["validation_clips"].refuse(
        "needs talkers; set attention.corpus.validation to a folder or a number");
  CorpusSettings read{read_group(corpus["train"], false), read_group(corpus["validation"], true),
                      read_group(corpus["test"], true)};
  if (corpus["sex"].given()) read.sex = corpus["sex"].path();
  read.trim_s = read_trim(section);
  return read;
}

std::vector<Scene> read_scenes(const Setting& section, const std::optional<CorpusSettings>& corpus) {
  const Setting list = section["scenes"];
  if (!list.given()) return {};
  if (!corpus) list.refuse("needs attention.corpus, whose test talkers are the targets and maskers");
  std::vector<Scene> scenes;
  for (const Setting& item : list.items()) {
    Scene scene = read_scene(item);
    if (std::ranges::count(scenes, scene.name, &Scene::name) > 0)
      item.refuse(fmt::format("repeats the scene {}; give each once", scene.name));
    if ((scene.maskers == Maskers::kSameSex || scene.maskers == Maskers::kDifferentSex) && !corpus->sex)
      item.refuse(fmt::format(
          "is {}, which needs the talkers' sex; name a table of talker,sex as attention.corpus.sex",
          scene.name));
    scenes.push_back(std::move(scene));
    if (scenes.size() > kMaxScenes) list.refuse(fmt::format("has more than {} scenes", kMaxScenes));
  }
  return scenes;
}

}  // namespace cocktail::attention
