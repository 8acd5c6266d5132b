// stoi_tool FILE... prints STOI and ESTOI for each file with the target left and the masker right, and then
// the processor seconds that computing them all took.

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "audio/channels.hpp"
#include "dsp/stoi.hpp"

int main(int argc, char** argv) {
  using namespace cocktail;
  std::clock_t spent = 0;
  for (const char* file : std::span(argv + 1, argv + argc)) {
    const std::vector<audio::Sound> channels = audio::read_channels(file, 16'000);
    const std::vector<float>& target = channels.at(0).samples;
    std::vector<float> mixture = channels.at(1).samples;
    const std::clock_t started = std::clock();
    std::ranges::transform(mixture, target, mixture.begin(), std::plus());
    const auto [stoi, estoi] = dsp::intelligibility(target, mixture);
    spent += std::clock() - started;
    fmt::print("{} {}\n", stoi, estoi);
  }
  fmt::print("{}\n", static_cast<double>(spent) / CLOCKS_PER_SEC);
}
