#include "studies/attention/separation.hpp"

#include <fmt/ranges.h>

#include "audio/output.hpp"
#include "core/errors.hpp"
#include "core/files.hpp"
#include "nn/weights_file.hpp"
#include "studies/attention/front_end.hpp"
#include "studies/attention/unmixing.hpp"
#include "studies/attention/weights_folder.hpp"

namespace cocktail::attention {
namespace {

namespace fs = std::filesystem;

TrainedNetwork load_network(const SeparationRequest& request) {
  const fs::path path = weights_path(request.folder, request.pair, request.variant, request.repeat);
  if (!fs::exists(path)) {
    std::vector<std::string> found;
    for (const fs::path& file : exported_weights(request.folder)) {
      if (file.stem() != kFeatureNetName)
        found.push_back(file.lexically_relative(request.folder / "weights"));
    }
    throw UserError(path.string(),
                    found.empty()
                        ? "does not exist; give the output folder of a sweep that has trained a network"
                        : fmt::format("does not exist; with --variant, --repeat and --pair, choose among {}",
                                      fmt::join(found, ", ")));
  }
  const std::string bytes = read_file(path, size_t{1} << 34);
  try {
    return {nn::load_weights({reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size()}),
            {.threads = [count = request.threads] { return count; }}};
  } catch (const std::exception&) {
    throw UserError(path.string(),
                    "is damaged, or is not an attention network; run the sweep again to restore it");
  }
}

}  // namespace

void separate(const SeparationRequest& request) {
  std::error_code missing;
  if (fs::equivalent(request.mixture, request.output, missing))
    throw UserError(request.output.string(), "is the mixture itself; give the output another name");
  if (fs::is_directory(request.output))
    throw UserError(request.output.string(), "is a folder; name the file to write");
  const audio::OutputFile output(request.output);
  const TrainedNetwork network = load_network(request);
  const audio::Sound mixture = audio::read_sound(request.mixture, kRateHz);
  if (mixture.samples.empty()) throw UserError(request.mixture.string(), "holds no sound");
  const size_t talker = request.attend == kTalkerNames[0] ? 0 : 1;
  output.write({attended_voice(network, mixture.samples, talker), kRateHz});
}

}  // namespace cocktail::attention
