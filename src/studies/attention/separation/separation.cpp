#include "studies/attention/separation/separation.hpp"

#include "audio/output.hpp"
#include "core/errors.hpp"
#include "models/front_end.hpp"
#include "models/unmixing.hpp"
#include "studies/attention/separation/listening.hpp"
#include "studies/attention/separation/model_choice.hpp"

namespace cocktail::attention {

namespace fs = std::filesystem;

void separate(const SeparationRequest& request) {
  std::error_code missing;
  if (fs::equivalent(request.mixture, request.output, missing))
    throw UserError(request.output.string(), "is the mixture itself; give the output another name");
  if (fs::equivalent(request.cue, request.output, missing))
    throw UserError(request.output.string(), "is the cue itself; give the output another name");
  if (fs::is_directory(request.output))
    throw UserError(request.output.string(), "is a folder; name the file to write");
  const audio::OutputFile output(request.output);
  const models::Model model = read_chosen(request.model);
  const models::TrainedNetwork network(model, {.threads = [count = request.threads] { return count; }});
  const models::Listening listening = listening_of(model, network, request.attend, request.cue);
  const audio::Sound mixture = audio::read_sound(request.mixture, models::kRateHz);
  if (mixture.samples.empty()) throw UserError(request.mixture.string(), "holds no sound");
  output.write({models::attended_voice(network, mixture.samples, listening), models::kRateHz});
}

}  // namespace cocktail::attention
