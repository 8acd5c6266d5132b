#include <mpi.h>

#include <cstring>
#include <exception>
#include <list>
#include <set>
#include <thread>

#include "cluster/launcher.hpp"
#include "cluster/open_mpi.hpp"
#include "cluster/transport.hpp"
#include "core/errors.hpp"
#include "core/stopwatch.hpp"

namespace cocktail::cluster {
namespace {

struct Header {
  int32_t kind;
  int32_t task;
  double value;
};

class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &thread_support_);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    // Under `mpirun --with-ft ulfm`, a call that involves a dead rank then fails instead of ending the job.
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    dead_.resize(size_);
  }

  ~MpiTransport() override {
    // Finalising waits for the other ranks, which after an exception may be waiting for this one. Leaving
    // without it makes the launcher end them.
    if (std::uncaught_exceptions() > 0) return;
    for (Sending& sending : sending_) MPI_Wait(&sending.request, MPI_STATUS_IGNORE);
    MPI_Finalize();
  }

  bool allows_other_threads() const override { return thread_support_ >= MPI_THREAD_SERIALIZED; }
  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void send(int to, const Message& message) override {
    forget_sent();
    if (dead_[to]) return;
    const Header header{message.kind, message.task, message.value};
    Sending& sending = sending_.emplace_back();
    sending.bytes.assign(reinterpret_cast<const char*>(&header), sizeof header).append(message.text);
    MPI_Isend(sending.bytes.data(), static_cast<int>(sending.bytes.size()), MPI_BYTE, to, 0, MPI_COMM_WORLD,
              &sending.request);
  }

  std::optional<Envelope> receive() override {
    forget_sent();
    int arrived = 0;
    MPI_Status status;
    if (MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &arrived, &status) == MPI_SUCCESS) {
      return arrived != 0 ? std::optional(take(status)) : std::nullopt;
    }
    // Once any rank has died, only a named one can be listened to.
    for (int from = 0; from < (rank_ == 0 ? size_ : 1); ++from) {
      if (dead_[from]) continue;
      if (MPI_Iprobe(from, 0, MPI_COMM_WORLD, &arrived, &status) != MPI_SUCCESS) return lose(from);
      if (arrived != 0) return take(status);
    }
    return std::nullopt;
  }

  void give_up(int rank) override {
    if (rank_ == 0 && !dead_[rank]) silent_.insert(rank);
  }

  void end_silent_ranks(int status) override {
    constexpr double kSecondsToDie = 10;
    if (silent_.empty()) return;
    // Under ULFM, MPI_Abort with status 0 ends nothing but this rank.
    if (!outlives_ranks()) MPI_Abort(MPI_COMM_WORLD, status);
    dismiss_other_ranks();
    for (const Stopwatch waiting; !silent_.empty();) {
      if (waiting.seconds() > kSecondsToDie) kill_mpirun_and_exit(status);
      if (!receive()) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

 private:
  /// Asking also moves along those that are not yet sent.
  void forget_sent() {
    sending_.remove_if([](Sending& sending) {
      int done = 0;
      return MPI_Test(&sending.request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done != 0;
    });
  }

  Envelope lose(int rank) {
    dead_[rank] = true;
    silent_.erase(rank);
    return {rank, {.kind = kLost}};
  }

  Envelope take(const MPI_Status& status) {
    int length = 0;
    MPI_Get_count(&status, MPI_BYTE, &length);
    std::string bytes(length, '\0');
    if (MPI_Recv(bytes.data(), length, MPI_BYTE, status.MPI_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE) !=
        MPI_SUCCESS) {
      return lose(status.MPI_SOURCE);
    }
    Header header{};
    std::memcpy(&header, bytes.data(), sizeof header);
    return {status.MPI_SOURCE, {header.kind, header.task, header.value, bytes.substr(sizeof header)}};
  }

  struct Sending {
    std::string bytes;
    MPI_Request request = MPI_REQUEST_NULL;
  };

  int thread_support_ = 0;
  int rank_ = 0;
  int size_ = 1;
  std::list<Sending> sending_;
  std::vector<bool> dead_;
  std::set<int> silent_;
};

[[noreturn]] void refuse_launcher() {
  throw UserError(launch().launcher == Launcher::kPlainSrun ? "srun" : "the launcher",
                  fmt::format("started processes that cannot reach each other. This build is for {}; use the "
                              "`mpirun` that came with that, or `srun --mpi={}`",
                              mpi_version(), is_open_mpi() ? "pmix" : "pmi2"));
}

}  // namespace

std::unique_ptr<Transport> connect() {
  const Launcher launcher = launch().launcher;
  if (launch().ranks == 1) return std::move(make_local_transports(1).front());
  if (launcher == Launcher::kPlainSrun || (launcher == Launcher::kOpenMpi && !is_open_mpi()))
    refuse_launcher();
  auto transport = std::make_unique<MpiTransport>();
  // An MPI that does not understand its launcher makes each process a rank 0 of its own.
  if (transport->size() < launch().ranks || transport->size() <= launch().rank) refuse_launcher();
  return transport;
}

std::string mpi_version() {
  std::string version(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  return version.substr(0, version.find_first_of(std::string_view(",\n\0", 3)));
}

}  // namespace cocktail::cluster
