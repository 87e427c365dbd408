// `fts`, with which Foundation copies, removes and enumerates folders, and `nftw`. The C library's own read the real
// disk by calls that we cannot stand in front of, so in a run they are made again of `opendir` and `stat`.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <dirent.h>
#include <errno.h>
#include <fts.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

/// An option that the C library refuses, and so marks a walk of ours. Such a walk never changes the current folder.
enum { OWN_WALK = 1 << 28 };

typedef int (*Order)(const FTSENT **, const FTSENT **);

static bool is_own(FTS *walk) { return walk && walk->fts_options & OWN_WALK; }

/// Its status and its path are in the same allocation, after its name.
static FTSENT *make_entry(FTSENT *parent, const char *name, int level) {
  const char *folder = level > FTS_ROOTLEVEL ? parent->fts_path : "";
  const char *slash = *folder && folder[strlen(folder) - 1] != '/' ? "/" : "";
  size_t nameEnd = (sizeof(FTSENT) + strlen(name) + 16) & ~15;
  size_t pathSize = strlen(folder) + strlen(name) + 2;
  FTSENT *entry = calloc(1, nameEnd + sizeof(struct stat) + pathSize);
  entry->fts_statp = (struct stat *)((char *)entry + nameEnd);
  entry->fts_path = entry->fts_accpath = (char *)(entry->fts_statp + 1);
  entry->fts_pathlen = snprintf(entry->fts_path, pathSize, "%s%s%s", folder, slash, name);
  const char *last = strrchr(name, '/');
  if (last && name[1]) name = last + 1;
  entry->fts_namelen = strlen(name);
  memcpy((char *)entry + offsetof(FTSENT, fts_name), name, entry->fts_namelen);
  entry->fts_parent = parent;
  entry->fts_level = level;
  entry->fts_instr = FTS_NOINSTR;
  return entry;
}

static int kind_of(FTSENT *entry, bool follows) {
  struct stat *status = entry->fts_statp;
  if ((follows ? stat : lstat)(entry->fts_path, status) != 0) {
    int code = errno;
    if (follows && lstat(entry->fts_path, status) == 0) return FTS_SLNONE;
    entry->fts_errno = code;
    return FTS_NS;
  }
  entry->fts_dev = status->st_dev;
  entry->fts_ino = status->st_ino;
  entry->fts_nlink = status->st_nlink;
  if (S_ISLNK(status->st_mode)) return FTS_SL;
  if (!S_ISDIR(status->st_mode)) return S_ISREG(status->st_mode) ? FTS_F : FTS_DEFAULT;
  bool isDot = !strcmp(entry->fts_name, ".") || !strcmp(entry->fts_name, "..");
  if (isDot && entry->fts_level > FTS_ROOTLEVEL) return FTS_DOT;
  for (FTSENT *above = entry->fts_parent; above->fts_level >= FTS_ROOTLEVEL; above = above->fts_parent) {
    if (above->fts_dev != entry->fts_dev || above->fts_ino != entry->fts_ino) continue;
    entry->fts_cycle = above;
    return FTS_DC;
  }
  return FTS_D;
}

/// Adds an entry to a list whose last link is `*end`, in the walk's order if it has one.
static void add(FTS *walk, FTSENT **list, FTSENT ***end, FTSENT *entry) {
  int following = entry->fts_level == FTS_ROOTLEVEL ? FTS_LOGICAL | FTS_COMFOLLOW : FTS_LOGICAL;
  entry->fts_info = kind_of(entry, walk->fts_options & following);
  Order order = (Order)walk->fts_compar;
  FTSENT **link = order ? list : *end;
  while (*link && order((const FTSENT **)link, (const FTSENT **)&entry) <= 0) link = &(*link)->fts_link;
  entry->fts_link = *link;
  *link = entry;
  *end = &entry->fts_link;
}

static void free_list(FTSENT *entry) {
  for (FTSENT *next; entry; entry = next) {
    next = entry->fts_link;
    free(entry);
  }
}

/// Sets the folder's `fts_errno` if it cannot be read.
static FTSENT *read_children(FTS *walk, FTSENT *parent) {
  FTSENT *list = NULL, **end = &list;
  DIR *folder = opendir(parent->fts_path);
  parent->fts_errno = folder ? 0 : errno;
  if (!folder) return NULL;
  for (struct dirent *found; (found = readdir(folder));) {
    bool isDot = !strcmp(found->d_name, ".") || !strcmp(found->d_name, "..");
    if (isDot && !(walk->fts_options & FTS_SEEDOT)) continue;
    add(walk, &list, &end, make_entry(parent, found->d_name, parent->fts_level + 1));
  }
  closedir(folder);
  return list;
}

FTS *fts_open(char *const *paths, int options, Order order) {
  if (!stillwater_thread.run) return REAL(fts_open)(paths, options, order);
  for (char *const *path = paths; *path; path++) {
    if (**path) continue;
    errno = ENOENT;
    return NULL;
  }
  FTS *walk = calloc(1, sizeof *walk);
  walk->fts_options = options | FTS_NOCHDIR | OWN_WALK;
  walk->fts_compar = (__compar_fn_t)order;
  FTSENT *top = make_entry(NULL, "", FTS_ROOTPARENTLEVEL), *start = make_entry(top, "", FTS_ROOTLEVEL);
  FTSENT **end = &start->fts_link;
  for (; *paths; paths++) add(walk, &start->fts_link, &end, make_entry(top, *paths, FTS_ROOTLEVEL));
  start->fts_info = FTS_INIT;
  walk->fts_cur = start;
  return walk;
}

