// Highway includes this once for each instruction set, so the guard toggles.
#if defined(COCKTAIL_NN_CPU_STRIPS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef COCKTAIL_NN_CPU_STRIPS_INL
#undef COCKTAIL_NN_CPU_STRIPS_INL
#else
#define COCKTAIL_NN_CPU_STRIPS_INL
#endif

#include "nn/cpu/winograd-inl.hpp"

HWY_BEFORE_NAMESPACE();
/// Winograd's transforms of images, one direction at a time. Transforming the columns of a strip, which is a
/// row of tiles, gives kPatch lines. Each line is then a convolution in one dimension, with kPatch planes of
/// its own. So only a sixth of all planes is in hand at a time, which for narrow layers fits the L1 cache.
namespace cocktail::nn::cpu::HWY_NAMESPACE {

struct Strip {
  Strip(Shape shape, int index)
      : width(shape.width),
        top(index % ceiling(shape.height, kTile) * kTile),
        rows_left(shape.height - top),
        pixel((size_t(index / ceiling(shape.height, kTile)) * shape.height + top) * width) {}

  ptrdiff_t width;
  /// Its first row within its image, and the image's rows from there on.
  int top;
  int rows_left;
  /// Its first pixel within the tensor.
  size_t pixel;
};

/// kPatch lines of pixels.
struct Lines {
  Lines from(size_t pixel) const { return {first + pixel * channels.all, stride, channels}; }

  void clear(size_t pixels) const {
    for (int line = 0; pixels > 0 && line < kPatch; ++line)
      std::fill_n(first + line * stride, pixels * channels.all, 0.0F);
  }

  float* first;
  size_t stride;
  Channels channels;
};

/// Transforms the columns of a strip's patches or tiles, with zeros above and below the image.
template <class Transform, class T>
HWY_NOINLINE void read_strip(const In<T>& prologue, const Strip strip, const Lines to) {
  constexpr int kMargin = (Transform::kIn - kTile) / 2;
  const auto pitch = static_cast<ptrdiff_t>(strip.width * to.channels.all);
  with_prologue(prologue, strip.pixel, strip.width, to.channels, [=](const Phase phase, auto read) HWY_ATTR {
    phase.each([=](auto place) HWY_ATTR {
      Vector in[Transform::kIn];
      Vector out[kPatch];
      HWY_UNROLL(6)
      for (int row = -kMargin; row < kTile + kMargin; ++row) {
        const bool inside = row < 0 ? strip.top > 0 : row < strip.rows_left;
        in[row + kMargin] = inside ? read(place + row * pitch) : splat(0);
      }
      Transform::apply(in, out);
      HWY_UNROLL(6)
      for (int line = 0; line < kPatch; ++line) place.put(out[line], to.first + line * to.stride);
    });
  });
}

template <class T>
HWY_NOINLINE void write_strip(const Lines from, const Out<T>& epilogue, const Strip strip, float* sums) {
  const auto pitch = static_cast<ptrdiff_t>(strip.width * from.channels.all);
  with_epilogue(epilogue, strip.pixel, strip.width, from.channels, sums,
                [=](const Phase phase, auto write) HWY_ATTR {
                  phase.each([=](auto place) HWY_ATTR {
                    Vector in[kPatch];
                    Vector out[kTile];
                    HWY_UNROLL(6)
                    for (int line = 0; line < kPatch; ++line)
                      in[line] = place.get(from.first + line * from.stride);
                    PlanesToTile::apply(in, out);
                    HWY_UNROLL(4)
                    for (int row = 0; row < kTile; ++row) {
                      if (row < strip.rows_left) write(place + row * pitch, out[row]);
                    }
                  });
                });
}

/// Tiles along one line.
struct Tiles {
  Tiles(const Lines& lines, int line, const int* origins)
      : start(lines.first + line * lines.stride + lines.channels.first),
        channels(lines.channels),
        origins(origins) {}

  /// The first of the channels that are worked on, in a tile's first pixel.
  float* operator[](ptrdiff_t tile) const { return start + origins[tile] * channels.all; }

  float* start;
  Channels channels;
  /// Each tile's first pixel within the line.
  const int* origins;
};

/// Unless kAdjacent, the parts of a vector may belong to two tiles.
template <class Transform, bool kAdjacent>
HWY_NOINLINE void transform_tiles(const Tiles& given, int count, float* place, size_t plane_stride) {
  const Tiles tiles = given;  // The compiler cannot know that no store changes the original.
  ptrdiff_t tile = 0;
  size_t channel = 0;
  const auto next = [&](int step) {
    const float* part = tiles[tile] + channel;
    channel += step;
    if (channel == tiles.channels.count) {
      channel = 0;
      ++tile;
    }
    return part;
  };
  for (; tile < count; place += kLanes) {
    const float* first = next(kAdjacent ? kLanes : kGroup);
    const float* second = kAdjacent ? first : next(kGroup);
    Vector in[Transform::kIn];
    Vector out[kPatch];
    HWY_UNROLL(6)
    for (int column = 0; column < Transform::kIn; ++column) {
      const size_t at = column * tiles.channels.all;
      in[column] = kAdjacent ? load(first + at) : load_parts(first + at, second + at);
    }
    Transform::apply(in, out);
    HWY_UNROLL(6)
    for (int plane = 0; plane < kPatch; ++plane) store(out[plane], place + plane * plane_stride);
  }
}

/// Transforms `count` tiles, or one more to fill a vector, into kPatch (tiles × channels) matrices.
template <class Transform>
void to_planes(const Tiles& tiles, int count, float* planes, size_t plane_stride) {
  tiles.channels.all % kLanes == 0 ? transform_tiles<Transform, true>(tiles, count, planes, plane_stride)
                                   : transform_tiles<Transform, false>(tiles, count, planes, plane_stride);
}

}  // namespace cocktail::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
