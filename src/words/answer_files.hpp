#pragma once

#include <filesystem>
#include <vector>

namespace cocktail::words {

/// A file stands for itself. A folder gives its .csv and .tsv files, and the .txt files that are tables of
/// answers, hidden ones aside. A workbook that was not saved as one of those is a UserError.
std::vector<std::filesystem::path> find_answer_files(const std::filesystem::path& path);

}  // namespace cocktail::words
