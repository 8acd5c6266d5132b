#pragma once

#include <mutex>
#include <thread>
#include <vector>

#include "cluster/transport.hpp"
#include "core/stopwatch.hpp"

namespace cocktail::engine {

/// A transport between rank 0 and the workers that notices silence. It sends heartbeats while it is being
/// read, reports a peer as cluster::kLost once, and after that passes on nothing from it. Rank 0 also sends
/// heartbeats from a thread of its own, so that the workers stay while it waits for a stalled file system.
class HeartbeatTransport final : public cluster::Transport {
 public:
  HeartbeatTransport(cluster::Transport& transport, double patience_seconds);

  int rank() const override { return transport_.rank(); }
  int size() const override { return transport_.size(); }
  void send(int to, const cluster::Message& message) override;
  std::optional<cluster::Envelope> receive() override;
  /// Sleeps until there is something to receive.
  cluster::Envelope await();

  /// From now on a peer is lost if it stays silent past the patience, and at first past `grace_seconds` more.
  void watch(double grace_seconds = 0);
  /// From now on silence means nothing.
  void relax() { watching_ = false; }

 private:
  /// Returns the peers that it sent them to.
  std::vector<int> send_heartbeats();
  void beat();

  cluster::Transport& transport_;
  double beat_seconds_;
  Stopwatch since_beat_;
  bool watching_ = false;
  /// Silence is counted in this rank's own beats, so that time in which it was not running is not held
  /// against the others.
  std::vector<int> silent_beats_;
  std::vector<bool> lost_;
  std::vector<int> newly_silent_;
  /// Guards `transport_` and `lost_`.
  std::mutex mutex_;
  std::jthread pacemaker_;
};

}  // namespace cocktail::engine
