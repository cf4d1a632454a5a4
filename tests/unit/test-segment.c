#include <glib/gstdio.h>
#include <unistd.h>

#include "counters/model/classifier.h"
#include "counters/segment/snapshot.h"
#include "tests/unit/race.h"
#include "tests/unit/suite.h"

static char *folder, *path;
static PerfcSegment *segment;

static void
create (void)
{
    g_autoptr (GBytes) command = g_bytes_new_static ("mono\0app.exe", sizeof "mono\0app.exe");
    folder = g_dir_make_tmp (nullptr, nullptr);
    path = g_build_filename (folder, "1.seg", nullptr);
    segment = perfc_segment_create (path, &(PerfcProcess){ .pid = 1 }, command, nullptr);
    ck_assert_ptr_nonnull (segment);
}

static void
remove_files (void)
{
    ck_assert (g_remove (path) == 0 && g_remove (folder) == 0);
}

START_TEST (a_process_runs_for_as_long_as_it_maps_its_segment)
{
    create ();
    g_autoptr (PerfcSnapshot) running = perfc_snapshot_of_segment (path, nullptr);
    perfc_segment_unmap (segment);
    g_autoptr (PerfcSnapshot) dead = perfc_snapshot_of_segment (path, nullptr);
    remove_files ();
    ck_assert (running->process.state == PERFC_STATE_RUNNING && dead->process.state == PERFC_STATE_DIED);
    ck_assert (g_strv_equal ((const char *const *) dead->command,
                             (const char *const[]){ "mono", "app.exe", nullptr }));
    ck_assert_int_eq (dead->metrics[PERFC_METRIC_GC_PAUSE_COUNT], PERFC_UNKNOWN);
}
END_TEST

static void
assert_refused (PerfcErrorCode code)
{
    g_autoptr (GError) error = nullptr;
    ck_assert_ptr_null (perfc_snapshot_of_segment (path, &error));
    ck_assert_msg (error->code == (int) code && strstr (error->message, path), "%s", error->message);
}

START_TEST (each_kind_of_damage_has_its_own_error)
{
    create ();
    segment->metrics.values[0] = -1;
    assert_refused (PERFC_ERROR_CORRUPT);
    segment->metrics.values[0] = 0;
    segment->sections.offsets[PERFC_SECTION_STORE] = 1 << 20;
    assert_refused (PERFC_ERROR_TRUNCATED);
    segment->sections.offsets[PERFC_SECTION_STORE] = 0;
    segment->layout_hash++;
    assert_refused (PERFC_ERROR_FOREIGN);
    segment->layout_hash--;
    ck_assert_int_eq (g_chmod (path, 0600), 0);
    ck_assert_int_eq (truncate (path, 4096), 0);
    assert_refused (PERFC_ERROR_TRUNCATED);
    segment->version++;
    assert_refused (PERFC_ERROR_TOO_NEW);
    segment->magic[0]++;
    assert_refused (PERFC_ERROR_FOREIGN);
    remove_files ();
    assert_refused (PERFC_ERROR_NOT_FOUND);
}
END_TEST

START_TEST (a_lane_or_row_that_is_negative_or_overflows_is_corrupt)
{
    create ();
    segment->metrics.values[PERFC_METRIC_JIT_TIME_NS] = 0;
    segment->metrics.lanes[0].values[PERFC_LANE_JIT_TIME_NS] = segment->tables.strips[0].lanes[0][0] = 100;
    const struct {
        int64_t *word;
        int64_t value;
    } damages[] = { { &segment->metrics.lanes[1].values[PERFC_LANE_JIT_TIME_NS], -5 },
                    { &segment->metrics.lanes[1].values[PERFC_LANE_JIT_TIME_NS], INT64_MAX },
                    { &segment->tables.strips[0].lanes[1][0], -5 },
                    { &segment->tables.strips[0].lanes[1][0], INT64_MAX },
                    { &segment->tables.rows[0].values[0], -5 } };
    for (size_t i = 0; i < G_N_ELEMENTS (damages); i++) {
        *damages[i].word = damages[i].value;
        assert_refused (PERFC_ERROR_CORRUPT);
        *damages[i].word = 0;
    }
    g_autoptr (PerfcSnapshot) mended = perfc_snapshot_of_segment (path, nullptr);
    remove_files ();
    ck_assert_int_eq (mended->metrics[PERFC_METRIC_JIT_TIME_NS], 100);
}
END_TEST

static void
apply_stop (void *ledger, const void *stop)
{
    perfc_ledger_add_stop (ledger, stop);
}

/* Collection n pauses for n nanoseconds. They come in bursts, far closer than real ones. */
static void
collect (void)
{
    static PerfcClassifier classifier;
    int64_t pause_ns = classifier.last_index + 1;
    perfc_classifier_stop_begins (&classifier, 0, 0);
    perfc_classifier_collection_starts (&classifier, PERFC_KIND_EPHEMERAL);
    perfc_classifier_collection_ends (&classifier, PERFC_KIND_EPHEMERAL, pause_ns);
    perfc_latch_update (&segment->ledger, apply_stop, perfc_classifier_stop_ends (&classifier, pause_ns));
    perfc_add (&segment->metrics.values[PERFC_METRIC_GC_FINALIZED], 1);
    if (pause_ns % 100 == 0)
        g_usleep (1000);
}

static void
see_whole_ledger (void)
{
    g_autoptr (PerfcSnapshot) snapshot = perfc_snapshot_take (segment, true, nullptr);
    perfc_race_assert (snapshot != nullptr);
    const PerfcLedger *ledger = &snapshot->gc;
    int64_t count = ledger->counts[PERFC_KIND_ANY];
    perfc_race_assert (ledger->last[PERFC_KIND_EPHEMERAL].index == count &&
                       ledger->worst[0].duration_ns == count);
    perfc_race_assert (ledger->pauses[PERFC_KIND_EPHEMERAL].total_ns == count * (count + 1) / 2);
    for (int i = 0, n = perfc_ledger_n_recent (ledger); i < n; i++)
        perfc_race_assert (perfc_ledger_recent (ledger, i)->pauses_ns[0] == count - n + i + 1);
}

START_TEST (a_snapshot_of_a_busy_writer_is_whole)
{
    create ();
    remove_files ();
    segment->metrics.values[PERFC_METRIC_GC_FINALIZED] = 0;
    perfc_race (collect, 1, see_whole_ledger);
}
END_TEST

PERFC_SUITE ("segment", a_process_runs_for_as_long_as_it_maps_its_segment,
             each_kind_of_damage_has_its_own_error, a_lane_or_row_that_is_negative_or_overflows_is_corrupt,
             a_snapshot_of_a_busy_writer_is_whole)
