#include "words/trial_table.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "core/errors.hpp"
#include "core/files.hpp"
#include "words/text.hpp"
#include "words/ticks.hpp"

namespace cocktail::words {
namespace {

namespace fs = std::filesystem;

constexpr double kMaxCount = 1e6;

const Table::Aliases kAliases = {
    {"trial", {"trial_id"}},
    {"listener", {"listener_id", "participant", "participant_id", "subject", "subject_id"}},
    {"listeners", {"n_listeners"}},
    {"heard", {"n_heard", "correct", "n_correct"}},
    {"start_s", {"start_sec", "start_seconds", "start_time", "onset_s", "start", "onset", "begin"}},
    {"end_s", {"end_sec", "end_seconds", "end_time", "offset_s", "stop_s", "end", "offset", "stop"}},
    {"start_ms", {"onset_ms"}},
    {"end_ms", {"offset_ms", "stop_ms"}}};

void check_header(const Table& table, const std::vector<std::string>& strata) {
  const auto refuse = [&](const std::string& problem) { throw UserError(table.source(), problem); };
  if (!table.has("audio") && !(table.has("target") && table.has("masker"))) {
    refuse(
        "has no column named audio, nor both target and masker; name a stereo file under audio, with the "
        "target left and the masker right, or a file under each of target and masker");
  }
  for (const std::string unit : {"s", "ms"}) {
    const std::string start = "start_" + unit, end = "end_" + unit;
    if (table.has(start) == table.has(end)) continue;
    refuse(fmt::format("has the column '{}' but no {}; give both times of the scored word, or rename it",
                       table.headings()[table.index_of(table.has(start) ? start : end)],
                       table.has(start) ? end : start));
  }
  for (const std::string& column : strata) {
    if (table.find(column)) continue;
    refuse(fmt::format("has no column '{}', which masking.strata names; {}", column,
                       suggest(column, table.columns())));
  }
}

/// Takes Windows' backslashes too.
fs::path path_of(const Table& row, std::string_view column) {
  std::string cell(row.text(column));
  std::ranges::replace(cell, '\\', '/');
  return fs::path(row.source()).parent_path() / expand_home(cell);
}

fs::path existing_file(const Table& row, std::string_view column) {
  const fs::path path = path_of(row, column);
  std::error_code error;
  if (fs::is_regular_file(path, error)) return fs::canonical(path);
  row.refuse(fmt::format("{} is '{}', but there is no file {}; paths start from the table's folder", column,
                         row.text(column), path.string()));
}

/// Beside `audio`, the columns target and masker may describe the trial, as with "lagoon" and "babble".
std::vector<fs::path> read_files(const Table& row) {
  if (row.optional("audio").empty() && row.has("target") && row.has("masker"))
    return {existing_file(row, "target"), existing_file(row, "masker")};
  const auto names_file = [&](std::string_view column) {
    std::error_code error;
    return !row.optional(column).empty() && fs::is_regular_file(path_of(row, column), error);
  };
  if (names_file("target") && names_file("masker"))
    row.refuse(
        "names files under audio and also under target and masker; rename the columns that are not meant");
  return {existing_file(row, "audio")};
}

std::optional<std::pair<double, double>> read_times(Table& row) {
  const std::string unit = row.has("start_s") ? "s" : "ms";
  const std::string start = "start_" + unit, end = "end_" + unit;
  const auto blank = [&](const std::string& column) {
    return row.optional(column).empty() || is_not_available(row.optional(column));
  };
  if (blank(start) && blank(end)) return std::nullopt;
  const double first = row.number(start), last = row.number(end);
  if (first < 0 || last <= first) {
    row.refuse(fmt::format("{} is {} and {} is {}; the word must start at 0 or later, and end after that",
                           start, first, end, last));
  }
  const double per_second = unit == "s" ? 1 : 1000;
  return std::pair(first / per_second, last / per_second);
}

/// "3" and "3,0" are one stratum, and so are "F" and "f".
std::string read_stratum(const Table& row, const std::string& column) {
  const std::string_view cell = row.text(row.find(column).value_or(std::string(column)));
  const std::optional<double> number = parse_decimal(cell);
  return number ? fmt::format("{}", *number + 0.0) : ascii_lower(cell);
}

int64_t read_count(Table& row, std::string_view column, double least) {
  const double count = row.number(column);
  if (count != std::round(count) || count < least || count > kMaxCount) {
    row.refuse(fmt::format("{} is '{}'; use a whole number of listeners from {} to {}, and not a share",
                           column, row.text(column), least, kMaxCount));
  }
  return static_cast<int64_t>(count);
}

class TrialReader {
 public:
  TrialReader(const Table& table, const std::vector<std::string>& strata, const Selection& selection)
      : strata_(strata), filter_(selection) {
    if (!table.has("listeners"))
      ticks_.emplace(table, [this](const Table& row) { return filter_.counts(row); }, "trial");
  }

