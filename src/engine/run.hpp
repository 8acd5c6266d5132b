#pragma once

#include <functional>
#include <ostream>

#include "cluster/cores.hpp"
#include "cluster/transport.hpp"
#include "core/errors.hpp"
#include "engine/study.hpp"

namespace cocktail::engine {

struct RunOptions {
  std::filesystem::path folder;
  cluster::CoreSet cores;
  /// How many tasks this rank runs at once on its GPU; 0 without one.
  int gpu_streams = 0;
  std::string host;
  /// Tells the GPU that this rank was given, used or not, from the host's others; empty without one.
  std::string gpu_label;
  /// How many GPUs there are to use on this host, and in the whole job; 0 if unknown.
  int gpus_on_node = 0;
  int gpus_in_job = 0;
  /// Throws UserError if the run should not go on with, or without, any GPU among its ranks.
  std::function<void(bool has_gpu)> check_devices = [](bool) {};
  /// How long a rank may be silent before it is given up.
  double patience_seconds = 120;
  Placement placement;
};

/// Runs or resumes a sweep. Every rank calls it. Rank 0 reports errors, writes results.h5 and the summary,
/// and returns the run's status; the others return kDone unless they lose rank 0.
ExitStatus run_sweep(const std::function<Sweep()>& read_sweep, const RunOptions& options,
                     cluster::Transport& transport, std::ostream& summary);

}  // namespace cocktail::engine
