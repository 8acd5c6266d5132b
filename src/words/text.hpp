#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace cocktail::words {

/// UTF-8 text with "\n" for line ends, from UTF-8 or any Unicode encoding that has a byte-order mark.
/// `source` names the bytes in errors.
std::string decode_text(std::string_view bytes, const std::string& source);

/// The same of a file of up to 64 MiB.
std::string read_text(const std::filesystem::path& path);

/// The form in which words are compared: lower case, without punctuation or space at either edge.
std::string normalise(std::string_view word);

std::string_view trim(std::string_view text);

/// A finite number with a decimal point, and nothing else.
std::optional<double> parse_number(std::string_view text);

/// "answers.csv:12".
std::string place(std::string_view source, size_t line);

}  // namespace cocktail::words
