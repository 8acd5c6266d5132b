#pragma once

#include <CLI/CLI.hpp>

#include "engine/run.hpp"

namespace cocktail::cli {

/// The options that `run` and `plan` share.
struct SweepOptions {
  void add_to(CLI::App& command);

  engine::Sweep read_sweep() const;
  /// Claims this rank's cores and GPU. Call it before any thread starts.
  engine::RunOptions claim_hardware() const;

  std::string sweep;
  std::vector<std::string> overrides;
  std::string device = "auto";
  /// 0 to share the node's cores.
  int threads = 0;
  int gpu_streams = 4;
};

}  // namespace cocktail::cli
