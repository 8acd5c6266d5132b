// Times the CPU's primitives alone, on one thread, for the benchmarks.
//
//   kernels_tool BATCH HEIGHT WIDTH CHANNELS
//
// Prints a line for each: its name, its seconds, and how many tensors of that shape it must read or write.
// The first line is the processor's limit instead: `arithmetic`, seconds, and the operations done in them.
#include <ATen/ops/ones.h>
#include <ATen/ops/randn.h>

#include <algorithm>
#include <iostream>

#include "core/stopwatch.hpp"
#include "nn/backend.hpp"
#include "nn/devices.hpp"

namespace cocktail::nn {
namespace {

/// Independent multiply-adds that stay in registers, on the widest vectors that the processor has.
[[gnu::target_clones("avx512f", "fma", "default")]] float multiply_and_add(int turns, float factor) {
  using Lanes [[gnu::vector_size(64)]] = float;
  Lanes sums[12] = {};
  for (int i = 0; i < 12; ++i) sums[i] += static_cast<float>(i);
  for (int turn = 0; turn < turns; ++turn) {
#pragma GCC unroll 12
    for (Lanes& sum : sums) sum = sum * factor + factor;
  }
  float total = 0;
  for (const Lanes& sum : sums) total += sum[0];
  return total;
}

void run(const std::vector<int64_t>& sizes) {
  configure_torch();
  const auto backend = make_backend({});
  const int64_t channels = sizes.at(3);
  Layers layers;
  const Parameter& filter = layers.convolution("filter", channels, channels, 3);
  const Norm& in = layers.norm("in", channels);
  const Norm& out = layers.norm("out", channels);
  layers.allocate(backend->parameter_options(), backend->working());
  layers.initialise(RandomKey(1));
  layers.use_running_statistics();
  const auto random = [&] { return backend->allocate(sizes).copy_(at::randn(sizes)); };
  const at::Tensor x = random(), y = random(), dz = random();
  const at::Tensor gains = at::ones({sizes[0], sizes[1], channels});
  const Resampling shrink(Resampling::Method::kBilinear, {sizes[1], sizes[2]},
                          {sizes[1] * 2 / 3, sizes[2] * 2 / 3}, backend->parameter_options());
  const Epilogue closing{.norm = &in, .normalised = x};

  const auto time = [](const char* name, double tensors, const std::function<void()>& call) {
    std::vector<double> seconds(21);
    for (double& taken : seconds) {
      const Stopwatch stopwatch;
      call();
      taken = stopwatch.seconds();
    }
    std::ranges::sort(seconds);
    std::cout << name << ' ' << seconds[seconds.size() / 2] << ' ' << tensors << '\n';
  };
  volatile float factor = 0.5;
  time("arithmetic", 2 * 16 * 12 * 1e6, [&] { factor = multiply_and_add(1'000'000, factor) / 24; });
  time("forward", 2, [&] { backend->convolve({x, &in}, filter, {.norm = &out}); });
  time("backward", 4, [&] { backend->convolve_backward({dz, &out, y}, {x, &in}, filter, &closing); });
  time("add_relu", 3, [&] { backend->add_relu(y, out, {x}); });
  time("gate", 2, [&] { backend->gate({x}, gains, {}); });
  time("resize", 1 + 4.0 / 9, [&] { backend->resample({x}, shrink, {}); });
}

}  // namespace
}  // namespace cocktail::nn

int main(int argc, char** argv) {
  try {
    std::vector<int64_t> sizes;
    for (int i = 1; i < argc; ++i) sizes.push_back(std::stoll(argv[i]));
    cocktail::nn::run(sizes);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