FTSENT *fts_read(FTS *walk) {
  if (!is_own(walk)) return REAL(fts_read)(walk);
  FTSENT *entry = walk->fts_cur, *children = walk->fts_child;
  if (!entry) return NULL;
  int wish = entry->fts_instr;
  entry->fts_instr = FTS_NOINSTR;
  walk->fts_child = NULL;
  bool follows = wish == FTS_FOLLOW && (entry->fts_info == FTS_SL || entry->fts_info == FTS_SLNONE);
  if (wish == FTS_AGAIN || follows) {
    free_list(children);
    entry->fts_info = kind_of(entry, follows || walk->fts_options & FTS_LOGICAL);
    return entry;
  }
  if (entry->fts_info == FTS_D) {
    if (entry->fts_level == FTS_ROOTLEVEL) walk->fts_dev = entry->fts_dev;
    bool enters = wish != FTS_SKIP && !(walk->fts_options & FTS_XDEV && entry->fts_dev != walk->fts_dev);
    if (enters && (children || (children = read_children(walk, entry)))) return walk->fts_cur = children;
    free_list(children);
    entry->fts_info = entry->fts_errno ? FTS_DNR : FTS_DP;
    return entry;
  }
  FTSENT *next = entry->fts_link, *parent = entry->fts_parent;
  free(entry);
  if (next) return walk->fts_cur = next;
  if (parent->fts_level >= FTS_ROOTLEVEL) {
    parent->fts_info = FTS_DP;
    return walk->fts_cur = parent;
  }
  free(parent);
  errno = 0;
  return walk->fts_cur = NULL;
}

FTSENT *fts_children(FTS *walk, int options) {
  if (!is_own(walk)) return REAL(fts_children)(walk, options);
  FTSENT *entry = walk->fts_cur;
  errno = 0;
  if (!entry || entry->fts_info != FTS_D) return entry && entry->fts_info == FTS_INIT ? entry->fts_link : NULL;
  free_list(walk->fts_child);
  return walk->fts_child = read_children(walk, entry);
}

// `fts_set` only writes its wish into the entry, so the real one serves.

int fts_close(FTS *walk) {
  if (!is_own(walk)) return REAL(fts_close)(walk);
  free_list(walk->fts_child);
  for (FTSENT *entry = walk->fts_cur, *parent; entry; entry = parent) {
    parent = entry->fts_parent;
    free_list(entry);
  }
  free(walk);
  return 0;
}

ALIAS(fts64_open, fts_open)
ALIAS(fts64_read, fts_read)
ALIAS(fts64_children, fts_children)
ALIAS(fts64_close, fts_close)

// MARK: - nftw

/// What `nftw` calls an entry, or -1 if it passes over it.
static int flag_of(FTSENT *entry, int flags) {
  switch (entry->fts_info) {
  case FTS_D: return flags & FTW_DEPTH ? -1 : FTW_D;
  case FTS_DP: return flags & FTW_DEPTH ? FTW_DP : -1;
  case FTS_DC: return -1;
  case FTS_DNR: return FTW_DNR;
  case FTS_NS: return FTW_NS;
  case FTS_SL: return FTW_SL;
  case FTS_SLNONE: return FTW_SLN;
  default: return FTW_F;
  }
}

int nftw(const char *path, __nftw_func_t visit, int descriptorLimit, int flags) {
  if (!stillwater_thread.run) return REAL(nftw)(path, visit, descriptorLimit, flags);
  if (flags & FTW_CHDIR) TRY_DISK(refuse, "nftw with FTW_CHDIR");
  int options = (flags & FTW_PHYS ? FTS_PHYSICAL : FTS_LOGICAL) | (flags & FTW_MOUNT ? FTS_XDEV : 0);
  FTS *walk = fts_open((char *[]){(char *)path, NULL}, options, NULL);
  if (!walk) return -1;
  int result = 0, code = errno;
  FTSENT *finished = NULL;
  for (FTSENT *entry; result == 0 && (entry = fts_read(walk));) {
    if (entry == finished) finished = NULL;
    int flag = finished ? -1 : flag_of(entry, flags);
    if (finished) fts_set(walk, entry, FTS_SKIP);
    if (flag < 0) continue;
    struct FTW place = {entry->fts_pathlen - entry->fts_namelen, entry->fts_level};
    bool isMissing = flag == FTW_NS && entry->fts_level == FTS_ROOTLEVEL;
    result = isMissing ? -1 : visit(entry->fts_path, entry->fts_statp, flag, &place);
    code = isMissing ? entry->fts_errno : errno;
    if (!(flags & FTW_ACTIONRETVAL) || (result != FTW_SKIP_SUBTREE && result != FTW_SKIP_SIBLINGS)) continue;
    fts_set(walk, entry, FTS_SKIP);
    if (result == FTW_SKIP_SIBLINGS) finished = entry->fts_parent;
    result = 0;
  }
  fts_close(walk);
  errno = code;
  return result;
}

int ftw(const char *path, __ftw_func_t visit, int descriptorLimit) {
  if (!stillwater_thread.run) return REAL(ftw)(path, visit, descriptorLimit);
  // Its function only has one parameter fewer.
  return nftw(path, (__nftw_func_t)(void *)visit, descriptorLimit, 0);
}

ALIAS(nftw64, nftw)
ALIAS(ftw64, ftw)
#endif
