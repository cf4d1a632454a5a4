#include "counters/report/growth.h"

#include "counters/base/units.h"
#include "counters/model/samples.h"
#include "counters/report/steady-gain.h"

constexpr int LEAST_BYTES = 8 * 1000 * 1000;
constexpr int MINIMUM_CODE_BYTES = 500 * 1000;
constexpr int MINIMUM_DYNAMIC_METHODS = 100;
constexpr int MINIMUM_ASSEMBLIES = 10;

/* The major collections that a finding needs. Committed memory takes a few to reach its working size. */
constexpr int MINIMUM_CYCLES = 2;
constexpr int MINIMUM_CYCLES_FOR_COMMITTED = 6;
constexpr int MINIMUM_SAMPLES = 3;

static int64_t
length_of (const PerfcHistory *history)
{
    return history->count > 0 ? MAX (perfc_sample_time (&history->samples[history->count - 1]), 0) : 0;
}

static int64_t
get_last_value (const PerfcHistory *history, PerfcMetric metric)
{
    return history->count > 0 ? perfc_sample_get (&history->samples[history->count - 1], metric)
                              : PERFC_UNKNOWN;
}

static bool
has_series (const PerfcHistory *history, PerfcMetric metric)
{
    return perfc_is_known (get_last_value (history, metric));
}

static int64_t
get_major_count (const PerfcSample *sample)
{
    return perfc_sum (perfc_sample_get (sample, PERFC_METRIC_GC_FULL_BLOCKING_COUNT),
                      perfc_sample_get (sample, PERFC_METRIC_GC_BACKGROUND_COUNT));
}

/* A cycle runs from the sweep of one major collection to the next. The live size changes at the sweep, which is
 * later than the count does. In a history without counts, each sample is a cycle. */
static bool
starts_cycle (const PerfcHistory *history, int64_t index)
{
    const PerfcSample *sample = &history->samples[index], *previous = index > 0 ? sample - 1 : sample;
    if (has_series (history, PERFC_METRIC_GC_HEAP_LIVE_BYTES))
        return perfc_sample_get (sample, PERFC_METRIC_GC_HEAP_LIVE_BYTES) !=
               perfc_sample_get (previous, PERFC_METRIC_GC_HEAP_LIVE_BYTES);
    return !perfc_is_known (get_major_count (sample)) || get_major_count (sample) != get_major_count (previous);
}

/* For what only a major collection frees. Within a cycle garbage and a leak look alike, so each cycle is one
 * observation: its minimum. */
static int64_t
get_gain_by_cycle (const PerfcHistory *history, PerfcMetric metric, int64_t minimum_gain, int minimum_count)
{
    PerfcObservations cycles = {};
    for (int64_t i = 0; i < history->count; i++) {
        const PerfcSample *sample = &history->samples[i];
        int64_t value = perfc_sample_get (sample, metric);
        /* The newest sample may precede the finalizers that follow its collection. */
        bool is_premature = i == history->count - 1 && metric != PERFC_METRIC_GC_HEAP_LIVE_BYTES &&
                            perfc_is_known (get_major_count (sample));
        if (starts_cycle (history, i) && !is_premature)
            perfc_observations_add (&cycles, perfc_sample_time (sample), value);
        else if (cycles.count > 0 && perfc_is_known (value) && !is_premature)
            cycles.items[cycles.count - 1].value = MIN (cycles.items[cycles.count - 1].value, value);
    }
    return perfc_observations_get_steady_gain (&cycles, length_of (history), minimum_gain, minimum_count);
}

static int64_t
get_gain_by_sample (const PerfcHistory *history, PerfcMetric metric, int64_t minimum_gain)
{
    PerfcObservations samples = {};
    for (const PerfcSample *sample = history->samples; sample < history->samples + history->count; sample++)
        perfc_observations_add (&samples, perfc_sample_time (sample), perfc_sample_get (sample, metric));
    return perfc_observations_get_steady_gain (&samples, length_of (history), minimum_gain, MINIMUM_SAMPLES);
}

/* Without the live size, as in reports of release 0.1.0, the minimum of a cycle approximates it. */
static int64_t
get_heap_gain (const PerfcHistory *history)
{
    PerfcMetric metric = has_series (history, PERFC_METRIC_GC_HEAP_LIVE_BYTES)
                             ? PERFC_METRIC_GC_HEAP_LIVE_BYTES
                             : PERFC_METRIC_GC_HEAP_RETAINED_BYTES;
    return get_gain_by_cycle (history, metric, LEAST_BYTES, MINIMUM_CYCLES);
}

/* Committed pages become resident when they are first allocated from, which for a large nursery takes long. */
static int64_t
get_resident_heap_bytes (const PerfcSample *sample)
{
    return MIN (perfc_known_or (perfc_sample_get (sample, PERFC_METRIC_GC_HEAP_COMMITTED_BYTES), 0),
                perfc_known_or (perfc_sample_get (sample, PERFC_METRIC_GC_ALLOCATED_BYTES), INT64_MAX));
}

