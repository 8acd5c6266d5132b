#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "words/details.hpp"
#include "words/row_filter.hpp"

namespace cocktail::words {

/// What one listener ticked after one presentation of a stimulus.
struct Sheet {
  std::string listener;
  std::string listening;
  size_t stimulus = 0;
  /// The story that the listener followed, 1 or 2, or 0 for neither.
  int attended = 0;
  /// 0 or 1 for each word of the stimulus's checklist.
  std::vector<uint8_t> heard;
  std::string presentation;
  /// How many listeners it stands for, where a table gives only their number.
  int64_t count = 1;
};

struct Answers {
  /// Each stimulus's listed words, foils included, normalised and sorted.
  std::vector<std::vector<std::string>> checklists;
  /// In an order that does not depend on that of the rows.
  std::vector<Sheet> sheets;
  Details details;
};

/// Collects tables with the columns listener and listening, and perhaps stimulus, presentation and attended,
/// beside the ticks that TickReader reads. The listening page adds protocol, experiment and session.
class AnswerReader {
 public:
  AnswerReader(const std::vector<std::string>& stimuli, Selection selection);

  void add(std::string_view text, const std::string& source);
  /// Refuses answers with rows missing. `source` names all that was added.
  Answers finish(const std::string& source) const;

 private:
  struct Rows {
    std::string source;
    int attended = 0;
    std::string protocol;
    std::string session;
    std::map<std::string, uint8_t> heard;
    /// Each word's row in `details_`.
    std::map<std::string, size_t> numbers;
  };
  /// Listening, listener, stimulus and presentation.
  using Key = std::tuple<std::string, std::string, size_t, std::string>;

  size_t stimulus_of(const Table& row) const;
  std::string describe(const Key& key) const;
  void check_origin(const Table& row, const std::string& source);
  [[noreturn]] void refuse_repeat(const Table& row, const std::string& word, const Key& key) const;
  void check_stimuli(const std::string& source) const;
  void check_complete(const Key& key, const Rows& rows) const;
  void warn_of_unequal_presentations() const;

  std::vector<std::string> stimuli_;
  RowFilter filter_;
  DetailReader details_;
  /// The listener and file of each session.
  std::map<std::string, std::pair<std::string, std::string>, std::less<>> sessions_;
  std::map<Key, Rows> sheets_;
  /// For each stimulus, where each word is first listed.
  std::vector<std::map<std::string, std::string>> listed_;
};

}  // namespace cocktail::words
