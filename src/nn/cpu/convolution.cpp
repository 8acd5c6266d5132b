#include <algorithm>
#include <bit>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/cpu/convolution.cpp"
#include <hwy/foreach_target.h>

#include "nn/cpu/packing-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cocktail::nn::cpu::HWY_NAMESPACE {
namespace {

/// A convolution of `left`, stored through the epilogue. The backward pass is the convolution of the gradient
/// with the filter mirrored and transposed; correlating what that reads with `right`, the forward input,
/// gives the filter's gradient from the same transformed patches.
template <class T>
class Convolution : Packing {
 public:
  Convolution(const In<T>& left, const In<T>* right, const FilterView<float>& filter, const Out<T>& epilogue,
              Channels columns)
      : Packing(filter, right != nullptr, columns),
        left_(left),
        right_(right),
        epilogue_(epilogue),
        shape_(epilogue.shape),
        filter_size_(filter.taps * matrix) {}

  /// Gives each chunk some of the pixels.
  void run(WorkerPool& pool) {
    // Each chunk has a gradient of its own to clear and add up, which is worth some ten rows of the products.
    constexpr int kRowsPerChunk = 128;
    const int units = planes == 1 ? shape_.pixels() : shape_.batch * ceiling(shape_.height, kTile);
    const int rows = planes == 1 ? units : units * ceiling(shape_.width, kTile);
    const int chunks =
        std::min(units, std::clamp<int>(std::bit_floor<unsigned>(rows / kRowsPerChunk), 2, 32));

    weights_ = pool.shared.take(planes * packed_stride + (right_ ? chunks * filter_size_ : 0));
    float* gradients = weights_ + planes * packed_stride;
    if (epilogue_.out)
      pool.run(width / kGroup, [&](int group, Workspace&) { pack(group * kGroup, weights_); });
    pool.run(chunks, epilogue_, [&](int chunk, Workspace& scratch, float* sums) {
      const int first = chunk_start(units, chunks, chunk);
      const int last = chunk_start(units, chunks, chunk + 1);
      float* gradient = gradients + (right_ ? chunk * filter_size_ : 0);
      planes == 1 ? pointwise(first, last, scratch, sums, gradient)
                  : winograd(first, last, scratch, sums, gradient);
    });
    if (right_)
      pool.run(width / kGroup, [&](int group, Workspace&) { unpack(group * kGroup, gradients, chunks); });
  }

  /// Does all the pixels on this thread, for a 3×3 filter.
  void run_alone(Workspace& scratch, float* sums) {
    weights_ = scratch.weights.take(planes * packed_stride + filter_size_);
    float* gradient = weights_ + planes * packed_stride;
    for (int column = 0; epilogue_.out && column < width; column += kGroup) pack(column, weights_);
    winograd(0, shape_.batch * ceiling(shape_.height, kTile), scratch, sums, gradient);
    for (int column = 0; right_ && column < width; column += kGroup) unpack(column, gradient, 1);
  }

 private:
  /// Lists what a piece of work will read and write, given the pixels of `left_` and the epilogue that are
  /// new to it.
  void look_ahead(Lookahead& lookahead, size_t left_pixel, size_t pixel, size_t pixels) const {
    const size_t rows = planes == 1 ? pixels : pixels / (kTile * kTile) + 1;
    lookahead = Lookahead(rows * planes * matrix * (right_ && epilogue_.out ? 2 : 1));
    if (columns.count < columns.all) return;  // Such images are small enough to be in a cache.
    const auto add = [&](const T* tensor, size_t first, size_t channels) {
      lookahead.add(tensor, first * channels, std::min<size_t>(first + pixels, shape_.pixels()) * channels);
    };
    const T* input = right_ ? right_->data : nullptr;
    for (const T* tensor : {static_cast<const T*>(epilogue_.out), epilogue_.addend, epilogue_.normalised}) {
      if (tensor != input) add(tensor, pixel, width);
    }
    add(input, pixel, width);
    add(left_.normalised, left_pixel, depth);
    add(left_.data, left_pixel, depth);
  }

  Operands operands(int rows, int most_rows, Lookahead& lookahead) const {
    return {std::min(planes, kPatch),      rows,          depth,    width, stride_for(most_rows * depth),
            stride_for(most_rows * width), packed_stride, lookahead};
  }

  /// A 1×1 convolution of pixels [first, last).
  void pointwise(int first, int last, Workspace& scratch, float* sums, float* gradient) const {
    const int block = round_up(std::max(32, 4096 / (depth + width)), kRowBlock);
    float* left = scratch.rows.take(block * (depth + width));
    float* right = left + block * depth;
    Lookahead lookahead;
    for (int pixel = first; pixel < last; pixel += block) {
      const Operands sizes = operands(std::min(block, last - pixel), block, lookahead);
      look_ahead(lookahead, pixel + block, pixel + block, block);
      read_run(left_, pixel, sizes.rows, depth, left);
      if (right_) {
        read_run(*right_, pixel, sizes.rows, width, right);
        correlate(sizes, left, right, gradient, pixel != first);
      }
      if (!epilogue_.out) continue;
      multiply(sizes, left, weights_, right);
      write_run(right, epilogue_, pixel, sizes.rows, width, sums);
    }
  }

  /// How many tiles to multiply at a time. Narrow layers' planes should stay in the L1 cache, while wide
  /// layers need many tiles for each pass over the weights.
  int wanted_tiles() const {
    return matrix <= 1024 ? std::clamp(512 / (depth + (right_ ? width : 0)), 16, 32) : 48;
  }

