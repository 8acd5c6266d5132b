#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace cocktail::cluster {

struct Message {
  int32_t kind = 0;
  int32_t task = 0;
  double value = 0;
  std::string text;
};

/// The kind of the message that a transport makes up, once, for a rank that it knows to have died.
inline constexpr int32_t kLost = -1;

struct Envelope {
  int from;
  Message message;
};

/// Messages between rank 0 and the others, in order for each pair. One thread at a time may use it.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// Whether threads other than the one that made it may take turns at it.
  virtual bool allows_other_threads() const { return true; }
  /// Does not wait for the receiver, which may be the sender.
  virtual void send(int to, const Message& message) = 0;
  /// Empty when nothing has arrived.
  virtual std::optional<Envelope> receive() = 0;
  /// Notes a rank that has fallen silent, and so may never end by itself.
  virtual void give_up(int /*rank*/) {}
  /// Ends the ranks that were given up, since the launcher would wait for them. That may take ending the
  /// whole job, with this status.
  virtual void end_silent_ranks(int /*status*/) {}
};

/// Ranks that live in one process, for a run without a launcher and for tests.
std::vector<std::unique_ptr<Transport>> make_local_transports(int count);

/// MPI if a launcher started this process, and otherwise one local rank. Throws UserError if the launcher's
/// processes cannot reach each other.
std::unique_ptr<Transport> connect();

std::string mpi_version();

}  // namespace cocktail::cluster
