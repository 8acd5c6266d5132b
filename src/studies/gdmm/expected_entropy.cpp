#include "studies/gdmm/expected_entropy.hpp"

#include <hwy/aligned_allocator.h>

#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "studies/gdmm/expected_entropy.cpp"
#include <hwy/foreach_target.h>
// This must follow foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cocktail::gdmm::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::ScalableTag<float> kTag;
constexpr hn::RebindToSigned<decltype(kTag)> kBitsTag;
using Floats = hn::Vec<decltype(kTag)>;

constexpr int kMantissaBits = 23;
constexpr float kLog2E = std::numbers::log2e_v<float>;

HWY_INLINE Floats all(float value) { return hn::Set(kTag, value); }

/// Coefficients start at the constant term.
template <class... Rest>
HWY_INLINE Floats polynomial(Floats x, float first, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return all(first);
  } else {
    return hn::MulAdd(polynomial(x, rest...), x, all(first));
  }
}

/// 2^x for x clamped to ±60, by Chebyshev interpolation on ±1/2. The relative error is under 3e-7.
HWY_INLINE Floats power_of_two(Floats x) {
  x = hn::Clamp(x, all(-60), all(60));
  const Floats whole = hn::Round(x);
  const Floats power = polynomial(hn::Sub(x, whole), 1.00000008F, 0.693147188F, 0.240221075F, 0.0555035711F,
                                  0.00967603192F, 0.00133908634F);
  const auto exponent = hn::ShiftLeft<kMantissaBits>(hn::ConvertInRangeTo(kBitsTag, whole));
  return hn::BitCast(kTag, hn::Add(hn::BitCast(kBitsTag, power), exponent));
}

/// ln x, by Chebyshev interpolation of ln(1 + u) / u for 1 + u from √½ to √2. It is finite at 0.
HWY_INLINE Floats logarithm(Floats x) {
  const auto bits = hn::BitCast(kBitsTag, x);
  const auto root_half = hn::BitCast(kBitsTag, all(std::numbers::sqrt2_v<float> / 2));
  const auto exponent = hn::ShiftRight<kMantissaBits>(hn::Sub(bits, root_half));
  const Floats u = hn::Sub(hn::BitCast(kTag, hn::Sub(bits, hn::ShiftLeft<kMantissaBits>(exponent))), all(1));
  const Floats ratio = polynomial(u, 0.999999968F, -0.500003751F, 0.33334606F, -0.24968907F, 0.199133479F,
                                  -0.172782061F, 0.161262479F, -0.0989535074F);
  return hn::MulAdd(u, ratio, hn::Mul(hn::ConvertTo(kTag, exponent), all(1 / kLog2E)));
}

/// q ln q + (1 − q) ln(1 − q). With q the lesser of p and 1 − p, the second term is smooth enough to
/// interpolate directly.
HWY_INLINE Floats minus_entropy(Floats p) {
  const Floats q = hn::Min(p, hn::AbsDiff(all(1), p));  // Rounding may take p just past 1.
  return hn::Mul(q,
                 hn::Add(logarithm(q), polynomial(q, -0.999999909F, 0.499982181F, 0.167224707F, 0.0769174563F,
                                                  0.0840353636F, -0.0541502063F, 0.120358837F)));
}

// The steps below pass their values through small buffers, one vector of rows for each node. Fused into one
// loop, they would form a chain too long for the processor to overlap.

