#include "studies/attention/corpus/sexes.hpp"

#include <regex>

#include "core/errors.hpp"
#include "words/table.hpp"
#include "words/text.hpp"

namespace cocktail::attention {
namespace {

std::optional<Sex> sex_named(std::string_view text) {
  const std::string word = ascii_lower(text);
  if (word == "f" || word == "female" || word == "woman") return Sex::kFemale;
  if (word == "m" || word == "male" || word == "man") return Sex::kMale;
  return {};
}

/// A spreadsheet turns the talker 007 into 7, and early releases of VCTK list the folder p225 as 225.
std::string loosely(const std::string& talker) {
  static const std::regex number("p?0*([0-9]+)");
  std::smatch match;
  const std::string lower = ascii_lower(talker);
  return std::regex_match(lower, match, number) ? match.str(1) : lower;
}

}  // namespace

SexLabels::SexLabels(const std::filesystem::path& file) : source_(file.string()) {
  const std::string text = words::read_text(file);
  const words::Table::Aliases aliases = {{"talker", {"speaker", "reader", "id", "name"}},
                                         {"sex", {"gender"}}};
  if (!words::Table::has_header(text, {"talker", "sex"}, aliases)) {
    // "14 | F | train-clean-360 | ..." in LibriSpeech, and "p225  23  F  English ..." in VCTK.
    static const std::regex row(R"(\s*(\w+)(?:\s*\|\s*|\s+\d+\s+)([FM])\b)");
    size_t number = 0;
    for (const std::string_view line : words::split(text, "\n")) {
      ++number;
      const std::string start(line.substr(0, 200));
      if (std::smatch match; std::regex_search(start, match, row, std::regex_constants::match_continuous))
        add(match.str(1), match.str(2), number);
    }
    if (!labels_.empty()) return;
  }
  for (words::Table table(text, source_, {"talker", "sex"}, aliases); table.next();)
    add(table.text("talker"), table.optional("sex"), table.line());
}

void SexLabels::add(std::string_view talker, std::string_view sex, size_t line) {
  const Label& label = labels_.try_emplace(std::string(talker), Label{std::string(sex), line}).first->second;
  if (sex_named(label.text) == sex_named(sex)) return;
  throw UserError(words::place(source_, line),
                  fmt::format("lists {} as '{}', but line {} has '{}'", talker, sex, label.line, label.text));
}

const SexLabels::Label* SexLabels::find(const std::string& talker) const {
  if (const auto exact = labels_.find(talker); exact != labels_.end()) return &exact->second;
  const Label* found = nullptr;
  const std::string sought = loosely(talker);
  for (const auto& [name, label] : labels_) {
    if (loosely(name) != sought) continue;
    if (found != nullptr) return nullptr;
    found = &label;
  }
  return found;
}

Sex SexLabels::of(const std::string& talker) const {
  const Label* label = find(talker);
  if (label == nullptr)
    throw UserError(source_, fmt::format("does not list the test talker {}; add a row", talker));
  if (const std::optional<Sex> sex = sex_named(label->text)) return *sex;
  throw UserError(words::place(source_, label->line),
                  fmt::format("gives the sex of {} as '{}'; use F or M", talker, label->text));
}

}  // namespace cocktail::attention
