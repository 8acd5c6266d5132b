#include "studies/attention/corpus/voices.hpp"

#include <ATen/ops/empty.h>

#include <algorithm>

#include "models/front_end.hpp"
#include "models/spectrogram.hpp"

namespace cocktail::attention {

std::span<const float> Voices::operator[](int64_t talker) {
  Mapped& mapped = talkers_[talker];
  if (!mapped.samples) {
    const store::Reader file = task_.input("corpus", talker);
    mapped = {file.map("samples"), static_cast<size_t>(file.attribute<int64_t>("/", "samples"))};
  }
  return {mapped.samples.get(), mapped.count};
}

at::Tensor Voices::clips(std::span<const speech::ClipId> ids) {
  const at::Tensor clips = at::empty({std::ssize(ids), models::kClipSamples}, at::kFloat);
  float* next = clips.data_ptr<float>();
  for (const auto& [talker, clip] : ids)
    next = std::ranges::copy((*this)[talker].subspan(clip * models::kClipSamples, models::kClipSamples), next)
               .out;
  return models::at_voice_level(clips);
}

}  // namespace cocktail::attention
