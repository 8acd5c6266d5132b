#include "models/variant.hpp"

#include <fmt/format.h>

namespace cocktail::models {

const std::map<int64_t, std::vector<Stage>>& published_stages() {
  static const std::map<int64_t, std::vector<Stage>> tables = {
      {4, {{16, 256, 128}, {64, 85, 43}, {128, 28, 14}, {128, 8, 4}}},
      {6, {{8, 256, 128}, {16, 128, 64}, {32, 64, 32}, {64, 32, 16}, {128, 16, 8}, {128, 8, 4}}},
      {9,
       {{8, 256, 128},
        {12, 166, 83},
        {16, 108, 54},
        {24, 70, 35},
        {32, 46, 23},
        {48, 30, 15},
        {64, 20, 10},
        {128, 13, 6},
        {128, 8, 4}}},
  };
  return tables;
}

std::string Variant::base_name() const { return fmt::format("n{}k{}m{}", stages.size(), k, m); }

std::string Variant::name() const {
  std::string name = base_name();
  if (cue == Cue::kActivity) name += "-activity";
  if (!controls.skips) name += "-noskips";
  if (controls.frozen) name += "-frozen";
  if (controls.channel_gates) name += "-channels";
  if (controls.gateless.empty()) return name;
  name += '-';
  for (size_t stage = 0; stage < stages.size(); ++stage) {
    if (!controls.gateless.contains(stage)) name += fmt::format("S{}", stage + 1);
  }
  return name;
}

std::vector<uint8_t> Variant::has_gate() const {
  std::vector<uint8_t> gates(stages.size(), 1);
  for (const size_t stage : controls.gateless) gates[stage] = 0;
  return gates;
}

std::vector<int64_t> Variant::stage_table() const {
  std::vector<int64_t> table;
  for (const auto& [channels, frequency, time] : stages)
    table.insert(table.end(), {channels, frequency, time});
  return table;
}

double Variant::forward_seconds() const {
  // Each value of a convolution's output costs a pass through memory, and a product for each input channel.
  constexpr double kSecondsPerValue = 0.5e-9;
  constexpr double kSecondsPerProduct = 0.02e-9;
  const double convolutions = 2.0 * static_cast<double>(k + m) + 6;
  double seconds = 0;
  for (const auto& [channels, frequency, time] : stages) {
    const auto values = static_cast<double>(channels * frequency * time);
    seconds +=
        convolutions * values * (kSecondsPerValue + kSecondsPerProduct * static_cast<double>(channels));
  }
  return seconds;
}

}  // namespace cocktail::models
