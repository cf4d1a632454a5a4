/* The profiler API has no event for this. mono_gc_register_finalizer_callbacks is exported, but its argument is
 * a private structure, it aborts on another version of that, and it has one slot, which a host may need. So it
 * is used only under the launcher, and only on Mono 6, all of whose releases have version 1. */
#include "mono-profiler/runtime/internal/finalizer-queue.h"

#include <mono/metadata/attrdefs.h>

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/mono-api.h"

typedef struct {
    int version;
    mono_bool (*is_class_finalization_aware) (MonoClass *klass);
    void (*object_queued_for_finalization) (MonoObject *object);
} FinalizerCallbacks;

static int64_t *counter;

/* On any thread that creates a vtable. Mono queues a delegate to free its native thunk; no finalizer runs. */
static mono_bool
is_class_counted (MonoClass *klass)
{
    /* These calls are cheap, whereas mono_class_is_delegate switches the thread's state. */
    uint32_t flags = mono.class_get_flags (klass) &
                     (MONO_TYPE_ATTR_SEALED | MONO_TYPE_ATTR_ABSTRACT | MONO_TYPE_ATTR_LAYOUT_MASK);
    return flags != MONO_TYPE_ATTR_SEALED || mono.class_get_rank (klass) > 0 || !mono.class_is_delegate (klass);
}

/* On the collecting thread, with the world stopped, or on the finalizer thread during a domain unload. */
static void
on_object_queued (MonoObject *)
{
    perfc_add (counter, 1);
}

bool
perfc_finalizer_queue_install (const char *runtime_version, int64_t *queued_count)
{
    void (*register_callbacks) (const FinalizerCallbacks *) =
        (void (*) (const FinalizerCallbacks *)) perfc_mono_lookup ("mono_gc_register_finalizer_callbacks");
    if (!register_callbacks || !perfc_mono_is_launcher () || perfc_mono_is_boehm () ||
        !g_str_has_prefix (runtime_version, "6."))
        return false;
    counter = queued_count;
    register_callbacks (&(FinalizerCallbacks){ 1, is_class_counted, on_object_queued });
    return true;
}
