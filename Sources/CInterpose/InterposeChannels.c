// `DispatchIO`. Dispatch's own channels do their work on its threads. So for a file on a run's disk, a channel is
// made again of a serial queue and plain reads and writes, all of which are on the timeline.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/param.h>
#include <unistd.h>

enum { RANDOM_ACCESS = 1, STOP = 1, CHUNK_SIZE = 1 << 20 };

typedef void (^Handler)(bool isDone, void *data, int error);
typedef void (^Cleanup)(int error);

extern char _dispatch_data_empty;
extern void *const _dispatch_data_destructor_free;
void *_Block_copy(const void *block);
void _Block_release(const void *block);
void *dispatch_queue_create_with_target(const char *label, void *attributes, void *target);
void dispatch_async(void *queue, void *block);
void dispatch_retain(void *object);
void dispatch_release(void *object);
size_t dispatch_data_get_size(void *data);
void *dispatch_data_create(const void *bytes, size_t size, void *queue, void *destructor);
void *dispatch_data_create_concat(void *first, void *second);
void *dispatch_data_create_map(void *data, const void **bytes, size_t *size);
void *dispatch_data_create_subrange(void *data, size_t offset, size_t size);

typedef struct Channel {
  /// What the program has in place of a real channel.
  void *object;
  /// Has its operations, one after another. Those on one file cannot overlap for real either.
  void *queue;
  int descriptor, error;
  /// Where its offsets count from, or -1 for a stream.
  off_t start;
  size_t high_water;
  bool is_closed, is_stopped, owns_descriptor;
  void *cleanup_queue;
  Cleanup cleanup;
  struct Channel *next;
} Channel;

static Channel *channels;
static pthread_mutex_t channels_lock = PTHREAD_MUTEX_INITIALIZER;

/// With `added`, it puts that in the list. With `takes`, it takes the one that it finds out.
static Channel *look_up(void *object, Channel *added, bool takes) {
  if (!added && !__atomic_load_n(&channels, __ATOMIC_RELAXED)) return NULL;
  PAUSE_CAPTURE;
  pthread_mutex_lock(&channels_lock);
  Channel **link = &channels;
  while (*link && (*link)->object != object) link = &(*link)->next;
  Channel *found = *link;
  if (added || (found && takes)) __atomic_store_n(link, added ? added : found->next, __ATOMIC_RELAXED);
  pthread_mutex_unlock(&channels_lock);
  return found;
}

static Channel *channel_of(void *object) { return look_up(object, NULL, false); }

static void *make_queue(void *target) {
  return dispatch_queue_create_with_target("org.stillwater.channel", NULL, target);
}

static void *make_channel(uintptr_t type, int descriptor, bool isOwn, void *queue, Cleanup cleanup) {
  Channel *channel = calloc(1, sizeof *channel);
  *channel = (Channel){.descriptor = descriptor, .error = descriptor < 0 ? errno : 0, .high_water = SIZE_MAX,
                       .owns_descriptor = isOwn, .cleanup_queue = queue};
  channel->start = type == RANDOM_ACCESS ? MAX(0, lseek(descriptor, 0, SEEK_CUR)) : -1;
  channel->object = make_queue(NULL);
  channel->queue = make_queue(NULL);
  if (cleanup) channel->cleanup = _Block_copy(cleanup), dispatch_retain(queue);
  look_up(channel->object, channel, false);
  return channel->object;
}

static void close_channel(Channel *channel) {
  if (channel->is_closed) return;
  channel->is_closed = true;
  dispatch_async(channel->queue, ^{
    if (channel->owns_descriptor && channel->descriptor >= 0) close(channel->descriptor);
    Cleanup cleanup = channel->cleanup;
    int error = channel->error;
    if (!cleanup) return;
    dispatch_async(channel->cleanup_queue, ^{ cleanup(error); });
    _Block_release(cleanup);
    dispatch_release(channel->cleanup_queue);
  });
}

