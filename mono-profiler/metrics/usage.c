/* The process's time and memory, from the kernel. */
#include <string.h>

#include "mono-profiler/core/family.h"
#include "mono-profiler/metrics/resident.h"

static int64_t
read_kib (const char *status, const char *label)
{
    const char *found = status ? strstr (status, label) : nullptr;
    return found ? g_ascii_strtoll (found + strlen (label), nullptr, 10) * 1024 : PERFC_UNKNOWN;
}

/* The run's length and its paused part are taken at one instant, so that a long pause is spread over the
 * history's samples. */
static void
measure_elapsed_time (void)
{
    int64_t now_ns = perfc_now_ns ();
    PerfcPauseClock pause_clock;
    perfc_metric_set (PERFC_METRIC_PROCESS_WALL_NS, now_ns - perfc_record.start_ns);
    if (perfc_is_counting () && perfc_latch_read (&perfc_record.segment->pause_clock, &pause_clock) &&
        pause_clock.since_ns != 0)
        perfc_raise (&perfc_record.segment->metrics.values[PERFC_METRIC_GC_PAUSE_TOTAL_NS],
                     perfc_pause_clock_get_total_ns (&pause_clock, now_ns));
}

static void
refresh (void)
{
    measure_elapsed_time ();
    perfc_metric_set (PERFC_METRIC_PROCESS_CPU_NS, perfc_clock_ns (CLOCK_PROCESS_CPUTIME_ID));

    /* getrusage would give the peak of whatever program the process ran before its exec, if that was higher. */
    g_autofree char *status = nullptr;
    g_file_get_contents ("/proc/self/status", &status, nullptr, nullptr);
    int64_t peak = read_kib (status, "\nVmHWM:"),
            peak_so_far = perfc_metric_get (PERFC_METRIC_PROCESS_RSS_PEAK_BYTES);
    PerfcResidentMemory resident = { read_kib (status, "\nVmRSS:"), read_kib (status, "\nRssAnon:"),
                                     read_kib (status, "\nVmStk:") };
    perfc_metric_set (PERFC_METRIC_PROCESS_RSS_BYTES, resident.total_bytes);
    perfc_resident_memory_split (resident);
    perfc_metric_set (PERFC_METRIC_PROCESS_RSS_PEAK_BYTES, MAX (peak, peak_so_far));
}

const PerfcFamily perfc_usage_family = { .refresh = refresh };
