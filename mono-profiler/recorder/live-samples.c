#include "mono-profiler/recorder/live-samples.h"

#include "mono-profiler/core/record.h"
#include "mono-profiler/recorder/method-table.h"

typedef struct {
    PerfcLiveObject object;
    PerfcAmount amount;
    uint32_t row_index; /* its row of the allocation profile; once it counts, that of the live profile */
    bool is_counted;
} Sample;

static GArray *samples;
static bool is_tracking;

static int
count_collections (void)
{
    return mono.gc_collection_count (0) + mono.gc_collection_count (mono.gc_max_generation ());
}

void
perfc_live_samples_begin_tracking (void)
{
    perfc_store (&is_tracking, true);
}

PerfcLiveObject
perfc_live_object_track (void *object)
{
    if (!perfc_load (&is_tracking))
        return (PerfcLiveObject){};
    perfc_add (&perfc_record.own_handle_count, 1);
    return (PerfcLiveObject){ mono.gchandle_new_weakref (object, false), count_collections () };
}

static void
release_object (PerfcLiveObject object)
{
    mono.gchandle_free (object.handle);
    perfc_add (&perfc_record.own_handle_count, -1);
}

static Sample *
get_sample (guint index)
{
    return &g_array_index (samples, Sample, index);
}

static void
on_rows_moved (const uint32_t *new_indexes)
{
    for (guint i = 0; samples && i < samples->len; i++)
        get_sample (i)->row_index = new_indexes[get_sample (i)->row_index];
}

void
perfc_live_samples_add (PerfcStoreWriter *writer, PerfcLiveObject object, uint32_t row_index,
                        PerfcAmount amount)
{
    writer->on_rows_moved = on_rows_moved;
    if (!samples)
        samples = g_array_new (FALSE, FALSE, sizeof (Sample));
    if (perfc_load (&is_tracking))
        g_array_append_vals (samples, &(Sample){ object, amount, row_index }, 1);
    else
        release_object (object);
}

void
perfc_live_samples_start (PerfcStoreWriter *writer, [[maybe_unused]] void *data)
{
    perfc_live_samples_begin_tracking (); /* again, in case an earlier stop was still queued */
    for (uint32_t i = 0; i < writer->row_count; i++)
        if (writer->generation->rows[i].kind == PERFC_PROFILE_LIVE)
            perfc_store_subtract_amount (writer, i, writer->generation->rows[i].amount);
}

static void
count_sample (PerfcStoreWriter *writer, Sample *sample)
{
    perfc_method_table_make_room (writer);
    const PerfcStoredStack *row = &writer->generation->rows[sample->row_index];
    sample->row_index = perfc_store_add_amount (writer, &(PerfcEvent){ .kind = PERFC_PROFILE_LIVE,
                                                                       .amount = sample->amount,
                                                                       .stack_id = row->stack_id,
                                                                       .type_id = row->type_id });
    sample->is_counted = true;
}

/* A collection does not stop the recorder thread, so a handle's target is only tested, never read. */
void
perfc_live_samples_update (PerfcStoreWriter *writer, [[maybe_unused]] void *data)
{
    int collection_count = count_collections ();
    for (guint i = samples ? samples->len : 0; i-- > 0;) {
        Sample *sample = get_sample (i);
        if (!mono.gchandle_get_target (sample->object.handle)) {
            if (sample->is_counted)
                perfc_store_subtract_amount (writer, sample->row_index, sample->amount);
            release_object (sample->object);
            g_array_remove_index_fast (samples, i);
        } else if (!sample->is_counted && sample->object.collection_count != collection_count) {
            count_sample (writer, sample);
        }
    }
}

void
perfc_live_samples_stop (PerfcStoreWriter *writer, void *data)
{
    perfc_store (&is_tracking, false);
    perfc_live_samples_update (writer, data);
    for (guint i = 0; samples && i < samples->len; i++)
        release_object (get_sample (i)->object);
    g_clear_pointer (&samples, g_array_unref);
}