void stillwater_release_channel(void *object) {
  Channel *channel = look_up(object, NULL, true);
  if (!channel) return;
  close_channel(channel);
  void *queue = channel->queue;
  dispatch_async(queue, ^{ free(channel); });
  dispatch_release(queue);
}

// MARK: - Operations

/// Takes over the reference to `data`.
static void deliver(void *queue, Handler handler, bool isDone, void *data, int error) {
  dispatch_async(queue, ^{
    handler(isDone, data, error);
    if (data) dispatch_release(data);
  });
}

static void perform_read(Channel *channel, off_t offset, size_t length, int error, void *queue, Handler handler) {
  while (!error && length > 0 && !channel->is_stopped) {
    size_t room = MIN(length, MIN(channel->high_water, CHUNK_SIZE));
    void *bytes = malloc(room);
    ssize_t count = channel->start < 0 ? read(channel->descriptor, bytes, room)
                                       : pread(channel->descriptor, bytes, room, channel->start + offset);
    if (count <= 0) {
      error = count < 0 ? errno : 0;
      free(bytes);
      break;
    }
    length -= count, offset += count;
    deliver(queue, handler, length == 0, dispatch_data_create(bytes, count, NULL, _dispatch_data_destructor_free), 0);
    if (length == 0) return;
  }
  if (!error && channel->is_stopped) error = ECANCELED;
  deliver(queue, handler, true, error ? NULL : &_dispatch_data_empty, error);
}

static void perform_write(Channel *channel, off_t offset, void *data, int error, void *queue, Handler handler) {
  const char *bytes;
  size_t size, done = 0;
  void *whole = dispatch_data_create_map(data, (const void **)&bytes, &size);
  while (!error && done < size) {
    size_t part = MIN(size - done, channel->high_water);
    ssize_t count = channel->is_stopped ? stillwater_return(-ECANCELED)
                    : channel->start < 0 ? write(channel->descriptor, bytes + done, part)
                    : pwrite(channel->descriptor, bytes + done, part, channel->start + offset + done);
    if (count < 0) error = errno; else done += count;
    if (!error && done < size) deliver(queue, handler, false, dispatch_data_create_subrange(data, done, size), 0);
  }
  deliver(queue, handler, true, error ? dispatch_data_create_subrange(data, done, size) : NULL, error);
  dispatch_release(whole);
  dispatch_release(data);
}

/// With `data`, it is a write.
static void submit(Channel *channel, off_t offset, size_t length, void *data, void *queue, Handler handler) {
  int error = channel->is_closed ? ECANCELED : channel->error;
  // The calls of one handler never overlap, and keep their order.
  void *replies = make_queue(queue);
  if (data) dispatch_retain(data);
  dispatch_async(channel->queue, ^{
    if (data) perform_write(channel, offset, data, error, replies, handler);
    else perform_read(channel, offset, length, error, replies, handler);
    dispatch_release(replies);
  });
}

// MARK: - Dispatch's symbols

/// In a run, reports a channel that Dispatch's own threads would serve. Returns whether it has.
static bool reports(void) {
  if (!stillwater_thread.run) return false;
  PAUSE_CAPTURE;
  stillwater_dispatch_hooks.inputOutput(run);
  return true;
}

#define CREATE_REAL(name, ...) \
  reports();                   \
  PAUSE_CAPTURE;               \
  return REAL(name)(__VA_ARGS__)

void *dispatch_io_create(uintptr_t type, int descriptor, void *queue, Cleanup cleanup) {
  if (stillwater_is_on_disk(descriptor)) return make_channel(type, descriptor, false, queue, cleanup);
  CREATE_REAL(dispatch_io_create, type, descriptor, queue, cleanup);
}

void *dispatch_io_create_with_path(uintptr_t type, char *path, int flags, mode_t mode, void *queue, Cleanup cleanup) {
  if (stillwater_thread.run && *path == '/') {
    int descriptor = open(path, flags | O_NONBLOCK, mode);
    if (descriptor < 0 || stillwater_is_on_disk(descriptor)) return make_channel(type, descriptor, true, queue, cleanup);
    close(descriptor);
  }
  CREATE_REAL(dispatch_io_create_with_path, type, path, flags, mode, queue, cleanup);
}

