#include "config/document.hpp"

#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <ranges>

#include "config/second_document.hpp"
#include "core/errors.hpp"

namespace cocktail::config {
namespace {

constexpr int kMaxDepth = 32;
constexpr int kMaxValues = 100'000;

[[noreturn]] void refuse_size(std::string_view origin) {
  throw UserError(origin, fmt::format("a sweep may nest {} deep and hold {} values, aliases included",
                                      kMaxDepth, kMaxValues));
}

/// Copies yaml-cpp's graph into a tree.
class Converter {
 public:
  Converter(std::string source, std::filesystem::path base, bool has_lines)
      : source_(std::move(source)), base_(std::move(base)), has_lines_(has_lines) {}

  std::shared_ptr<Node> parse(const std::string& text) {
    try {
      if (const auto second = find_second_document(text))
        throw UserError(origin(*second), "another YAML document starts here; remove the '---'");
      const YAML::Node root = YAML::Load(text);
      return convert(root, root.Mark(), 0);
    } catch (const YAML::DeepRecursion& error) {
      refuse_size(origin(error.mark));
    } catch (const YAML::Exception& error) {
      throw UserError(origin(error.mark),
                      fmt::format("not valid YAML ({}); check brackets, colons and indentation, and look for "
                                  "tabs",
                                  error.msg));
    }
  }

 private:
  std::string origin(const YAML::Mark& mark) const {
    return has_lines_ && !mark.is_null() ? fmt::format("{}:{}", source_, mark.line + 1) : source_;
  }

  std::shared_ptr<Node> convert(const YAML::Node& yaml, const YAML::Mark& mark, int depth) {
    if (depth > kMaxDepth || ++values_ > kMaxValues) refuse_size(origin(mark));
    auto node =
        std::make_shared<Node>(Node{.kind = Node::Kind::kEmpty, .origin = origin(mark), .base = base_});
    if (yaml.IsScalar()) {
      node->kind = Node::Kind::kScalar;
      node->text = yaml.Scalar();
    } else if (yaml.IsSequence()) {
      node->kind = Node::Kind::kList;
      for (const YAML::Node& item : yaml)
        node->children.emplace_back("", convert(item, item.Mark(), depth + 1));
    } else if (yaml.IsMap()) {
      node->kind = Node::Kind::kMap;
      convert_entries(yaml, *node, depth);
    }
    return node;
  }

  void convert_entries(const YAML::Node& yaml, Node& map, int depth) {
    std::map<std::string, std::string> origins;
    decltype(map.children) merged;
    for (const auto& entry : yaml) {
      const auto value = convert(entry.second, entry.first.Mark(), depth + 1);
      const std::string& key = entry.first.Scalar();
      if (const auto [first, fresh] = origins.emplace(key, value->origin); !fresh) {
        throw UserError(value->origin,
                        fmt::format("'{}' is given twice, first at {}; keep one", key, first->second));
      }
      if (key != "<<") {
        map.children.emplace_back(key, value);
      } else {
        merged = value->kind == Node::Kind::kList ? value->children : decltype(merged){{key, value}};
      }
    }
    for (const auto& [unused, source] : merged) {
      if (source->kind != Node::Kind::kMap)
        throw UserError(source->origin, "`<<` takes a map or a list of maps");
      for (const auto& entry : source->children) {
        if (origins.emplace(entry.first, source->origin).second) map.children.push_back(entry);
      }
    }
  }

  std::string source_;
  std::filesystem::path base_;
  bool has_lines_;
  int values_ = 0;
};

bool holds_value(const Node& node) {
  return node.kind != Node::Kind::kAbsent ||
         std::ranges::any_of(node.children, [](const auto& child) { return holds_value(*child.second); });
}

bool is_list_of_maps(const Node& node) {
  return node.kind == Node::Kind::kList && std::ranges::any_of(node.children, [](const auto& item) {
           return item.second->kind == Node::Kind::kMap || is_list_of_maps(*item.second);
         });
}

void emit(const Node& node, YAML::Emitter& out) {
  if (node.kind == Node::Kind::kScalar) {
    out << node.text;
  } else if (node.kind == Node::Kind::kList) {
    out << YAML::Flow << YAML::BeginSeq;
    for (const auto& [key, item] : node.children) emit(*item, out);
    out << YAML::EndSeq;
  } else {
    out << YAML::BeginMap;
    for (const auto& [key, value] : node.children) {
      if (holds_value(*value)) emit(*value, out << YAML::Key << key << YAML::Value);
    }
    out << YAML::EndMap;
  }
}

}  // namespace

std::shared_ptr<Node> Node::entry(std::string_view key) {
  for (const auto& [name, child] : children) {
    if (name == key) return child;
  }
  return children.emplace_back(key, std::make_shared<Node>(Node{.origin = origin, .base = base})).second;
}

std::shared_ptr<Node> parse_document(const std::string& yaml, const std::filesystem::path& file) {
  return Converter(file.string(), std::filesystem::absolute(file).parent_path(), true).parse(yaml);
}

void apply_override(Node& root, std::string_view assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string_view::npos || equals == 0 || equals + 1 == assignment.size()) {
    throw UserError("--set", fmt::format("found '{}'; write KEY=VALUE, such as seed=2", assignment));
  }
  if (std::ranges::count(assignment.substr(0, equals), '.') >= kMaxDepth) refuse_size("--set");
  const std::string text(assignment.substr(equals + 1));
  const Node blank{.origin = "--set", .base = std::filesystem::current_path()};

  Node* node = &root;
  for (const auto part : assignment.substr(0, equals) | std::views::split('.')) {
    if (is_list_of_maps(*node)) {
      const std::string_view list(assignment.begin(), part.begin() - 1);
      throw UserError(
          fmt::format("--set {}", assignment.substr(0, equals)),
          fmt::format("{0} is a list ({1}), so it is unclear which of its items to change; edit the "
                      "file, or give the whole list, as in --set '{0}=[{{...}}, {{...}}]'",
                      list, node->origin));
    }
    // A value or a list of values, such as a grid axis, gives way to its other spelling as a map.
    if (node->kind != Node::Kind::kMap) {
      *node = blank;
      node->kind = Node::Kind::kMap;
    }
    node = node->entry({part.begin(), part.end()}).get();
  }
  *node = blank;
  // Only brackets and quotes call for YAML, so a path may hold '#' or ': '.
  if (std::string_view("[{\"'").find(text[0]) != std::string_view::npos) {
    *node = *Converter(fmt::format("--set {}", assignment.substr(0, equals)), blank.base, false).parse(text);
  } else if (text != "null") {
    node->kind = Node::Kind::kScalar;
    node->text = text;
  }
}

std::string to_yaml(const Node& node) {
  YAML::Emitter out;
  emit(node, out);
  return std::string(out.c_str()) + "\n";
}

}  // namespace cocktail::config
