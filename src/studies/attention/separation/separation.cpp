#include "studies/attention/separation/separation.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "audio/output.hpp"
#include "core/errors.hpp"
#include "models/front_end.hpp"
#include "models/unmixing.hpp"
#include "studies/attention/separation/model_choice.hpp"

namespace cocktail::attention {
namespace {

namespace fs = std::filesystem;

size_t talker_of(const std::vector<std::string>& talkers, const SeparationRequest& request) {
  if (talkers.size() != 2) {
    throw UserError(
        request.model.path.string(),
        fmt::format("has {} talkers; --attend needs a network that was trained on two", talkers.size()));
  }
  const auto found = std::ranges::find(talkers, request.attend);
  if (found == talkers.end())
    throw UserError("--attend", fmt::format("is '{}'; use {}", request.attend, fmt::join(talkers, " or ")));
  return found - talkers.begin();
}

}  // namespace

void separate(const SeparationRequest& request) {
  std::error_code missing;
  if (fs::equivalent(request.mixture, request.output, missing))
    throw UserError(request.output.string(), "is the mixture itself; give the output another name");
  if (fs::is_directory(request.output))
    throw UserError(request.output.string(), "is a folder; name the file to write");
  const audio::OutputFile output(request.output);
  const models::Model model = read_chosen(request.model);
  const size_t talker = talker_of(model.description.talkers, request);
  const models::TrainedNetwork network(model, {.threads = [count = request.threads] { return count; }});
  const audio::Sound mixture = audio::read_sound(request.mixture, models::kRateHz);
  if (mixture.samples.empty()) throw UserError(request.mixture.string(), "holds no sound");
  output.write({models::attended_voice(network, mixture.samples, talker), models::kRateHz});
}

}  // namespace cocktail::attention
