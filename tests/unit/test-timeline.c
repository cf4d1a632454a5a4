#include <sys/mman.h>

#include "counters/model/table.h"
#include "counters/model/timeline.h"
#include "counters/segment/compaction.h"
#include "counters/segment/store-reader.h"
#include "tests/unit/suite.h"

constexpr int THREAD_ID = 7;

static PerfcTimelineStore timeline_store;
static PerfcPhaseDetailStore details;

START_TEST (the_last_hour_is_kept_at_one_second)
{
    for (int64_t ns = 0; ns <= 7200 * PERFC_SECOND; ns += 250 * PERFC_MS)
        perfc_timeline_store_add_sample (&timeline_store,
                                         &(PerfcSample){ { ns, [PERFC_N_SERIES - 1] = 2 * ns } });
    PerfcTimeline timeline;
    perfc_timeline_init (&timeline);
    ck_assert (perfc_timeline_read (&timeline, &timeline_store));
    ck_assert_uint_eq (timeline.samples->len, 3601);
    for (guint i = 0; i < timeline.samples->len; i++) {
        const int64_t *values = g_array_index (timeline.samples, PerfcSample, i).values;
        ck_assert (values[0] == (3600 + i) * PERFC_SECOND && values[PERFC_N_SERIES - 1] == 2 * values[0]);
    }
    perfc_timeline_clear (&timeline);
}
END_TEST

/* Whatever the durations, every interval that a tier's since_ns promises is there. */
START_TEST (intervals_are_complete_from_the_stated_times)
{
    g_autoptr (GRand) random = g_rand_new_with_seed (1);
    g_autoptr (GArray) added = g_array_new (FALSE, FALSE, sizeof (PerfcTimedInterval));
    PerfcIntervalStore *store = g_new0 (PerfcIntervalStore, 1);
    for (int64_t end_ns = 100 * PERFC_SECOND; added->len < 50'000; end_ns += PERFC_MS) {
        int64_t duration_ns = added->len == 0 ? 2 * PERFC_SECOND : PERFC_MS << g_rand_int_range (random, 0, 9);
        PerfcTimedInterval wait = { end_ns - duration_ns, duration_ns, THREAD_ID };
        g_array_append_val (added, wait);
        perfc_interval_store_add (store, PERFC_INTERVAL_WAIT, &wait);
    }
    PerfcIntervals kinds[PERFC_N_INTERVAL_KINDS], *waits = &kinds[PERFC_INTERVAL_WAIT];
    perfc_intervals_init (kinds);
    perfc_intervals_read (kinds, store);
    ck_assert_int_eq (perfc_intervals_get (waits, 0)->duration_ns, 2 * PERFC_SECOND);
    for (int tier = 1; tier < PERFC_N_TIERS; tier++) {
        int counts[2] = {};
        const GArray *lists[2] = { added, waits->list };
        for (int side = 0; side < 2; side++)
            for (guint i = 0; i < lists[side]->len; i++) {
                const PerfcTimedInterval *wait = &g_array_index (lists[side], PerfcTimedInterval, i);
                counts[side] += wait->duration_ns >= perfc_tier_bounds_ns[tier] &&
                                perfc_interval_get_end (wait) >= waits->since_ns[tier];
            }
        ck_assert (counts[0] > 0 && counts[0] == counts[1]);
    }
    perfc_intervals_clear (kinds);
    g_free (store);
}
END_TEST

static const PerfcPhaseDetailStore *
get_details (void)
{
    return &details;
}

/* With @is_distinct each time has a method of its own, so the store is compacted many times. */
static void
add_sample (PerfcStoreWriter *writer, int64_t time_ns, bool is_distinct)
{
    perfc_store_make_room (writer);
    g_autofree char *name = g_strdup_printf ("%" G_GINT64_FORMAT, is_distinct ? time_ns : time_ns % 10);
    PerfcFrame frame = { perfc_store_intern_symbol (writer, (PerfcSymbol){ name }), PERFC_NO_IL_OFFSET };
    perfc_store_add_event (
        writer,
        &(PerfcEvent){
            time_ns, { 1, 1 }, THREAD_ID, perfc_store_intern_frame (writer, PERFC_EMPTY_STACK, frame) });
}

