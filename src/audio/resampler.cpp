#include "audio/resampler.hpp"

#include <soxr.h>
#include <sys/mman.h>

#include "core/errors.hpp"

namespace cocktail::audio {
namespace {

/// Getting a long sound's memory in small pages takes longer than decoding a WAV file into it.
void ask_for_huge_pages(void* start, size_t bytes) {
  constexpr size_t kHugePage = 2 << 20;
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr)
    madvise(start, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
}

}  // namespace

Resampler::Resampler(int from_hz, int to_hz, size_t expected_samples)
    : ratio_(static_cast<double>(to_hz) / from_hz), sound_{.rate_hz = to_hz} {
  sound_.samples.reserve(static_cast<size_t>(static_cast<double>(expected_samples) * ratio_) + 1);
  ask_for_huge_pages(sound_.samples.data(), sound_.samples.capacity() * sizeof(float));
  if (from_hz == to_hz) return;
  soxr_error_t error = nullptr;
  filter_.reset(soxr_create(from_hz, to_hz, 1, &error, nullptr, nullptr, nullptr), soxr_delete);
  ensure(error == nullptr, soxr_strerror(error));
}

size_t Resampler::convert(const float* samples, size_t count) {
  constexpr size_t kSlack = 4096;
  block_.resize(static_cast<size_t>(static_cast<double>(count) * ratio_) + kSlack);
  size_t made = 0;
  const soxr_error_t error =
      soxr_process(filter_.get(), samples, count, nullptr, block_.data(), block_.size(), &made);
  ensure(error == nullptr, soxr_strerror(error));
  sound_.samples.insert(sound_.samples.end(), block_.data(), block_.data() + made);
  return made;
}

void Resampler::add(std::span<const float> samples) {
  if (!filter_) {
    sound_.samples.insert(sound_.samples.end(), samples.begin(), samples.end());
  } else if (!samples.empty()) {
    convert(samples.data(), samples.size());
  }
}

Sound Resampler::finish() {
  while (filter_ && convert(nullptr, 0) > 0) {
  }
  return std::move(sound_);
}

Sound resample(const Sound& sound, int rate_hz) {
  Resampler resampler(sound.rate_hz, rate_hz, sound.samples.size());
  resampler.add(sound.samples);
  return resampler.finish();
}

std::string soxr_version() { return ::soxr_version(); }

}  // namespace cocktail::audio
