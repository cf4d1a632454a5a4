/* Compiles.
 *
 * A jit_begin or jit_done callback makes Mono do extra work for each method that it loads from an AOT image,
 * and both fire for much that is not a compile. So a compile begins here when Mono asks whether to instrument
 * the method, and ends with its code buffer; only real compiles have both. The class constructors that a
 * compile runs are the program's time, not the JIT's, and are left out. */
#include <unistd.h>

#include "counters/model/spans.h"
#include "mono-profiler/core/family.h"
#include "mono-profiler/core/row-cache.h"
#include "mono-profiler/core/timeline.h"
#include "mono-profiler/metrics/dynamic-methods.h"
#include "mono-profiler/metrics/induced.h"
#include "mono-profiler/metrics/live-code.h"
#include "mono-profiler/metrics/stats.h"
#include "mono-profiler/runtime/names.h"

/* Reading a thread's CPU clock is a system call, so a reading is extrapolated by the monotonic clock for this
 * long. A thread that is preempted or blocked for longer takes a new reading. */
constexpr int64_t CPU_READING_LIFETIME_NS = 250 * PERFC_US;

static thread_local struct {
    PerfcSpans spans;     /* by the monotonic clock */
    PerfcSpans cpu_spans; /* the same spans, by the thread's CPU clock */
    int64_t cpu_reading_ns, cpu_read_at_ns;
    int64_t compiles_seen;
} this_thread;

/* Where a method comes from: its image, or this mark. */
typedef MonoImage *Origin;
#define DYNAMIC_METHOD ((Origin) (&rows))

static PerfcRowCache rows; /* by origin */

static const uint32_t *compiles_begun; /* by all threads; Mono's own */

static GMutex slowest_lock;
static int64_t slowest_threshold_ns; /* what a compile must exceed to be listed */

typedef struct {
    int64_t now_ns;
    int64_t cpu_ns;
} ClockReadings;

/* Linux preempts a thread whose time slice has ended when it reads its CPU clock. That wait belongs to the time
 * before, so the monotonic clock is read again. */
static ClockReadings
read_clocks (void)
{
    int64_t now_ns = perfc_now_ns ();
    if (now_ns - this_thread.cpu_read_at_ns > CPU_READING_LIFETIME_NS) {
        this_thread.cpu_reading_ns = perfc_known_or (perfc_clock_ns (CLOCK_THREAD_CPUTIME_ID), 0);
        this_thread.cpu_read_at_ns = now_ns = perfc_now_ns ();
    }
    return (ClockReadings){ now_ns, this_thread.cpu_reading_ns + (now_ns - this_thread.cpu_read_at_ns) };
}

static void
open_span (const void *key, const void *frame)
{
    ClockReadings clocks = read_clocks ();
    perfc_spans_open (&this_thread.spans, key, frame, clocks.now_ns);
    perfc_spans_open (&this_thread.cpu_spans, key, frame, clocks.cpu_ns);
}

typedef struct {
    int64_t start_ns;
    int64_t time_ns; /* elapsed, without nested spans */
    int64_t cpu_ns;
} SpanTimes;

static SpanTimes
close_span (const void *key)
{
    SpanTimes times = { .start_ns = PERFC_UNKNOWN };
    ClockReadings clocks = read_clocks ();
    int64_t cpu_start_ns;
    times.time_ns =
        perfc_known_or (perfc_spans_close (&this_thread.spans, key, clocks.now_ns, &times.start_ns), 0);
    int64_t cpu_ns = perfc_spans_close (&this_thread.cpu_spans, key, clocks.cpu_ns, &cpu_start_ns);
    times.cpu_ns = CLAMP (cpu_ns, 0, times.time_ns);
    return times;
}

/* On a compiling thread, for the method to compile and again for each that might be inlined. */
static MonoProfilerCallInstrumentationFlags
on_filter (MonoProfiler *, MonoMethod *method)
{
    if (perfc_is_counting ()) {
        /* If no compile has begun since this thread last looked, the question is about inlining. If another
         * thread's has, this opens a span that never closes, and that the next such question replaces. */
        const uint32_t *counter = perfc_load (&compiles_begun);
        int64_t begun = counter ? perfc_load (counter) : perfc_stat_get (PERFC_STAT_COMPILES_BEGUN);
        if (begun != this_thread.compiles_seen || !perfc_is_known (begun)) {
            this_thread.compiles_seen = begun;
            open_span (method, __builtin_frame_address (0));
        }
    }
    return perfc_induced_instrumentation (method);
}

/* Closes the compile of @method, and counts its times. */
static SpanTimes
close_compile (PerfcOwnCounts *own, const MonoMethod *method)
{
    SpanTimes times = close_span (method);
    perfc_metric_count (own, PERFC_LANE_JIT_TIME_NS, times.time_ns);
    perfc_metric_count (own, PERFC_LANE_JIT_CPU_NS, times.cpu_ns);
    return times;
}

