// Real work that a run may meet: what statics have started, and tasks that a test made too early.
// Without interposition none is known.
#pragma clang assume_nonnull begin

typedef void *_Nullable (*StillwaterThreadStart)(void *_Nullable context);

// MARK: - Work that belongs to the process

void stillwater_give_task_to_process(void *task);
bool stillwater_task_belongs_to_process(void *task);
/// As `pthread_create`.
int stillwater_start_process_thread(void *thread, const void *_Nullable attributes,
                                    StillwaterThreadStart start, void *_Nullable context);
/// Whether there has ever been any such task or thread, and any such thread.
bool stillwater_has_process_work(void);
bool stillwater_has_process_threads(void);
/// Whether any comes from the static that `once` guards.
bool stillwater_has_process_work_of(void *once);
/// Whether the calling task or thread is one of these.
bool stillwater_caller_belongs_to_process(void);
/// Counts the conditions that such callers have signalled outside any run.
uint64_t stillwater_process_signal_count(void);
typedef struct {
  /// The task that this stands for, or null if it stands for a thread.
  void *_Nullable task;
  /// The token of the static that it comes from.
  void *_Nullable origin;
  bool isBusyThread;
  /// False for a thread that waits only where it cannot be told when that ends.
  bool isFollowed;
  /// A flag for the visitor to keep.
  bool *isIgnored;
} StillwaterProcessWork;
typedef void (^StillwaterProcessVisitor)(StillwaterProcessWork work);
/// Visits each that has not ended, except the threads that a run has borrowed.
void stillwater_visit_process_work(__attribute__((noescape)) StillwaterProcessVisitor visit);

// MARK: - Unstructured tasks that were made outside any run

/// The id of the calling task, or zero if there is none.
uint64_t stillwater_creator_id(void);
/// Returns whether `task` is one of these.
bool stillwater_task_creator(void *task, uint64_t *creator);
/// Whether any that `creator` made has yet to reach its first suspension. It may err towards yes.
bool stillwater_has_first_jobs(uint64_t creator);
/// The calling task is about to block, and is not to be waited for.
void stillwater_end_first_job(void);

#pragma clang assume_nonnull end
