#pragma once

#include "models/activations.hpp"
#include "store/dataset.hpp"

namespace cocktail::attention {

/// The output of `cocktail activations`. The user names it, so it may be in the way of a file of theirs.
class ActivationsFile {
 public:
  using Sink = models::ActivationSinks::Sink;

  /// Throws UserError if the path is taken by anything but a file that this class wrote and nobody has
  /// changed since.
  explicit ActivationsFile(std::filesystem::path path);

  /// Writes the small arrays and attributes of a group, with the scales of all its dimensions.
  void add_group(const std::string& group, const store::Dataset& small) { small.publish(writer_, group); }
  /// Adds an array to such a group, and returns what fills it. Its last dimension is time, of which a window
  /// has `columns`.
  Sink add_series(const std::string& group, const std::string& name, const store::Dimensions& dimensions,
                  int64_t columns);
  /// Throws UserError if the disk has no room for those arrays.
  void check_space() const;
  void commit();

 private:
  std::filesystem::path path_;
  store::Writer writer_;
  size_t bytes_ = 0;
};

}  // namespace cocktail::attention
