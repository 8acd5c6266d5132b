// Highway includes this once for each instruction set, so the guard toggles.
#if defined(COCKTAIL_NN_CPU_PRODUCTS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef COCKTAIL_NN_CPU_PRODUCTS_INL
#undef COCKTAIL_NN_CPU_PRODUCTS_INL
#else
#define COCKTAIL_NN_CPU_PRODUCTS_INL
#endif

#include <cstring>

#include "nn/cpu/lookahead.hpp"
#include "nn/cpu/strips-inl.hpp"

HWY_BEFORE_NAMESPACE();
/// The matrix products inside a convolution and its backward pass.
///
/// A (depth × width) matrix of weights is packed as [width / kGroup][depth / kParts][kGroup][kParts]. With
/// two parts, a vector holds 8 columns of two rows, and is multiplied by two neighbouring values broadcast as
/// one.
namespace cocktail::nn::cpu::HWY_NAMESPACE {

/// Products take rows in multiples of this.
inline constexpr int kRowBlock = 4;
/// How many groups of columns fit the registers at once.
inline constexpr int kWidestPanel = kParts == 2 ? 4 : 2;

/// Stacks of row-major matrices, (rows × depth) and (rows × width), and a stack of packed weights for them.
struct Operands {
  int planes;
  int rows;
  int depth;
  int width;
  size_t left_stride;
  size_t right_stride;
  size_t packed_stride;
  Lookahead& lookahead;
};

inline size_t packed_index(int row, int column, int depth) {
  return size_t(column / kGroup) * depth * kGroup + row / kParts * kLanes + column % kGroup * kParts +
         row % kParts;
}

template <class D = Tag>
HWY_INLINE hn::Vec<D> broadcast_parts(const float* from) {
  if constexpr (kParts == 1) {
    return hn::Set(D(), *from);
  } else {
    double both;
    std::memcpy(&both, from, sizeof both);
    return hn::BitCast(D(), hn::Set(hn::Repartition<double, D>(), both));
  }
}

/// One group, with each value repeated for each part.
template <class D = Tag>
HWY_INLINE hn::Vec<D> load_repeated(const float* from) {
  if constexpr (kParts == 1) {
    return hn::LoadU(D(), from);
  } else {
    const auto lanes = hn::IndicesFromVec(D(), hn::ShiftRight<1>(hn::Iota(hn::RebindToSigned<D>(), 0)));
    return hn::TableLookupLanes(hn::ResizeBitCast(D(), hn::LoadU(hn::Half<D>(), from)), lanes);
  }
}

/// Adds up the parts of two accumulators, giving the group of each.
template <class D = Tag>
HWY_INLINE hn::Vec<D> fold(hn::Vec<D> first, hn::Vec<D> second) {
  return hn::Add(hn::ConcatEven(D(), second, first), hn::ConcatOdd(D(), second, first));
}

/// kRowBlock rows of a product, kGroups groups wide. Its groups lie row by row in whole vectors.
template <int kGroups>
struct Block {
  static constexpr int kVectors = kRowBlock * kGroups / kParts;

  /// Stores the block's vector `index`, where row(r) is the place of the block's row r.
  template <class Row>
  HWY_INLINE static void put(Vector value, int index, Row row) {
    const auto place = [&](int group) { return row(group / kGroups) + group % kGroups * kGroup; };
    if constexpr (kGroups % kParts == 0)
      store(value, place(index * kParts));
    else
      store_parts(value, place(index * kParts), place(index * kParts + 1));
  }

  HWY_INLINE void multiply(const float* HWY_RESTRICT values, const float* HWY_RESTRICT weights,
                           ptrdiff_t depth) {
    Vector sums[kRowBlock * kGroups];
    for (Vector& sum : sums) sum = splat(0);
    for (ptrdiff_t k = 0; k < depth; k += kParts) {
      Vector weight[kGroups];
      for (int g = 0; g < kGroups; ++g) weight[g] = load(weights + (g * depth + k) * kGroup);
      for (int r = 0; r < kRowBlock; ++r) {
        const Vector value = broadcast_parts(values + r * depth + k);
        for (int g = 0; g < kGroups; ++g)
          sums[r * kGroups + g] = hn::MulAdd(value, weight[g], sums[r * kGroups + g]);
      }
    }
    for (int i = 0; i < kVectors; ++i)
      vectors[i] = kParts == 1 ? sums[i] : fold(sums[i * kParts], sums[i * kParts + kParts - 1]);
  }

