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

/// Messages between rank 0 and the others, in order for each pair. Only a rank's main thread may use it.
class Transport {
 public:
  virtual ~Transport() = default;
  virtual int rank() const = 0;
  virtual int size() const = 0;
  /// Does not wait for the receiver, which may be the sender.
  virtual void send(int to, const Message& message) = 0;
  /// Empty when nothing has arrived.
  virtual std::optional<Envelope> receive() = 0;
};

/// Ranks that live in one process, for a run without a launcher and for tests.
std::vector<std::unique_ptr<Transport>> make_local_transports(int count);

/// MPI if mpirun or srun started this process, and otherwise one local rank.
std::unique_ptr<Transport> connect();

std::string mpi_version();

}  // namespace cocktail::cluster
