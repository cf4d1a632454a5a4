/* The GC lock is held in every GC event, and a managed stack walk under it can deadlock with a thread that
 * holds the loader lock and allocates. So Mono is asked to instrument the two internal calls through which
 * managed code can force a collection, and the stack is walked on the way in, before that lock is taken. */
#include "mono-profiler/metrics/induced.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>

#include "counters/model/classifier.h"
#include "counters/model/table-eviction.h"
#include "mono-profiler/core/family.h"
#include "mono-profiler/metrics/stats.h"
#include "mono-profiler/runtime/names.h"
#include "mono-profiler/runtime/native-stack.h"
#include "mono-profiler/runtime/site-finder.h"

static thread_local struct {
    enum {
        NOT_ASKING,
        ASKING,
        SERVED
    } state;
    PerfcMethodDefinition site;
} request;

static const void *boehm_collect; /* GC_gcollect */

static bool
can_collect (MonoMethod *method)
{
    if (mono.method_get_token (method) != 0) /* not the wrapper of an internal call */
        return false;
    const char *name = mono.method_get_name (method);
    return (strcmp (name, "InternalCollect") == 0 || strcmp (name, "GetTotalMemory") == 0) &&
           strcmp (perfc_name_of_class (mono.method_get_class (method)).text, "System.GC") == 0;
}

/* The interpreter shows a walk its frames only from inside an internal call, so there the walk has to wait for
 * the collection. Interpreted frames are found with no lock. */
static bool
is_interpreting (void)
{
    return perfc_stat_get (PERFC_STAT_INTERPRETED_METHODS) > 0;
}

/* On the calling thread, with no lock held; also for methods that another profiler instruments. */
static void
on_enter (MonoProfiler *, MonoMethod *method, MonoProfilerCallContext *)
{
    if (perfc_is_counting () && can_collect (method)) {
        request.site = perfc_find_definition (is_interpreting () ? nullptr : perfc_find_site ());
        request.state = ASKING;
    }
}

/* As on_enter. */
static void
on_leave (MonoProfiler *, MonoMethod *, MonoProfilerCallContext *)
{
    request.state = NOT_ASKING;
}

/* The code that called mono_gc_collect, or null. Under Boehm that function ends in a tail call to GC_gcollect,
 * which the collector's own collections do not use. */
static const void *
find_native_caller (void)
{
    const void *caller = perfc_native_caller_of ((const void *) mono.gc_collect);
    return caller || !boehm_collect ? caller : perfc_native_caller_of (boehm_collect);
}

static PerfcName
name_native_caller (const void *caller)
{
    PerfcName name = { "(native code)" };
    const char *image = perfc_native_image_of (caller);
    char thread[16] = "";
    pthread_getname_np (pthread_self (), thread, sizeof thread);
    if (strcmp (thread, "Domain unloader") == 0)
        return (PerfcName){ "(domain unload)" };
    if (image && !perfc_mono_contains (caller)) {
        const char *path = *image ? image : program_invocation_name, *slash = strrchr (path, '/');
        g_snprintf (name.text, sizeof name.text, "native code in %s", slash ? slash + 1 : path);
    }
    return name;
}

/* False if nobody asked for this stop. Mono sets @serial on every forced stop, and on some others. */
static bool
name_asker (bool serial, PerfcName *name)
{
    /* GC.Collect (0) may go on to start a major collection that is due, which the program did not ask for. */
    if (request.state == SERVED)
        return false;
    if (request.state == ASKING) {
        request.state = SERVED;
        *name = perfc_name_of_definition (is_interpreting () ? (PerfcMethodDefinition){ perfc_find_site () }
                                                             : request.site);
        return true;
    }
    const void *caller = serial ? find_native_caller () : nullptr;
    if (caller)
        *name = name_native_caller (caller);
    return caller != nullptr;
}

void
perfc_induced_note_stop (PerfcStop *stop, bool serial)
{
    PerfcShare *share = perfc_stop_requested_share (stop);
    PerfcName site;
    if (!share || !name_asker (serial, &site))
        return;

    share->collection.induced = true;
    if (share->collection.kind != PERFC_KIND_BACKGROUND)
        g_strlcpy (share->collection.reason, "user request", sizeof share->collection.reason);
    perfc_table_record_event (perfc_record_table (PERFC_TABLE_INDUCED_SITES), site.text, nullptr,
                              (const int64_t[PERFC_N_COLUMNS]){ [PERFC_TALLY_COUNT] = 1,
                                                                [PERFC_TALLY_PAUSE_NS] = stop->duration_ns });
}

/* The callbacks are set on first need, because Mono also calls them for each method that "calls" traces. */
MonoProfilerCallInstrumentationFlags
perfc_induced_instrumentation (MonoMethod *method)
{
    if (!can_collect (method))
        return MONO_PROFILER_CALL_INSTRUMENTATION_NONE;
    perfc_hook (method_enter, on_enter);
    perfc_hook (method_leave, on_leave);
    return MONO_PROFILER_CALL_INSTRUMENTATION_ENTER | MONO_PROFILER_CALL_INSTRUMENTATION_LEAVE;
}

static void
install (void)
{
    boehm_collect = perfc_mono_is_boehm () ? perfc_mono_lookup ("GC_gcollect") : nullptr;
}

const PerfcFamily perfc_induced_family = { .install = install };
