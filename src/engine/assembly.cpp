#include "engine/assembly.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/errors.hpp"

namespace cocktail::engine {
namespace {

using store::Array;
using store::Dataset;
using store::Indices;
using Role = Array::Role;

struct Piece {
  const Array* array;
  /// Where its indices go, for each dimension of the whole. Those beyond the piece's own have a single index.
  std::vector<Indices> indices;
};

template <class T>
std::vector<T> scatter(const std::vector<Piece>& pieces, const store::Dimensions& dimensions, size_t size,
                       const T& gap) {
  std::vector<T> whole(size, gap);
  for (const Piece& piece : pieces) {
    const std::vector<size_t> places = places_of(piece.indices, dimensions);
    std::visit(
        [&]<class Own>(const std::vector<Own>& values) {
          if constexpr (std::is_arithmetic_v<Own> == std::is_arithmetic_v<T>) {
            for (size_t i = 0; i < values.size(); ++i) whole[places[i]] = static_cast<T>(values[i]);
          }
        },
        piece.array->values);
  }
  return whole;
}

Array join(const std::vector<Piece>& pieces, const store::Dimensions& dimensions) {
  const size_t size = cells_of(dimensions);
  size_t filled = 0;
  const Array* widest = pieces[0].array;
  for (const Piece& piece : pieces) {
    filled += size_of(piece.array->values);
    if (piece.array->values.index() > widest->values.index()) widest = piece.array;
  }
  Values values = std::visit(
      [&]<class T>(const std::vector<T>&) -> Values {
        if constexpr (std::is_floating_point_v<T>) {
          return scatter<T>(pieces, dimensions, size, NAN);
        } else if (std::is_integral_v<T> && filled < size) {
          return scatter<double>(pieces, dimensions, size, NAN);
        } else {
          return scatter<T>(pieces, dimensions, size, T());
        }
      },
      widest->values);
  return {std::move(values), dimensions, widest->units, widest->role};
}

/// The labels that any point has, and where each point's own lie among them.
struct JoinedScale {
  Array scale;
  std::vector<Indices> indices;
};

/// Numbers are sorted, unless all points agree. A label that one scale has twice, as a word of two stimuli,
/// stays two labels.
template <class T>
JoinedScale join_scales(const std::string& name, const std::vector<Dataset>& points) {
  using Label = std::pair<T, int>;
  JoinedScale joined;
  std::vector<std::vector<Label>> own(points.size());
  std::vector<Label> all;
  std::map<Label, size_t> places;
  bool agree = true;
  for (size_t point = 0; point < points.size(); ++point) {
    if (!points[point].has(name)) continue;
    joined.scale.units = points[point].arrays.at(name).units;
    std::map<T, int> seen;
    for (const T& label : points[point].values<T>(name)) own[point].emplace_back(label, seen[label]++);
    agree = agree && (all.empty() || all == own[point]);
    for (const Label& label : own[point]) {
      if (places.emplace(label, 0).second) all.push_back(label);
    }
  }
  if (std::is_arithmetic_v<T> && !agree) std::ranges::sort(all);
  std::vector<T> labels;
  for (const Label& label : all) {
    places[label] = labels.size();
    labels.push_back(label.first);
  }
  for (const std::vector<Label>& point : own) {
    Indices& indices = joined.indices.emplace_back();
    for (const Label& label : point) indices.push_back(places[label]);
  }
  joined.scale = {std::move(labels), {{name, all.size()}}, joined.scale.units, Role::kScale};
  return joined;
}

}  // namespace

Dataset assemble_parts(const std::vector<std::pair<Dataset, Place>>& parts) {
  Dataset whole;
  std::map<std::string, std::vector<Piece>> pieces;
  std::map<std::string, std::vector<std::string>> dimensions;
  std::map<std::string, size_t> lengths;
  for (const auto& [part, place] : parts) {
    for (const auto& [name, array] : part.arrays) {
      if (array.role != Role::kData) {
        whole.arrays.emplace(name, array);
        continue;
      }
      Piece& piece = pieces[name].emplace_back(Piece{&array});
      std::vector<std::string>& names = dimensions[name] = {};
      const auto add = [&](const std::string& dimension, size_t first, size_t count) {
        names.push_back(dimension);
        piece.indices.push_back(store::run_of(first, count));
        lengths[dimension] = std::max(lengths[dimension], first + count);
      };
      for (const auto& [dimension, size] : array.dimensions)
        add(dimension, place.offsets.contains(dimension) ? place.offsets.at(dimension) : 0, size);
      for (const auto& [dimension, index] : place.added) add(dimension, index, 1);
    }
  }
  for (auto& [dimension, length] : lengths) {
    if (!whole.has(dimension)) whole.index_scale(dimension, length);
    const size_t labels = size_of(whole.arrays.at(dimension).values);
    ensure(labels >= length, "an array goes beyond the scale " + dimension);
    length = labels;
  }
  for (const auto& [name, own] : pieces) {
    store::Dimensions sizes;
    for (const std::string& dimension : dimensions[name]) sizes.push_back({dimension, lengths[dimension]});
    whole.put(name, join(own, sizes));
  }
  return whole;
}

void number_differing_scales(std::span<const Axis> grid, std::vector<Dataset>& points) {
  std::map<std::string, const Values*> firsts;
  std::set<std::string> differing;
  for (const Dataset& point : points) {
    for (const auto& [name, array] : point.arrays) {
      if (array.role != Role::kScale || !std::holds_alternative<std::vector<double>>(array.values)) continue;
      if (*firsts.try_emplace(name, &array.values).first->second != array.values) differing.insert(name);
    }
  }
  for (const Axis& axis : grid) differing.erase(axis.name);
  for (Dataset& point : points) {
    for (const std::string& name : differing) {
      if (!point.has(name)) continue;
      Array labels = point.arrays.at(name);
      labels.role = Role::kData;
      point.index_scale(name, size_of(labels.values)).put(name + "_label", std::move(labels));
    }
  }
}

Dataset stack_points(std::span<const Axis> grid, const std::vector<Dataset>& points,
                     const std::map<std::string, std::vector<std::string>>& origins) {
  std::map<std::string, JoinedScale> scales;
  for (const Dataset& point : points) {
    for (const auto& [name, array] : point.arrays) {
      if (array.role != Role::kScale || scales.contains(name)) continue;
      scales[name] = std::visit([&]<class T>(const std::vector<T>&) { return join_scales<T>(name, points); },
                                array.values);
    }
  }
  Dataset whole;
  for (const auto& [name, joined] : scales) whole.put(name, joined.scale);

  for (const auto& [name, identities] : origins) {
    const Dependence dependence(grid, identities);
    std::vector<Piece> pieces;
    for (const size_t point : dependence.points) {
      if (!points[point].has(name)) continue;
      Piece& piece = pieces.emplace_back(Piece{&points[point].arrays.at(name)});
      for (const auto& [dimension, size] : piece.array->dimensions)
        piece.indices.push_back(scales.at(dimension).indices[point]);
      const std::vector<size_t> indices = indices_of(point, grid);
      for (const size_t axis : dependence.axes) piece.indices.push_back({indices[axis]});
    }
    if (pieces.empty()) continue;
    store::Dimensions dimensions = pieces[0].array->dimensions;
    for (auto& [dimension, size] : dimensions) size = size_of(scales.at(dimension).scale.values);
    for (const size_t axis : dependence.axes) dimensions.push_back({grid[axis].name, grid[axis].size()});
    whole.put(name, join(pieces, dimensions));
  }
  // A study may record a setting's value under its own name, which the axis then takes over.
  for (const Axis& axis : grid) {
    ensure(!whole.has(axis.name) || whole.arrays.at(axis.name).role != Role::kData,
           axis.name + " is not reserved");
    const std::string units = whole.has(axis.name) ? whole.arrays.at(axis.name).units : "";
    whole.put(axis.name, {axis.labels, {{axis.name, axis.size()}}, units, Role::kScale});
  }
  return whole;
}

}  // namespace cocktail::engine
