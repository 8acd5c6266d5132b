// Each tuned primitive against the portable one in double precision, with every kind of prologue and
// epilogue.
#include <ATen/CPUGeneratorImpl.h>
#include <ATen/ops/randn.h>
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <hwy/highway.h>

#include "cluster/devices.hpp"
#include "nn/devices.hpp"
#include "nn/optimiser.hpp"

namespace cocktail::nn {
namespace {

/// The same random layers and tensors for any back end. All values are exact in bf16.
class Bench {
 public:
  Bench(const BackendChoice& choice, int64_t in, int64_t out, int64_t taps)
      : backend(make_backend(choice)),
        filter(layers.convolution("filter", in, out, taps)),
        in_norm(layers.norm("in", in, &layers.bias("in_residual", in, 1))),
        out_norm(layers.norm("out", out, &layers.bias("out_residual", out, 1))) {
    layers.allocate(backend->parameter_options(), backend->working());
    for (const at::Tensor& tensor :
         {layers.parameters.all().value, layers.statistics.all().value, in_norm.state, out_norm.state}) {
      tensor.copy_(random(tensor.sizes()));
    }
    layers.parameters.all().refresh();
  }

  at::Tensor random(at::IntArrayRef sizes) {
    return at::randn(sizes, generator_).to(at::kBFloat16).to(backend->activations());
  }

  /// Plain, rectified or a gradient.
  Prologue prologue(int kind, at::IntArrayRef sizes, const Norm& norm) {
    return {random(sizes), kind > 0 ? &norm : nullptr, kind > 1 ? random(sizes) : at::Tensor()};
  }

  /// Plain; with an addend and statistics; closing a ReLU; or closing one after a residual, with an addend.
  Epilogue epilogue(int kind, at::IntArrayRef sizes, const Norm& norm) {
    const auto maybe = [&](bool present) { return present ? random(sizes) : at::Tensor(); };
    return {maybe(kind % 2 == 1), kind > 0 ? &norm : nullptr, maybe(kind > 1), maybe(kind > 2)};
  }

  /// Records a result, and all that an operation may change besides.
  void keep(const std::string& name, const at::Tensor& result) {
    backend->finish_backward();
    StateDict state = layers.parameters.gradients();
    state.merge(layers.statistics.values());
    state.insert({{"result", result}, {"in state", in_norm.state}, {"out state", out_norm.state}});
    for (const auto& [part, tensor] : state)
      kept[fmt::format("{}: {}", name, part)] = tensor.to(at::kCPU, at::kDouble, false, true);
    // Errors must not build up from one operation to the next.
    for (const at::Tensor& tensor : {in_norm.state, out_norm.state}) tensor.copy_(random(tensor.sizes()));
  }

  std::unique_ptr<Backend> backend;
  Layers layers;
  const Parameter& filter;
  const Norm& in_norm;
  const Norm& out_norm;
  StateDict kept;

