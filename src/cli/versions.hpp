#pragma once

#include <string>

namespace cocktail::cli {

std::string code_version();
/// One library a line.
std::string library_versions();

}  // namespace cocktail::cli
