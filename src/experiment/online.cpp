#include "experiment/online.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "core/log.hpp"
#include "core/text.hpp"

namespace cocktail::experiment {
namespace {

using config::Setting;

/// A bare "example.org/save" is refused, since a browser would look for it in the page's own folder.
std::string read_url(const Setting& setting) {
  if (!setting.given()) return "";
  std::string url = setting.text();
  const std::string lower = ascii_lower(url);
  const auto opens = [&](std::string_view start) {
    return lower.starts_with(start) && lower.size() > start.size() && lower[start.size()] != '/';
  };
  const bool has_space = std::ranges::any_of(url, [](unsigned char c) { return c <= ' '; });
  if (has_space || std::ranges::none_of(std::array{"https://", "http://", "/", "./", "../"}, opens)) {
    setting.refuse(
        fmt::format("is '{}'; use an address without spaces that starts with https://, or with ./ or / for "
                    "the page's own server",
                    url));
  }
  return url;
}

std::string read_parameter(const Setting& setting, const std::string& usual) {
  std::string name = setting.text(usual);
  const auto plain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.'; };
  if (name.empty() || !std::ranges::all_of(name, plain))
    setting.refuse(fmt::format("is '{}'; use the parameter's name alone, such as {}", name, usual));
  return name;
}

}  // namespace

OnlineSettings read_online(const Setting& section) {
  section.allow(
      {"id_parameter", "number_parameter", "post_url", "completion_url", "declined_url", "screened_out_url"});
  const OnlineSettings usual;
  OnlineSettings online{
      .id_parameter = read_parameter(section["id_parameter"], usual.id_parameter),
      .number_parameter = read_parameter(section["number_parameter"], usual.number_parameter),
      .post_url = read_url(section["post_url"]),
      .completion_url = read_url(section["completion_url"]),
      .declined_url = read_url(section["declined_url"]),
      .screened_out_url = read_url(section["screened_out_url"])};
  if (online.id_parameter == online.number_parameter) {
    section.refuse(
        fmt::format("takes both the identifier and the number from '{}'; give id_parameter and "
                    "number_parameter different names",
                    online.id_parameter));
  }
  if (ascii_lower(online.post_url).starts_with("http://")) {
    log::warning(
        "online.post_url starts with http://, so answers travel unencrypted, and browsers block the post if "
        "the page comes from https://");
  }
  if (online.post_url.empty() && !online.completion_url.empty()) {
    log::warning(
        "online.completion_url is set without online.post_url, so each listener must download their answers "
        "and send them to you");
  }
  return online;
}

}  // namespace cocktail::experiment
