#include "engine/heartbeat.hpp"

#include <algorithm>

#include "core/periodic.hpp"
#include "engine/protocol.hpp"

namespace cocktail::engine {
namespace {

constexpr int kBeatsOfPatience = 20;

}  // namespace

HeartbeatTransport::HeartbeatTransport(cluster::Transport& transport, double patience_seconds)
    : transport_(transport),
      beat_seconds_(patience_seconds / kBeatsOfPatience),
      silent_beats_(transport.size()),
      lost_(transport.size()) {
  if (transport.rank() != 0 || transport.size() == 1 || !transport.allows_other_threads()) return;
  pacemaker_ = repeat_every(beat_seconds_, [this] {
    const std::scoped_lock lock(mutex_);
    send_heartbeats();
  });
}

void HeartbeatTransport::send(int to, const cluster::Message& message) {
  const std::scoped_lock lock(mutex_);
  transport_.send(to, message);
}

void HeartbeatTransport::watch(double grace_seconds) {
  watching_ = true;
  std::ranges::fill(silent_beats_, -static_cast<int>(grace_seconds / beat_seconds_));
}

std::vector<int> HeartbeatTransport::send_heartbeats() {
  std::vector<int> peers;
  for (int peer = 0; peer < (rank() == 0 ? size() : 1); ++peer) {
    if (peer == rank() || lost_[peer]) continue;
    transport_.send(peer, message(Kind::kHeartbeat));
    peers.push_back(peer);
  }
  return peers;
}

void HeartbeatTransport::beat() {
  since_beat_.restart();
  for (const int peer : send_heartbeats()) {
    if (watching_ && ++silent_beats_[peer] > kBeatsOfPatience) newly_silent_.push_back(peer);
  }
}

std::optional<cluster::Envelope> HeartbeatTransport::receive() {
  const std::scoped_lock lock(mutex_);
  if (since_beat_.seconds() >= beat_seconds_) beat();
  for (;;) {
    std::optional<cluster::Envelope> envelope;
    if (newly_silent_.empty()) {
      envelope = transport_.receive();
    } else {
      envelope = {newly_silent_.back(), message(Kind::kLost)};
      transport_.give_up(newly_silent_.back());
      newly_silent_.pop_back();
    }
    if (!envelope) return envelope;
    const int from = envelope->from;
    silent_beats_[from] = std::min(silent_beats_[from], 0);
    if (lost_[from] || kind_of(envelope->message) == Kind::kHeartbeat) continue;
    lost_[from] = kind_of(envelope->message) == Kind::kLost;
    return envelope;
  }
}

cluster::Envelope HeartbeatTransport::await() {
  for (;; std::this_thread::sleep_for(kLongestWait)) {
    if (auto envelope = receive()) return *envelope;
  }
}

}  // namespace cocktail::engine
