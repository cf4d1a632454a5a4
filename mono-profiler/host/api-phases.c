/* The host's interface: phases. */
#include <unistd.h>

#include "mono-profiler/core/record.h"
#include "mono-profiler/core/sections.h"
#include "mono-profiler/engines/alloc.h"
#include "mono-profiler/host/perfc/perfc.h"
#include "mono-profiler/metrics/threads.h"

/* Random samples would miss the few bytes that break a limit of zero. So the first objects of a pass all have
 * their stacks recorded, until the phase has had enough passes that allocate. */
constexpr int FORCED_SAMPLES_PER_PASS = 16;
constexpr int MAX_FORCED_PASSES = 32;

typedef struct [[gnu::may_alias]] {
    int64_t thread; /* 0 unless the pass is open */
    int64_t phase;
    uint64_t begin_count;       /* of all passes that had ended when it began */
    int64_t outer_forced_count; /* unknown if it forces no allocation samples */
    int64_t readings[PERFC_N_PHASE_METRICS];
} OpenPass;

static_assert (sizeof (OpenPass) <= sizeof (PerfcPhasePass), "the caller's struct holds a pass");

static int64_t
thread_id (void)
{
    static thread_local pid_t id;
    return id ? id : (id = gettid ());
}

static void
take_readings (int64_t *readings)
{
    const int64_t *own = perfc_record_own_counts ()->counts;
    readings[0] = perfc_now_ns ();
    for (int i = 1; i < PERFC_N_PHASE_METRICS; i++) {
        PerfcMetric metric = perfc_phase_metrics[i].metric;
        if (metric == PERFC_METRIC_GC_ALLOCATED_BYTES)
            readings[i] = perfc_threads_own_allocated ();
        else if (perfc_phase_metrics[i].per_thread &&
                 perfc_is_known (perfc_load (&perfc_record.segment->metrics.values[metric])))
            readings[i] = own[perfc_lane_metric (metric)];
        else
            readings[i] = perfc_metric_get (metric);
    }
}

static PerfcPhaseDetail *details[PERFC_MAX_PHASES]; /* null if it has no memory */

[[gnu::noinline]] static void
open_detail (int64_t phase)
{
    PerfcPhaseDetailStore *store = perfc_sections_open_quietly (PERFC_SECTION_PHASES);
    if (!store || !perfc_section_commit (store->is_open, sizeof store->is_open) ||
        !perfc_section_commit (&store->phases[phase], sizeof *store->phases))
        return;
    details[phase] = &store->phases[phase];
    g_strlcpy (details[phase]->name, perfc_phase_store_get_name (&perfc_record.segment->phases, phase),
               PERFC_PHASE_NAME_SIZE);
    perfc_publish (&store->is_open[phase], true);
}

static PerfcPhaseDetail *
get_detail (int64_t phase)
{
    static gsize once[PERFC_MAX_PHASES];
    if (g_once_init_enter (&once[phase])) {
        open_detail (phase);
        g_once_init_leave (&once[phase], 1);
    }
    return details[phase];
}

[[gnu::noinline]] static void
add_worst_pass (PerfcPhaseDetail *detail, const OpenPass *open, const PerfcPass *pass, const int64_t *gains)
{
    PerfcWorstPass worst = { .thread_id = pass->thread, .start_ns = pass->start_ns };
    memcpy (worst.gains, gains, sizeof worst.gains);
    perfc_phase_store_find_nested (&perfc_record.segment->phases, open->begin_count, &worst);
    worst.index = perfc_phase_store_add (&perfc_record.segment->phases, pass, gains);
    perfc_phase_detail_rank_pass (detail, &worst);
}

void
perfc_phase_begin (const char *name, PerfcPhasePass *pass)
{
    OpenPass *open = (OpenPass *) pass;
    if (!open)
        return;
    open->thread = 0;
    if (!name || !perfc_is_counting ())
        return;
    open->thread = thread_id ();
    open->phase = perfc_phase_store_intern (&perfc_record.segment->phases, name);
    const PerfcPhaseDetail *detail = get_detail (open->phase);
    open->outer_forced_count = detail && perfc_load (&detail->allocating_count) < MAX_FORCED_PASSES
                                   ? perfc_alloc_force_samples (FORCED_SAMPLES_PER_PASS)
                                   : PERFC_UNKNOWN;
    open->begin_count = perfc_load (&perfc_record.segment->phases.n_passes);
    take_readings (open->readings);
}

void
perfc_phase_end (PerfcPhasePass *pass)
{
    OpenPass *open = (OpenPass *) pass;
    if (!open || open->thread == 0 || !perfc_is_counting () || (uint64_t) open->phase >= PERFC_MAX_PHASES)
        return;
    int64_t gains[PERFC_N_PHASE_METRICS];
    take_readings (gains);
    bool moved = open->thread != thread_id ();
    for (int i = 0; i < PERFC_N_PHASE_METRICS; i++)
        gains[i] = moved && perfc_phase_metrics[i].per_thread ? PERFC_UNKNOWN
                                                              : perfc_excess (gains[i], open->readings[i]);
    if (!moved && perfc_is_known (open->outer_forced_count))
        perfc_alloc_force_samples (open->outer_forced_count);
    PerfcPass ended = { open->phase, open->thread, open->readings[0], gains[0] };
    PerfcPhaseDetail *detail = get_detail (open->phase);
    if (detail && perfc_phase_detail_count_pass (detail, gains))
        add_worst_pass (detail, open, &ended, gains);
    else
        perfc_phase_store_add (&perfc_record.segment->phases, &ended, gains);
    open->thread = 0;
}
