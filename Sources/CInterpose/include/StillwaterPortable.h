// What capture needs where no symbol is interposed. These are defined only there.
#pragma clang assume_nonnull begin

/// Has `take` see each job for the global executor first. Returns false if there is no such hook.
bool stillwater_hook_global_executor(bool (*take)(void *job));

/// Has `standIn` be the main actor's executor for a caller that `isInRun`. Returns false if there is no such hook.
bool stillwater_hook_main_executor(StillwaterExecutor standIn, bool (*isInRun)(void));

/// Has `refuse` called in place of a run's `asyncAfter`.
void stillwater_guard_delayed_blocks(void (*refuse)(void *run));

/// The name of a task that is not running, or null.
const char *_Nullable stillwater_task_name(void *task);

/// The address of a task's value for a task-local, or null. The task need not be the current one.
void *_Nullable stillwater_task_local_value(void *task, void *key);

/// The job that came last into the mailbox of an actor that nothing is draining.
void *_Nullable stillwater_mailbox_newest(void *actor);
void *_Nullable stillwater_mailbox_older(void *job);
/// Empties the mailbox, unless a job has come in since `newest`.
bool stillwater_mailbox_take(void *actor, void *newest);

#pragma clang assume_nonnull end
