#include "studies/gdmm/expected_entropy.hpp"

#include <cmath>
#include <numbers>
#include <vector>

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
  const auto whole = hn::NearestInt(x);
  const Floats power = polynomial(hn::Sub(x, hn::ConvertTo(kTag, whole)), 1.00000008F, 0.693147188F,
                                  0.240221075F, 0.0555035711F, 0.00967603192F, 0.00133908634F);
  return hn::BitCast(kTag, hn::Add(hn::BitCast(kBitsTag, power), hn::ShiftLeft<kMantissaBits>(whole)));
}

/// x ln x for x from 0 to 1, by Chebyshev interpolation of ln(1 + u) / u for 1 + u from √½ to √2. It is 0
/// at 0, and nearly so where rounding has taken x just below.
HWY_INLINE Floats x_log_x(Floats x) {
  const auto bits = hn::BitCast(kBitsTag, hn::Abs(x));
  const auto root_half = hn::BitCast(kBitsTag, all(std::numbers::sqrt2_v<float> / 2));
  const auto exponent = hn::ShiftRight<kMantissaBits>(hn::Sub(bits, root_half));
  const Floats u = hn::Sub(hn::BitCast(kTag, hn::Sub(bits, hn::ShiftLeft<kMantissaBits>(exponent))), all(1));
  const Floats ratio = polynomial(u, 0.999999968F, -0.500003751F, 0.33334606F, -0.24968907F, 0.199133479F,
                                  -0.172782061F, 0.161262479F, -0.0989535074F);
  return hn::Mul(x, hn::MulAdd(u, ratio, hn::Mul(hn::ConvertTo(kTag, exponent), all(1 / kLog2E))));
}

HWY_INLINE Floats minus_entropy(Floats p) { return hn::Add(x_log_x(p), x_log_x(hn::Sub(all(1), p))); }

/// Another component's weight at z = m_k + s_k t, relative to that of component k, is
/// 2^(level + rise t + bend t²). Only `level` and `rise` differ between rows.
HWY_INLINE void compare(const Forecast& forecast, size_t row, int k, int other, Floats& level, Floats& rise,
                        float& bend) {
  const auto difference = [&](const float* columns) HWY_ATTR {
    const size_t left = forecast.rows - row;
    return hn::Sub(hn::LoadN(kTag, columns + other * forecast.rows + row, left),
                   hn::LoadN(kTag, columns + k * forecast.rows + row, left));
  };
  const float ratio = forecast.deviations[k] / forecast.deviations[other];
  const Floats gap = hn::Mul(difference(forecast.means), all(1 / forecast.deviations[other]));
  const Floats log_odds = hn::Add(difference(forecast.log_responsibilities), all(std::log(ratio)));
  level = hn::Mul(hn::NegMulAdd(hn::Mul(gap, all(0.5F)), gap, log_odds), all(kLog2E));
  rise = hn::Mul(gap, all(ratio * kLog2E));
  bend = (1 - ratio * ratio) * kLog2E / 2;
}

// Scalable vectors cannot form arrays, so the other components and the attentions have names.
static_assert(kComponents == 4 && kAttentions == 2);

/// Adds component k's share for one vector of rows.
void add_component(const Forecast& forecast, std::span<const Node> nodes, size_t row, int k,
                   float* entropies) {
  const int a = (k + 1) % kComponents, b = (k + 2) % kComponents, c = (k + 3) % kComponents;
  Floats level_a, level_b, level_c, rise_a, rise_b, rise_c;
  float bend_a, bend_b, bend_c;
  compare(forecast, row, k, a, level_a, rise_a, bend_a);
  compare(forecast, row, k, b, level_b, rise_b, bend_b);
  compare(forecast, row, k, c, level_c, rise_c, bend_c);

  Floats strong = hn::Zero(kTag), weak = strong;
  for (const Node& node : nodes) {
    const Floats t = all(node.position);
    const Floats odds_a = power_of_two(hn::MulAdd(hn::MulAdd(all(bend_a), t, rise_a), t, level_a));
    const Floats odds_b = power_of_two(hn::MulAdd(hn::MulAdd(all(bend_b), t, rise_b), t, level_b));
    const Floats odds_c = power_of_two(hn::MulAdd(hn::MulAdd(all(bend_c), t, rise_c), t, level_c));
    const Floats scale = hn::Div(all(1), hn::Add(hn::Add(odds_a, odds_b), hn::Add(odds_c, all(1))));
    const auto posterior = [&](const std::array<float, kComponents>& q) HWY_ATTR {
      const Floats own_and_a = hn::MulAdd(odds_a, all(q[a]), all(q[k]));
      return hn::Mul(hn::MulAdd(odds_c, all(q[c]), hn::MulAdd(odds_b, all(q[b]), own_and_a)), scale);
    };
    strong = hn::NegMulAdd(all(node.weight), minus_entropy(posterior(forecast.first_class[0])), strong);
    weak = hn::NegMulAdd(all(node.weight), minus_entropy(posterior(forecast.first_class[1])), weak);
  }

  const size_t left = forecast.rows - row;
  const Floats share = hn::LoadN(kTag, forecast.responsibilities + k * forecast.rows + row, left);
  const auto add = [&](Floats entropy, float* sums) HWY_ATTR {
    hn::StoreN(hn::MulAdd(share, entropy, hn::LoadN(kTag, sums, left)), kTag, sums, left);
  };
  add(strong, entropies + row);
  add(weak, entropies + forecast.rows + row);
}

void add_expected_entropy(const Forecast& forecast, std::span<const Node> nodes, float* entropies) {
  for (int k = 0; k < kComponents; ++k) {
    for (size_t row = 0; row < forecast.rows; row += hn::Lanes(kTag)) {
      add_component(forecast, nodes, row, k, entropies);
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
