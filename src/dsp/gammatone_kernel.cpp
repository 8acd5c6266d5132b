#include "dsp/gammatone_kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsp/gammatone_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cocktail::dsp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<float, kGroupChannels>;
using Vector = hn::Vec<Tag>;

/// (re + i·im) *= (p_re + i·p_im).
HWY_INLINE void multiply(Vector p_re, Vector p_im, Vector& re, Vector& im) {
  const Vector next_re = hn::NegMulAdd(p_im, im, hn::Mul(p_re, re));
  im = hn::MulAdd(p_im, re, hn::Mul(p_re, im));
  re = next_re;
}

/// Four running sums, each of the one before. After an impulse they are 1, n, C(n+1, 2) and C(n+1, 3), so the
/// impulse response of the result is n + 6·C(n+1, 3) = n³.
HWY_INLINE Vector add_up(Vector sample, Vector factor, Vector& a, Vector& b, Vector& c, Vector& d) {
  d = hn::Add(d, c);
  b = hn::Add(b, a);
  c = hn::Add(c, b);
  a = hn::MulAdd(sample, factor, a);
  return hn::MulAdd(hn::Set(Tag(), 6), d, b);
}

/// Filtering x[n] with n³·pⁿ is the same as filtering x[n]·p⁻ⁿ with n³, which takes only sums, and
/// multiplying the output by pⁿ. Since p⁻ⁿ grows without bound, n starts again with each chunk, and the sums
/// are then multiplied by the pⁿ that it had reached.
void filter_channels(const PolePowers* powers, size_t channels, const float* signal, size_t block_samples,
                     std::span<float> energies) {
  const Tag tag;
  for (size_t first = 0; first < channels; first += hn::Lanes(tag)) {
    const PolePowers* const group = powers + first / kGroupChannels * (kChunkSamples + 1);
    const auto load = [&](const float* all) HWY_ATTR { return hn::Load(tag, all + first % kGroupChannels); };
    Vector re1 = hn::Zero(tag), im1 = re1, re2 = re1, im2 = re1, re3 = re1, im3 = re1, re4 = re1, im4 = re1;
    const float* next = signal;
    size_t n = 0;
    for (size_t out = first; out < energies.size(); out += channels) {
      Vector energy = hn::Zero(tag);
      for (size_t i = 0; i < block_samples; ++i) {
        const Vector sample = hn::Set(tag, *next++);
        const Vector re = add_up(sample, load(group[n].in_re), re1, re2, re3, re4);
        const Vector im = add_up(sample, load(group[n].in_im), im1, im2, im3, im4);
        const Vector output = hn::NegMulAdd(im, load(group[n].out_im), hn::Mul(re, load(group[n].out_re)));
        energy = hn::MulAdd(output, output, energy);
        if (HWY_LIKELY(++n < kChunkSamples)) continue;
        const Vector p_re = load(group[n].out_re), p_im = load(group[n].out_im);
        multiply(p_re, p_im, re1, im1);
        multiply(p_re, p_im, re2, im2);
        multiply(p_re, p_im, re3, im3);
        multiply(p_re, p_im, re4, im4);
        n = 0;
      }
      hn::StoreN(energy, tag, &energies[out], channels - first);
    }
  }
}

}  // namespace cocktail::dsp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#if HWY_ARCH_X86
#include <pmmintrin.h>
#endif

namespace cocktail::dsp {

HWY_EXPORT(filter_channels);

void filter_blocks(const PolePowers* powers, size_t channels, const float* signal, size_t block_samples,
                   std::span<float> energies) {
#if HWY_ARCH_X86
  // In digital silence the states decay into denormal numbers, on which x86 is many times slower.
  const unsigned mode = _mm_getcsr();
  _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
  HWY_DYNAMIC_DISPATCH(filter_channels)(powers, channels, signal, block_samples, energies);
#if HWY_ARCH_X86
  _mm_setcsr(mode);
#endif
}

}  // namespace cocktail::dsp
#endif
