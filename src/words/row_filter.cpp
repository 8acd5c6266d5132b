#include "words/row_filter.hpp"

#include "core/errors.hpp"
#include "core/text.hpp"
#include "words/spelling.hpp"

namespace cocktail::words {
namespace {

void require_known(const std::set<std::string>& named, const std::set<std::string>& known,
                   std::string_view what, const std::string& source) {
  for (const std::string& name : named) {
    if (known.contains(name)) continue;
    throw UserError(source, fmt::format("has no {} '{}', which the sweep names; {}", what, name,
                                        suggest(name, {known.begin(), known.end()})));
  }
}

}  // namespace

bool RowFilter::counts(const Table& row) const {
  return !(row.has("listener") &&
           selection_.excluded_listeners.contains(std::string(row.text("listener")))) &&
         (selection_.presentations.empty() ||
          selection_.presentations.contains(std::string(row.optional("presentation"))));
}

bool RowFilter::admit(const Table& row) {
  listeners_.emplace(row.optional("listener"));
  presentations_.emplace(row.optional("presentation"));
  return counts(row);
}

std::string RowFilter::listening(const Table& row) {
  std::string label = row.label("listening");
  if (label == "undir" || label == "dir") label += "ected";  // The paper calls them UNDIR and DIR.
  listenings_.try_emplace(label, row.source());
  return label;
}

void RowFilter::finish(const std::string& source) const {
  require_known(selection_.excluded_listeners, listeners_, "listener", source);
  require_known(selection_.presentations, presentations_, "presentation", source);
  for (const auto& [label, file] : listenings_) {
    if (label.find_first_of("0123456789") != std::string::npos) continue;  // Numbered on purpose.
    for (const std::string usual : {"undirected", "directed"}) {
      if (label == usual || !listenings_.contains(usual) ||
          !within_edits(letters_of(label), letters_of(usual), 1))
        continue;
      throw UserError(file, fmt::format("listening is '{}' in some rows and '{}' in others; correct it, or "
                                        "give that condition a more distinct name",
                                        label, usual));
    }
  }
}

}  // namespace cocktail::words
