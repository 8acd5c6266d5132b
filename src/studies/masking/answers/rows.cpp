#include "studies/masking/answers/rows.hpp"

#include "stats/correlation.hpp"

namespace cocktail::masking {

void Rows::add(const std::string& name, const std::vector<double>& row, const store::Dimensions& own) const {
  const auto [entry, fresh] = results->arrays.try_emplace(prefix + name, std::vector<double>(), leading);
  store::Array& array = entry->second;
  if (fresh) array.dimensions.insert(array.dimensions.end(), own.begin(), own.end());
  auto& values = std::get<std::vector<double>>(array.values);
  values.insert(values.end(), row.begin(), row.end());
}

void Rows::add_by_word(const std::string& name, const std::vector<double>& values, const Condition& condition,
                       size_t words) const {
  std::vector<double> row(words, stats::kUndefined);
  for (size_t i = 0; i < values.size(); ++i) row[condition.words[i]] = values[i];
  add(name, row, {{"word", words}});
}

void Rows::add_cell(const std::string& name, const Grid& grid, std::optional<size_t> cell,
                    const store::Dimensions& own) const {
  const Point point = grid.point(cell.value_or(0));
  add(name + "_channels", {cell ? static_cast<double>(point.channels) : stats::kUndefined}, own);
  add(name + "_window_ms", {cell ? point.window_ms : stats::kUndefined}, own);
  add(name + "_lc_db", {cell ? point.lc_db : stats::kUndefined}, own);
}

std::vector<std::pair<Condition, Rows>> rows_of(Words words, Sheets sheets, const StrataSettings& strata,
                                                store::Dataset& results) {
  std::vector<std::pair<Condition, Rows>> all;
  const auto add = [&](const std::vector<Condition>& conditions, const char* dimension, const char* prefix) {
    std::vector<std::string> names;
    for (const Condition& condition : conditions) {
      names.push_back(condition.name);
      all.emplace_back(condition, Rows{&results, prefix, {{dimension, conditions.size()}}});
    }
    if (!names.empty()) results.scale(dimension, names);
  };
  add(listening_conditions(words, sheets, strata), "listening", "");
  add(attended_conditions(words, sheets, strata), "attended", "attended_");
  return all;
}

}  // namespace cocktail::masking
