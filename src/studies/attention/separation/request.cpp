#include "studies/attention/separation/request.hpp"

#include "audio/sound.hpp"
#include "core/errors.hpp"
#include "models/front_end.hpp"

namespace cocktail::attention {

namespace fs = std::filesystem;

void check_output_name(const Request& request, const std::string& sound_name) {
  const std::string output = request.output.string();
  std::error_code missing;
  for (const auto& [input, name] : {std::pair(request.sound, sound_name), {request.cue, "cue"}}) {
    if (fs::equivalent(input, output, missing))
      throw UserError(output, fmt::format("is the {} itself; give the output another name", name));
  }
  if (fs::is_directory(output) || !request.output.has_filename())
    throw UserError(output, "is a folder; name the file to write");
}

std::vector<float> read_samples(const Request& request) {
  audio::Sound sound = audio::read_sound(request.sound, models::kRateHz);
  if (sound.samples.empty()) throw UserError(request.sound.string(), "holds no sound");
  return std::move(sound.samples);
}

}  // namespace cocktail::attention