void *dispatch_io_create_with_io(uintptr_t type, void *other, void *queue, Cleanup cleanup) {
  Channel *own = channel_of(other);
  if (own) return make_channel(type, dup(own->descriptor), true, queue, cleanup);
  CREATE_REAL(dispatch_io_create_with_io, type, other, queue, cleanup);
}

/// A channel that is not ours is left alone in a run, which has stopped.
#define ON_CHANNEL(name, parameters, arguments, call) \
  void name parameters {                              \
    Channel *channel = channel_of(object);            \
    if (channel) call;                                \
    else if (!reports()) REAL(name) arguments;        \
  }

ON_CHANNEL(dispatch_io_read, (void *object, off_t offset, size_t length, void *queue, Handler handler),
           (object, offset, length, queue, handler), submit(channel, offset, length, NULL, queue, handler))
ON_CHANNEL(dispatch_io_write, (void *object, off_t offset, void *data, void *queue, Handler handler),
           (object, offset, data, queue, handler), submit(channel, offset, 0, data, queue, handler))
ON_CHANNEL(dispatch_io_barrier, (void *object, void *block), (object, block), dispatch_async(channel->queue, block))
ON_CHANNEL(dispatch_io_close, (void *object, uintptr_t flags), (object, flags),
           (channel->is_stopped |= flags & STOP, close_channel(channel)))
ON_CHANNEL(dispatch_io_set_high_water, (void *object, size_t size), (object, size),
           channel->high_water = MAX(size, 1))
// A file is never slow, so neither of these changes what is delivered.
ON_CHANNEL(dispatch_io_set_low_water, (void *object, size_t size), (object, size), (void)0)
ON_CHANNEL(dispatch_io_set_interval, (void *object, uint64_t time, uintptr_t flags), (object, time, flags), (void)0)

int dispatch_io_get_descriptor(void *object) {
  Channel *channel = channel_of(object);
  return !channel ? REAL(dispatch_io_get_descriptor)(object) : channel->is_closed ? -1 : channel->descriptor;
}

/// `dispatch_read` and `dispatch_write`, which call their handler once.
static void transfer_once(int descriptor, size_t length, void *data, void *queue, void (^handler)(void *, int)) {
  void *object = make_channel(0, descriptor, false, NULL, NULL);
  __block void *whole = &_dispatch_data_empty;
  submit(channel_of(object), 0, length, data, queue, ^(bool isDone, void *part, int error) {
    if (part && !data) {
      void *joined = dispatch_data_create_concat(whole, part);
      dispatch_release(whole);
      whole = joined;
    }
    if (!isDone) return;
    handler(data ? part : whole, error);
    dispatch_release(whole);
  });
  dispatch_release(object);
}

void dispatch_read(int descriptor, size_t length, void *queue, void (^handler)(void *, int)) {
  if (stillwater_is_on_disk(descriptor)) transfer_once(descriptor, length, NULL, queue, handler);
  else if (!reports()) REAL(dispatch_read)(descriptor, length, queue, handler);
}

void dispatch_write(int descriptor, void *data, void *queue, void (^handler)(void *, int)) {
  if (stillwater_is_on_disk(descriptor)) transfer_once(descriptor, 0, data, queue, handler);
  else if (!reports()) REAL(dispatch_write)(descriptor, data, queue, handler);
}

// The forms for C call the ones above from inside Dispatch, where our symbols may not reach. Each takes at most seven words.
#define REFUSE(name)                                                  \
  void name(long a, long b, long c, long d, long e, long f, long g) { \
    if (!reports()) REAL(name)(a, b, c, d, e, f, g);                  \
  }

REFUSE(dispatch_read_f)
REFUSE(dispatch_write_f)
REFUSE(dispatch_io_read_f)
REFUSE(dispatch_io_write_f)
REFUSE(dispatch_io_barrier_f)
#endif