/// The weight of component `other` relative to k's, at each z = m_k + s_k t. Its logarithm is quadratic in t.
void write_odds(const Forecast& forecast, std::span<const Node> nodes, size_t row, int k, int other,
                float* odds) {
  const auto difference = [&](const float* columns) HWY_ATTR {
    const size_t left = forecast.rows - row;
    return hn::Sub(hn::LoadN(kTag, columns + other * forecast.rows + row, left),
                   hn::LoadN(kTag, columns + k * forecast.rows + row, left));
  };
  const float ratio = forecast.deviations[k] / forecast.deviations[other];
  const Floats gap = hn::Mul(difference(forecast.means), all(1 / forecast.deviations[other]));
  const Floats level =
      hn::Mul(hn::NegMulAdd(hn::Mul(gap, all(0.5F)), gap, difference(forecast.log_peaks)), all(kLog2E));
  const Floats rise = hn::Mul(gap, all(ratio * kLog2E));
  const Floats bend = all((1 - ratio * ratio) * kLog2E / 2);
  for (const Node& node : nodes) {
    const Floats t = all(node.position);
    hn::Store(power_of_two(hn::MulAdd(hn::MulAdd(bend, t, rise), t, level)), kTag, odds);
    odds += hn::Lanes(kTag);
  }
}

/// Turns the odds of the components after k (3 × size) into p(class 0 | x, z) (kAttentions × size).
void write_posteriors(const Forecast& forecast, int k, size_t size, const float* HWY_RESTRICT odds,
                      float* HWY_RESTRICT posteriors) {
  const auto first_class = forecast.first_class;
  for (size_t i = 0; i < size; i += hn::Lanes(kTag)) {
    Floats total = all(1);
    for (int step = 1; step < kComponents; ++step)
      total = hn::Add(total, hn::Load(kTag, odds + (step - 1) * size + i));
    const Floats scale = hn::Div(all(1), total);
    for (int a = 0; a < kAttentions; ++a) {
      Floats sum = all(first_class[a][k]);
      for (int step = 1; step < kComponents; ++step) {
        sum = hn::MulAdd(hn::Load(kTag, odds + (step - 1) * size + i),
                         all(first_class[a][(k + step) % kComponents]), sum);
      }
      hn::Store(hn::Mul(sum, scale), kTag, posteriors + a * size + i);
    }
  }
}

Floats mean_entropy(std::span<const Node> nodes, const float* posteriors) {
  Floats sum = hn::Zero(kTag);
  for (const Node& node : nodes) {
    sum = hn::NegMulAdd(all(node.weight), minus_entropy(hn::Load(kTag, posteriors)), sum);
    posteriors += hn::Lanes(kTag);
  }
  return sum;
}

void add_expected_entropy(const Forecast& forecast, std::span<const Node> nodes, float* entropies) {
  const size_t size = nodes.size() * hn::Lanes(kTag);
  const auto odds = hwy::AllocateAligned<float>((kComponents - 1) * size);
  const auto posteriors = hwy::AllocateAligned<float>(kAttentions * size);
  for (int k = 0; k < kComponents; ++k) {
    for (size_t row = 0; row < forecast.rows; row += hn::Lanes(kTag)) {
      for (int step = 1; step < kComponents; ++step) {
        write_odds(forecast, nodes, row, k, (k + step) % kComponents, &odds[(step - 1) * size]);
      }
      write_posteriors(forecast, k, size, odds.get(), posteriors.get());
      const size_t left = forecast.rows - row;
      const Floats share = hn::LoadN(kTag, forecast.responsibilities + k * forecast.rows + row, left);
      for (int a = 0; a < kAttentions; ++a) {
        float* const sums = entropies + a * forecast.rows + row;
        const Floats entropy = mean_entropy(nodes, &posteriors[a * size]);
        hn::StoreN(hn::MulAdd(share, entropy, hn::LoadN(kTag, sums, left)), kTag, sums, left);
      }
    }
  }
}

}  // namespace
}  // namespace cocktail::gdmm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace cocktail::gdmm {

HWY_EXPORT(add_expected_entropy);

void add_expected_entropy(const Forecast& forecast, std::span<const Node> nodes, float* entropies) {
  HWY_DYNAMIC_DISPATCH(add_expected_entropy)(forecast, nodes, entropies);
}

}  // namespace cocktail::gdmm
#endif