  Vector vectors[kVectors];
};

/// kDepth is the depth where that is so small that loops over it must be unrolled, and otherwise 0.
template <int kGroups, int kDepth>
HWY_NOINLINE void multiply_panel(const Operands& sizes, const float* left, const float* packed,
                                 float* product) {
  const ptrdiff_t depth = kDepth != 0 ? kDepth : sizes.depth;
  const size_t lines = sizes.lookahead.lines_for(kRowBlock * depth * kGroups * kGroup);
  for (ptrdiff_t row = 0; row < sizes.rows; row += kRowBlock) {
    sizes.lookahead.fetch(lines);
    Block<kGroups> block;
    block.multiply(left + row * depth, packed, depth);
    for (int i = 0; i < block.kVectors; ++i)
      block.put(block.vectors[i], i, [&](int r) { return product + (row + r) * sizes.width; });
  }
}

template <int kGroups, int kDepth>
HWY_NOINLINE void multiply_tiles_panel(const Operands& sizes, const float* left, const float* packed,
                                       const Tiles& tiles, int first_column) {
  const ptrdiff_t depth = kDepth != 0 ? kDepth : sizes.depth;
  const size_t lines = sizes.lookahead.lines_for(kRowBlock * depth * kGroups * kGroup);
  for (ptrdiff_t row = 0; row < sizes.rows; row += kRowBlock) {
    Block<kGroups> blocks[kPatch];
    HWY_UNROLL(6)
    for (int plane = 0; plane < kPatch; ++plane) {
      sizes.lookahead.fetch(lines);
      blocks[plane].multiply(left + plane * sizes.left_stride + row * depth,
                             packed + plane * sizes.packed_stride, depth);
    }
    const size_t channels = tiles.channels.all;
    float* starts[kRowBlock];
    for (int r = 0; r < kRowBlock; ++r) starts[r] = tiles[row + r] + first_column;
    HWY_UNROLL(8)
    for (int i = 0; i < Block<kGroups>::kVectors; ++i) {
      Vector in[kPatch];
      Vector out[kTile];
      for (int plane = 0; plane < kPatch; ++plane) in[plane] = blocks[plane].vectors[i];
      PlanesToTile::apply(in, out);
      for (int column = 0; column < kTile; ++column)
        Block<kGroups>::put(out[column], i, [&](int r) { return starts[r] + column * channels; });
    }
  }
}

template <int kGroups, int kDepth>
HWY_NOINLINE void correlate_panel(const Operands& sizes, const float* HWY_RESTRICT left,
                                  const float* HWY_RESTRICT right, float* HWY_RESTRICT packed,
                                  bool accumulate) {
  const int depth = kDepth != 0 ? kDepth : sizes.depth;
  const size_t lines = sizes.lookahead.lines_for(sizes.rows * kRowBlock * kGroups * kLanes);
  for (int plane = 0; plane < sizes.planes; ++plane) {
    for (int k = 0; k < depth; k += kRowBlock * kParts) {
      float* totals = packed + plane * sizes.packed_stride + k * kGroup;
      const auto total = [&](int r, int g) { return totals + g * depth * kGroup + r * kLanes; };
      sizes.lookahead.fetch(lines);
      Vector sums[kRowBlock][kGroups];
      for (int r = 0; r < kRowBlock; ++r) {
        for (int g = 0; g < kGroups; ++g) sums[r][g] = accumulate ? load(total(r, g)) : splat(0);
      }
      const float* left_row = left + plane * sizes.left_stride + k;
      const float* right_row = right + plane * sizes.right_stride;
      for (int row = 0; row < sizes.rows; ++row, left_row += depth, right_row += sizes.width) {
        Vector column[kGroups];
        for (int g = 0; g < kGroups; ++g) column[g] = load_repeated(right_row + g * kGroup);
        for (int r = 0; r < kRowBlock; ++r) {
          const Vector value = broadcast_parts(left_row + r * kParts);
          for (int g = 0; g < kGroups; ++g) sums[r][g] = hn::MulAdd(value, column[g], sums[r][g]);
        }
      }
      for (int r = 0; r < kRowBlock; ++r) {
        for (int g = 0; g < kGroups; ++g) store(sums[r][g], total(r, g));
      }
    }
  }
}

/// Covers the width with panels, widest first, calling body.operator()<groups, fixed depth>(first column).
template <int kGroups = kWidestPanel, class Body>
HWY_INLINE void for_each_panel(const Operands& sizes, Body body, int column = 0) {
  for (; column + kGroups * kGroup <= sizes.width; column += kGroups * kGroup) {
    if (sizes.depth == 8) {
      body.template operator()<kGroups, 8>(column);
    } else if (sizes.depth == 16) {
      body.template operator()<kGroups, 16>(column);
    } else {
      body.template operator()<kGroups, 0>(column);
    }
  }
  if constexpr (kGroups > 1) for_each_panel<kGroups / 2>(sizes, body, column);
}

/// product = left × packed for one plane, with the rows rounded up to kRowBlock.
inline void multiply(const Operands& sizes, const float* left, const float* packed, float* product) {
  for_each_panel(sizes, [&]<int kGroups, int kDepth>(int column) HWY_ATTR {
    multiply_panel<kGroups, kDepth>(sizes, left, packed + column * sizes.depth, product + column);
  });
}

/// The same for a line's kPatch planes, whose products are transformed back into tiles without being stored.
inline void multiply_tiles(const Operands& sizes, const float* left, const float* packed,
                           const Tiles& tiles) {
  for_each_panel(sizes, [&]<int kGroups, int kDepth>(int column) HWY_ATTR {
    multiply_tiles_panel<kGroups, kDepth>(sizes, left, packed + column * sizes.depth, tiles, column);
  });
}

/// packed = leftᵀ × right, or += that.
inline void correlate(const Operands& sizes, const float* left, const float* right, float* packed,
                      bool accumulate) {
  for_each_panel(sizes, [&]<int kGroups, int kDepth>(int column) HWY_ATTR {
    correlate_panel<kGroups, kDepth>(sizes, left, right + column, packed + column * sizes.depth, accumulate);
  });
}

}  // namespace cocktail::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
