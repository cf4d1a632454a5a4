/* The CPU time of the threads that are not attached to the runtime, read from their clocks. */
#pragma once

#include <sys/types.h>

#include "counters/base/basics.h"

typedef struct {
    pid_t id;
    char name[16]; /* the kernel's */
    int64_t cpu_ns;
} PerfcThreadUsage;

/* Measures from now on; with @includes_past, from the start of each thread. */
void perfc_unattached_threads_start (bool includes_past);
void perfc_unattached_threads_stop (void);

/* An array of PerfcThreadUsage, with what each has used since the last call. */
GArray *perfc_unattached_threads_read (void);
