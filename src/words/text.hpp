#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.hpp"

namespace cocktail::words {

/// Decodes a file of up to 64 MiB, and composes its accents (NFC).
std::string read_text(const std::filesystem::path& path);

/// The form in which words are compared: lower case, without punctuation or space at either edge, and with
/// plain letters for ligatures and full-width ones.
std::string normalise(std::string_view word);

std::string_view trim(std::string_view text);

/// A finite number with a decimal point, and nothing else.
std::optional<double> parse_number(std::string_view text);

/// The same with a decimal point or a decimal comma.
std::optional<double> parse_decimal(std::string_view text);

/// Whether a cell is "NA" or another way in which programs write that a value is missing.
bool is_not_available(std::string_view cell);

/// The parts between any of the separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// "answers.csv:12", or the source alone for line 0.
std::string place(std::string_view source, size_t line);

}  // namespace cocktail::words
