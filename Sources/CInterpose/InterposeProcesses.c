// The calls that start another process or write to one. In a run, each is refused before it is made.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

HOOK_TABLE(StillwaterBoundaryHooks, boundary)

bool stillwater_refuses(StillwaterWayOut way, const char *subject) {
  if (!stillwater_thread.run) return false;
  PAUSE_CAPTURE;
  stillwater_boundary_hooks.refuse(run, way, subject ?: "");
  errno = EPERM;
  return true;
}

// The real call is a tail call, since `vfork` must not return through a frame of ours twice.
#define REFUSE(Result, name, way, subject, failure, parameters, ...)         \
  __attribute__((disable_sanitizer_instrumentation)) Result name parameters { \
    if (stillwater_refuses(StillwaterWayOut##way, subject)) return failure;  \
    __attribute__((musttail)) return REAL(name)(__VA_ARGS__);                \
  }

// MARK: - Programs

typedef char *const *Words;

#define SPAWN(name)                                                                               \
  REFUSE(int, name, Program, path, EPERM,                                                         \
         (pid_t *restrict child, const char *restrict path,                                       \
          const posix_spawn_file_actions_t *restrict actions,                                     \
          const posix_spawnattr_t *restrict options, Words restrict words, Words restrict values), \
         child, path, actions, options, words, values)

SPAWN(posix_spawn)
SPAWN(posix_spawnp)
SPAWN(pidfd_spawn)
SPAWN(pidfd_spawnp)

REFUSE(int, system, Program, command, -1, (const char *command), command)
REFUSE(FILE *, popen, Program, command, NULL, (const char *command, const char *mode), command, mode)
REFUSE(int, execv, Program, path, -1, (const char *path, Words words), path, words)
REFUSE(int, execvp, Program, path, -1, (const char *path, Words words), path, words)
REFUSE(int, execve, Program, path, -1, (const char *path, Words words, Words values), path, words, values)
REFUSE(int, execvpe, Program, path, -1, (const char *path, Words words, Words values), path, words, values)
REFUSE(int, fexecve, Program, words[0], -1, (int file, Words words, Words values), file, words, values)
REFUSE(int, execveat, Program, path, -1,
       (int folder, const char *path, Words words, Words values, int flags),
       folder, path, words, values, flags)

/// Defines one of the forms of `exec` that take their words as a list, by the form that takes an array.
#define EXEC_LIST(name, call)                                               \
  int name(const char *path, const char *first, ...) {                      \
    va_list list;                                                           \
    int count = 1;                                                          \
    va_start(list, first);                                                  \
    while (va_arg(list, char *)) count++;                                   \
    va_end(list);                                                           \
    char *words[count + 1];                                                 \
    words[0] = (char *)first;                                               \
    va_start(list, first);                                                  \
    for (int index = 1; index <= count; index++) words[index] = va_arg(list, char *); \
    int result = call;                                                      \
    va_end(list);                                                           \
    return result;                                                          \
  }

EXEC_LIST(execl, execv(path, words))
EXEC_LIST(execlp, execvp(path, words))
EXEC_LIST(execle, execve(path, words, va_arg(list, Words)))

int wordexp(const char *restrict text, wordexp_t *restrict words, int flags) {
  if (!stillwater_thread.run || flags & WRDE_NOCMD) return REAL(wordexp)(text, words, flags);
  int result = REAL(wordexp)(text, words, flags | WRDE_NOCMD);
  if (result == WRDE_CMDSUB) stillwater_refuses(StillwaterWayOutProgram, text);
  return result;
}

// A `Process` that fails at its `posix_spawn` leaves a socket with Foundation's own thread, which can
// later stop that thread for good. This check of the program comes before any of that.
int access(const char *path, int mode) {
  uintptr_t caller = (uintptr_t)__builtin_return_address(0);
  bool isLaunching = false;
  if (stillwater_thread.run && mode == X_OK && stillwater_is_in(IMAGE_FOUNDATION, caller)) {
    PAUSE_CAPTURE;
    isLaunching = stillwater_boundary_hooks.isLaunchingProcess(run);
  }
  if (isLaunching && stillwater_refuses(StillwaterWayOutProgram, path)) return -1;
  TRY_DISK(access, NAMED(path), mode);
  return REAL(access)(path, mode);
}

// MARK: - Copies of this process

#define FORK(name, parameters, ...) REFUSE(int, name, Fork, #name, -1, parameters, __VA_ARGS__)

FORK(fork, (void))
FORK(vfork, (void))
FORK(_Fork, (void))
FORK(daemon, (int keepsFolder, int keepsOutput), keepsFolder, keepsOutput)
FORK(forkpty, (int *terminal, char *name, const void *mode, const void *size), terminal, name, mode, size)

// The real one is variadic, and passes on seven words whatever it was given.
int any_clone(long, long, long, long, long, long, long) __asm__("clone");

__attribute__((disable_sanitizer_instrumentation))
int any_clone(long a, long b, long c, long d, long e, long f, long g) {
  if (stillwater_refuses(StillwaterWayOutFork, "clone")) return -1;
  return REAL_SYMBOL(any_clone, "clone")(a, b, c, d, e, f, g);
}

// MARK: - The system's log, which is a socket of another process

void vsyslog(int priority, const char *format, va_list list) {
  if (!stillwater_refuses(StillwaterWayOutSystemLog, "syslog")) REAL(vsyslog)(priority, format, list);
}

void __vsyslog_chk(int priority, int level, const char *format, va_list list) {
  vsyslog(priority, format, list);
}

#define LOG(name, ...)                                    \
  void name(__VA_ARGS__, const char *format, ...) {       \
    va_list list;                                         \
    va_start(list, format);                               \
    vsyslog(priority, format, list);                      \
    va_end(list);                                         \
  }

LOG(syslog, int priority)
LOG(__syslog_chk, int priority, int level)
#endif
