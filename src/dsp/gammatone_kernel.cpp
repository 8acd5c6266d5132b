#include "dsp/gammatone_kernel.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "dsp/gammatone_kernel.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace cocktail::dsp::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::ScalableTag<float>;
using Vector = hn::Vec<Tag>;

/// state = p·state + input, in complex numbers.
HWY_INLINE void advance(Vector p_re, Vector p_im, Vector in_re, Vector in_im, Vector& re, Vector& im) {
  const Vector next_re = hn::NegMulAdd(p_im, im, hn::MulAdd(p_re, re, in_re));
  im = hn::MulAdd(p_im, re, hn::MulAdd(p_re, im, in_im));
  re = next_re;
}

/// A cascade of four equal poles. The k-th has the impulse response C(n+k−1, k−1)·pⁿ, and
/// n³ = 6·C(n+3, 3) − 12·C(n+2, 2) + 7·(n+1) − 1, so the output is a sum of the four states.
void filter_channels(const PoleBank& bank, const float* signal, size_t block_samples,
                     std::span<float> energies) {
  const Tag tag;
  const size_t channels = bank.gain.size();
  const Vector zero = hn::Zero(tag), six = hn::Set(tag, 6), seven = hn::Set(tag, 7),
               twelve = hn::Set(tag, 12);
  for (size_t first = 0; first < channels; first += hn::Lanes(tag)) {
    const size_t width = HWY_MIN(hn::Lanes(tag), channels - first);
    const Vector p_re = hn::LoadN(tag, &bank.real[first], width);
    const Vector p_im = hn::LoadN(tag, &bank.imaginary[first], width);
    const Vector gain = hn::LoadN(tag, &bank.gain[first], width);
    Vector re1 = zero, im1 = zero, re2 = zero, im2 = zero, re3 = zero, im3 = zero, re4 = zero, im4 = zero;
    const float* sample = signal;
    for (size_t out = first; out < energies.size(); out += channels) {
      Vector energy = zero;
      for (size_t i = 0; i < block_samples; ++i) {
        advance(p_re, p_im, hn::Set(tag, *sample++), zero, re1, im1);
        advance(p_re, p_im, re1, im1, re2, im2);
        advance(p_re, p_im, re2, im2, re3, im3);
        advance(p_re, p_im, re3, im3, re4, im4);
        const Vector output = hn::MulAdd(six, re4, hn::NegMulAdd(twelve, re3, hn::MulSub(seven, re2, re1)));
        energy = hn::MulAdd(output, output, energy);
      }
      hn::StoreN(hn::Mul(hn::Mul(energy, gain), gain), tag, &energies[out], width);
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

void filter_blocks(const PoleBank& bank, std::span<const float> signal, size_t block_samples,
                   std::span<float> energies) {
#if HWY_ARCH_X86
  // In digital silence the states decay into denormal numbers, on which x86 is many times slower.
  const unsigned mode = _mm_getcsr();
  _mm_setcsr(mode | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
  HWY_DYNAMIC_DISPATCH(filter_channels)(bank, signal.data(), block_samples, energies);
#if HWY_ARCH_X86
  _mm_setcsr(mode);
#endif
}

}  // namespace cocktail::dsp
#endif
