#include "experiment/page.hpp"

#include <yaml-cpp/binary.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"

namespace cocktail::experiment {
namespace {

using nlohmann::json;

constexpr std::string_view kHtml =
#include "experiment/page.html.inc"
    ;
constexpr std::string_view kStyle =
#include "experiment/page.css.inc"
    ;
constexpr std::string_view kScript =
#include "experiment/page.js.inc"
    ;

/// 16-bit little-endian samples, in base64.
std::string sound_element(std::string_view name, const audio::Sound& sound) {
  std::vector<unsigned char> bytes(2 * sound.samples.size());
  for (size_t i = 0; i < sound.samples.size(); ++i) {
    const long value = std::lrint(sound.samples[i] * 32768);
    bytes[2 * i] = value & 0xFF;
    bytes[2 * i + 1] = (value >> 8) & 0xFF;
  }
  return fmt::format("<script type=\"text/plain\" id=\"sound-{}\">{}</script>\n", name,
                     YAML::EncodeBase64(bytes.data(), bytes.size()));
}

std::string design_element(const Experiment& experiment) {
  const Settings& settings = experiment.settings;
  json design = {{"id", experiment.id},
                 {"seed", std::to_string(settings.seed)},
                 {"title", settings.title},
                 {"rateHz", settings.rate_hz},
                 {"instructions", settings.instructions},
                 {"practice", experiment.practice.checklist.words}};
  for (const auto& [name, mixture, checklist] : experiment.stimuli) {
    design["stimuli"].push_back({{"name", name}, {"words", checklist.words}, {"topics", checklist.topics}});
  }
  for (const auto& [protocol, parts] : experiment.schedule) {
    json session = {{"protocol", protocol}};
    for (const auto& [stimulus, listening] : parts)
      session["parts"].push_back({{"stimulus", stimulus}, {"listening", listening}});
    design["schedule"].push_back(session);
  }
  // Without a '<', no text of the user's can end the element.
  std::string text;
  for (const char c : design.dump(-1, ' ', false, json::error_handler_t::replace))
    text += c == '<' ? "\\u003c" : std::string(1, c);
  return fmt::format("<script type=\"application/json\" id=\"design\">{}</script>\n", text);
}

}  // namespace

std::string make_page(const Experiment& experiment) {
  std::string page;
  std::string_view rest = kHtml;
  const auto copy_up_to = [&](std::string_view marker) {
    const size_t found = rest.find(marker);
    ensure(found != std::string_view::npos, "page.html lacks a marker");
    page += rest.substr(0, found);
    rest.remove_prefix(found + marker.size());
  };
  copy_up_to("<!-- style -->");
  page += fmt::format("<style>\n{}</style>", kStyle);
  copy_up_to("<!-- data and script -->");
  page += design_element(experiment);
  page += sound_element("volume", experiment.volume_check);
  page += sound_element("practice", experiment.practice.mixture.sum());
  for (size_t index = 0; index < experiment.stimuli.size(); ++index) {
    page += sound_element(std::to_string(index), experiment.stimuli[index].mixture.sum());
  }
  page += fmt::format("<script>\n{}</script>{}", kScript, rest);
  return page;
}

}  // namespace cocktail::experiment
