#include "counters/model/timeline.h"

#include "counters/base/ordering.h"
#include "counters/model/columns.h"

void
perfc_timeline_store_add_sample (PerfcTimelineStore *self, const PerfcSample *sample)
{
    uint64_t count = perfc_load (&self->sample_count);
    const PerfcSample *last = &self->samples[(count - 1) % PERFC_TIMELINE_SAMPLES];
    if (count > 0 && last->values[0] / PERFC_SECOND >= sample->values[0] / PERFC_SECOND)
        return;
    self->samples[count % PERFC_TIMELINE_SAMPLES] = *sample;
    perfc_sequence_step (&self->sample_count);
}

void
perfc_timeline_init (PerfcTimeline *self)
{
    self->samples = g_array_new (FALSE, TRUE, sizeof (PerfcSample));
    perfc_intervals_init (self->intervals);
}

void
perfc_timeline_clear (PerfcTimeline *self)
{
    g_array_unref (self->samples);
    perfc_intervals_clear (self->intervals);
}

static uint64_t
get_oldest_intact_sample (uint64_t count)
{
    return count >= PERFC_TIMELINE_SAMPLES ? count - PERFC_TIMELINE_SAMPLES + 1 : 0;
}

bool
perfc_timeline_read (PerfcTimeline *self, const PerfcTimelineStore *store)
{
    perfc_intervals_read (self->intervals, &store->intervals);
    uint64_t end = perfc_observe (&store->sample_count), start = get_oldest_intact_sample (end);
    g_array_set_size (self->samples, (guint) (end - start));
    for (guint i = 0; i < self->samples->len; i++)
        perfc_sequence_copy (&g_array_index (self->samples, PerfcSample, i),
                             &store->samples[(start + i) % PERFC_TIMELINE_SAMPLES], sizeof (PerfcSample));
    perfc_acquire_fence ();
    uint64_t intact = CLAMP (get_oldest_intact_sample (perfc_load (&store->sample_count)), start, end);
    g_array_remove_range (self->samples, 0, (guint) (intact - start));

    for (guint i = 0; i < self->samples->len; i++)
        for (int series = 0; series < PERFC_N_SERIES; series++)
            if (perfc_known_or (g_array_index (self->samples, PerfcSample, i).values[series], 0) < 0)
                return false;
    return true;
}

static void
list_columns (PerfcColumn columns[PERFC_N_SERIES + 1])
{
    for (size_t series = 0; series < PERFC_N_SERIES; series++)
        columns[series] =
            (PerfcColumn){ perfc_metrics[perfc_history_series[series]].name, series * sizeof (int64_t) };
    columns[PERFC_N_SERIES] = (PerfcColumn){};
}

json_t *
perfc_timeline_to_json (const PerfcTimeline *self)
{
    PerfcColumn columns[PERFC_N_SERIES + 1];
    list_columns (columns);
    json_t *object = json_object ();
    json_object_set_new (object, "history", perfc_columns_to_json (columns, self->samples));
    perfc_intervals_to_json (self->intervals, object);
    return object;
}

bool
perfc_timeline_from_json (PerfcTimeline *self, const json_t *object)
{
    PerfcColumn columns[PERFC_N_SERIES + 1];
    list_columns (columns);
    const json_t *history = json_object_get (object, "history");
    return json_array_size (json_object_get (history, columns->key)) <= PERFC_TIMELINE_SAMPLES &&
           perfc_columns_from_json (columns, history, self->samples) &&
           perfc_intervals_from_json (self->intervals, object);
}

static int
compare_sample_times (const void *first, const void *second)
{
    int64_t a = ((const PerfcSample *) first)->values[0], b = ((const PerfcSample *) second)->values[0];
    return (a > b) - (a < b);
}

GArray *
perfc_timeline_merge_samples (const PerfcTimeline *self, const PerfcHistory *history)
{
    GArray *merged =
        g_array_append_vals (g_array_copy (self->samples), history->samples, (guint) history->count);
    g_array_sort (merged, compare_sample_times);
    PerfcSample *samples = &g_array_index (merged, PerfcSample, 0);
    guint kept_count = 0;
    for (guint i = 0; i < merged->len; i++)
        if (samples[i].values[0] > (kept_count > 0 ? samples[kept_count - 1].values[0] : -1))
            samples[kept_count++] = samples[i];
    return g_array_set_size (merged, kept_count);
}
