// Preloaded into a program, makes its file system misbehave in the way that one of these variables names.
//
//   FAULT_NO_LOCKS        flock fails, as on some network file systems.
//   FAULT_FULL_AT=TEXT    The disk is full when a file with TEXT in its path is flushed.
//   FAULT_KILL_AT=N       The process is killed at its Nth rename of results or weights.
//   FAULT_OTHER_DISK=TEXT Paths with TEXT in them are on another disk.
//   FAULT_CACHED_MISSES   As on NFS, a task's file that was not found stays unseen for a while. Each counts as
//                         having been missed just before, by another program, unless this one wrote it.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((int (*)())dlsym(RTLD_NEXT, #name))

static int fail(int error) {
  errno = error;
  return -1;
}

static int has(const char* path, const char* variable) {
  return getenv(variable) && strstr(path, getenv(variable));
}

static int ends_with(const char* path, const char* end) {
  return strlen(path) >= strlen(end) && strcmp(path + strlen(path) - strlen(end), end) == 0;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

/// Whether a look-up misses the file. `written` says that this process has just made it.
static int is_hidden(const char* path, int written) {
  static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
  static struct {
    char* path;
    double until;
  } misses[1000];
  if (!getenv("FAULT_CACHED_MISSES") || !strstr(path, "/tasks/") || !ends_with(path, ".h5")) return 0;
  pthread_mutex_lock(&mutex);
  int i = 0;
  while (misses[i].path && strcmp(misses[i].path, path) != 0) ++i;
  if (!misses[i].path) {
    misses[i].path = strdup(path);
    misses[i].until = now() + (access(path, F_OK) == 0 ? 0.2 : 600);
  }
  if (written) misses[i].until = 0;
  const int hidden = now() < misses[i].until;
  pthread_mutex_unlock(&mutex);
  return hidden;
}

static int look_up(const char* path, void* out, int flags) {
  return is_hidden(path, 0) ? fail(ENOENT) : syscall(SYS_newfstatat, AT_FDCWD, path, out, flags);
}

int stat(const char* path, void* out) { return look_up(path, out, 0); }
int lstat(const char* path, void* out) { return look_up(path, out, AT_SYMLINK_NOFOLLOW); }
// Libraries that were built against glibc before 2.33 call these two instead.
int __xstat(int version, const char* path, void* out) { return look_up(path, out, 0); }
int __lxstat(int version, const char* path, void* out) { return look_up(path, out, AT_SYMLINK_NOFOLLOW); }

int open64(const char* path, int flags, int mode) {
  return is_hidden(path, 0) ? fail(ENOENT) : REAL(open64)(path, flags, mode);
}

int flock(int descriptor, int operation) {
  return getenv("FAULT_NO_LOCKS") ? fail(ENOLCK) : REAL(flock)(descriptor, operation);
}

int fsync(int descriptor) {
  char link[64], path[4096] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
  if (readlink(link, path, sizeof path - 1) > 0 && has(path, "FAULT_FULL_AT")) return fail(ENOSPC);
  return REAL(fsync)(descriptor);
}

int rename(const char* from, const char* to) {
  static int count;
  const int is_result = ends_with(to, "results.h5") || ends_with(to, ".pt");
  if (is_result && getenv("FAULT_KILL_AT") && ++count == atoi(getenv("FAULT_KILL_AT"))) raise(SIGKILL);
  if (has(from, "FAULT_OTHER_DISK") != has(to, "FAULT_OTHER_DISK")) return fail(EXDEV);
  is_hidden(to, 1);
  return REAL(rename)(from, to);
}
