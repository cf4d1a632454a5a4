/* Finds the threads that attached to the runtime before the module was loaded. Mono exports no list of them. */
#pragma once

#include <pthread.h>

#include "counters/base/basics.h"

typedef struct {
    pthread_t handle;
    pid_t id;
    void *info;
    bool is_foreign;
    char name[256]; /* empty if the thread has none */
} PerfcExistingThread;

/* Finds the layout from the calling thread, which must be attached. Calls Mono. */
bool perfc_existing_threads_locate (void);

/* Returns the attached threads, as PerfcExistingThread. Each one had not yet raised thread_stopped at some time
 * during the call. Does not call Mono. */
GArray *perfc_existing_threads_list (void);