/* Judges resident memory as it would be if the heap had always had its largest size. */
static bool
is_native_memory_growing (const PerfcHistory *history)
{
    const PerfcSample *end = history->samples + history->count;
    int64_t largest_heap_bytes = 0;
    for (const PerfcSample *sample = history->samples; sample < end; sample++)
        largest_heap_bytes = MAX (largest_heap_bytes, get_resident_heap_bytes (sample));
    PerfcObservations samples = {};
    for (const PerfcSample *sample = history->samples; sample < end; sample++)
        perfc_observations_add (&samples, perfc_sample_time (sample),
                                perfc_sum (perfc_sample_get (sample, PERFC_METRIC_PROCESS_RSS_BYTES),
                                           largest_heap_bytes - get_resident_heap_bytes (sample)));
    return perfc_observations_get_steady_gain (&samples, length_of (history), LEAST_BYTES, MINIMUM_SAMPLES) > 0;
}

/* Resident memory also rises while garbage awaits a major collection, so its gain needs another cause. */
static int64_t
get_resident_gain (const PerfcHistory *history)
{
    int minimum_cycles = has_series (history, PERFC_METRIC_GC_HEAP_RETAINED_BYTES)
                             ? MINIMUM_CYCLES_FOR_COMMITTED
                             : MINIMUM_SAMPLES;
    bool has_cause =
        get_heap_gain (history) > 0 || is_native_memory_growing (history) ||
        get_gain_by_cycle (history, PERFC_METRIC_GC_HEAP_COMMITTED_BYTES, LEAST_BYTES, minimum_cycles) > 0;
    return has_cause ? get_gain_by_sample (history, PERFC_METRIC_PROCESS_RSS_BYTES, LEAST_BYTES) : 0;
}

/* The code of dropped dynamic methods stays until a collection finds them dead. */
static int64_t
get_code_gain (const PerfcHistory *history, PerfcMetric metric)
{
    if (history->count > 0 &&
        perfc_sample_change (perfc_growth_midpoint (history), &history->samples[history->count - 1],
                             PERFC_METRIC_DYNAMIC_LIVE) >= MINIMUM_DYNAMIC_METHODS)
        return get_gain_by_cycle (history, metric, MINIMUM_CODE_BYTES, MINIMUM_CYCLES);
    return get_gain_by_sample (history, metric, MINIMUM_CODE_BYTES);
}

/* Reports of release 0.1.0 have only the cumulative series, which equals the live one if nothing was freed. */
static PerfcMetric
choose_metric (const PerfcHistory *history, PerfcMetric live, PerfcMetric cumulative, bool has_freed)
{
    return !has_series (history, live) && has_series (history, cumulative) && !has_freed ? cumulative : live;
}

static PerfcMetric
choose_code_metric (const PerfcSnapshot *snapshot)
{
    return choose_metric (&snapshot->history, PERFC_METRIC_JIT_LIVE_NATIVE_BYTES, PERFC_METRIC_JIT_NATIVE_BYTES,
                          snapshot->metrics[PERFC_METRIC_LOADER_UNLOADED_DOMAINS] > 0 ||
                              snapshot->metrics[PERFC_METRIC_DYNAMIC_FREED] > 0);
}

static PerfcGrowthSeries
get_code_series (const PerfcSnapshot *snapshot)
{
    PerfcMetric metric = choose_code_metric (snapshot);
    if (!has_series (&snapshot->history, metric) &&
        has_series (&snapshot->history, PERFC_METRIC_JIT_NATIVE_BYTES))
        return (PerfcGrowthSeries){ "JIT code, freed included", PERFC_METRIC_JIT_NATIVE_BYTES, 0 };
    return (PerfcGrowthSeries){ "JIT code", metric, get_code_gain (&snapshot->history, metric) };
}

static PerfcGrowthSeries
get_assembly_series (const PerfcSnapshot *snapshot)
{
    const PerfcHistory *history = &snapshot->history;
    PerfcMetric cumulative = PERFC_METRIC_LOADER_DYNAMIC_ASSEMBLIES,
                metric = choose_metric (history, PERFC_METRIC_LOADER_LIVE_DYNAMIC_ASSEMBLIES, cumulative,
                                        snapshot->metrics[PERFC_METRIC_LOADER_UNLOADED_DOMAINS] > 0);
    if (!has_series (history, metric) && has_series (history, cumulative))
        return (PerfcGrowthSeries){ "dynamic assemblies, unloaded included", cumulative, 0 };
    return (PerfcGrowthSeries){ "dynamic assemblies", metric,
                                get_gain_by_sample (history, metric, MINIMUM_ASSEMBLIES) };
}

