/* Which process a record is about, and how it stands. */
#pragma once

#include "counters/model/ending.h"

typedef enum {
    PERFC_STATE_RUNNING,
    PERFC_STATE_EXITED, /* the runtime shut down, or the process called exit or exec */
    PERFC_STATE_DIED,   /* an unhandled exception, a crash or a signal */
    PERFC_N_STATES,
} PerfcState;

/* Identifies one program image of one process, from /proc. It is not part of a report. */
typedef struct {
    int64_t pid_namespace;
    int64_t start_ticks;
    int64_t stack_address;
} PerfcImageId;

typedef struct {
    int64_t pid;
    int64_t parent_pid;
    int64_t state;
    int64_t partial;  /* the module was loaded after the runtime had started */
    int64_t start_ns; /* CLOCK_MONOTONIC */
    int64_t start_unix_ns;
    int64_t seen_unix_ns;      /* when the sampled metrics were last refreshed */
    int64_t shutdown_start_ns; /* when the runtime began to shut down; unknown before that */
    char name[96];
    char runtime[32]; /* empty if unknown, as is the next */
    char gc[16];
    PerfcImageId image;
    PerfcEnding ending;
} PerfcProcess;

static inline PerfcState
perfc_ending_get_state (const PerfcEnding *ending)
{
    return ending->kind == PERFC_ENDING_EXIT || ending->kind == PERFC_ENDING_EXEC ? PERFC_STATE_EXITED
                                                                                  : PERFC_STATE_DIED;
}

static inline bool
perfc_process_is_shutting_down (const PerfcProcess *process)
{
    return process->state == PERFC_STATE_RUNNING && process->shutdown_start_ns > 0;
}

static inline const char *
perfc_state_name (PerfcState state)
{
    static const char *const names[] = { "running", "exited", "died" };
    return names[MIN (state, PERFC_STATE_DIED)];
}