static const void *
invocation_key (const MonoMethod *method)
{
    return (const char *) method + 1;
}

/* On any thread that calls managed code from C, which is how a class constructor is run. */
static void
on_begin_invoke (MonoProfiler *, MonoMethod *method)
{
    if (this_thread.spans.depth > 0)
        open_span (invocation_key (method), __builtin_frame_address (0));
}

/* As on_begin_invoke. */
static void
on_end_invoke (MonoProfiler *, MonoMethod *method)
{
    if (this_thread.spans.depth > 0)
        close_span (invocation_key (method));
}

static bool
has_file (Origin origin)
{
    return origin != DYNAMIC_METHOD && !mono.image_is_dynamic (origin) && mono.image_get_name (origin);
}

static const char *
name_origin (Origin origin)
{
    return has_file (origin)          ? mono.image_get_name (origin)
           : origin == DYNAMIC_METHOD ? "(dynamic methods)"
                                      : "(dynamic assemblies)";
}

static int
fastest_listed (const PerfcTable *table)
{
    int fastest = 1;
    for (int row = 2; row < table->capacity; row++)
        if (perfc_table_get (table, row, PERFC_SLOWEST_TIME_NS) <
            perfc_table_get (table, fastest, PERFC_SLOWEST_TIME_NS))
            fastest = row;
    return fastest;
}

static void
list_as_slow (MonoMethod *method, const int64_t values[PERFC_N_COLUMNS], Origin origin)
{
    static int fastest = 1;
    PerfcName name = perfc_name_of_method (method);
    const char *assembly = name_origin (origin);
    PerfcTable *table = perfc_record_table (PERFC_TABLE_JIT_SLOWEST);
    g_mutex_lock (&slowest_lock);
    if (values[PERFC_SLOWEST_TIME_NS] > slowest_threshold_ns) {
        perfc_table_replace (table, fastest, name.text, assembly, values);
        fastest = fastest_listed (table);
        perfc_store (&slowest_threshold_ns, perfc_table_get (table, fastest, PERFC_SLOWEST_TIME_NS));
    }
    g_mutex_unlock (&slowest_lock);
}

/* The name is built in place, since mono_method_full_name allocates several times. */
static void
record_interval (MonoMethod *method, SpanTimes times)
{
    PerfcTimedInterval interval = { times.start_ns, times.time_ns, gettid () };
    MonoClass *klass = mono.method_get_class (method);
    const char *name_space = mono.class_get_namespace (klass);
    const char *parts[] = { name_space, *name_space ? "." : "", mono.class_get_name (klass), ":",
                            mono.method_get_name (method) };
    char *end = interval.name;
    for (size_t i = 0; i < G_N_ELEMENTS (parts); i++)
        end = mempcpy (end, parts[i],
                       strnlen (parts[i], (size_t) (interval.name + sizeof interval.name - 1 - end)));
    perfc_timeline_record_interval (PERFC_INTERVAL_COMPILE, &interval);
}

/* Apart, so that the many buffers that are no method's cost only a test. */
[[gnu::noinline]] static void
count_compile (MonoMethod *method, int64_t size)
{
    PerfcOwnCounts *own = perfc_record_own_counts ();
    SpanTimes times = close_compile (own, method);
    int64_t time_ns = times.time_ns;
    bool wrapper = mono.method_get_token (method) == 0;
    Origin origin = wrapper && perfc_dynamic_methods_note_code (method, size)
                        ? DYNAMIC_METHOD
                        : mono.class_get_image (mono.method_get_class (method));

    PerfcTable *table = perfc_record_table (PERFC_TABLE_JIT_ASSEMBLIES);
    PerfcRowId id = perfc_row_cache_get (&rows, table, origin);
    if (id == PERFC_OTHER_ROW_ID) {
        const char *path = has_file (origin) ? mono.image_get_filename (origin) : nullptr;
        id = perfc_row_cache_put (&rows, origin,
                                  perfc_table_admit_row (table, name_origin (origin), path, time_ns));
    }
    /* An AOT image has no wrappers and few generic instances, and Mono uses it in the root domain alone. */
    bool is_aot_candidate = !wrapper && has_file (origin) && !mono.method_get_context (method) &&
                            mono.domain_get () == mono.get_root_domain ();
    const int64_t deltas[] = { [PERFC_JIT_TIME_NS] = time_ns,
                               [PERFC_JIT_NATIVE_BYTES] = size,
                               [PERFC_JIT_METHODS] = 1,
                               [PERFC_JIT_AOT_GAIN_NS] = is_aot_candidate ? time_ns : 0 };
    perfc_table_add_values (table, own->lane, id, deltas, G_N_ELEMENTS (deltas));
    perfc_metric_count (own, PERFC_LANE_JIT_METHODS, 1);
    perfc_metric_count (own, PERFC_LANE_JIT_NATIVE_BYTES, size);
    perfc_live_code_add_method (method, wrapper, size);
    if (time_ns >= PERFC_MIN_INTERVAL_NS)
        record_interval (method, times);
    if (time_ns > perfc_load (&slowest_threshold_ns))
        list_as_slow (method, (const int64_t[PERFC_N_COLUMNS]){ time_ns, size, times.start_ns, gettid () },
                      origin);
}

