#include "studies/attention/weights_folder.hpp"

namespace cocktail::attention {

namespace fs = std::filesystem;

fs::path weights_path(const fs::path& output, const std::string& pair, const std::string& network,
                      int64_t repeat) {
  return output / "weights" / pair /
         (network + (repeat == 0 ? "" : fmt::format("-repeat{}", repeat)) + ".pt");
}

std::vector<engine::WeightsFile> weights_files(const std::vector<Plan>& plans) {
  std::vector<engine::WeightsFile> files;
  for (const Plan& plan : plans) {
    const std::string& pair = plan.settings.pair;
    files.push_back({weights_path("", pair, kFeatureNetName), plan.features});
    for (const VariantPlan& variant : plan.variants) {
      for (int64_t repeat = 0; repeat < std::ssize(variant.repeats); ++repeat)
        files.push_back(
            {weights_path("", pair, variant.variant.name(), repeat), variant.repeats[repeat].mixture});
    }
  }
  return files;
}

}  // namespace cocktail::attention
