#include "mono-profiler/engines/unsampled.h"

#include <string.h>

#include "mono-profiler/core/record.h"
#include "mono-profiler/engines/unattached-threads.h"
#include "mono-profiler/recorder/recorder.h"

static PerfcCpuTotals totals_at_start;
static int64_t process_ns_at_start;
static int64_t recorded_ns; /* since the sampler started */

typedef struct {
    char label[32];
    PerfcWork work;
    PerfcEvent event;
} Increment;

static void
write_increment (PerfcStoreWriter *writer, void *data)
{
    g_autofree Increment *increment = data;
    perfc_write_labelled_event (writer, increment->event, increment->label, increment->work);
}

static void
post_increment (const char *label, PerfcWork work, pid_t thread_id, int64_t ns)
{
    if (ns <= 0)
        return;
    Increment increment = { .work = work,
                            .event = { perfc_now_ns (), { ns }, thread_id, .kind = PERFC_PROFILE_CPU } };
    g_strlcpy (increment.label, label, sizeof increment.label);
    recorded_ns += ns;
    perfc_recorder_post_task (write_increment, g_memdup2 (&increment, sizeof increment));
}

static void
record_unattached_threads (void)
{
    int64_t workers_ns = 0, perfc_ns = 0;
    g_autoptr (GArray) usages = perfc_unattached_threads_read ();
    for (guint i = 0; i < usages->len; i++) {
        const PerfcThreadUsage *usage = &g_array_index (usages, PerfcThreadUsage, i);
        if (strcmp (usage->name, "SGen worker") == 0) {
            workers_ns += usage->cpu_ns;
        } else if (strcmp (usage->name, "perfc") == 0 || g_str_has_prefix (usage->name, "perfc ")) {
            perfc_ns += usage->cpu_ns;
        } else {
            g_autofree char *label = g_strdup_printf ("[thread %s]", usage->name);
            post_increment (label, PERFC_WORK_NATIVE, usage->id, usage->cpu_ns);
        }
    }
    post_increment ("[GC workers]", PERFC_WORK_GC, 0, workers_ns);
    post_increment ("[perfc]", PERFC_WORK_NATIVE, 0, perfc_ns);
}

void
perfc_unsampled_start (PerfcCpuTotals totals)
{
    /* A sampler that starts with the runtime, before the first refresh, also accounts for the start-up. */
    bool is_at_launch =
        !perfc_record.partial && !perfc_is_known (perfc_metric_get (PERFC_METRIC_PROCESS_CPU_NS));
    totals_at_start = totals;
    process_ns_at_start = is_at_launch ? 0 : perfc_clock_ns (CLOCK_PROCESS_CPUTIME_ID);
    recorded_ns = 0;
    perfc_unattached_threads_start (is_at_launch);
}

void
perfc_unsampled_record (PerfcCpuTotals totals, bool is_final)
{
    record_unattached_threads ();
    int64_t covered_ns = is_final ? totals.sampled_ns - totals_at_start.sampled_ns
                                  : totals.observed_ns - totals_at_start.observed_ns;
    post_increment ("[not sampled]", PERFC_WORK_NATIVE, 0,
                    perfc_clock_ns (CLOCK_PROCESS_CPUTIME_ID) - process_ns_at_start - covered_ns - recorded_ns);
    if (is_final)
        perfc_unattached_threads_stop ();
}
