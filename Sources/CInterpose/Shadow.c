// Who has last used each cell of memory in a run. That is only a guide to which instructions are worth a point:
// nothing is reported because of it.
#include "Shadow.h"

#include <string.h>

enum { CELLS_IN_PAGE = 128, PAGE_BYTES = CELLS_IN_PAGE * STILLWATER_CELL_SIZE };
/// That is sixteen megabytes of the test's memory, and nearly sixty of ours.
enum { PAGE_LIMIT = 1 << 14 };

typedef struct {
  /// Zero if there has been no such use.
  uint32_t agent;
  uint32_t site : 30;
  uint32_t has_site : 1;
  uint32_t was_on_own_stack : 1;
} Use;

typedef struct {
  /// The other read is the last by another agent than that of `read`.
  Use write, read, other_read;
  bool is_claimed;
} Cell;

typedef struct ShadowPage {
  uintptr_t number;
  Cell cells[CELLS_IN_PAGE];
} Page;

bool stillwater_is_instrumented(void) { return STILLWATER_INSTRUMENTED; }
uint32_t stillwater_write_count(void) { return stillwater_thread.write_count; }

#if STILLWATER_INTERPOSED
HOOK_TABLE(StillwaterInstrumentationHooks, instrumentation)
#endif

// MARK: - Sites

StillwaterSites *stillwater_sites_make(void) { return calloc(1, sizeof(StillwaterSites)); }
void stillwater_sites_free(StillwaterSites *sites) { free(sites); }

intptr_t stillwater_sites_adopt(StillwaterSites *sites) {
  intptr_t count = sites->new_count;
  sites->new_count = 0;
  if (count > 0 && sites->epoch < UINT16_MAX - 1) sites->epoch++;
  return count;
}

INLINED void add_site(StillwaterSites *sites, Use use) {
  if (!use.has_site || sites->since[use.site]) return;
  sites->since[use.site] = sites->epoch + 1;
  sites->new_count++;
}

// MARK: - Pages

/// An allocation that is made with capture on would come back to the table while that is being changed.
INLINED void *allocate(size_t size) {
  void *run = stillwater_swap_run(NULL);
  void *bytes = calloc(1, size);
  stillwater_swap_run(run);
  return bytes;
}

INLINED Page **place_of(const StillwaterShadow *shadow, uintptr_t number) {
  size_t index = number * 0x9e3779b97f4a7c15 >> 32;
  while (true) {
    Page **place = &shadow->pages[index++ & (shadow->capacity - 1)];
    if (!*place || (*place)->number == number) return place;
  }
}

static Page *stillwater_shadow_add_page(StillwaterShadow *shadow, uintptr_t number) {
  if (shadow->page_count == PAGE_LIMIT) {
    shadow->is_full = true;
    return NULL;
  }
  if (2 * ++shadow->page_count > shadow->capacity) {
    Page **old = shadow->pages;
    shadow->pages = allocate((shadow->capacity *= 4) * sizeof *old);
    for (size_t index = 0; index < shadow->capacity / 4; index++) {
      if (old[index]) *place_of(shadow, old[index]->number) = old[index];
    }
    free(old);
  }
  Page *page = allocate(sizeof *page);
  page->number = number;
  return *place_of(shadow, number) = page;
}

INLINED Cell *cell_at(StillwaterShadow *shadow, uintptr_t address) {
  if (address < stillwater_thread.lowest_use && is_on_own_stack(address)) stillwater_thread.lowest_use = address;
  uintptr_t number = address / PAGE_BYTES;
  if (!shadow->last_page || shadow->last_page->number != number) {
    shadow->last_page = *place_of(shadow, number) ?: stillwater_shadow_add_page(shadow, number);
    if (!shadow->last_page) return NULL;
  }
  return &shadow->last_page->cells[address % PAGE_BYTES / STILLWATER_CELL_SIZE];
}

StillwaterShadow *stillwater_shadow_make(StillwaterSites *sites, bool learns) {
  StillwaterShadow *shadow = allocate(sizeof *shadow);
  shadow->sites = sites;
  shadow->learns = learns && sites;
  shadow->capacity = 64;
  shadow->pages = allocate(shadow->capacity * sizeof *shadow->pages);
  return shadow;
}

void stillwater_shadow_free(StillwaterShadow *shadow) {
  for (size_t index = 0; index < shadow->capacity; index++) free(shadow->pages[index]);
  free(shadow->pages);
  free(shadow);
}

bool stillwater_shadow_is_full(const StillwaterShadow *shadow) { return shadow->is_full; }

