// `syscall`, through which the standard library gets a thread's id, its futexes and random bytes. It
// is also a way round every other symbol that we define, so in a run it leads back to those.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

// The real one is variadic, and passes on six words whatever it was given.
long any_syscall(long, long, long, long, long, long, long) __asm__("syscall");

// These have the same numbers on every processor, and older headers lack them.
enum { PIDFD_SEND_SIGNAL = 424, IO_URING_SETUP = 425, CLONE3 = 435, OPENAT2 = 437 };

static bool refuses(long number, const long words[6]) {
  switch (number) {
#if defined(SYS_fork)
  case SYS_fork:
  case SYS_vfork:
#endif
  case SYS_clone:
  case CLONE3: return stillwater_refuses(StillwaterWayOutFork, "clone");
  case SYS_execve: return stillwater_refuses(StillwaterWayOutProgram, (const char *)words[0]);
  case SYS_execveat: return stillwater_refuses(StillwaterWayOutProgram, (const char *)words[1]);
  case SYS_rt_sigqueueinfo: return stillwater_refuses_signal((int)words[0], (int)words[1]);
  case SYS_rt_tgsigqueueinfo: return stillwater_refuses_signal((int)words[0], (int)words[2]);
  case PIDFD_SEND_SIGNAL: return stillwater_refuses(StillwaterWayOutSignal, "a signal through a pidfd");
  case OPENAT2:
  case IO_URING_SETUP:
    // These would do their work unseen. Programs take this answer for an older kernel, and use `openat` or `epoll`.
    errno = ENOSYS;
    return true;
  default: return false;
  }
}

/// Calls the function of ours that stands for a system call. Returns false if there is none.
static bool redirect(long number, const long words[6], long *result) {
  int a = (int)words[0];
  void *b = (void *)words[1];
  long c = words[2], d = words[3];
  switch (number) {
  case SYS_connect: *result = connect(a, (struct sockaddr *)b, (socklen_t)c); break;
  case SYS_sendto:
    *result = sendto(a, b, c, (int)d, (struct sockaddr *)words[4], (socklen_t)words[5]);
    break;
  case SYS_sendmsg: *result = sendmsg(a, b, (int)c); break;
  case SYS_sendmmsg: *result = sendmmsg(a, b, (unsigned)c, (int)d); break;
  case SYS_write: *result = write(a, b, c); break;
  case SYS_writev: *result = writev(a, b, (int)c); break;
  case SYS_flock: *result = flock(a, (int)words[1]); break;
  case SYS_kill: *result = kill(a, (int)words[1]); break;
  case SYS_tgkill: *result = tgkill(a, (int)words[1], (int)c); break;
  case SYS_tkill: *result = tgkill(getpid(), a, (int)words[1]); break;
  case SYS_clock_gettime: *result = clock_gettime(a, b); break;
  case SYS_gettimeofday: *result = gettimeofday((struct timeval *)words[0], b); break;
  case SYS_nanosleep: *result = nanosleep((struct timespec *)words[0], b); break;
  case SYS_clock_nanosleep:
    *result = stillwater_return(-clock_nanosleep(a, (int)words[1], (void *)c, (void *)d));
    break;
  default: return false;
  }
  return true;
}

/// The function of ours that takes the same arguments as a system call on files, or null.
static const char *file_function(long number) {
#define SAME(name) case SYS_##name: return #name;
  switch (number) {
#if defined(SYS_open)
  SAME(open) SAME(creat) SAME(stat) SAME(lstat) SAME(access) SAME(mkdir) SAME(rmdir) SAME(link) SAME(symlink)
  SAME(unlink) SAME(rename) SAME(readlink) SAME(chmod) SAME(chown) SAME(lchown) SAME(utime) SAME(utimes) SAME(mknod)
#endif
  SAME(openat) SAME(close) SAME(read) SAME(pread64) SAME(pwrite64) SAME(fstat) SAME(statx) SAME(mkdirat) SAME(mknodat)
  SAME(linkat) SAME(symlinkat) SAME(unlinkat) SAME(renameat) SAME(renameat2) SAME(readlinkat) SAME(chdir) SAME(fchdir)
  SAME(fchmod) SAME(fchown) SAME(fchownat) SAME(utimensat) SAME(truncate) SAME(ftruncate) SAME(fsync) SAME(fdatasync)
  SAME(setxattr) SAME(lsetxattr) SAME(fsetxattr) SAME(removexattr) SAME(lremovexattr) SAME(fremovexattr) SAME(chroot)
  SAME(mount) SAME(umount2) SAME(inotify_add_watch) SAME(fchmodat) SAME(faccessat)
  case SYS_newfstatat: return "fstatat";
  default: return NULL;
  }
}

static bool redirect_to_disk(long number, const long words[6], long *result) {
  if (number == SYS_getdents64 && stillwater_is_on_disk((int)words[0])) {
    *result = stillwater_return(ASK(disk, refuse, "getdents64"));
    return true;
  }
  const char *name = file_function(number);
  if (!name) return false;
  int (*function)(long, long, long, long, long);
  {
    PAUSE_CAPTURE;
    function = dlsym(RTLD_DEFAULT, name);
  }
  // Only the functions of these two have flags.
  bool hasNoFlags = number == SYS_fchmodat || number == SYS_faccessat;
  *result = function(words[0], words[1], words[2], hasNoFlags ? 0 : words[3], words[4]);
  return true;
}

/// Returns whether the run has taken the call.
static bool capture(long number, const long words[6], uintptr_t caller, long *result) {
  if (number == SYS_futex) {
    StillwaterCallResult own = stillwater_futex_in_run(words, caller);
    if (own != STILLWATER_FORWARD) *result = stillwater_return(own);
    return own != STILLWATER_FORWARD;
  }
  *result = number == SYS_getrandom ? words[1] : -1;
  if (number == SYS_getrandom) return stillwater_answer_random((void *)words[0], words[1]);
  return refuses(number, words) || redirect(number, words, result) || redirect_to_disk(number, words, result);
}

// Threads call these as they end, when a sanitizer has let go of them already.
__attribute__((disable_sanitizer_instrumentation))
static bool is_mutex_of_abandoned_step(int command, long result) {
  return result != 0 && (command == FUTEX_LOCK_PI || command == FUTEX_TRYLOCK_PI) && errno == ESRCH &&
         __atomic_load_n(&stillwater_has_abandoned_a_step, __ATOMIC_RELAXED);
}

__attribute__((disable_sanitizer_instrumentation))
long any_syscall(long number, long a, long b, long c, long d, long e, long f) {
  long result;
  // Callers pass an `int` as often as a `long`.
  number = (int)number;
  if (number == SYS_gettid && stillwater_thread.points) {
    if (stillwater_answer_thread_id(__builtin_frame_address(0), &result)) return result;
  } else if (stillwater_thread.run) {
    uintptr_t caller = (uintptr_t)__builtin_return_address(0);
    if (capture(number, (long[]){a, b, c, d, e, f}, caller, &result)) return result;
  }
  int command = number == SYS_futex ? (int)b & FUTEX_CMD_MASK : -1;
  bool isRealWake = (command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET) && !stillwater_thread.points;
  if (isRealWake) stillwater_count_touch(a);
  do {
    result = REAL_SYMBOL(any_syscall, "syscall")(number, a, b, c, d, e, f);
    if (!is_mutex_of_abandoned_step(command, result)) return result;
  } while (!stillwater_take_over_mutex((int32_t *)a));
  return 0;
}
#endif
