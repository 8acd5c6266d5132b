#include <mpi.h>

#include <cstdlib>
#include <cstring>
#include <exception>
#include <list>

#include "cluster/launcher.hpp"
#include "cluster/transport.hpp"
#include "core/errors.hpp"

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
    // Messages are few and small. On one node, shared memory starts a second sooner than the fabrics do.
    if (launch().ranks == launch().ranks_on_node && std::getenv("OMPI_MCA_pml") == nullptr) {
      setenv("OMPI_MCA_pml", "ob1", 0);
      setenv("OMPI_MCA_btl", "self,vader", 0);
    }
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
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

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void send(int to, const Message& message) override {
    if (dead_[to]) return;
    const Header header{message.kind, message.task, message.value};
    Sending& sending = sending_.emplace_back();
    sending.bytes.assign(reinterpret_cast<const char*>(&header), sizeof header).append(message.text);
    MPI_Isend(sending.bytes.data(), static_cast<int>(sending.bytes.size()), MPI_BYTE, to, 0, MPI_COMM_WORLD,
              &sending.request);
  }

  std::optional<Envelope> receive() override {
    sending_.remove_if([](Sending& sending) {
      int done = 0;
      return MPI_Test(&sending.request, &done, MPI_STATUS_IGNORE) != MPI_SUCCESS || done != 0;
    });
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

 private:
  Envelope lose(int rank) {
    dead_[rank] = true;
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

  int rank_ = 0;
  int size_ = 1;
  std::list<Sending> sending_;
  std::vector<bool> dead_;
};

}  // namespace

std::unique_ptr<Transport> connect() {
  if (!launch().has_mpi) {
    if (launch().ranks > 1) {
      throw UserError("srun", fmt::format("started {} tasks that cannot reach each other; use `mpirun`, or "
                                          "`srun --mpi=pmix`",
                                          launch().ranks));
    }
    return std::move(make_local_transports(1).front());
  }
  return std::make_unique<MpiTransport>();
}

std::string mpi_version() {
  std::string version(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
  int length = 0;
  MPI_Get_library_version(version.data(), &length);
  return version.substr(0, version.find_first_of(std::string_view(",\n\0", 3)));
}

}  // namespace cocktail::cluster
