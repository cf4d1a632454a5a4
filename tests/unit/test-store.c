#include <sys/mman.h>

#include "counters/base/ordering.h"
#include "counters/base/random.h"
#include "counters/model/table.h"
#include "counters/segment/compaction.h"
#include "counters/segment/event-replay.h"
#include "counters/segment/store-reader.h"
#include "tests/unit/race.h"
#include "tests/unit/suite.h"

constexpr int64_t WEIGHT = 7;
constexpr int RANDOM_DEPTH = 24;

static PerfcStore *store;
static PerfcStoreWriter *writer;
static PerfcProfiles profiles;
static GArray *types;
static uint64_t random_state = 1;

static void
create_store (void)
{
    store = mmap (nullptr, sizeof *store, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    writer = perfc_store_writer_new (store);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        perfc_store_set_settings (writer, kind, (PerfcProfileSettings){ .start_ns = 1 });
}

static bool
read_profiles (const PerfcStore *source)
{
    if (types) {
        perfc_profiles_clear (&profiles);
        g_array_unref (types);
    }
    perfc_profiles_init (&profiles);
    types = perfc_rows_new ();
    return perfc_store_read_profiles (source, &profiles, types, nullptr);
}

/* @folded is "root;caller;leaf". */
static void
add_sample (const char *folded, int32_t il_offset, int64_t time_ns)
{
    perfc_store_make_room (writer);
    g_auto (GStrv) names = g_strsplit (folded, ";", -1);
    PerfcEvent event = { time_ns, { WEIGHT, 1 }, .kind = PERFC_PROFILE_CPU };
    for (char **name = names; *name; name++) {
        PerfcSymbol symbol = { *name, **name == '[' ? PERFC_WORK_GC : PERFC_WORK_MANAGED };
        event.stack_id = perfc_store_intern_frame (
            writer, event.stack_id, (PerfcFrame){ perfc_store_intern_symbol (writer, symbol), il_offset });
    }
    perfc_store_add_event (writer, &event);
}

/* One of 2^RANDOM_DEPTH stacks, all from Main to [Leaf]. */
static void
add_random_sample (void)
{
    g_autoptr (GString) folded = g_string_new ("Main;");
    uint64_t bits = perfc_random (&random_state);
    for (int level = 0; level < RANDOM_DEPTH; level++)
        g_string_append (folded, bits >> level & 1 ? "Left;" : "Right;");
    add_sample (g_string_append (folded, "[Leaf]")->str, 0, 0);
}

/* The samples of the stacks whose folded form matches the glob @pattern. */
static int64_t
count_samples (const char *pattern)
{
    int64_t count = 0;
    const GArray *stacks = profiles.kinds[PERFC_PROFILE_CPU].stacks;
    for (guint i = 0; i < stacks->len; i++) {
        const PerfcStack *stack = perfc_stacks_at (stacks, i);
        g_autoptr (GString) folded = g_string_new (nullptr);
        for (guint level = stack->depth; level-- > 0;)
            g_string_append_printf (folded, "%s%s", (char *) profiles.frames->pdata[stack->frames[level]],
                                    level ? ";" : "");
        count += g_pattern_match_simple (pattern, folded->str) ? stack->amount.count : 0;
    }
    return count;
}

START_TEST (stacks_that_differ_only_in_il_offsets_are_merged)
{
    create_store ();
    add_sample ("Main;Work", 1, 0);
    add_sample ("Main;Work", 2, 0);
    add_sample ("Main;[GC]", 1, 0);
    ck_assert (read_profiles (store));
    ck_assert_uint_eq (profiles.kinds[PERFC_PROFILE_CPU].stacks->len, 2);
    ck_assert_int_eq (count_samples ("Main;Work"), 2);
    ck_assert_int_eq (profiles.cpu_split_ns[PERFC_WORK_MANAGED], 2 * WEIGHT);
    ck_assert_int_eq (profiles.cpu_split_ns[PERFC_WORK_GC], WEIGHT);
}
END_TEST

START_TEST (compaction_keeps_totals_heavy_callers_and_what_is_hot_now)
{
    constexpr int SAMPLE_COUNT = 60'000;
    create_store ();
    add_sample ("Main;Rare", 0, 0);
    for (int i = 0; i < SAMPLE_COUNT; i++) {
        add_random_sample ();
        if (i >= SAMPLE_COUNT / 2 && i % 100 == 0)
            add_sample ("Main;Hot;Now", 0, 0);
    }
    ck_assert_uint_gt (store->generation_number, 3);
    ck_assert (read_profiles (store));
    ck_assert_int_eq (count_samples ("Main;*"), 1 + SAMPLE_COUNT + SAMPLE_COUNT / 200);
    ck_assert_int_eq (count_samples ("Main;*;[Leaf]"), SAMPLE_COUNT);
    ck_assert_int_eq (count_samples ("Main;Hot;Now"), SAMPLE_COUNT / 200);
    ck_assert_int_eq (count_samples ("*[dropped]*[dropped]*"), 0);
    ck_assert_int_eq (profiles.kinds[PERFC_PROFILE_CPU].dropped.count, count_samples ("*[dropped]*"));
    ck_assert_int_eq (profiles.cpu_split_ns[PERFC_WORK_GC], SAMPLE_COUNT * WEIGHT);
}
END_TEST

START_TEST (unique_names_do_not_displace_a_later_hot_method_or_type)
{
    constexpr int NAME_COUNT = 100'000;
    create_store ();
    for (int i = 0; i <= NAME_COUNT; i++) {
        g_autofree char *name = g_strdup_printf (i < NAME_COUNT ? "Main;Dynamic%d" : "Main;Hot%d", i);
        add_sample (name, 0, 0);
        perfc_store_make_room (writer);
        perfc_store_add_amount (
            writer, &(PerfcEvent){ .kind = PERFC_PROFILE_ALLOC,
                                   .amount = { i < NAME_COUNT ? 1 : 10 * NAME_COUNT, 1 },
                                   .type_id = perfc_store_intern_symbol (writer, (PerfcSymbol){ name + 5 }) });
    }
    ck_assert (read_profiles (store));
    ck_assert_int_eq (count_samples ("Main;*"), NAME_COUNT + 1);
    ck_assert_int_eq (count_samples ("Main;Hot100000"), 1);
    ck_assert_str_eq (perfc_rows_at (types, 0)->name, "Hot100000");
    int64_t object_count = 0;
    for (guint i = 0; i < types->len; i++)
        object_count += perfc_rows_at (types, i)->values[PERFC_ALLOCATION_COUNT];
    ck_assert_int_eq (object_count, NAME_COUNT + 1);
}
END_TEST

static bool
is_from_time_five (const PerfcEvent *event, [[maybe_unused]] void *data)
{
    return event->time_ns >= 5;
}

static PerfcEventReplay *
create_replay (void)
{
    PerfcEventReplay *replay = perfc_event_replay_new (0);
    perfc_event_replay_set_settings (replay, PERFC_PROFILE_CPU, (PerfcProfileSettings){ .start_ns = 1 });
    return replay;
}

START_TEST (a_replay_has_the_selected_events_across_a_compaction)
{
    create_store ();
    g_autoptr (PerfcEventReplay) replay = create_replay ();
    add_sample ("Main;Early", 0, 4);
    add_sample ("Main;Before", 0, 5);
    while (store->generation_number == 1)
        add_random_sample ();
    add_sample ("Main;After", 0, 6);
    perfc_event_replay_poll (replay, store, is_from_time_five, nullptr);
    ck_assert (read_profiles (perfc_event_replay_get_result (replay)));
    ck_assert (count_samples ("*") == 2 && count_samples ("Main;Before") == 1 &&
               count_samples ("Main;After") == 1);
    ck_assert_int_eq (perfc_event_replay_count_lost (replay), 0);
}
END_TEST

START_TEST (a_replay_counts_the_events_that_the_ring_overwrote)
{
    constexpr int EVENT_COUNT = PERFC_STORE_EVENTS + 1000;
    create_store ();
    g_autoptr (PerfcEventReplay) replay = create_replay ();
    for (int i = 0; i < EVENT_COUNT; i++)
        add_sample ("Main", 0, 5);
    perfc_event_replay_poll (replay, store, is_from_time_five, nullptr);
    ck_assert (read_profiles (perfc_event_replay_get_result (replay)));
    ck_assert_int_eq (perfc_event_replay_count_lost (replay), 1001);
    ck_assert_int_eq (count_samples ("Main"), EVENT_COUNT - 1001);
}
END_TEST

/* A sample's weight is added before its count. */
static void
read_while_writing (void)
{
    static int64_t previous_count;
    perfc_race_assert (read_profiles (store));
    PerfcAmount total = perfc_stacks_total (profiles.kinds[PERFC_PROFILE_CPU].stacks);
    perfc_race_assert (total.count >= previous_count && total.weight % WEIGHT == 0);
    previous_count = total.count;
}

static void
add_sample_of_few (void)
{
    char folded[] = { (char) ('A' + perfc_random_below (&random_state, 26)), ';',
                      (char) ('a' + perfc_random_below (&random_state, 26)), '\0' };
    add_sample (folded, 0, 0);
    if (perfc_random_below (&random_state, 2000) == 0) {
        writer->row_frame_count = INT32_MAX; /* forces a compaction */
        perfc_store_make_room (writer);
    }
}

START_TEST (a_reader_sees_whole_generations)
{
    create_store ();
    perfc_race (add_sample_of_few, 1, read_while_writing);
    ck_assert_uint_gt (store->generation_number, 1);
}
END_TEST

START_TEST (a_writer_that_is_stopped_or_killed_leaves_a_whole_generation)
{
    create_store ();
    perfc_race_with_stops (add_sample_of_few, read_while_writing);
    ck_assert_int_gt (count_samples ("*"), 0);
}
END_TEST

START_TEST (a_damaged_store_is_refused)
{
    create_store ();
    add_sample ("Main;Work", 0, 0);
    PerfcGeneration *generation = writer->generation;
    uint32_t *words[] = {
        &generation->nodes[generation->node_count - 1].parent_id,
        &generation->nodes[1].frame.method_id,
        &generation->symbols[1].text_offset,
        &generation->symbols[1].work,
        &generation->symbols[1].module_id,
        &generation->rows[0].kind,
        &generation->rows[0].stack_id,
        &generation->rows[0].type_id,
    };
    for (size_t i = 0; i < G_N_ELEMENTS (words); i++) {
        uint32_t original = *words[i];
        *words[i] = 1000;
        ck_assert_msg (!read_profiles (store), "word %zu", i);
        *words[i] = original;
    }
    ck_assert (read_profiles (store));
}
END_TEST

PERFC_SUITE ("store", stacks_that_differ_only_in_il_offsets_are_merged,
             compaction_keeps_totals_heavy_callers_and_what_is_hot_now,
             unique_names_do_not_displace_a_later_hot_method_or_type,
             a_replay_has_the_selected_events_across_a_compaction,
             a_replay_counts_the_events_that_the_ring_overwrote, a_reader_sees_whole_generations,
             a_writer_that_is_stopped_or_killed_leaves_a_whole_generation, a_damaged_store_is_refused)
