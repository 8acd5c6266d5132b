#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/cpu/resample.cpp"
#include <hwy/foreach_target.h>

#include "nn/cpu/runs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cocktail::nn::cpu::HWY_NAMESPACE {
namespace {

/// Calls body(taps), with the usual counts as constants, so that loops over them are unrolled.
template <int kMost = 4, class Body>
HWY_INLINE void with_taps(int taps, Body body) {
  if constexpr (kMost == 0)
    body(taps);
  else
    taps == kMost ? body(std::integral_constant<int, kMost>()) : with_taps<kMost - 1>(taps, body);
}

/// The weighted sum of the input rows that make output row `row`.
template <class T>
HWY_NOINLINE void blend_rows(const In<T>& x, const Shape from, const ResamplingView& resampling, int image,
                             int row, float* HWY_RESTRICT line) {
  const int first = resampling.rows.first[row];
  const float* HWY_RESTRICT weights = resampling.rows.weights + row * resampling.rows.max_count;
  const size_t start = size_t(image) * from.height * from.width;
  const ptrdiff_t channels = from.channels;
  with_taps(resampling.rows.count[row], [&](const auto taps) HWY_ATTR {
    const auto blend = [=](auto read, auto place, bool blocked) HWY_ATTR {
      Vector sum = splat(0);
      for (int tap = 0; tap < taps; ++tap) {
        const ptrdiff_t offset = pixel_index(first + tap, 0, from.width, blocked) * channels;
        sum = hn::MulAdd(read(place + offset), splat(weights[tap]), sum);
      }
      return sum;
    };
    if (!resampling.blocked_input) {
      return with_prologue(x, start, from.width, channels, [=](const Phase phase, auto read) HWY_ATTR {
        phase.each([=](auto place) HWY_ATTR { place.put(blend(read, place, false), line); });
      });
    }
    // Only a convolution's plain output is blocked.
    const auto read = [data = x.data + start * channels](auto place) HWY_ATTR { return place.get(data); };
    for (ptrdiff_t pair = 0; pair < from.width * channels; pair += 2 * channels) {
      for (ptrdiff_t i = 0; i < 2 * channels; i += kLanes)
        store(blend(read, Phase::Whole{2 * pair + i}, true), line + pair + i);
    }
  });
}

/// Every column takes max_count taps, so `in` must be followed by that many finite pixels.
template <class D>
HWY_NOINLINE void blend_columns(D tag, const float* in, const AxisView columns, int width, ptrdiff_t channels,
                                float* out) {
  with_taps(columns.max_count, [=](const auto taps) HWY_ATTR {
    for (ptrdiff_t c = 0; c < channels; c += hn::MaxLanes(tag)) {
      for (ptrdiff_t column = 0; column < width; ++column) {
        const float* first = in + columns.first[column] * channels + c;
        auto sum = hn::Zero(tag);
        for (ptrdiff_t tap = 0; tap < taps; ++tap)
          sum = hn::MulAdd(hn::Set(tag, columns.weights[column * taps + tap]),
                           load<D>(first + tap * channels), sum);
        store(sum, out + column * channels + c);
      }
    }
  });
}

/// Copies a plain row into a row of a blocked image.
void block_row(const float* from, auto* to, int width, int channels) {
  for (int pair = 0; pair < width / 2; ++pair, from += 2 * channels, to += 4 * channels) {
    for (int i = 0; i < 2 * channels; i += kLanes) store(load(from + i), to + i);
  }
}

}  // namespace

template <class T>
void run_resample(WorkerPool& pool, const In<T>& x, Shape from, const ResamplingView& resampling,
                  const Out<T>& epilogue) {
  const Shape to = epilogue.shape;
  const AxisView& columns = resampling.columns;
  const size_t longest =
      size_t(round_up(std::max(from.width + columns.max_count, to.width), 2)) * to.channels;
  for_each_row(
      pool, epilogue, 2 * longest, [&](int image, int row, size_t pixel, float* line, float* sums) HWY_ATTR {
        float* blend = line + longest;
        blend_rows(x, from, resampling, image, row, blend);
        std::fill_n(blend + from.width * to.channels, (columns.max_count - 1) * to.channels, 0.0F);
        if (columns.identity) {
          line = blend;
        } else if (to.channels % kLanes == 0) {
          blend_columns(kTag, blend, columns, to.width, to.channels, line);
        } else {
          blend_columns(hn::CappedTag<float, kGroup>(), blend, columns, to.width, to.channels, line);
        }
        if (resampling.blocked_output) {
          const size_t start = size_t(image) * to.height * to.width + pixel_index(row, 0, to.width, true);
          block_row(line, epilogue.out + start * to.channels, to.width, to.channels);
        } else {
          write_run(line, epilogue, pixel, to.width, to.channels, sums);
        }
      });
}

}  // namespace cocktail::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cocktail::nn::cpu {

template <class T>
void Kernels<T>::resample(const In<T>& x, Shape from, const ResamplingView& resampling,
                          const Out<T>& epilogue) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_resample<T>)(pool_, x, from, resampling, epilogue);
}

template class Kernels<float>;
template class Kernels<hwy::bfloat16_t>;

}  // namespace cocktail::nn::cpu
#endif