 private:
  at::Generator generator_ = at::detail::createCPUGenerator(1);
};

struct Case {
  int64_t batch, height, width, in, out, taps;
};

void run_resamplings(Bench& bench, const Case& size, int kind) {
  using Method = Resampling::Method;
  const ImageSize image{size.height, size.width};
  const ImageSize blocks{2 * (size.height / 3 + 1), 2 * (size.width / 3 + 1), true};
  const std::vector<int64_t> sizes = {size.batch, size.height, size.width, size.in};
  const Resampling down(Method::kBilinear, image, blocks, bench.backend->parameter_options());
  const Resampling shrink =
      Resampling(Method::kNearest, {size.height / 3 + 1, 1}, image, bench.backend->parameter_options())
          .adjoint();
  const std::string name = " " + std::to_string(kind);
  const Prologue x = bench.prologue(kind % 3, sizes, bench.in_norm);
  bench.keep("block" + name, bench.backend->resample(x, down, {}));
  bench.keep("shrink" + name, bench.backend->resample(x, shrink, {}));
  if (size.width % 2 == 0 && size.height % 2 == 0) {
    const Resampling same(Method::kBilinear, image, {size.height, size.width, true},
                          bench.backend->parameter_options());
    bench.keep("only block" + name, bench.backend->resample(x, same, {}));
    const Prologue stored{bench.random(same.output_sizes(x.data))};
    bench.keep("only unblock" + name,
               bench.backend->resample(stored, same.adjoint(), bench.epilogue(kind, sizes, bench.in_norm)));
  }
  const Prologue blocked{bench.random(down.output_sizes(x.data))};
  bench.keep("unblock" + name,
             bench.backend->resample(blocked, down.adjoint(), bench.epilogue(kind, sizes, bench.in_norm)));
}

/// Leaves NaN wherever a back end keeps memory from one operation to the next.
void spoil_working_memory(Bench& bench, const Case& size) {
  const auto spoilt = [&](int64_t channels) {
    return Prologue{
        bench.backend->allocate({size.batch, size.height + 8, size.width + 5, channels}).fill_(NAN)};
  };
  const Epilogue epilogue;
  bench.backend->convolve_backward(spoilt(size.out), spoilt(size.in), bench.filter, &epilogue);
  bench.backend->finish_backward();
  bench.filter.gradient.zero_();
}

StateDict run_all(const BackendChoice& choice, const Case& size) {
  Bench bench(choice, size.in, size.out, size.taps);
  Backend& backend = *bench.backend;
  const std::vector<int64_t> in = {size.batch, size.height, size.width, size.in};
  const std::vector<int64_t> out = {size.batch, size.height, size.width, size.out};
  spoil_working_memory(bench, size);
  for (int kind = 0; kind < 4; ++kind) {
    const std::string name = " " + std::to_string(kind);
    const Prologue x = bench.prologue(kind / 2, in, bench.in_norm);
    bench.keep("convolve" + name,
               backend.convolve(x, bench.filter, bench.epilogue(kind % 2, out, bench.out_norm)));
    const Prologue gradient = bench.prologue(kind % 2 * 2, out, bench.out_norm);
    const Epilogue epilogue = bench.epilogue(kind == 1 ? 0 : kind, in, bench.in_norm);
    bench.keep("backward" + name, backend.convolve_backward(gradient, x, bench.filter, &epilogue));
    bench.keep("add_relu" + name, backend.add_relu(bench.random(in), bench.in_norm, x));

    const Prologue plain{bench.random(in)};
    const at::Tensor gains = bench.random({size.batch, size.height + 1, size.in})
                                 .to(backend.parameter_options())
                                 .narrow(1, 1, size.height);
    bench.keep("gate" + name, backend.gate(plain, gains, epilogue));
    backend.gate_backward(plain, x, gains);
    bench.keep("gate_backward" + name, gains);
    run_resamplings(bench, size, kind);
  }

  Optimiser optimiser(backend, bench.layers.parameters.all(), std::array{0.5, 0.25});
  for (int step = 0; step < 2; ++step) {
    const Parameter& all = bench.layers.parameters.all();
    all.gradient.copy_(bench.random(all.gradient.sizes()));
    optimiser.step(all.gradient[0]);
    bench.keep("adam " + std::to_string(step), all.working);
  }
  return std::move(bench.kept);
}

void expect_close(const StateDict& found, const StateDict& expected, double tolerance) {
  for (const auto& [name, tensor] : expected) {
    EXPECT_LE(found.at(name).sub(tensor).norm().item<double>(), tolerance * tensor.norm().item<double>())
        << name;
  }
}

class Backends : public testing::TestWithParam<Case> {
 protected:
  Backends() { configure_torch(); }
  ~Backends() override { hwy::SetSupportedTargetsForTest(0); }

  static StateDict exact() { return run_all({.precision = Precision::kFp64}, GetParam()); }
};

TEST_P(Backends, EveryInstructionSetAgreesWithThePortableForm) {
  const StateDict expected = exact();
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    expect_close(run_all({}, GetParam()), expected, 2e-5);
    expect_close(run_all({.precision = Precision::kBf16}, GetParam()), expected,
                 4e-3);  // Only the result is rounded.
  }
}

TEST_P(Backends, ThreadsChangeNoBit) {
  expect_close(run_all({.threads = [] { return 3; }}, GetParam()), run_all({}, GetParam()), 0);
}

TEST_P(Backends, TheGpuAgreesWithTheCpu) {
  if (cluster::gpu_count() == 0) GTEST_SKIP() << "no GPU";
  const StateDict expected = exact();
  expect_close(run_all({.gpu = 0}, GetParam()), expected, 2e-5);
  const StateDict tuned = run_all({.gpu = 0, .precision = Precision::kBf16}, GetParam());
  expect_close(tuned, expected, 1e-2);  // bf16 rounds by up to 4e-3.
  expect_close(run_all({.gpu = 0, .precision = Precision::kBf16}, GetParam()), tuned, 0);
}

INSTANTIATE_TEST_SUITE_P(Shapes, Backends,
                         testing::Values(Case{2, 64, 128, 8, 8, 3}, Case{3, 21, 83, 8, 16, 3},
                                         Case{2, 17, 35, 24, 16, 3}, Case{5, 85, 43, 64, 32, 3},
                                         Case{1, 13, 6, 48, 128, 3}, Case{10, 8, 4, 128, 128, 3},
                                         Case{3, 5, 1, 40, 24, 3}, Case{4, 1, 9, 24, 8, 3},
                                         Case{2, 3, 7, 128, 128, 3}, Case{2, 33, 21, 8, 32, 1},
                                         Case{3, 8, 4, 512, 128, 1}, Case{2, 9, 7, 24, 96, 1}),
                         [](const testing::TestParamInfo<Case>& info) {
                           const Case& c = info.param;
                           return (testing::Message() << c.height << "x" << c.width << "_" << c.in << "to"
                                                      << c.out << "_taps" << c.taps)
                               .GetString();
                         });

}  // namespace
}  // namespace cocktail::nn
