#include "engine/link.hpp"

#include <algorithm>
#include <thread>

#include "engine/protocol.hpp"

namespace cocktail::engine {
namespace {

constexpr int kBeatsOfPatience = 20;

}  // namespace

Link::Link(cluster::Transport& transport, double patience_seconds)
    : transport_(transport),
      beat_seconds_(patience_seconds / kBeatsOfPatience),
      silent_beats_(transport.size()),
      lost_(transport.size()) {}

void Link::watch(double grace_seconds) {
  watching_ = true;
  std::ranges::fill(silent_beats_, -static_cast<int>(grace_seconds / beat_seconds_));
}

void Link::beat() {
  since_beat_.restart();
  for (int peer = 0; peer < (rank() == 0 ? size() : 1); ++peer) {
    if (peer == rank() || lost_[peer]) continue;
    send(peer, message(Kind::kHeartbeat));
    if (watching_ && ++silent_beats_[peer] > kBeatsOfPatience) newly_silent_.push_back(peer);
  }
}

std::optional<cluster::Envelope> Link::receive() {
  if (since_beat_.seconds() >= beat_seconds_) beat();
  for (;;) {
    std::optional<cluster::Envelope> envelope;
    if (newly_silent_.empty()) {
      envelope = transport_.receive();
    } else {
      envelope = {newly_silent_.back(), message(Kind::kLost)};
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

cluster::Envelope Link::await() {
  for (;; std::this_thread::sleep_for(kLongestWait)) {
    if (auto envelope = receive()) return *envelope;
  }
}

}  // namespace cocktail::engine