  void add(Table& row) {
    if (!filter_.admit(row)) return;
    Sheet sheet{.listener = row.has("listener") ? std::string(row.text("listener")) : kAllListeners,
                .listening = row.has("listening") ? filter_.listening(row) : kAllListening,
                .presentation = std::string(row.optional("presentation"))};
    const std::string& trial = add_trial(row);
    if (row.has("listener") || row.has("listeners")) refuse_repeat(row, trial, sheet);
    const size_t number = details_.keep(row);
    const auto [heard, listeners] = read_answer(row);
    for (const auto& [tick, count] : {std::pair<uint8_t, int64_t>(1, heard), {0, listeners - heard}}) {
      sheet.heard = {tick};
      sheet.count = count;
      if (count > 0) answers_.push_back({trial, sheet, number});
    }
  }

  TrialTable finish(const Table& table) {
    filter_.finish(table.source());
    if (trials_.empty()) throw UserError(table.source(), "has no trials; add a row for each");
    details_.end_table(table, {"trial", "listener", "listening", "presentation", "listeners", "heard"});
    TrialTable result{.counted = !ticks_};
    std::map<std::string, size_t> indices;
    for (const auto& [name, trial] : trials_) result.trials.push_back(trial);
    std::ranges::stable_sort(result.trials, natural_less, &Trial::name);
    for (const Trial& trial : result.trials) indices.emplace(trial.name, indices.size());
    for (Answer& answer : answers_) answer.sheet.stimulus = indices[answer.trial];
    std::ranges::stable_sort(answers_, {}, [](const Answer& answer) {
      const Sheet& sheet = answer.sheet;
      return std::tie(sheet.listening, sheet.listener, sheet.stimulus, sheet.presentation, sheet.heard[0]);
    });
    std::vector<size_t> rows;
    for (Answer& answer : answers_) {
      result.sheets.push_back(std::move(answer.sheet));
      rows.push_back(answer.row);
    }
    result.details = details_.finish(rows);
    return result;
  }

 private:
  struct Answer {
    std::string trial;
    Sheet sheet;
    size_t row;
  };

  /// Returns its name. All rows of a trial must agree.
  const std::string& add_trial(Table& row) {
    Trial trial{std::string(row.text("trial")), row.line(), read_files(row), read_times(row),
                std::string(row.optional("word"))};
    for (const std::string& column : strata_) trial.stratum.push_back(read_stratum(row, column));
    const Trial& first = trials_.try_emplace(trial.name, trial).first->second;
    if (trial.files != first.files || trial.times_s != first.times_s) {
      row.refuse(
          fmt::format("trial {} has other {} than on line {}; give each sound and word a name of its own "
                      "under trial, the same for all listeners",
                      trial.name, trial.files != first.files ? "files" : "times", first.line));
    }
    if (const auto own = std::ranges::mismatch(trial.stratum, first.stratum).in1;
        own != trial.stratum.end()) {
      row.refuse(
          fmt::format("trial {} has another {} than on line {}; a stratum must be the same in all rows of "
                      "a trial, and conditions of listening belong in the column listening",
                      trial.name, strata_[own - trial.stratum.begin()], first.line));
    }
    return first.name;
  }

  void refuse_repeat(const Table& row, const std::string& trial, const Sheet& sheet) {
    const auto [earlier, fresh] =
        lines_.try_emplace({trial, sheet.listener, sheet.listening, sheet.presentation}, row.line());
    if (fresh) return;
    row.refuse(
        fmt::format("trial {} is answered twice{}, here and on line {}; remove one row, or tell them "
                    "apart in the column presentation or listening",
                    trial, row.has("listener") ? " by listener " + sheet.listener : "", earlier->second));
  }

  /// How many heard it, and out of how many.
  std::pair<int64_t, int64_t> read_answer(Table& row) const {
    if (ticks_) {
      if (parse_decimal(row.optional("heard")) > 1) {
        row.refuse(
            fmt::format("heard is {}; use 1 or 0 for one listener, or add the column listeners for counts",
                        row.text("heard")));
      }
      return {ticks_->read(row)[0].heard, 1};
    }
    const int64_t listeners = read_count(row, "listeners", 1), heard = read_count(row, "heard", 0);
    if (heard > listeners) {
      row.refuse(
          fmt::format("heard is {}, which is more than its {} listeners; give how many of them heard it",
                      heard, listeners));
    }
    return {heard, listeners};
  }

  const std::vector<std::string>& strata_;
  RowFilter filter_;
  /// Empty for counts.
  std::optional<TickReader> ticks_;
  DetailReader details_;
  std::map<std::string, Trial> trials_;
  /// By trial, listener, listening and presentation.
  std::map<std::array<std::string, 4>, size_t> lines_;
  std::vector<Answer> answers_;
};

}  // namespace

TrialTable parse_trials(std::string_view text, const fs::path& source, const std::vector<std::string>& strata,
                        const Selection& selection) {
  std::vector<std::string> required = {"trial", "heard"};
  if (!selection.excluded_listeners.empty()) required.emplace_back("listener");
  if (!selection.presentations.empty()) required.emplace_back("presentation");
  Table row(text, source, required, kAliases);
  check_header(row, strata);
  TrialReader reader(row, strata, selection);
  while (row.next()) reader.add(row);
  return reader.finish(row);
}

}  // namespace cocktail::words
