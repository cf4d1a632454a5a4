#include "counters/model/classifier.h"
#include "counters/model/ledger.h"
#include "tests/unit/suite.h"

static PerfcClassifier classifier;
static PerfcLedger ledger;
static int64_t now_ns = 1000;

/* Plays one stop. E, F and B start an ephemeral, a full-blocking and a background collection; e, f and b end
 * them. Each event comes @step_ns after the last. */
static PerfcStop *
play_at_pace (const char *events, int64_t step_ns)
{
    perfc_classifier_stop_begins (&classifier, now_ns, now_ns + 7);
    perfc_classifier_threads_stopped (&classifier, now_ns += step_ns);
    for (; *events; events++) {
        static const char kinds[] = "?efb";
        PerfcKind kind = (PerfcKind) (strchr (kinds, g_ascii_tolower (*events)) - kinds);
        now_ns += step_ns;
        if (g_ascii_isupper (*events))
            perfc_classifier_collection_starts (&classifier, kind);
        else
            perfc_classifier_collection_ends (&classifier, kind, now_ns);
    }
    return perfc_classifier_stop_ends (&classifier, now_ns += step_ns);
}

static PerfcStop *
play (const char *events)
{
    PerfcStop *stop = play_at_pace (events, 10);
    perfc_ledger_add_stop (&ledger, stop);
    now_ns += 1000;
    return stop;
}

static void
expect_counts (int64_t ephemeral, int64_t full_blocking, int64_t background)
{
    ck_assert_int_eq (ledger.counts[PERFC_KIND_EPHEMERAL], ephemeral);
    ck_assert_int_eq (ledger.counts[PERFC_KIND_FULL_BLOCKING], full_blocking);
    ck_assert_int_eq (ledger.counts[PERFC_KIND_BACKGROUND], background);
}

static void
expect_last (PerfcKind kind, int64_t index, int64_t first_pause_ns, int64_t second_pause_ns)
{
    ck_assert_int_eq (ledger.last[kind].index, index);
    ck_assert_int_eq (ledger.last[kind].pauses_ns[0], first_pause_ns);
    ck_assert_int_eq (ledger.last[kind].pauses_ns[1], second_pause_ns);
}

START_TEST (nursery_collection_is_ephemeral)
{
    play ("Ee");
    expect_counts (1, 0, 0);
    expect_last (PERFC_KIND_EPHEMERAL, 1, 40, PERFC_UNKNOWN);
    ck_assert_int_eq (ledger.last[PERFC_KIND_ANY].generation, 0);
    ck_assert_int_eq (ledger.last[PERFC_KIND_ANY].suspend_ns, 10);
    ck_assert_int_eq (ledger.last[PERFC_KIND_ANY].start_unix_ns, 1007);
}
END_TEST

START_TEST (serial_major_is_full_blocking)
{
    play ("Ff");
    expect_counts (0, 1, 0);
    expect_last (PERFC_KIND_FULL_BLOCKING, 1, 40, PERFC_UNKNOWN);
}
END_TEST

START_TEST (background_start_shares_a_stop_and_is_not_yet_counted)
{
    play ("EeB");
    expect_counts (1, 0, 0);
    expect_last (PERFC_KIND_EPHEMERAL, 1, 30, PERFC_UNKNOWN);
    ck_assert_int_eq (ledger.open_background.index, 2);
    ck_assert_int_eq (ledger.pauses[PERFC_KIND_BACKGROUND].total_ns, 20);
}
END_TEST

START_TEST (background_keeps_its_index_and_reason_across_ephemerals)
{
    g_strlcpy (play ("EeB")->shares[1].collection.reason, "LOS overflow", PERFC_REASON_SIZE);
    play ("Ee");
    play ("b");
    expect_counts (2, 0, 1);
    expect_last (PERFC_KIND_EPHEMERAL, 3, 40, PERFC_UNKNOWN);
    expect_last (PERFC_KIND_ANY, 2, 20, 30);
    ck_assert_str_eq (ledger.last[PERFC_KIND_BACKGROUND].reason, "LOS overflow");
    ck_assert_int_eq (ledger.last[PERFC_KIND_BACKGROUND].concurrent_ns, 2000);
    ck_assert_int_eq (ledger.open_background.index, 0);
}
END_TEST

START_TEST (background_finish_may_be_followed_by_full_blocking)
{
    play ("EeB");
    PerfcStop *stop = play ("bFf");
    expect_counts (1, 1, 1);
    expect_last (PERFC_KIND_BACKGROUND, 2, 20, 20);
    expect_last (PERFC_KIND_FULL_BLOCKING, 3, 30, PERFC_UNKNOWN);
    ck_assert_int_eq (perfc_stop_requested_share (stop)->collection.index, 3);
}
END_TEST

START_TEST (overflow_is_two_collections_in_either_order)
{
    play ("EeFf");
    expect_last (PERFC_KIND_EPHEMERAL, 1, 30, PERFC_UNKNOWN);
    expect_last (PERFC_KIND_FULL_BLOCKING, 2, 30, PERFC_UNKNOWN);
    ck_assert_int_eq (perfc_stop_requested_share (play ("FfEe"))->collection.index, 3);
    expect_counts (2, 2, 0);
    ck_assert_int_eq (ledger.pauses[PERFC_KIND_ANY].count, 2);
}
END_TEST

