// For LD_PRELOAD. It plants faults where a finished file is given its name:
//   BAD_RANKS=12  ranks 1 and 2 cannot save a task.
//   STALL=TEXT    the first file whose path holds TEXT takes STALL_SECONDS.
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int rename(const char* from, const char* to) {
  static int stalled = 0;
  const char* bad_ranks = getenv("BAD_RANKS");
  const char* rank = getenv("OMPI_COMM_WORLD_RANK");
  const char* stall = getenv("STALL");
  if (bad_ranks && rank && strstr(bad_ranks, rank) && strstr(to, "/tasks/gdmm")) {
    errno = EIO;
    return -1;
  }
  if (stall && strstr(to, stall) && !stalled++) {
    fputs("stalling\n", stderr);
    sleep(atoi(getenv("STALL_SECONDS")));
  }
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
