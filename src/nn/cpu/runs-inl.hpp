// Highway includes this once for each instruction set, so the guard toggles.
#if defined(COCKTAIL_NN_CPU_RUNS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef COCKTAIL_NN_CPU_RUNS_INL
#undef COCKTAIL_NN_CPU_RUNS_INL
#else
#define COCKTAIL_NN_CPU_RUNS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "nn/cpu/kernels.hpp"

HWY_BEFORE_NAMESPACE();
/// Loading through prologues and storing through epilogues, a run of whole pixels at a time.
namespace cocktail::nn::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<float, 2 * kChannelGroup>;
using Vector = hn::Vec<Tag>;
inline constexpr Tag kTag;
inline constexpr int kLanes = hn::MaxLanes(kTag);
/// A vector is one group of channels or, with 16 lanes, two. The two may belong to different pixels, so that
/// 8 channels fill it as well as 128 do.
inline constexpr int kGroup = kLanes < kChannelGroup ? kLanes : kChannelGroup;
inline constexpr int kParts = kLanes / kGroup;

/// Lanes of floats from and to memory of either type.
template <class D = Tag, class T>
HWY_INLINE hn::Vec<D> load(const T* from) {
  if constexpr (std::is_same_v<T, float>)
    return hn::LoadU(D(), from);
  else
    return hn::PromoteTo(D(), hn::LoadU(hn::Rebind<T, D>(), from));
}

template <class V, class T>
HWY_INLINE void store(V value, T* to) {
  const hn::Rebind<T, hn::DFromV<V>> stored;
  if constexpr (std::is_same_v<T, float>)
    hn::StoreU(value, stored, to);
  else
    hn::StoreU(hn::DemoteTo(stored, value), stored, to);
}

HWY_INLINE Vector splat(float value) { return hn::Set(kTag, value); }

/// A vector from the groups at `first` and, if it has two parts, `second`.
template <class D = Tag>
HWY_INLINE hn::Vec<D> load_parts(const float* first, const float* second) {
  if constexpr (kParts == 1)
    return hn::LoadU(D(), first);
  else
    return hn::Combine(D(), hn::LoadU(hn::Half<D>(), second), hn::LoadU(hn::Half<D>(), first));
}

template <class D = Tag>
HWY_INLINE void store_parts(hn::Vec<D> value, float* first, float* second) {
  if constexpr (kParts == 1) {
    hn::StoreU(value, D(), first);
  } else {
    hn::StoreU(hn::LowerHalf(hn::Half<D>(), value), hn::Half<D>(), first);
    hn::StoreU(hn::UpperHalf(hn::Half<D>(), value), hn::Half<D>(), second);
  }
}

/// The vectors of a run that all have the same channels in the same lanes.
struct Phase {
  struct Whole {
    ptrdiff_t at;
    HWY_INLINE Whole operator+(ptrdiff_t offset) const { return {at + offset}; }
    HWY_INLINE Vector get(const auto* run) const { return load(run + at); }
    HWY_INLINE void put(Vector value, auto* run) const { store(value, run + at); }
  };
  /// The odd group at the end of a run. The other lanes read as zero.
  struct Last {
    ptrdiff_t at;
    HWY_INLINE Last operator+(ptrdiff_t offset) const { return {at + offset}; }
    HWY_INLINE Vector get(const auto* run) const {
      return hn::ZeroExtendVector(kTag, load<hn::Half<Tag>>(run + at));
    }
    HWY_INLINE void put(Vector value, auto* run) const { store(hn::LowerHalf(value), run + at); }
  };

  /// Row `row` of a table with a value per channel, arranged like these vectors.
  HWY_INLINE Vector per_channel(const float* table, int row = 0) const {
    const auto wrap = [&](size_t channel) { return channel < channels ? channel : channel - channels; };
    return load_parts(table + row * channels + wrap(start), table + row * channels + wrap(start + kGroup));
  }

  /// Calls body(Whole or Last) for each vector.
  template <class Body>
  HWY_INLINE void each(Body body) const {
    size_t at = start;
    for (; at + kLanes <= size; at += period) body(Whole(at));
    if constexpr (kParts == 2) {
      if (at < size) body(Last(at));
    }
  }

  size_t start;
  size_t period;
  size_t size;
  size_t channels;
};

/// The channels of each pixel, and those of them to work on. Unless that is all, they fill whole vectors.
struct Channels {
  Channels(size_t all) : all(all), count(all) {}
  Channels(size_t all, size_t first, size_t count) : all(all), first(first), count(count) {}

  size_t all;
  size_t first = 0;
  size_t count;
};

template <class Body>
HWY_INLINE void for_each_phase(size_t pixels, Channels channels, Body body) {
  const size_t repeats = channels.all % kLanes == 0 ? 1 : 2;
  for (size_t start = channels.first; start < channels.first + repeats * channels.count; start += kLanes)
    body(Phase{start, repeats * channels.all, pixels * channels.all, channels.all});
}