START_TEST (empty_stop_is_not_a_collection)
{
    ck_assert_ptr_null (perfc_stop_requested_share (play ("")));
    expect_counts (0, 0, 0);
    ck_assert_int_eq (ledger.pauses[PERFC_KIND_OTHER].total_ns, 20);
    ck_assert_int_eq (ledger.worst[0].kind, PERFC_KIND_OTHER);
}
END_TEST

START_TEST (late_start_sees_only_the_end_of_things)
{
    perfc_classifier_collection_ends (&classifier, PERFC_KIND_EPHEMERAL, 5);
    ck_assert_ptr_null (perfc_classifier_stop_ends (&classifier, 6));
    play ("b");
    expect_last (PERFC_KIND_BACKGROUND, 1, 30, PERFC_UNKNOWN);
    ck_assert_int_eq (ledger.last[PERFC_KIND_BACKGROUND].concurrent_ns, PERFC_UNKNOWN);
}
END_TEST

START_TEST (late_sweep_completes_the_last_major_alone)
{
    PerfcStop *stop = play_at_pace ("Ff", 10);
    stop->shares[0].collection.los_used_bytes = 5;
    perfc_ledger_add_stop (&ledger, stop);
    PerfcCollection major = stop->shares[0].collection;
    play ("Ee");
    perfc_collection_set_major_used (&major, 100);
    perfc_ledger_update_collection (&ledger, &major);
    ck_assert_int_eq (ledger.last[PERFC_KIND_FULL_BLOCKING].heap_used_bytes, 105);
    ck_assert_int_eq (perfc_ledger_recent (&ledger, 0)->heap_used_bytes, 105);
    ck_assert_int_eq (ledger.last[PERFC_KIND_ANY].heap_used_bytes, PERFC_UNKNOWN);
}
END_TEST

START_TEST (a_shared_pause_is_named_after_its_forced_collection)
{
    play ("B");
    PerfcStop *stop = play_at_pace ("bFf", 1000);
    stop->shares[0].pause_ns = 10 * stop->shares[1].pause_ns;
    stop->shares[1].collection.induced = true;
    perfc_ledger_add_stop (&ledger, stop);
    ck_assert_int_eq (ledger.worst[0].kind, PERFC_KIND_FULL_BLOCKING);
    ck_assert_int_eq (ledger.worst[0].shared_with_index, 1);
}
END_TEST

START_TEST (pauses_add_up_in_any_run)
{
    static const char *const when_idle[] = { "Ee", "Ff", "EeFf", "FfEe", "", "EeB" };
    static const char *const when_marking[] = { "Ee", "", "b", "bFf" };
    g_autoptr (GRand) random = g_rand_new_with_seed (20270102);
    int64_t stopped_ns = 0, longest_ns = 0, recorded_ns = 0, ends = 0;
    bool marking = false;
    for (int i = 0; i < 20000 || marking; i++) {
        const char *events = marking ? when_marking[g_rand_int_range (random, 0, 4)]
                                     : when_idle[g_rand_int_range (random, 0, 6)];
        marking = strchr (events, 'B') || (marking && !strchr (events, 'b'));
        int64_t began_ns = now_ns, counted = ledger.counts[PERFC_KIND_ANY];
        perfc_ledger_add_stop (&ledger, play_at_pace (events, g_rand_int_range (random, 1, 3000000)));
        stopped_ns += now_ns - began_ns;
        longest_ns = MAX (longest_ns, now_ns - began_ns);
        now_ns += g_rand_int_range (random, 0, 9000000);
        for (; *events; events++)
            ends += g_ascii_islower (*events);
        for (; counted < ledger.counts[PERFC_KIND_ANY]; counted++) {
            const PerfcCollection *record = &ledger.recent[counted % PERFC_N_RECENT];
            recorded_ns += record->pauses_ns[0] + perfc_known_or (record->pauses_ns[1], 0);
        }
    }

    int64_t by_kind_ns = 0;
    for (PerfcKind kind = PERFC_KIND_EPHEMERAL; kind < PERFC_N_PAUSE_KINDS; kind++)
        by_kind_ns += ledger.pauses[kind].total_ns;
    ck_assert_int_eq (ledger.pauses[PERFC_KIND_ANY].total_ns, stopped_ns);
    ck_assert_int_eq (by_kind_ns, stopped_ns);
    ck_assert_int_eq (recorded_ns + ledger.pauses[PERFC_KIND_OTHER].total_ns, stopped_ns);
    ck_assert_int_eq (ledger.counts[PERFC_KIND_ANY], ends);
    ck_assert_int_eq (classifier.last_index, ends);
    ck_assert_int_eq (ledger.worst[0].duration_ns, longest_ns);
    for (int i = 1; i < PERFC_N_WORST; i++)
        ck_assert_int_ge (ledger.worst[i - 1].duration_ns, ledger.worst[i].duration_ns);
}
END_TEST

PERFC_SUITE ("classifier", nursery_collection_is_ephemeral, serial_major_is_full_blocking,
             background_start_shares_a_stop_and_is_not_yet_counted,
             background_keeps_its_index_and_reason_across_ephemerals,
             background_finish_may_be_followed_by_full_blocking, overflow_is_two_collections_in_either_order,
             empty_stop_is_not_a_collection, late_start_sees_only_the_end_of_things,
             late_sweep_completes_the_last_major_alone, a_shared_pause_is_named_after_its_forced_collection,
             pauses_add_up_in_any_run)
