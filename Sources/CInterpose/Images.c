// Which library some code is in, in a form that a signal handler can ask for.
#include "Internal.h"

#if defined(__linux__)

#include <link.h>
#include <string.h>
#include <sys/param.h>

static const char *const NAMES[IMAGE_COUNT] = {
    [IMAGE_LIBC] = "/libc.so",
    [IMAGE_LOADER] = "/ld-linux",
    [IMAGE_UNWINDER] = "/libgcc_s.so",
    [IMAGE_SYNCHRONIZATION] = "/libswiftSynchronization.so",
    [IMAGE_SWIFT_CORE] = "/libswiftCore.so",
    [IMAGE_CONCURRENCY] = "/libswift_Concurrency.so",
    [IMAGE_DISPATCH] = "/libdispatch.so",
    [IMAGE_FOUNDATION] = "/libFoundation.so",
};

typedef struct {
  uintptr_t start, size;
} Range;

enum { OWN_LIMIT = 32 };

static Range ranges[IMAGE_COUNT], own_ranges[OWN_LIMIT];
static int own_count;
static const char *runtime_path;

/// The span of a file's loaded parts that have all of `flags`. They are listed in the order of their addresses.
static Range span_of(const struct dl_phdr_info *info, ElfW(Word) flags) {
  Range span = {0, 0};
  for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
    if (part->p_type != PT_LOAD || (part->p_flags & flags) != flags) continue;
    uintptr_t start = info->dlpi_addr + part->p_vaddr;
    if (!span.size) span.start = start;
    span.size = start + part->p_memsz - span.start;
  }
  return span;
}

static int note_library(struct dl_phdr_info *info, size_t size, void *unused) {
  for (Image image = 0; image < IMAGE_COUNT; image++) {
    if (NAMES[image] && strstr(info->dlpi_name, NAMES[image])) ranges[image] = span_of(info, 0);
  }
  if (strstr(info->dlpi_name, NAMES[IMAGE_SWIFT_CORE])) runtime_path = info->dlpi_name;
  return 0;
}

/// The system's libraries have a version at the end of their names, and the toolchain's share a folder.
static int note_own_file(struct dl_phdr_info *info, size_t size, void *unused) {
  const char *name = info->dlpi_name;
  bool isToolchains = runtime_path && strncmp(name, runtime_path, strrchr(runtime_path, '/') - runtime_path) == 0;
  if (!isToolchains && !strstr(strrchr(name, '/') ?: name, ".so.") && own_count < OWN_LIMIT) {
    own_ranges[own_count++] = span_of(info, PF_X);
  }
  return 0;
}

__attribute__((constructor)) static void find_images(void) {
  dl_iterate_phdr(note_library, NULL);
  dl_iterate_phdr(note_own_file, NULL);
}

// The linker keeps the sanitizer's functions together, so one range covers them.
void stillwater_note_sanitizer_code(uintptr_t start, uintptr_t size) {
  if (!stillwater_is_in(IMAGE_OWN, start)) return;
  Range known = ranges[IMAGE_SANITIZER].size ? ranges[IMAGE_SANITIZER] : (Range){start, size};
  uintptr_t first = MIN(known.start, start), end = MAX(known.start + known.size, start + size);
  ranges[IMAGE_SANITIZER] = (Range){first, end - first};
}

bool stillwater_is_in(Image image, uintptr_t address) {
  for (int index = 0; image == IMAGE_OWN && index < own_count; index++) {
    if (address - own_ranges[index].start < own_ranges[index].size) return true;
  }
  return address - ranges[image].start < ranges[image].size;
}

#endif
