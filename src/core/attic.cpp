#include "core/attic.hpp"

#include <algorithm>

#include "core/files.hpp"

namespace cocktail {

namespace fs = std::filesystem;

fs::path move_aside(const fs::path& folder, std::vector<std::string> names, fs::path attic) {
  std::erase_if(names, [&](const std::string& name) { return !is_taken(folder / name); });
  while (std::ranges::any_of(names, [&](const std::string& name) { return is_taken(attic / name); }))
    attic += "+";
  // A full disk shows here, before anything has moved.
  for (const std::string& name : names) fs::create_directories((attic / name).parent_path());
  for (const std::string& name : names) move_file(folder / name, attic / name);
  return attic;
}

}  // namespace cocktail
