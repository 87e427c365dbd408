// What a step writes to the standard streams. A search keeps it for the report. The Swift runtime's own is held back to
// the end of the step, so that a trap's message is in its report, and is not printed by each run that repeats it.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { CAPACITY = 4096 };

static _Thread_local char text[CAPACITY];

char **swift_getFatalErrorMessageBuffer(void);

bool stillwater_is_debugged(void) {
  static const char field[] = "TracerPid:\t";
  char status[1024] = {0};
  int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
  const char *line = read(file, status, sizeof status - 1) > 0 ? strstr(status, field) : NULL;
  close(file);
  return line && line[sizeof field - 1] != '0';
}

static bool is_withheld(FILE *file, void *caller) {
  if (!stillwater_thread.run || file != stderr) return false;
  bool isRuntime = stillwater_is_in(IMAGE_SWIFT_CORE, (uintptr_t)caller) ||
                   stillwater_is_in(IMAGE_CONCURRENCY, (uintptr_t)caller);
  // A debugger stops at the trap before we hear of it.
  return isRuntime && (stillwater_thread.withheld_count > 0 || !stillwater_is_debugged());
}

#define IS_WITHHELD(file) is_withheld(file, __builtin_return_address(0))

static int withhold_list(const char *format, va_list arguments) {
  int *count = &stillwater_thread.withheld_count;
  int length = vsnprintf(text + *count, CAPACITY - *count, format, arguments);
  *count = MIN(*count + MAX(length, 0), CAPACITY - 1);
  return length;
}

static int withhold(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = withhold_list(format, arguments);
  va_end(arguments);
  return length;
}

static bool may_be_kept(FILE *file) { return stillwater_thread.run && (file == stdout || file == stderr); }

static bool is_kept(FILE *file, const void *bytes, size_t count) {
  if (!may_be_kept(file)) return false;
  PAUSE_CAPTURE;
  return stillwater_boundary_hooks.keepOutput(run, fileno(file), bytes, count);
}

static int print_list(FILE *file, const char *format, va_list arguments) {
  if (!may_be_kept(file)) return REAL(vfprintf)(file, format, arguments);
  char *string;
  int length = vasprintf(&string, format, arguments);
  if (length < 0) return length;
  if (!is_kept(file, string, length) && REAL(fwrite)(string, 1, length, file) < (size_t)length) length = -1;
  free(string);
  return length;
}

int fputs(const char *restrict string, FILE *restrict file) {
  if (IS_WITHHELD(file)) return withhold("%s", string);
  return is_kept(file, string, strlen(string)) ? 1 : REAL(fputs)(string, file);
}

int puts(const char *string) {
  return is_kept(stdout, string, strlen(string)) && is_kept(stdout, "\n", 1) ? 1 : REAL(puts)(string);
}

int fputc(int character, FILE *file) {
  unsigned char byte = character;
  return is_kept(file, &byte, 1) ? byte : REAL(fputc)(character, file);
}

int putc(int character, FILE *file) {
  unsigned char byte = character;
  return is_kept(file, &byte, 1) ? byte : REAL(putc)(character, file);
}

int putchar(int character) { return putc(character, stdout); }

unsigned long fwrite(const void *restrict items, size_t size, size_t count, FILE *restrict file) {
  if (!IS_WITHHELD(file)) {
    return size && count && is_kept(file, items, size * count) ? count : REAL(fwrite)(items, size, count, file);
  }
  withhold("%.*s", (int)(size * count), items);
  return count;
}

int vfprintf(FILE *restrict file, const char *restrict format, va_list arguments) {
  return IS_WITHHELD(file) ? withhold_list(format, arguments) : print_list(file, format, arguments);
}

int vprintf(const char *restrict format, va_list arguments) { return print_list(stdout, format, arguments); }

int fprintf(FILE *restrict file, const char *restrict format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = IS_WITHHELD(file) ? withhold_list(format, arguments) : print_list(file, format, arguments);
  va_end(arguments);
  return length;
}

int printf(const char *restrict format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = print_list(stdout, format, arguments);
  va_end(arguments);
  return length;
}

const char *stillwater_withheld_messages(void) {
  // The runtime also adds each message to one string for a crash log, which would grow with each run.
  free(__atomic_exchange_n(swift_getFatalErrorMessageBuffer(), NULL, __ATOMIC_ACQ_REL));
  return stillwater_thread.withheld_count > 0 ? text : "";
}

void stillwater_release_messages(bool prints) {
  int count = stillwater_thread.withheld_count;
  stillwater_thread.withheld_count = 0;
  if (count > 0 && prints) (void)!write(STDERR_FILENO, text, count);
}

#else

void stillwater_release_messages(bool prints) {}

#endif