static void
check_retention (bool is_distinct)
{
    constexpr int64_t PASS_START_NS = 1000;
    constexpr int64_t PASS_NS = 49;
    constexpr int64_t END_NS = INT64_C (5) * PERFC_STORE_EVENTS;
    PerfcStore *store =
        mmap (nullptr, sizeof *store, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    PerfcStoreWriter *writer = perfc_store_writer_new (store);
    writer->get_phase_details = get_details;
    details.is_open[1] = true;
    perfc_store_set_settings (writer, PERFC_PROFILE_CPU, (PerfcProfileSettings){ .start_ns = 1 });
    perfc_phase_detail_rank_pass (
        &details.phases[1],
        &(PerfcWorstPass){ .thread_id = THREAD_ID, .start_ns = PASS_START_NS, .gains = { PASS_NS } });
    for (int64_t time_ns = 1; time_ns < END_NS; time_ns++)
        add_sample (writer, time_ns, is_distinct);
    ck_assert_int_eq (store->generation_number > 3, is_distinct);

    PerfcProfiles profiles;
    perfc_profiles_init (&profiles);
    g_autoptr (GArray) types = perfc_rows_new ();
    ck_assert (perfc_store_read_profiles (store, &profiles, types, nullptr));
    const PerfcProfile *cpu = &profiles.kinds[PERFC_PROFILE_CPU];
    int64_t pass_count = 0, recent_count = 0, misnamed_count = 0;
    for (guint i = 0; i < cpu->events->len; i++) {
        const PerfcProfileEvent *event = perfc_profile_get_event (cpu, i);
        const char *name =
            profiles.frames->pdata[perfc_stacks_at (cpu->stacks, (guint) event->stack_index)->frames[0]];
        misnamed_count +=
            g_ascii_strtoll (name, nullptr, 10) != (is_distinct ? event->time_ns : event->time_ns % 10);
        pass_count += event->time_ns <= PASS_START_NS + PASS_NS;
        recent_count += event->time_ns >= cpu->events_since_ns;
    }
    ck_assert_int_eq (misnamed_count, 0);
    ck_assert_int_eq (pass_count, PASS_NS + 1);
    ck_assert_int_eq (recent_count, END_NS - cpu->events_since_ns);
    ck_assert_int_gt (recent_count, PERFC_STORE_EVENTS / 4);
    ck_assert_int_eq (perfc_stacks_total (cpu->stacks).weight, END_NS - 1);
    perfc_profiles_clear (&profiles);
    perfc_store_writer_free (writer);
    munmap (store, sizeof *store);
}

START_TEST (the_samples_of_a_worst_pass_outlast_the_ring)
{
    check_retention (false);
}
END_TEST

START_TEST (the_samples_of_a_worst_pass_outlast_compactions)
{
    check_retention (true);
}
END_TEST

START_TEST (percentiles_and_worst_passes_match_the_sorted_durations)
{
    static PerfcPhaseDetailStore store;
    store.is_open[1] = true;
    g_strlcpy (store.phases[1].name, "frame", PERFC_PHASE_NAME_SIZE);
    for (int64_t index = 0; index < 1000; index++) {
        PerfcWorstPass pass = { .index = index, .gains = { (index * 7 % 1000 + 1) * PERFC_MS } };
        if (perfc_phase_detail_count_pass (&store.phases[1], pass.gains))
            perfc_phase_detail_rank_pass (&store.phases[1], &pass);
    }
    PerfcPhases phases;
    perfc_phases_init (&phases);
    g_array_append_vals (phases.totals, &(PerfcPhase){ "frame", 1000, .worst = { PERFC_SECOND } }, 1);
    ck_assert (perfc_phase_details_read (&phases, &store));
    for (int i = 0; i < PERFC_N_PERCENTILES; i++) {
        int64_t expected_ns = 10 * PERFC_MS * perfc_phase_percentiles[i].percent;
        ck_assert_int_le (ABS (perfc_phases_find (&phases, "frame")->percentiles_ns[i] - expected_ns),
                          expected_ns / 60);
    }
    ck_assert_uint_eq (phases.worst_passes->len, PERFC_N_WORST_PASSES);
    for (int rank = 0; rank < PERFC_N_WORST_PASSES; rank++)
        ck_assert_int_eq (g_array_index (phases.worst_passes, PerfcWorstPass, rank).index * 7 % 1000,
                          999 - rank);
    perfc_phases_clear (&phases);
}
END_TEST

PERFC_SUITE ("timeline", the_last_hour_is_kept_at_one_second, intervals_are_complete_from_the_stated_times,
             the_samples_of_a_worst_pass_outlast_the_ring, the_samples_of_a_worst_pass_outlast_compactions,
             percentiles_and_worst_passes_match_the_sorted_durations)