// MARK: - Uses

/// Agents take turns on a thread, but never share a frame of its stack.
INLINED void compare(StillwaterSites *sites, Use earlier, Use use) {
  if (!earlier.agent || earlier.agent == use.agent) return;
  if (earlier.was_on_own_stack && use.was_on_own_stack) return;
  add_site(sites, earlier);
  add_site(sites, use);
}

/// A package that depends on the engine instruments some of that too. Its objects come and go with capture paused,
/// so what they seemed to share would depend on where they were allocated.
INLINED bool is_ours(uintptr_t code) {
#if STILLWATER_INSTRUMENTED
  // Each is the code that was asked about last, and the answer in the lowest bit.
  static uintptr_t answers[1 << 16];
  uintptr_t *answer = &answers[site_of(code) % (sizeof answers / sizeof *answers)];
  if (*answer >> 1 != code) {
    PAUSE_CAPTURE;
    *answer = code << 1 | stillwater_instrumentation_hooks.isOurs(code);
  }
  return *answer & 1;
#else
  return false;
#endif
}

void stillwater_shadow_learn(StillwaterShadow *shadow, uintptr_t address, uintptr_t size, bool isWrite,
                             uintptr_t code) {
  if (code && is_ours(code)) return;
  Use use = {stillwater_thread.agent, site_of(code), code != 0, is_on_own_stack(address)};
  uintptr_t end = address + (size < STILLWATER_COPY_LIMIT ? size : STILLWATER_COPY_LIMIT);
  for (address -= address % STILLWATER_CELL_SIZE; address < end; address += STILLWATER_CELL_SIZE) {
    Cell *cell = cell_at(shadow, address);
    if (!cell) return;
    compare(shadow->sites, cell->write, use);
    if (isWrite) {
      compare(shadow->sites, cell->read, use);
      compare(shadow->sites, cell->other_read, use);
      cell->write = use;
    } else {
      if (cell->read.agent != use.agent) cell->other_read = cell->read;
      cell->read = use;
    }
  }
}

void stillwater_note_variable(uintptr_t address, bool isWrite, uintptr_t code) {
  StillwaterShadow *shadow = stillwater_thread.shadow;
  stillwater_thread.last_variable = (VariableUse){address, code, isWrite ? StillwaterUseWrite : StillwaterUseRead};
  if (shadow && shadow->learns) stillwater_shadow_learn(shadow, address, 1, isWrite, 0);
}

bool stillwater_shadow_claim(StillwaterShadow *shadow, uintptr_t address) {
  Cell *cell = cell_at(shadow, address);
  return cell && !cell->is_claimed && (cell->is_claimed = true);
}

void stillwater_shadow_forget(StillwaterShadow *shadow, uintptr_t address, uintptr_t size) {
  if (!shadow->page_count) return;
  for (uintptr_t end = address + size, next; address < end; address = next) {
    next = (address / PAGE_BYTES + 1) * PAGE_BYTES;
    Page *page = *place_of(shadow, address / PAGE_BYTES);
    if (!page) continue;
    size_t first = address % PAGE_BYTES / STILLWATER_CELL_SIZE;
    size_t last = ((next < end ? next : end) - 1) % PAGE_BYTES / STILLWATER_CELL_SIZE;
    memset(&page->cells[first], 0, (last - first + 1) * sizeof(Cell));
  }
}

void stillwater_shadow_watch(StillwaterShadow *shadow, uintptr_t address, uintptr_t size) {
  if (shadow->watched_count == WATCH_LIMIT) return;
  shadow->watched[shadow->watched_count].address = address;
  shadow->watched[shadow->watched_count++].size = size;
}

void stillwater_shadow_stop_watching(StillwaterShadow *shadow) { shadow->watched_count = 0; }

void stillwater_set_shadow(StillwaterShadow *shadow, uint32_t agent) {
  ThreadState *thread = &stillwater_thread;
  uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  // What an earlier step had in frames that have since returned must not be taken for this one's. A thread that is
  // new to the run may have the stack of one that has ended.
  enum { LIKELY_DEPTH = 64 << 10 };
  uintptr_t lowest = shadow == thread->shadow ? thread->lowest_use : frame - LIKELY_DEPTH;
  uintptr_t end = shadow == thread->shadow || !thread->stack_top ? frame : thread->stack_top;
  if (shadow && lowest < end) stillwater_shadow_forget(shadow, lowest, end - lowest);
  thread->lowest_use = frame;
  thread->shadow = shadow;
  thread->agent = agent | 1;
}
