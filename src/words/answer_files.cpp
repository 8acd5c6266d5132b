#include "words/answer_files.hpp"

#include <algorithm>
#include <set>

#include "core/errors.hpp"
#include "core/log.hpp"
#include "words/answer_key.hpp"
#include "words/table.hpp"
#include "words/text.hpp"

namespace cocktail::words {
namespace {

namespace fs = std::filesystem;

std::string extension_of(const fs::path& file) { return ascii_lower(file.extension().string()); }

/// Spreadsheets give tab-separated tables the ending .txt, which notes have too.
bool holds_answers(const fs::path& file) {
  const std::string extension = extension_of(file);
  if (extension != ".txt") return extension == ".csv" || extension == ".tsv";
  return Table::has_header(read_text(file), {"listener", "listening"});
}

void leave_out(const fs::path& file, const std::vector<fs::path>& tables) {
  static const std::set<std::string> workbooks = {".xlsx", ".xlsm", ".xls", ".ods", ".numbers"};
  const auto stem_of = [](const fs::path& path) { return path.stem(); };
  if (!workbooks.contains(extension_of(file))) {
    log::warning(fmt::format("{} is not a table of answers, so none are read from it", file.string()));
  } else if (std::ranges::count(tables, file.stem(), stem_of) == 0) {
    throw UserError(
        file.string(),
        "is a workbook, whose answers would be left out; save it as CSV under the same name, or move "
        "it out of the folder");
  }
}

}  // namespace

std::vector<fs::path> find_answer_files(const fs::path& path) {
  if (!fs::is_directory(path)) return {path};
  std::vector<fs::path> tables;
  std::vector<fs::path> others;
  std::error_code error;
  for (const fs::path& entry : fs::directory_iterator(path, error)) {
    const std::string name = entry.filename().string();
    if (name.starts_with('.') || name.starts_with("~$")) continue;  // The latter is Excel's lock.
    if (name == AnswerKey::kFileName && AnswerKey::is_one(read_text(entry))) continue;
    (holds_answers(entry) ? tables : others).push_back(entry);
  }
  if (error) throw UserError(path.string(), "cannot be read: " + error.message());
  for (const fs::path& file : others) leave_out(file, tables);
  if (tables.empty()) throw UserError(path.string(), "holds no answers; add .csv or .tsv files");
  std::ranges::sort(tables);
  return tables;
}

}  // namespace cocktail::words
