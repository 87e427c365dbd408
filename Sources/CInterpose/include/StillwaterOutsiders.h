// Real work that a run may meet: what statics have started, and tasks that a test made too early.
// Without interposition none is known.
#ifndef STILLWATER_OUTSIDERS_H
#define STILLWATER_OUTSIDERS_H

#include "CInterpose.h"

#pragma clang assume_nonnull begin

typedef void *_Nullable (*StillwaterThreadStart)(void *_Nullable context);

// MARK: - Work that belongs to the process

void stillwater_give_task_to_process(void *task);
bool stillwater_task_belongs_to_process(void *task);
/// As `pthread_create`.
int stillwater_start_process_thread(void *thread, const void *_Nullable attributes,
                                    StillwaterThreadStart start, void *_Nullable context);
bool stillwater_has_process_threads(void);
/// Whether the calling task or thread is one of these.
bool stillwater_caller_belongs_to_process(void);
/// Counts the conditions that such callers have signalled outside any run.
uint64_t stillwater_process_signal_count(void);
/// Whether any such thread, or any such task that no run has, is running or ready to.
bool stillwater_is_process_busy(void);
/// Those that are busy now count no more, until they have been seen to wait.
void stillwater_ignore_busy_process_work(void);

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

#endif
