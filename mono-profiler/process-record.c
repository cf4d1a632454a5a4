#include "mono-profiler/process-record.h"

#include <pthread.h>
#include <signal.h>

#include "mono-profiler/core/record.h"

/* With signals blocked, the lock's owner can be neither suspended by Mono nor interrupted by a handler that
 * needs the lock. */
static void
update_record (PerfcLatchUpdate update, const void *argument)
{
    static GMutex lock;
    sigset_t all_signals, previous_mask;
    sigfillset (&all_signals);
    pthread_sigmask (SIG_SETMASK, &all_signals, &previous_mask);
    g_mutex_lock (&lock);
    perfc_latch_update (&perfc_record.segment->process, update, argument);
    g_mutex_unlock (&lock);
    pthread_sigmask (SIG_SETMASK, &previous_mask, nullptr);
}

static void
apply_name (void *copy, const void *name)
{
    PerfcProcess *process = copy;
    g_strlcpy (process->name, name, sizeof process->name);
}

void
perfc_process_record_set_name (const char *name)
{
    update_record (apply_name, name);
}

static void
apply_last_seen (void *copy, const void *unix_ns)
{
    ((PerfcProcess *) copy)->seen_unix_ns = *(const int64_t *) unix_ns;
}

void
perfc_process_record_update_last_seen (void)
{
    update_record (apply_last_seen, &(int64_t){ perfc_clock_ns (CLOCK_REALTIME) });
}

static void
apply_shutdown_start (void *copy, const void *now_ns)
{
    PerfcProcess *process = copy;
    process->shutdown_start_ns = perfc_known_or (process->shutdown_start_ns, *(const int64_t *) now_ns);
}

void
perfc_process_record_begin_shutdown (void)
{
    update_record (apply_shutdown_start, &(int64_t){ perfc_now_ns () });
}

typedef struct {
    PerfcEndingKind kind;
    int64_t status;
} EndingUpdate;

static void
apply_ending (void *copy, const void *argument)
{
    PerfcProcess *process = copy;
    const EndingUpdate *update = argument;
    PerfcEndingKind kind = update->kind;
    if (process->ending.kind == PERFC_ENDING_UNHANDLED_EXCEPTION)
        kind = PERFC_ENDING_UNHANDLED_EXCEPTION;
    else if (kind == PERFC_ENDING_NONE && process->state == PERFC_STATE_EXITED)
        kind = PERFC_ENDING_EXIT; /* A failed exec after the runtime's shutdown. */
    perfc_ending_set (&process->ending, kind, update->status);
}

void
perfc_process_record_set_ending (PerfcEndingKind kind, int64_t status)
{
    update_record (apply_ending, &(EndingUpdate){ kind, status });
}

static void
apply_exception (void *copy, const void *exception)
{
    PerfcEnding *ending = &((PerfcProcess *) copy)->ending;
    perfc_ending_set (ending, PERFC_ENDING_UNHANDLED_EXCEPTION, PERFC_UNKNOWN);
    if (exception)
        ending->exception = *(const PerfcException *) exception;
}

void
perfc_process_record_set_exception (const PerfcException *exception)
{
    update_record (apply_exception, exception);
}

static void
apply_final_state (void *copy, const void *)
{
    PerfcProcess *process = copy;
    if (process->ending.kind == PERFC_ENDING_NONE)
        perfc_ending_set (&process->ending, PERFC_ENDING_EXIT, PERFC_UNKNOWN);
    process->state = perfc_ending_get_state (&process->ending);
}

PerfcState
perfc_process_record_close (void)
{
    update_record (apply_final_state, nullptr);
    return (PerfcState) perfc_latch_peek (&perfc_record.segment->process)->state;
}
