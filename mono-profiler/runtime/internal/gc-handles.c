#include "mono-profiler/runtime/internal/gc-handles.h"

#include <pthread.h>

#include "counters/base/ordering.h"

constexpr int MAX_SHIFT = 1;

static pthread_t probe_thread;
static uint32_t probe_event_handle;
static int handle_shift;

/* On any thread that creates a GC handle during verification. */
static void
on_handle_created (MonoProfiler *, uint32_t handle, MonoGCHandleType type, MonoObject *)
{
    if (type == MONO_GC_HANDLE_WEAK_TRACK_RESURRECTION && pthread_equal (pthread_self (), probe_thread))
        probe_event_handle = handle;
}

bool
perfc_gc_handles_verify (void)
{
    MonoObject *object = (MonoObject *) mono.thread_current (); /* this reference on the stack pins it */
    probe_thread = pthread_self ();
    perfc_hook (gc_handle_created, on_handle_created);
    uint32_t handle = mono.gchandle_new_weakref (object, true);
    perfc_hook (gc_handle_created, nullptr);

    for (int shift = 0; probe_event_handle != 0 && shift <= MAX_SHIFT; shift++) {
        if (probe_event_handle << shift == handle) {
            perfc_store (&handle_shift, shift);
            bool verified = mono.gchandle_get_target (handle) == object;
            mono.gchandle_free (handle);
            return verified;
        }
    }
    /* The handle is leaked: it may be a truncated pointer, which mono_gchandle_free would dereference. */
    return false;
}

MonoObject *
perfc_gc_handles_get_target (uint32_t event_handle)
{
    return mono.gchandle_get_target (event_handle << perfc_load (&handle_shift));
}
