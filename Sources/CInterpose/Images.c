// Which library some code is in, in a form that a signal handler can ask for.
#include "Internal.h"

#if defined(__linux__)

#include <link.h>
#include <string.h>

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

static struct {
  uintptr_t start, size;
} ranges[IMAGE_COUNT];

static int note_image(struct dl_phdr_info *info, size_t size, void *unused) {
  for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
    if (part->p_type != PT_LOAD || !(part->p_flags & PF_X)) continue;
    uintptr_t start = info->dlpi_addr + part->p_vaddr;
    bool isOwn = (uintptr_t)note_image - start < part->p_memsz;
    for (Image image = 0; image < IMAGE_COUNT; image++) {
      if (NAMES[image] ? !strstr(info->dlpi_name, NAMES[image]) : !isOwn) continue;
      ranges[image].start = start;
      ranges[image].size = part->p_memsz;
    }
  }
  return 0;
}

__attribute__((constructor)) static void find_images(void) { dl_iterate_phdr(note_image, NULL); }

bool stillwater_is_in(Image image, uintptr_t code) {
  return code - ranges[image].start < ranges[image].size;
}

#endif
