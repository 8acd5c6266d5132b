#include <deque>
#include <mutex>

#include "cluster/transport.hpp"

namespace cocktail::cluster {
namespace {

struct Mailboxes {
  std::mutex mutex;
  std::vector<std::deque<Envelope>> queues;
};

class LocalTransport final : public Transport {
 public:
  LocalTransport(std::shared_ptr<Mailboxes> boxes, int rank) : boxes_(std::move(boxes)), rank_(rank) {}

  int rank() const override { return rank_; }
  int size() const override { return static_cast<int>(boxes_->queues.size()); }

  void send(int to, const Message& message) override {
    const std::scoped_lock lock(boxes_->mutex);
    boxes_->queues.at(to).push_back({rank_, message});
  }

  std::optional<Envelope> receive() override {
    const std::scoped_lock lock(boxes_->mutex);
    std::deque<Envelope>& queue = boxes_->queues[rank_];
    if (queue.empty()) return std::nullopt;
    Envelope envelope = std::move(queue.front());
    queue.pop_front();
    return envelope;
  }

 private:
  std::shared_ptr<Mailboxes> boxes_;
  int rank_;
};

}  // namespace

std::vector<std::unique_ptr<Transport>> make_local_transports(int count) {
  const auto boxes = std::make_shared<Mailboxes>();
  boxes->queues.resize(count);
  std::vector<std::unique_ptr<Transport>> transports;
  transports.reserve(count);
  for (int rank = 0; rank < count; ++rank)
    transports.push_back(std::make_unique<LocalTransport>(boxes, rank));
  return transports;
}

}  // namespace cocktail::cluster
