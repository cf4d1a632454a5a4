#include "cli/analysis/time-filter.h"

void
perfc_time_filter_clear (PerfcTimeFilter *self)
{
    g_clear_pointer (&self->thread_ids, g_array_unref);
    g_clear_pointer (&self->passes, g_array_unref);
}

PerfcTimeFilter
perfc_time_filter_create_for_pass (const PerfcWorstPass *pass)
{
    GArray *thread_ids = g_array_new (FALSE, FALSE, sizeof (int64_t));
    return (PerfcTimeFilter){ pass->start_ns, pass->start_ns + pass->gains[0],
                              g_array_append_val (thread_ids, pass->thread_id) };
}

static bool
matches_thread (const GArray *thread_ids, int64_t thread_id)
{
    for (guint i = 0; i < thread_ids->len; i++)
        if (g_array_index (thread_ids, int64_t, i) == thread_id)
            return true;
    return !perfc_is_known (thread_id);
}

static bool
matches_pass (const GArray *passes, int64_t thread_id, int64_t start_ns, int64_t end_ns)
{
    for (guint i = 0; i < passes->len; i++) {
        const PerfcPass *pass = &g_array_index (passes, PerfcPass, i);
        if (end_ns >= pass->start_ns && start_ns <= perfc_sum (pass->start_ns, pass->duration_ns) &&
            (thread_id == pass->thread || !perfc_is_known (thread_id)))
            return true;
    }
    return false;
}

bool
perfc_time_filter_matches (const PerfcTimeFilter *self, int64_t thread_id, int64_t start_ns, int64_t end_ns)
{
    return start_ns >= 0 && start_ns <= self->to_ns && end_ns >= self->from_ns &&
           (!self->thread_ids || matches_thread (self->thread_ids, thread_id)) &&
           (!self->passes || matches_pass (self->passes, thread_id, start_ns, end_ns));
}

bool
perfc_time_filter_matches_interval (const PerfcTimeFilter *self, PerfcIntervalKind kind,
                                    const PerfcTimedInterval *interval)
{
    return perfc_time_filter_matches (self, kind == PERFC_INTERVAL_PAUSE ? PERFC_UNKNOWN : interval->id,
                                      interval->start_ns, perfc_interval_get_end (interval));
}

static void
add_distinct_pass (GArray *passes, PerfcPass pass)
{
    for (guint i = 0; i < passes->len; i++)
        if (memcmp (&g_array_index (passes, PerfcPass, i), &pass, sizeof pass) == 0)
            return;
    g_array_append_val (passes, pass);
}

GArray *
perfc_list_known_passes (const PerfcPhases *phases, int64_t phase)
{
    GArray *passes = g_array_new (FALSE, FALSE, sizeof (PerfcPass));
    for (guint i = 0; i < phases->passes->len; i++)
        if (g_array_index (phases->passes, PerfcPass, i).phase == phase)
            g_array_append_val (passes, g_array_index (phases->passes, PerfcPass, i));
    for (guint i = 0; i < phases->worst_passes->len; i++) {
        const PerfcWorstPass *worst = &g_array_index (phases->worst_passes, PerfcWorstPass, i);
        if (worst->phase == phase)
            add_distinct_pass (passes,
                               (PerfcPass){ phase, worst->thread_id, worst->start_ns, worst->gains[0] });
    }
    return passes;
}

const char *
perfc_find_thread_name (const PerfcSnapshot *snapshot, int64_t thread_id)
{
    const GArray *rows = snapshot->tables[PERFC_TABLE_THREADS];
    for (guint i = 0; thread_id > 0 && i < rows->len; i++)
        if (perfc_rows_at (rows, i)->values[PERFC_THREAD_ID] == thread_id)
            return perfc_rows_at (rows, i)->name;
    return nullptr;
}
