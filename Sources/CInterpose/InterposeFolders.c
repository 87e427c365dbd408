// Reading folders. A `DIR` that a run opens is one of ours, which holds the folder's entries as they were then.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/// The C library's begins with its descriptor, which is never negative.
enum { LISTING_MARK = -0x5711 };

typedef struct {
  int mark, descriptor;
  long count, position;
  struct dirent *entries;
} Listing;

static Listing *listing_of(DIR *folder) {
  return folder && *(int *)folder == LISTING_MARK ? (Listing *)folder : NULL;
}

static void add_entry(void *context, const char *name, uint64_t number, uint8_t type) {
  Listing *listing = context;
  bool isFull = (listing->count & (listing->count - 1)) == 0;
  if (isFull) listing->entries = realloc(listing->entries, 2 * (listing->count + 1) * sizeof(struct dirent));
  struct dirent *entry = &listing->entries[listing->count++];
  *entry = (struct dirent){number, listing->count, sizeof *entry, type};
  snprintf(entry->d_name, sizeof entry->d_name, "%s", name);
}

static StillwaterCallResult fill(Listing *listing) {
  listing->count = listing->position = 0;
  return ASK(disk, list, listing->descriptor, listing, add_entry);
}

DIR *fdopendir(int descriptor) {
  Listing listing = {LISTING_MARK, descriptor};
  StillwaterCallResult result = fill(&listing);
  if (result == STILLWATER_FORWARD) return REAL(fdopendir)(descriptor);
  if (stillwater_return(result) < 0) return NULL;
  return memcpy(malloc(sizeof listing), &listing, sizeof listing);
}

DIR *opendir(const char *path) {
  if (!stillwater_thread.run) return REAL(opendir)(path);
  int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
  if (!folder && descriptor >= 0) close(descriptor);
  return folder;
}

struct dirent *readdir(DIR *folder) {
  Listing *own = listing_of(folder);
  if (!own) return REAL(readdir)(folder);
  return own->position < own->count ? &own->entries[own->position++] : NULL;
}
ALIAS(readdir64, readdir)

int any_readdir_r(DIR *, struct dirent *, struct dirent **) __asm__("readdir_r");
int any_readdir_r(DIR *folder, struct dirent *entry, struct dirent **found) {
  if (!listing_of(folder)) return REAL_SYMBOL(any_readdir_r, "readdir_r")(folder, entry, found);
  struct dirent *next = readdir(folder);
  *found = next ? memcpy(entry, next, offsetof(struct dirent, d_name) + strlen(next->d_name) + 1) : NULL;
  return 0;
}
ALIAS(readdir64_r, readdir_r)

int dirfd(DIR *folder) { return listing_of(folder) ? listing_of(folder)->descriptor : REAL(dirfd)(folder); }
long telldir(DIR *folder) { return listing_of(folder) ? listing_of(folder)->position : REAL(telldir)(folder); }

void seekdir(DIR *folder, long position) {
  if (listing_of(folder)) listing_of(folder)->position = position; else REAL(seekdir)(folder, position);
}

void rewinddir(DIR *folder) {
  if (listing_of(folder)) fill(listing_of(folder)); else REAL(rewinddir)(folder);
}

int closedir(DIR *folder) {
  Listing *own = listing_of(folder);
  if (!own) {
    stillwater_count_close(dirfd(folder));
    return REAL(closedir)(folder);
  }
  int result = close(own->descriptor);
  free(own->entries);
  free(own);
  return result;
}

// MARK: - What the C library builds on these

typedef int (*Filter)(const struct dirent *);
typedef int (*Order)(const struct dirent **, const struct dirent **);

int scandirat(int at, const char *restrict path, struct dirent ***restrict list, Filter keeps, Order order) {
  if (!stillwater_thread.run) return REAL(scandirat)(at, path, list, keeps, order);
  int descriptor = openat(at, path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), count = 0;
  DIR *folder = descriptor < 0 ? NULL : fdopendir(descriptor);
  if (!folder) return -1;
  *list = NULL;
  for (struct dirent *entry; (entry = readdir(folder));) {
    if (keeps && !keeps(entry)) continue;
    *list = realloc(*list, (count + 1) * sizeof entry);
    (*list)[count++] = memcpy(malloc(entry->d_reclen), entry, entry->d_reclen);
  }
  closedir(folder);
  if (order && count) qsort(*list, count, sizeof **list, (__compar_fn_t)order);
  return count;
}

int scandir(const char *restrict path, struct dirent ***restrict list, Filter keeps, Order order) {
  return scandirat(AT_FDCWD, path, list, keeps, order);
}
ALIAS(scandir64, scandir)
ALIAS(scandirat64, scandirat)

static void *open_for_glob(const char *path) { return opendir(path); }
static struct dirent *read_for_glob(void *folder) { return readdir(folder); }
static void close_for_glob(void *folder) { closedir(folder); }

int glob(const char *restrict pattern, int flags, int (*onError)(const char *, int), glob_t *restrict found) {
  if (stillwater_thread.run && !(flags & GLOB_ALTDIRFUNC)) {
    flags |= GLOB_ALTDIRFUNC;
    found->gl_opendir = open_for_glob;
    found->gl_readdir = read_for_glob;
    found->gl_closedir = close_for_glob;
    found->gl_stat = stat;
    found->gl_lstat = lstat;
  }
  return REAL(glob)(pattern, flags, onError, found);
}
ALIAS(glob64, glob)
#endif
