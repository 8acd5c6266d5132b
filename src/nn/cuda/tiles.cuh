#pragma once

#include "nn/cuda/groups.cuh"

/// Tiles of a tensor in shared memory, and the tensor cores' instructions.
namespace cocktail::nn::cuda {

/// A batch of images as one line of positions. For a 3×3 filter, a column of zeros follows each row and a row
/// of zeros each image, so that every tap is a fixed distance along the line, whatever the images' size.
class FlatLayout {
 public:
  FlatLayout(Shape shape, int taps)
      : padded_(taps > 1),
        height_(shape.height),
        width_(shape.width),
        pitch_inverse_(inverse(shape.width + 1)),
        rows_inverse_(inverse(shape.height + 1)),
        length(padded_ ? shape.batch * (shape.height + 1) * (shape.width + 1) : shape.pixels()),
        halo(padded_ ? shape.width + 2 : 0) {}

  /// The pixel at a position, or -1 where there is none.
  __device__ int pixel(int position) const {
    if (position < 0 || position >= length) return -1;
    if (!padded_) return position;
    const int row = __umulhi(position, pitch_inverse_);
    const int column = position - row * (width_ + 1);
    const int image = __umulhi(row, rows_inverse_);
    return column < width_ && row - image * (height_ + 1) < height_ ? (row - image) * width_ + column : -1;
  }

  /// How far a tap is from the first, which is `halo` before the centre.
  __device__ int offset(int tap) const { return tap / 3 * (width_ + 1) + tap % 3; }

 private:
  /// Multiplying by this divides exactly, as long as dividend × divisor < 2^32.
  static unsigned inverse(unsigned divisor) { return 0xffffffffU / divisor + 1; }

  bool padded_;
  int height_;
  int width_;
  unsigned pitch_inverse_;
  unsigned rows_inverse_;

 public:
  int length;
  int halo;
};

/// Values from one row of a tile to the next. An odd number of groups spreads eight rows over all banks.
__host__ __device__ constexpr int tile_pitch(int channels) { return channels | kChannelGroup; }

__device__ inline unsigned shared_address(const Bf16* pointer) { return __cvta_generic_to_shared(pointer); }

/// Starts copying a group to shared memory, or clearing it.
__device__ inline void start_copy(Bf16* to, const Bf16* from, bool present) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(shared_address(to)), "l"(from),
               "r"(present ? 16 : 0)
               : "memory");
}

__device__ inline void await_copies() { asm volatile("cp.async.wait_all;" ::: "memory"); }

/// One thread's share of filling a tile (rows × pitch) with a prologue's values from `first_position` and
/// `first_channel` on. `groups` is a power of two. Groups beyond the tensor's channels are left as they are.
class TileLoad {
 public:
  /// Starts the copies.
  __device__ TileLoad(const In& prologue, int channels, const FlatLayout& layout, int first_position,
                      int rows, int first_channel, int groups, Bf16* tile, int pitch)
      : prologue_(prologue),
        layout_(layout),
        channels_(channels),
        first_position_(first_position),
        pitch_(pitch) {
    const int shift = __ffs(groups) - 1;
    const int group = threadIdx.x & (groups - 1);
    channel_ = first_channel + group * kChannelGroup;
    column_ = tile + group * kChannelGroup;
    first_row_ = threadIdx.x >> shift;
    step_ = blockDim.x >> shift;
    rows_ = channel_ < channels ? rows : 0;
    for (int row = first_row_; row < rows_; row += step_) {
      const int pixel = layout.pixel(first_position + row);
      start_copy(column_ + row * pitch,
                 prologue.data + static_cast<size_t>(max(pixel, 0)) * channels + channel_, pixel >= 0);
    }
  }

  /// Waits for them, and applies the prologue's norm in place. The block must then synchronise.
  /// kBatch is how many loads of `normalised` a thread has under way, at four registers each.
  template <int kBatch>
  __device__ void finish() const {
    if (prologue_.state != nullptr && rows_ > 0) {
      const Reader reader(prologue_, channels_, channel_);
      for (int row = first_row_; row < rows_; row += kBatch * step_) {
        int pixels[kBatch];
        uint4 normalised[kBatch];
#pragma unroll
        for (int i = 0; i < kBatch; ++i) {
          pixels[i] = row + i * step_ < rows_ ? layout_.pixel(first_position_ + row + i * step_) : -1;
          const bool wanted = prologue_.normalised && pixels[i] >= 0;
          normalised[i] = wanted ? load_bits(prologue_.normalised + reader.index(pixels[i])) : uint4{};
        }
        await_copies();
#pragma unroll
        for (int i = 0; i < kBatch; ++i) {
          Bf16* place = column_ + (row + i * step_) * pitch_;
          if (pixels[i] >= 0) store_bits(pack(reader.value({load_bits(place), normalised[i]})), place);
        }
      }
    }
    await_copies();
  }

 private:
  const In& prologue_;
  const FlatLayout& layout_;
  int channels_;
  int first_position_;
  int pitch_;
  int channel_;
  Bf16* column_;
  int first_row_;
  int step_;
  int rows_;
};

/// Loads kCount 8×8 matrices, whose rows are at the addresses that the first 8 × kCount lanes give.
template <int kCount, bool kTransposed = false>
__device__ inline void load_matrices(unsigned* to, unsigned address) {
#define COCKTAIL_LDMATRIX(form, operands, ...)                                    \
  if constexpr (kTransposed) {                                                    \
    asm volatile("ldmatrix.sync.aligned.m8n8." form ".trans.shared.b16 " operands \
                 : __VA_ARGS__                                                    \
                 : "r"(address)                                                   \
                 : "memory");                                                     \
  } else {                                                                        \
    asm volatile("ldmatrix.sync.aligned.m8n8." form ".shared.b16 " operands       \
                 : __VA_ARGS__                                                    \
                 : "r"(address)                                                   \
                 : "memory");                                                     \
  }
  if constexpr (kCount == 1) {
    COCKTAIL_LDMATRIX("x1", "{%0}, [%1];", "=r"(to[0]))
  } else if constexpr (kCount == 2) {
    COCKTAIL_LDMATRIX("x2", "{%0, %1}, [%2];", "=r"(to[0]), "=r"(to[1]))
  } else {
    COCKTAIL_LDMATRIX("x4", "{%0, %1, %2, %3}, [%4];", "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3]))
  }
#undef COCKTAIL_LDMATRIX
}

/// sum (16×8) += a (16 × 8·kDepthGroups) × b. Lane 4r + q gets columns 2q and 2q + 1 of rows r and r + 8.
template <int kDepthGroups>
__device__ inline void multiply_add(float (&sum)[4], const unsigned* a, const unsigned* b) {
  if constexpr (kDepthGroups == 2) {
    asm("mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
  } else {
    asm("mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
        : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
        : "r"(a[0]), "r"(a[1]), "r"(b[0]));
  }
}

}  // namespace cocktail::nn::cuda
