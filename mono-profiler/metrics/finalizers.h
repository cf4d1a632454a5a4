/* Finalizers that have run, and objects that wait for theirs. */
#pragma once

#include <pthread.h>

#include "mono-profiler/runtime/mono-api.h"

typedef struct {
    MonoVTable *vtable; /* of the object; null if no finalizer is running */
    pthread_t thread;
    int64_t number; /* differs from one call to the next */
} PerfcFinalizerCall;

/* Any thread. */
PerfcFinalizerCall perfc_finalizers_get_current_call (void);

/* On the collecting thread, when the world has stopped. */
void perfc_finalizers_begin_pause (void);

/* On the same thread, after a pause in which it collected. */
void perfc_finalizers_end_collection (void);
