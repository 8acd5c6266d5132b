#include "dsp/fft.hpp"

#include <fftw3.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numbers>

namespace cocktail::dsp {
namespace {

std::mutex planner_mutex;

}  // namespace

struct RealFft::State {
  size_t size;
  float* signal;
  fftwf_complex* spectrum;
  fftwf_plan forward;
  fftwf_plan inverse;
};

RealFft::RealFft(size_t size) {
  const std::scoped_lock lock(planner_mutex);
  float* signal = fftwf_alloc_real(size);
  fftwf_complex* spectrum = fftwf_alloc_complex(size / 2 + 1);
  std::fill_n(signal, size, 0.0F);
  // A measured plan would vary from run to run, and the last bits with it.
  const int length = static_cast<int>(size);
  state_ = std::make_unique<State>(State{size, signal, spectrum,
                                         fftwf_plan_dft_r2c_1d(length, signal, spectrum, FFTW_ESTIMATE),
                                         fftwf_plan_dft_c2r_1d(length, spectrum, signal, FFTW_ESTIMATE)});
}

RealFft::~RealFft() {
  const std::scoped_lock lock(planner_mutex);
  fftwf_destroy_plan(state_->forward);
  fftwf_destroy_plan(state_->inverse);
  fftwf_free(state_->signal);
  fftwf_free(state_->spectrum);
}

std::span<float> RealFft::signal() { return {state_->signal, state_->size}; }

std::span<std::complex<float>> RealFft::spectrum() {
  return {reinterpret_cast<std::complex<float>*>(state_->spectrum), state_->size / 2 + 1};
}

void RealFft::forward() { fftwf_execute(state_->forward); }
void RealFft::inverse() { fftwf_execute(state_->inverse); }

std::vector<float> periodic_hann(size_t size) {
  std::vector<float> window(size);
  for (size_t i = 0; i < size; ++i) {
    const double phase = 2 * std::numbers::pi * static_cast<double>(i) / static_cast<double>(size);
    window[i] = static_cast<float>(0.5 - 0.5 * std::cos(phase));
  }
  return window;
}

std::string fftw_version() { return fftwf_version; }

}  // namespace cocktail::dsp
