// The operations that work through an image a row at a time, and Adam.
#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "nn/cpu/rowwise.cpp"
#include <hwy/foreach_target.h>

#include "nn/cpu/runs-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace cocktail::nn::cpu::HWY_NAMESPACE {

template <class T>
void run_add_relu(WorkerPool& pool, const In<T>& y, const In<T>& residual, const Out<T>& epilogue) {
  const size_t channels = epilogue.shape.channels;
  for_each_row(pool, epilogue, 0, [&](int, int, size_t pixel, float*, float*) HWY_ATTR {
    const T* in = y.data + pixel * channels;
    T* out = epilogue.out + pixel * channels;
    with_prologue(
        residual, pixel, epilogue.shape.width, channels, [&](const Phase phase, auto read) HWY_ATTR {
          const Vector scale = phase.per_channel(y.state, kScale);
          const Vector shift = phase.per_channel(y.state, kShift);
          phase.each([=](auto place) HWY_ATTR {
            place.put(hn::Max(splat(0), hn::Add(hn::MulAdd(place.get(in), scale, shift), read(place))), out);
          });
        });
  });
}

template <class T>
void run_gate(WorkerPool& pool, const In<T>& x, GainsView gains, const Out<T>& epilogue) {
  const size_t width = epilogue.shape.width;
  const size_t channels = epilogue.shape.channels;
  for_each_row(pool, epilogue, width * channels,
               [&](int image, int row, size_t pixel, float* line, float* sums) HWY_ATTR {
                 with_prologue(x, pixel, width, channels, [&](const Phase phase, auto read) HWY_ATTR {
                   const Vector gain = phase.per_channel(gains.data + image * gains.batch_stride, row);
                   phase.each([=](auto place) HWY_ATTR { place.put(hn::Mul(read(place), gain), line); });
                 });
                 write_run(line, epilogue, pixel, width, channels, sums);
               });
}

template <class T>
void run_gate_backward(WorkerPool& pool, const In<T>& gradient, const In<T>& x, Shape shape, GainsView out) {
  const size_t width = shape.width;
  const size_t channels = shape.channels;
  for_each_row(
      pool, Out<T>{.shape = shape}, (width + 2) * channels,
      [&](int image, int row, size_t pixel, float* sums, float*) HWY_ATTR {
        float* line = sums + 2 * channels;
        std::fill(sums, line, 0.0F);
        read_run(x, pixel, width, channels, line);
        with_prologue(gradient, pixel, width, channels, [&](const Phase phase, auto read) HWY_ATTR {
          Vector sum = splat(0);
          phase.each([&](auto place) HWY_ATTR { sum = hn::MulAdd(read(place), place.get(line), sum); });
          store(sum, sums + phase.start);
        });
        float* totals = out.data + image * out.batch_stride + row * channels;
        for (size_t c = 0; c < channels; ++c) totals[c] = sums[c] + sums[channels + c];
      });
}

void run_adam(WorkerPool& pool, const AdamView<float>& step) {
  pool.run(kChunks, [&](int chunk, Workspace&) HWY_ATTR {
    const AdamView<float> own = step;
    const float rate = own.rates[0];
    const float correction = own.rates[1];
    const size_t last = own.size * (chunk + 1) / kChunks;
#pragma omp simd
    for (size_t i = own.size * chunk / kChunks; i < last; ++i) {
      adam_update(own.value[i], own.gradient[i], own.mean[i], own.square[i], rate, correction);
    }
  });
}

}  // namespace cocktail::nn::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cocktail::nn::cpu {

template <class T>
void Kernels<T>::add_relu(const In<T>& y, const In<T>& residual, const Out<T>& epilogue) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_add_relu<T>)(pool_, y, residual, epilogue);
}

template <class T>
void Kernels<T>::gate(const In<T>& x, GainsView gains, const Out<T>& epilogue) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_gate<T>)(pool_, x, gains, epilogue);
}

template <class T>
void Kernels<T>::gate_backward(const In<T>& gradient, const In<T>& x, Shape shape, GainsView out) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_gate_backward<T>)(pool_, gradient, x, shape, out);
}

template <class T>
void Kernels<T>::adam(const AdamView<float>& step) {
  HWY_EXPORT_AND_DYNAMIC_DISPATCH_T(run_adam)(pool_, step);
}

template class Kernels<float>;
template class Kernels<hwy::bfloat16_t>;

}  // namespace cocktail::nn::cpu
#endif