/// Calls body(phase, read) for each phase of a run, where read(place) gives the prologue's value.
template <class T, class Body>
HWY_INLINE void with_prologue(const In<T>& prologue, size_t first_pixel, size_t pixels, Channels channels,
                              Body body) {
  const T* data = prologue.data + first_pixel * channels.all;
  for_each_phase(pixels, channels, [&](const Phase phase) HWY_ATTR {
    if (prologue.state == nullptr) {
      body(phase, [=](auto place) HWY_ATTR { return place.get(data); });
    } else if (prologue.normalised == nullptr) {
      const Vector scale = phase.per_channel(prologue.state, kScale);
      const Vector shift = phase.per_channel(prologue.state, kShift);
      body(phase,
           [=](auto place) HWY_ATTR { return hn::Max(splat(0), hn::MulAdd(place.get(data), scale, shift)); });
    } else {
      const T* y = prologue.normalised + first_pixel * channels.all;
      const Vector scale = phase.per_channel(prologue.state, kGradientScale);
      const Vector shift = phase.per_channel(prologue.state, kGradientShift);
      const Vector input = phase.per_channel(prologue.state, kGradientInput);
      body(phase, [=](auto place) HWY_ATTR {
        return hn::MulAdd(place.get(data), scale, hn::MulAdd(place.get(y), input, shift));
      });
    }
  });
}

template <class T>
void read_run(const In<T>& prologue, size_t first_pixel, size_t pixels, Channels channels, float* to) {
  with_prologue(prologue, first_pixel, pixels, channels, [=](const Phase phase, auto read) HWY_ATTR {
    phase.each([=](auto place) HWY_ATTR { place.put(read(place), to); });
  });
}

/// Calls body(phase, write) for each phase of a run, where write(place, value) hands a value to the epilogue.
/// `sums` are those that WorkerPool::run gave to this chunk.
template <class T, class Body>
HWY_INLINE void with_epilogue(const Out<T>& epilogue, size_t first_pixel, size_t pixels, Channels part,
                              float* sums, Body body) {
  const size_t channels = part.all;
  const auto run_of = [&](const T* tensor) { return tensor ? tensor + first_pixel * channels : nullptr; };
  T* out = epilogue.out + first_pixel * channels;
  const T* addend = run_of(epilogue.addend);
  const T* normalised = run_of(epilogue.normalised);
  const T* rectified = run_of(epilogue.rectified);

  for_each_phase(pixels, part, [&](const Phase phase) HWY_ATTR {
    Vector sum = splat(0);
    Vector products = splat(0);
    const Vector scale = normalised ? phase.per_channel(epilogue.norm.state, kScale) : sum;
    const Vector shift = normalised ? phase.per_channel(epilogue.norm.state, kShift) : sum;
    body(phase, [=, &sum, &products](auto place, Vector value) HWY_ATTR {
      if (addend) value = hn::Add(value, place.get(addend));
      Vector partner = value;
      if (normalised) {
        partner = place.get(normalised);
        const Vector activity = rectified ? place.get(rectified) : hn::MulAdd(partner, scale, shift);
        value = hn::IfThenElseZero(hn::Gt(activity, splat(0)), value);
      }
      place.put(value, out);
      sum = hn::Add(sum, value);
      products = hn::MulAdd(value, partner, products);
    });
    float* totals = sums + phase.start;
    store(hn::Add(sum, load(totals)), totals);
    store(hn::Add(products, load(totals + 2 * channels)), totals + 2 * channels);
  });
}

template <class T>
void write_run(const float* values, const Out<T>& epilogue, size_t first_pixel, size_t pixels, Channels part,
               float* sums) {
  with_epilogue(epilogue, first_pixel, pixels, part, sums, [=](const Phase phase, auto write) HWY_ATTR {
    phase.each([=](auto place) HWY_ATTR { write(place, place.get(values)); });
  });
}

inline constexpr int kChunks = 32;

/// Calls body(image, row, its first pixel, `floats` of scratch, the chunk's sums) for each row of the
/// epilogue.
template <class T, class Body>
void for_each_row(WorkerPool& pool, const Out<T>& epilogue, size_t floats, Body body) {
  const int rows = epilogue.shape.batch * epilogue.shape.height;
  const int chunks = std::min(rows, kChunks);
  pool.run(chunks, epilogue, [&](int chunk, Workspace& scratch, float* sums) HWY_ATTR {
    float* memory = scratch.rows.take(floats);
    for (int row = chunk_start(rows, chunks, chunk); row < chunk_start(rows, chunks, chunk + 1); ++row) {
      body(row / epilogue.shape.height, row % epilogue.shape.height, size_t(row) * epilogue.shape.width,
           memory, sums);
    }
  });
}

}  // namespace cocktail::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