/* On a compiling thread, for trampolines too. */
static void
on_code_buffer (MonoProfiler *, [[maybe_unused]] const mono_byte *code, uint64_t size,
                MonoProfilerCodeBufferType type, const void *method)
{
    if (type == MONO_PROFILER_CODE_BUFFER_METHOD && perfc_is_counting ())
        count_compile ((MonoMethod *) method, (int64_t) size);
}

/* On a compiling thread. */
static void
on_failed (MonoProfiler *, MonoMethod *method)
{
    if (!perfc_is_counting ())
        return;
    close_compile (perfc_record_own_counts (), method);
    perfc_metric_add (PERFC_METRIC_JIT_FAILURES, 1);
}

static void
forget (MonoImage *)
{
    perfc_row_cache_clear (&rows);
}

static void
install (void)
{
    perfc_metrics_begin (PERFC_METRIC_JIT_METHODS, PERFC_METRIC_JIT_NATIVE_BYTES, PERFC_METRIC_JIT_TIME_NS,
                         PERFC_METRIC_JIT_CPU_NS, PERFC_METRIC_JIT_FAILURES);
    perfc_hook (call_instrumentation_filter, on_filter);
    perfc_hook (method_begin_invoke, on_begin_invoke);
    perfc_hook (method_end_invoke, on_end_invoke);
    perfc_hook (jit_code_buffer, on_code_buffer);
    perfc_hook (jit_failed, on_failed);
}

static void
take_in_earlier_compiles (void)
{
    static const struct {
        PerfcStat stat;
        int64_t scale;
        PerfcMetric metric;
        int column;
    } totals[] = {
        { PERFC_STAT_JIT_METHODS, 1, PERFC_METRIC_JIT_METHODS, PERFC_JIT_METHODS },
        { PERFC_STAT_NATIVE_BYTES, 1, PERFC_METRIC_JIT_NATIVE_BYTES, PERFC_JIT_NATIVE_BYTES },
        { PERFC_STAT_JIT_TIME, 100, PERFC_METRIC_JIT_TIME_NS, PERFC_JIT_TIME_NS },
    };
    int64_t deltas[PERFC_N_COLUMNS] = {};
    for (size_t i = 0; i < G_N_ELEMENTS (totals); i++) {
        int64_t earlier = perfc_excess (perfc_known_or (perfc_stat_get (totals[i].stat), 0) * totals[i].scale,
                                        perfc_metric_get (totals[i].metric));
        deltas[totals[i].column] = earlier;
        perfc_metric_add (totals[i].metric, earlier);
    }
    perfc_table_record_event (perfc_record_table (PERFC_TABLE_JIT_ASSEMBLIES), "(before perfc was loaded)",
                              nullptr, deltas);
}

static void
start (void)
{
    perfc_store (&compiles_begun, perfc_stat_locate (PERFC_STAT_COMPILES_BEGUN));
    if (perfc_record.partial)
        take_in_earlier_compiles ();
}

static void
refresh (void)
{
    static int64_t last_ns, last_time_ns;
    int64_t now_ns = perfc_now_ns (), time_ns = perfc_metric_get (PERFC_METRIC_JIT_TIME_NS);
    perfc_metric_set (PERFC_METRIC_JIT_PERCENT,
                      MIN (100 * (time_ns - last_time_ns) / MAX (now_ns - last_ns, 1), 100));
    last_ns = now_ns;
    last_time_ns = time_ns;
    perfc_metric_set (PERFC_METRIC_JIT_INLINED_METHODS, perfc_stat_get (PERFC_STAT_INLINED_METHODS));
    perfc_metric_set (PERFC_METRIC_JIT_AOT_METHODS, perfc_stat_get (PERFC_STAT_AOT_METHODS));
    perfc_metric_set (PERFC_METRIC_JIT_INTERPRETED_METHODS, perfc_stat_get (PERFC_STAT_INTERPRETED_METHODS));
}

const PerfcFamily perfc_jit_family = {
    .install = install, .start = start, .refresh = refresh, .forget = forget
};