PerfcGrowthSeries
perfc_growth_get_series (const PerfcSnapshot *snapshot, PerfcGrowthSubject subject)
{
    const PerfcHistory *history = &snapshot->history;
    switch (subject) {
    case PERFC_GROWTH_RESIDENT:
        return (PerfcGrowthSeries){ "resident memory", PERFC_METRIC_PROCESS_RSS_BYTES,
                                    get_resident_gain (history) };
    case PERFC_GROWTH_HEAP:
        return (PerfcGrowthSeries){ "managed heap", PERFC_METRIC_GC_HEAP_RETAINED_BYTES,
                                    get_heap_gain (history) };
    case PERFC_GROWTH_LARGE_OBJECTS: {
        /* The samples of this series fall anywhere in a cycle, so the live size must confirm its gain. */
        bool is_refuted = has_series (history, PERFC_METRIC_GC_HEAP_LIVE_BYTES) && get_heap_gain (history) == 0;
        return (PerfcGrowthSeries){ "large objects", PERFC_METRIC_GC_HEAP_LOS_BYTES,
                                    is_refuted ? 0
                                               : get_gain_by_cycle (history, PERFC_METRIC_GC_HEAP_LOS_BYTES,
                                                                    LEAST_BYTES, MINIMUM_CYCLES) };
    }
    case PERFC_GROWTH_CODE:
        return get_code_series (snapshot);
    case PERFC_GROWTH_DYNAMIC_METHODS:
        return (PerfcGrowthSeries){ "live dynamic methods", PERFC_METRIC_DYNAMIC_LIVE,
                                    get_gain_by_cycle (history, PERFC_METRIC_DYNAMIC_LIVE,
                                                       MINIMUM_DYNAMIC_METHODS, MINIMUM_CYCLES) };
    default:
        return get_assembly_series (snapshot);
    }
}

char *
perfc_growth_list_steady (const PerfcSnapshot *snapshot)
{
    if (length_of (&snapshot->history) < PERFC_MINIMUM_GROWTH_RUN_NS)
        return nullptr;
    GString *list = g_string_new (nullptr);
    for (PerfcGrowthSubject subject = 0; subject < PERFC_N_GROWTH_SERIES; subject++) {
        PerfcGrowthSeries series = perfc_growth_get_series (snapshot, subject);
        if (series.gain > 0)
            g_string_append_printf (list, "%s%s +%s", list->len ? ", " : "", series.title,
                                    perfc_label (series.gain, perfc_metrics[series.metric].unit).text);
    }
    return g_string_free (list, list->len == 0);
}

int64_t
perfc_growth_get_unexamined_bytes (const PerfcHistory *history)
{
    if (history->count == 0)
        return 0;
    const PerfcSample *middle = perfc_growth_midpoint (history), *last = &history->samples[history->count - 1];
    int64_t bytes = perfc_sample_change (middle, last, PERFC_METRIC_GC_HEAP_RETAINED_BYTES);
    bool has_collected =
        !perfc_is_known (get_major_count (last)) || get_major_count (last) != get_major_count (middle);
    return bytes >= LEAST_BYTES && !has_collected ? bytes : 0;
}

const PerfcSample *
perfc_growth_midpoint (const PerfcHistory *history)
{
    return perfc_trend_at (&(PerfcTrend){ history->samples, (int) history->count }, length_of (history) / 2);
}

static const char *
locate (const PerfcSample *from, const PerfcSample *to, int64_t resident, const PerfcSnapshot *snapshot)
{
    int64_t heap = perfc_sample_change (from, to, PERFC_METRIC_GC_HEAP_COMMITTED_BYTES);
    if (!perfc_is_known (heap))
        return "";
    if (heap >= resident / 2)
        return perfc_sample_change (from, to, PERFC_METRIC_GC_HEAP_LOS_BYTES) > heap / 2
                   ? ", mostly in large objects"
                   : ", mostly in the managed heap";
    PerfcMetric code = choose_code_metric (snapshot);
    return perfc_sample_change (from, to, code) >= resident / 2 ? ", mostly in JIT code"
                                                                : ", mostly outside the managed heap";
}

char *
perfc_growth_explain (const PerfcSnapshot *snapshot)
{
    const PerfcHistory *history = &snapshot->history;
    if (history->count == 0)
        return nullptr;
    const PerfcSample *from = perfc_growth_midpoint (history), *to = &history->samples[history->count - 1];
    int64_t resident = perfc_sample_change (from, to, PERFC_METRIC_PROCESS_RSS_BYTES);
    if (resident < LEAST_BYTES)
        return nullptr;
    return g_strdup_printf ("In the last %s resident memory grew by %s%s.",
                            perfc_duration (perfc_sample_change (from, to, PERFC_METRIC_PROCESS_WALL_NS)).text,
                            perfc_bytes (resident).text, locate (from, to, resident, snapshot));
}
