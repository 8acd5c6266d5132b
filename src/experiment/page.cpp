#include "experiment/page.hpp"

#include <yaml-cpp/binary.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

#include "core/errors.hpp"

namespace cocktail::experiment {
namespace {

using nlohmann::json;

constexpr std::string_view kHtml =
#include "experiment/page/index.html.inc"
    ;
constexpr std::string_view kStyle =
#include "experiment/page/style.css.inc"
    ;
// The scripts run in this order.
// clang-format off
constexpr std::string_view kScript =
    "\"use strict\";\n\n"
#include "experiment/page/record.js.inc"
#include "experiment/page/session.js.inc"
#include "experiment/page/answers.js.inc"
#include "experiment/page/sound.js.inc"
#include "experiment/page/screen.js.inc"
#include "experiment/page/arrival.js.inc"
#include "experiment/page/equipment.js.inc"
#include "experiment/page/listening.js.inc"
#include "experiment/page/ending.js.inc"
#include "experiment/page/main.js.inc"
    ;
// clang-format on

constexpr std::string_view kOnlineTag = R"(<script type="application/json" id="online">)";

/// 16-bit little-endian samples in base64, one channel after the other.
std::string sound_element(std::string_view name, std::span<const audio::Sound> channels) {
  std::vector<unsigned char> bytes;
  for (const audio::Sound& channel : channels) {
    for (const float sample : channel.samples) {
      const long value = std::lrint(sample * 32768);
      bytes.push_back(value & 0xFF);
      bytes.push_back((value >> 8) & 0xFF);
    }
  }
  return fmt::format("<script type=\"text/plain\" data-channels=\"{}\" id=\"sound-{}\">{}</script>\n",
                     channels.size(), name, YAML::EncodeBase64(bytes.data(), bytes.size()));
}

std::string sound_element(std::string_view name, const audio::Sound& sound) {
  return sound_element(name, std::span(&sound, 1));
}

/// Without a '<', no text of the user's can end the element.
std::string embedded(const json& data) {
  std::string text;
  for (const char c : data.dump(-1, ' ', false, json::error_handler_t::replace))
    text += c == '<' ? "\\u003c" : std::string(1, c);
  return text;
}

/// The page loads nothing, and may reach the network only if it has answers to post.
std::string policy_element(const OnlineSettings& online) {
  return fmt::format(
      R"(<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; )"
      R"(style-src 'unsafe-inline'{}">)",
      online.post_url.empty() ? "" : "; connect-src http: https:");
}

std::string online_element(const OnlineSettings& online) {
  const json data = {{"idParameter", online.id_parameter}, {"numberParameter", online.number_parameter},
                     {"postUrl", online.post_url},         {"completionUrl", online.completion_url},
                     {"declinedUrl", online.declined_url}, {"screenedOutUrl", online.screened_out_url}};
  return fmt::format("{}{}</script>", kOnlineTag, embedded(data));
}

json headphone_design(const HeadphoneSettings& settings, const HeadphoneCheck& check) {
  json design = {
      {"passMark", settings.pass_mark}, {"attempts", settings.attempts}, {"required", settings.required}};
  for (const HeadphoneTrial& trial : check.trials) design["targets"].push_back(trial.target);
  return design;
}

/// The ratio is that of the assigned story to the other, or of story 1 if none is assigned.
json part_design(const Part& part, const Settings& settings) {
  const double tmr_db = settings.stimuli[part.stimulus].tmr_db;
  return {{"stimulus", part.stimulus},
          {"listening", part.listening},
          {"assigned", part.assigned},
          {"tmrDb", part.assigned == 2 ? -tmr_db : tmr_db}};
}

std::string design_element(const Experiment& experiment) {
  const Settings& settings = experiment.settings;
  json design = {{"id", experiment.id},
                 {"seed", std::to_string(settings.seed)},
                 {"title", settings.title},
                 {"rateHz", settings.rate_hz},
                 {"instructions", settings.instructions},
                 {"consent", settings.consent},
                 {"debrief", settings.debrief},
                 {"calibration", settings.calibration_noise ? "noise" : "voice"},
                 {"practice", experiment.practice.checklist.words}};
  if (settings.headphone_check)
    design["headphones"] = headphone_design(*settings.headphone_check, experiment.headphone_check);
  for (const auto& [name, mixture, checklist] : experiment.stimuli) {
    design["stimuli"].push_back({{"name", name}, {"words", checklist.words}, {"topics", checklist.topics}});
  }
  for (const auto& [protocol, parts] : experiment.schedule) {
    json session = {{"protocol", protocol}};
    for (const Part& part : parts) session["parts"].push_back(part_design(part, settings));
    design["schedule"].push_back(session);
  }
  return fmt::format("<script type=\"application/json\" id=\"design\">{}</script>\n", embedded(design));
}

}  // namespace

std::string make_page(const Experiment& experiment) {
  std::string page;
  std::string_view rest = kHtml;
  const auto copy_up_to = [&](std::string_view marker) {
    const size_t found = rest.find(marker);
    ensure(found != std::string_view::npos, "index.html lacks a marker");
    page += rest.substr(0, found);
    rest.remove_prefix(found + marker.size());
  };
  copy_up_to("<!-- policy -->");
  page += policy_element(experiment.settings.online);
  copy_up_to("<!-- style -->");
  page += fmt::format("<style>\n{}</style>", kStyle);
  copy_up_to("<!-- data and script -->");
  page += design_element(experiment);
  page += online_element(experiment.settings.online) + "\n";
  page += sound_element("volume", experiment.volume_check);
  if (experiment.settings.headphone_check) {
    const auto& [example, trials] = experiment.headphone_check;
    page += sound_element("example", example.ears);
    for (size_t index = 0; index < trials.size(); ++index)
      page += sound_element(fmt::format("headphones{}", index), trials[index].ears);
  }
  page += sound_element("practice", experiment.practice.mixture.sum());
  for (size_t index = 0; index < experiment.stimuli.size(); ++index) {
    page += sound_element(std::to_string(index), experiment.stimuli[index].mixture.sum());
  }
  page += fmt::format("<script>\n{}</script>{}", kScript, rest);
  return page;
}

bool has_online_settings(std::string_view page, const OnlineSettings& online) {
  if (page.find(kOnlineTag) == std::string_view::npos) return online == OnlineSettings();
  return page.find(online_element(online)) != std::string_view::npos;
}

}  // namespace cocktail::experiment
