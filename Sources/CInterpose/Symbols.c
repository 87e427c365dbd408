// The names of code and data in this process. `dladdr` knows only those that a file exports.
#include "Internal.h"

SWIFT_CALL intptr_t swift_reflectionMirror_recursiveCount(const void *type);
SWIFT_CALL intptr_t swift_reflectionMirror_recursiveChildOffset(const void *type, intptr_t index);

typedef struct {
  const char *name;
  void (*free)(const char *name);
  bool isStrong;
  bool isVariable;
} Field;

SWIFT_CALL const void *swift_reflectionMirror_recursiveChildMetadata(const void *type,
                                                                     intptr_t index, Field *field);

const char *stillwater_property_name(const void *type, intptr_t offset) {
  // From the last, since an empty property has the offset of the one after it.
  for (intptr_t index = swift_reflectionMirror_recursiveCount(type) - 1; index >= 0; index--) {
    if (swift_reflectionMirror_recursiveChildOffset(type, index) != offset) continue;
    Field field = {0};
    swift_reflectionMirror_recursiveChildMetadata(type, index, &field);
    return field.name;
  }
  return NULL;
}

#if STILLWATER_INTERPOSED

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

void stillwater_read_symbols(const char *path, uintptr_t base,
                             void (^__attribute__((noescape)) visit)(uintptr_t, uintptr_t,
                                                                     const char *)) {
  int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  const char *bytes = mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (bytes == MAP_FAILED) return;

  const Elf64_Ehdr *header = (const Elf64_Ehdr *)bytes;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + header->e_shoff), *table = NULL;
  for (const Elf64_Shdr *section = sections; section < sections + header->e_shnum; section++) {
    // A stripped file still has what it exports.
    if (section->sh_type == SHT_SYMTAB || (section->sh_type == SHT_DYNSYM && !table)) table = section;
  }
  if (!table) return;
  const char *names = bytes + sections[table->sh_link].sh_offset;
  const Elf64_Sym *symbols = (const Elf64_Sym *)(bytes + table->sh_offset);
  uintptr_t bias = header->e_type == ET_EXEC ? 0 : base;
  for (const Elf64_Sym *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbol; symbol++) {
    int type = ELF64_ST_TYPE(symbol->st_info);
    if ((type != STT_FUNC && type != STT_OBJECT) || !symbol->st_shndx || !symbol->st_size) continue;
    visit(bias + symbol->st_value, symbol->st_size, names + symbol->st_name);
  }
}

// `syscall` keeps these calls from the model, and from a sanitizer.
static bool read_through_pipe(void *copy, uintptr_t address, size_t size) {
  int ends[2];
  if (syscall(SYS_pipe2, ends, O_CLOEXEC) != 0) return false;
  bool isRead = syscall(SYS_write, ends[1], address, size) == (long)size &&
                syscall(SYS_read, ends[0], copy, size) == (long)size;
  syscall(SYS_close, ends[0]);
  syscall(SYS_close, ends[1]);
  return isRead;
}

bool stillwater_read(void *copy, uintptr_t address, size_t size) {
  struct iovec to = {copy, size}, from = {(void *)address, size};
  ssize_t count = process_vm_readv(gettid(), &to, 1, &from, 1, 0);
  // An emulator lacks that call, and a container may forbid it.
  if (count < 0 && errno != EFAULT) return read_through_pipe(copy, address, size);
  return count == (ssize_t)size;
}

#else

void stillwater_read_symbols(const char *path, uintptr_t base,
                             void (^__attribute__((noescape)) visit)(uintptr_t, uintptr_t,
                                                                     const char *)) {}
bool stillwater_read(void *copy, uintptr_t address, size_t size) { return false; }

#endif

uintptr_t stillwater_peek(uintptr_t address) {
  uintptr_t word = 0;
  stillwater_read(&word, address, sizeof word);
  return word;
}
