// Highway includes this once for each instruction set, so the guard toggles.
#if defined(COCKTAIL_NN_CPU_PACKING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef COCKTAIL_NN_CPU_PACKING_INL
#undef COCKTAIL_NN_CPU_PACKING_INL
#else
#define COCKTAIL_NN_CPU_PACKING_INL
#endif

#include "nn/cpu/products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cocktail::nn::cpu::HWY_NAMESPACE {

/// An odd number of cache lines, so that the planes of a stack fall in different cache sets.
inline size_t stride_for(size_t floats) { return ((floats + 15) / 16 | 1) * 16; }

/// A filter as the products use it: (depth × width) matrices, one for a 1×1 filter and Winograd's 36 for a
/// 3×3. For the backward pass it is mirrored and transposed. They may hold just a slice of the columns.
class Packing {
 public:
  Packing(const FilterView<float>& filter, bool backward, Channels columns)
      : depth(backward ? filter.out : filter.in),
        width(static_cast<int>(columns.count)),
        columns(columns),
        planes(filter.taps == 1 ? 1 : kPlanes),
        matrix(size_t(depth) * width),
        packed_stride(stride_for(matrix)),
        filter_(filter),
        backward_(backward) {}

  /// Packs one group of columns as `planes` matrices, `packed_stride` apart.
  void pack(int column, float* packed) const {
    for (int row = 0; row < depth; row += kParts) {
      float* to = packed + packed_index(row, column, depth);
      if (planes == 1) {
        store(gather_weights(0, row, column), to);
        continue;
      }
      transform<TapsToPlanes>([&](int i, int j) HWY_ATTR { return gather_weights(3 * i + j, row, column); },
                              [&](int i, int j, Vector value)
                                  HWY_ATTR { store(value, to + plane_of(i, j) * packed_stride); });
    }
  }

  /// Sets one group of columns of the filter's gradient to the sum of the chunks' packed (taps × matrix).
  void unpack(int column, const float* gradients, int chunks) const {
    for (int tap = 0; tap < filter_.taps; ++tap) {
      for (int row = 0; row < depth; row += kParts) {
        const float* from = gradients + tap * matrix + packed_index(row, column, depth);
        Vector sum = load(from);
        for (int chunk = 1; chunk < chunks; ++chunk)
          sum = hn::Add(sum, load(from + chunk * filter_.taps * matrix));
        if constexpr (kParts == 2)
          sum = hn::ConcatLowerLower(kTag, hn::ConcatOdd(kTag, sum, sum), hn::ConcatEven(kTag, sum, sum));
        float* to = filter_.gradient + filter_index(tap, row, column);
        store_parts(sum, to, to + columns.all);
      }
    }
  }

  const int depth;
  const int width;
  const Channels columns;
  const int planes;
  const size_t matrix;
  const size_t packed_stride;

 private:
  /// Where the filter keeps tap `tap` of the packed matrix's (row, column).
  size_t filter_index(int tap, int row, int column) const {
    const size_t whole = depth * columns.all;
    return backward_ ? (filter_.taps - 1 - tap) * whole + row * columns.all + columns.first + column
                     : tap * whole + (columns.first + column) * depth + row;
  }

  /// The packed vector that starts at (row, column).
  HWY_INLINE Vector gather_weights(int tap, int row, int column) const {
    const float* from = filter_.weights + filter_index(tap, row, column);
    HWY_ALIGN float lanes[kLanes];
    if (backward_) {
      const Vector first = load_repeated(from);
      return kParts == 1 ? first : hn::OddEven(load_repeated(from + columns.all), first);
    }
    for (int i = 0; i < kGroup; ++i)
      std::memcpy(lanes + i * kParts, from + i * depth, kParts * sizeof(float));
    return load(lanes);
  }

  const FilterView<float>& filter_;
  bool backward_;
};

}  // namespace cocktail::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
