#include "models/description.hpp"

#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "models/front_end.hpp"

namespace cocktail::models {
namespace {

using nlohmann::json;

/// Format 1 had no description.
constexpr int kFormat = 2;

json front_end() {
  return {{"rate_hz", kRateHz},
          {"window_samples", kStft.window_samples},
          {"hop_samples", kStft.hop_samples},
          {"first_bin", kStft.first_bin},
          {"bins", kBins},
          {"frames", kFrames}};
}

json mel_front_end() {
  return {{"rate_hz", kRateHz},
          {"window_samples", kMelWindowSamples},
          {"hop_samples", kMelHopSamples},
          {"bands", kMelBands},
          {"frames", kFeatureFrames}};
}

json describe(const Variant& variant) {
  json stages = json::array();
  json gated = json::array();
  for (const auto& [channels, frequency, time] : variant.stages) {
    if (!variant.controls.gateless.contains(stages.size())) gated.push_back(stages.size() + 1);
    stages.push_back({channels, frequency, time});
  }
  return {{"type", "res_unet"},
          {"stages", stages},
          {"k", variant.k},
          {"m", variant.m},
          {"skips", variant.controls.skips},
          {"frozen", variant.controls.frozen},
          {"gates", variant.controls.channel_gates ? "channels" : "frequency"},
          {"gated_stages", gated}};
}

json describe(const CueEncoder& encoder) {
  return {{"type", "feature_net"},      {"hidden", encoder.size.hidden},    {"layers", encoder.size.layers},
          {"classes", encoder.classes}, {"embedding_size", kEmbeddingSize}, {"front_end", mel_front_end()}};
}

/// The cue encoders that are part of the network.
json describe(Cue cue) {
  if (cue == Cue::kActivity) return {{"type", "activity"}, {"rms", kVoiceRms}};
  return {{"type", "voice_encoder"}, {"rms", kVoiceRms}, {"embedding_size", kEmbeddingSize}};
}

Variant read_variant(const json& given) {
  Variant variant{.k = given.at("k"),
                  .m = given.at("m"),
                  .controls = {given.at("skips"), given.at("frozen"), given.at("gates") == "channels"}};
  const auto gated = given.at("gated_stages").get<std::set<size_t>>();
  for (const json& row : given.at("stages")) {
    if (!gated.contains(variant.stages.size() + 1)) variant.controls.gateless.insert(variant.stages.size());
    variant.stages.push_back({row.at(0), row.at(1), row.at(2)});
  }
  return variant;
}

Description read_description(const json& given, const std::string& file) {
  if (const int format = given.at("format"); format != kFormat) {
    throw UserError(file,
                    fmt::format("has model format {}, and this program reads up to {}; use a newer cocktail",
                                format, kFormat));
  }
  // What was read is described again, which shows up any field or value that this program does not know.
  const auto require = [&](const char* part, const json& supported) {
    if (given.at(part) == supported) return;
    throw UserError(file, fmt::format("has the {} {}, which this program cannot run; the nearest is {}", part,
                                      given.at(part).dump(), supported.dump()));
  };
  Description description{.talkers = given.at("talkers").get<std::vector<std::string>>()};
  if (given.contains("architecture")) {
    require("architecture", describe(description.variant.emplace(read_variant(given.at("architecture")))));
    require("front_end", front_end());
  }
  const std::string type = given.value("/cue_encoder/type"_json_pointer, "");
  if (description.variant && (type == "activity" || type == "voice_encoder")) {
    description.variant->cue = type == "activity" ? Cue::kActivity : Cue::kEmbedding;
    require("cue_encoder", describe(description.variant->cue));
  } else if (given.contains("cue_encoder")) {
    const json& encoder = given.at("cue_encoder");
    description.cue_encoder = CueEncoder{{encoder.at("hidden"), encoder.at("layers")}, encoder.at("classes")};
    require("cue_encoder", describe(*description.cue_encoder));
  }
  const json& training = given.at("training");
  for (const auto& [key, value] : training.at("settings").items())
    description.settings.emplace_back(key, value.get<std::string>());
  for (const json& span : training.at("spans"))
    description.spans.push_back({span.at("hash"), span.at("start_s"), span.at("end_s")});
  description.heard = training.value("talkers", description.heard);
  return description;
}

}  // namespace

std::string to_json(const Description& description) {
  json settings = json::object();
  for (const auto& [key, value] : description.settings) settings[key] = value;
  json spans = json::array();
  for (const auto& [hash, start_s, end_s] : description.spans)
    spans.push_back({{"hash", hash}, {"start_s", start_s}, {"end_s", end_s}});
  json all = {{"format", kFormat},
              {"talkers", description.talkers},
              {"training", {{"settings", settings}, {"spans", spans}}}};
  if (description.variant) {
    all["architecture"] = describe(*description.variant);
    all["front_end"] = front_end();
    if (description.variant->cue != Cue::kTalker) all["cue_encoder"] = describe(description.variant->cue);
  }
  if (!description.heard.empty()) all["training"]["talkers"] = description.heard;
  if (description.cue_encoder) all["cue_encoder"] = describe(*description.cue_encoder);
  return all.dump();
}

Description parse_description(const std::string& text, const std::string& file) {
  try {
    return read_description(json::parse(text), file);
  } catch (const json::exception& error) {
    throw UserError(file, fmt::format("is damaged: its description cannot be read ({})", error.what()));
  }
}

}  // namespace cocktail::models