  /// A 3×3 convolution of strips [first, last). The strips of a band lie end to end in its lines, and its
  /// tiles are multiplied in blocks.
  void winograd(int first, int last, Workspace& scratch, float* sums, float* gradient) const {
    const int across = ceiling(shape_.width, kTile);
    const int band = std::min(last - first, std::max(1, wanted_tiles() / across));
    const int block = round_up(ceiling(band * across, ceiling(band * across, wanted_tiles())), kRowBlock);
    const int pitch = across * kTile + 2;
    // The tiles that fill up a block lie beyond the strips in use, and nothing reads their results.
    std::vector<int> origins(round_up(band * across, kRowBlock));
    for (int i = 0; i < std::ssize(origins); ++i) origins[i] = i / across * pitch + i % across * kTile;

    Lookahead lookahead;
    Operands sizes = operands(0, block, lookahead);
    const size_t line_pixels = origins.back() + kPatch;
    const size_t left_line = stride_for(line_pixels * depth + kLanes);
    const size_t right_line = stride_for(line_pixels * columns.all);
    float* memory = scratch.rows.take(
        kPatch * (left_line + right_line + sizes.left_stride + sizes.right_stride) + kPlanes * packed_stride);
    const auto carve = [&](size_t stride) { return std::exchange(memory, memory + kPatch * stride); };
    // The image, which begins after a pixel of margin, is what must start on a vector boundary.
    const Lines left_lines{carve(left_line) + depth % kLanes, left_line, depth};
    const Lines right_lines{carve(right_line), right_line, columns};
    float* left_planes = carve(sizes.left_stride);
    float* right_planes = carve(sizes.right_stride);
    float* plane_gradients = memory;
    for (int i = 0; i < band; ++i) {
      left_lines.from(i * pitch).clear(1);
      left_lines.from(i * pitch + 1 + shape_.width).clear(pitch - 1 - shape_.width);
    }

    for (int strip = first; strip < last; strip += band) {
      const int strips = std::min(band, last - strip);
      for (int i = 0; i < strips; ++i) {
        read_strip<PatchToPlanes>(left_, {shape_, strip + i}, left_lines.from(i * pitch + 1));
        if (!right_) continue;
        read_strip<TileToPlanes>(*right_, {shape_, strip + i}, right_lines.from(i * pitch));
        right_lines.from(i * pitch + shape_.width).clear(across * kTile - shape_.width);
      }
      const size_t next = Strip(shape_, strip + strips).pixel;
      look_ahead(lookahead, next + shape_.width, next, band * kTile * shape_.width);

      for (int line = 0; line < kPatch; ++line) {
        const size_t own = line * kPatch * packed_stride;
        for (int tile = 0; tile < strips * across; tile += block) {
          sizes.rows = std::min(block, strips * across - tile);
          const Tiles right_tiles(right_lines, line, &origins[tile]);
          to_planes<PatchToPlanes>({left_lines, line, &origins[tile]}, sizes.rows, left_planes,
                                   sizes.left_stride);
          if (right_) {
            to_planes<TileToPlanes>(right_tiles, sizes.rows, right_planes, sizes.right_stride);
            correlate(sizes, left_planes, right_planes, plane_gradients + own, strip != first || tile != 0);
          }
          if (epilogue_.out) multiply_tiles(sizes, left_planes, weights_ + own, right_tiles);
        }
      }
      for (int i = 0; epilogue_.out && i < strips; ++i)
        write_strip(right_lines.from(i * pitch), epilogue_, {shape_, strip + i}, sums);
    }
    for (size_t at = 0; right_ && at < matrix; at += kLanes) {
      transform<PlanesToTaps>(
          [&](int i, int j) HWY_ATTR { return load(plane_gradients + plane_of(i, j) * packed_stride + at); },
          [&](int i, int j, Vector value) HWY_ATTR { store(value, gradient + (3 * i + j) * matrix + at); });
    }
  }

  const In<T>& left_;
  /// Null in the forward pass.
  const In<T>* right_;
  const Out<T>& epilogue_;
  Shape shape_;
  size_t filter_size_;
  float* weights_ = nullptr;
};

}  // namespace

template <class T>
void run_convolution(WorkerPool& pool, const In<T>& left, const In<T>* right, const FilterView<float>& filter,
                     const Out<T>& epilogue) {
  // Where the filter outweighs the images, each chunk takes a slice of the filter rather than of the pixels.
  // That transforms the patches once for each slice, but the packed weights and their gradients are made once
  // and stay with one core.
  constexpr size_t kSlice = 64;
  constexpr int64_t kWeightsPerTile = 32;
  const Shape shape = epilogue.shape;
  const size_t width = shape.channels;
  const int tiles = shape.batch * ceiling(shape.height, kTile) * ceiling(shape.width, kTile);
  if (filter.taps == 1 || width % kSlice != 0 || width == kSlice ||
      tiles * kWeightsPerTile > filter.in * filter.out)
    return Convolution<T>(left, right, filter, epilogue, width).run(pool);
  pool.run(static_cast<int>(width / kSlice), epilogue, [&](int slice, Workspace& scratch, float* sums) {
    Convolution<T>(left, right, filter, epilogue, {width, slice * kSlice, kSlice}).run_alone(scratch, sums);
  });
}

}  // namespace cocktail::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cocktail::nn::cpu {

template <class T>
void Kernels<T>::convolve(const In<T>& x, const FilterView<float>& filter, const Out<T>& epilogue) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_convolution<T>)(pool_, x, nullptr, filter, epilogue);
}

template <class T>
void Kernels<T>::convolve_backward(const In<T>& gradient, const In<T>& x, const FilterView<float>& filter,
                                   const Out<T>& epilogue) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_convolution<T>)(pool_, gradient, &x, filter, epilogue);
}

template class Kernels<float>;
template class Kernels<hwy::bfloat16_t>;

}  // namespace cocktail::nn::cpu
#endif
