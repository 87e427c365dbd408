// A shared library calls even its own exported functions through stubs that the linker has made.
// Each stub jumps through a slot, which may be filled only at its first call. So the function is
// found from the relocation that is to fill the slot.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <dlfcn.h>
#include <link.h>
#include <string.h>

/// Returns zero if the code is no stub. `code` may be any number.
static uintptr_t slot_of_stub(uintptr_t code) {
#if defined(__x86_64__)
  static const uint8_t LANDING_PAD[] = {0xf3, 0x0f, 0x1e, 0xfa};
  enum { BOUNDS_PREFIX = 0xf2, JUMP_LENGTH = 6 };
  uint8_t bytes[12];
  if (!stillwater_read(bytes, code, sizeof bytes)) return 0;
  int start = memcmp(bytes, LANDING_PAD, sizeof LANDING_PAD) == 0 ? sizeof LANDING_PAD : 0;
  if (bytes[start] == BOUNDS_PREFIX) start++;
  int32_t offset;
  memcpy(&offset, bytes + start + 2, sizeof offset);
  return bytes[start] == 0xff && bytes[start + 1] == 0x25 ? code + start + JUMP_LENGTH + offset : 0;
#else
  // The stub begins with `adrp x16, page` and `ldr x17, [x16, offset]`.
  uint32_t words[2];
  if (!stillwater_read(words, code, sizeof words)) return 0;
  if ((words[0] & 0x9f00001f) != 0x90000010 || (words[1] & 0xffc003ff) != 0xf9400211) return 0;
  int64_t pages = (int32_t)(words[0] >> 5 << 13 | (words[0] >> 29 & 3) << 11) >> 11;
  return (code & ~(uintptr_t)0xfff) + pages * 0x1000 + (words[1] >> 10 & 0xfff) * 8;
#endif
}

const char *stillwater_function_behind_stub(uintptr_t code) {
  uintptr_t slot = slot_of_stub(code), tags[DT_NUM] = {0};
  struct link_map *image;
  if (!slot || !dladdr1((void *)code, &(Dl_info){0}, (void **)&image, RTLD_DL_LINKMAP)) return NULL;
  for (const ElfW(Dyn) *entry = image->l_ld; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag < DT_NUM) tags[entry->d_tag] = entry->d_un.d_val;
  }
  const ElfW(Rela) *relocations = (const void *)tags[DT_JMPREL];
  const ElfW(Sym) *symbols = (const void *)tags[DT_SYMTAB];
  for (size_t index = 0; index < tags[DT_PLTRELSZ] / sizeof *relocations; index++) {
    if (image->l_addr + relocations[index].r_offset != slot) continue;
    return (const char *)tags[DT_STRTAB] + symbols[ELF64_R_SYM(relocations[index].r_info)].st_name;
  }
  return NULL;
}
#endif
