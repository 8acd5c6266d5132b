#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cocktail::config {

/// One value of a sweep, with aliases expanded, and where it came from.
struct Node {
  enum class Kind { kAbsent, kEmpty, kScalar, kList, kMap };

  Kind kind = Kind::kAbsent;
  std::string text;
  /// A map's entries in the order written. A list's items have empty keys.
  std::vector<std::pair<std::string, std::shared_ptr<Node>>> children;
  /// "sweep.yaml:12" or "--set".
  std::string origin;
  /// What relative paths start from.
  std::filesystem::path base;

  /// The entry under `key`, which is added as absent if there is none.
  std::shared_ptr<Node> entry(std::string_view key);
};

/// Refuses bad syntax, repeated keys, a second document, and nesting or aliases past the limits.
std::shared_ptr<Node> parse_document(const std::string& yaml, const std::filesystem::path& file);

/// Applies "a.b=VALUE". The value `null` removes the key. Refuses a key within a list of maps.
void apply_override(Node& root, std::string_view assignment);

std::string to_yaml(const Node& node);

}  // namespace cocktail::config
