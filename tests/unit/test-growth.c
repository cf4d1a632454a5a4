/* Findings on growth, for the histories of a simulated generational heap whose true live size is known. */
#include <string.h>

#include "counters/report/growth.h"
#include "tests/unit/suite.h"

constexpr int64_t MB = 1'000'000;
constexpr int RUN_SECONDS = 7200;
constexpr int POLL_SECONDS = 30;

typedef struct {
    int64_t base_bytes;         /* live after the warm-up */
    int64_t garbage_per_second; /* promoted, and dead by the next major collection */
    int64_t leak_per_second;
    int leak_end_seconds; /* 0 for a leak that never ends */
    int64_t native_leak_per_second;
    bool lacks_live_series;
} Server;

typedef struct {
    int poll_count;
    int finding_count;
    int late_poll_count; /* in the second half of the run */
    int late_finding_count;
} Findings;

static void
add_sample (PerfcSnapshot *snapshot)
{
    PerfcSample sample;
    for (int series = 0; series < PERFC_N_SERIES; series++)
        sample.values[series] = snapshot->metrics[perfc_history_series[series]];
    perfc_history_add (&snapshot->history, &sample);
}

/* SGen starts a major collection when the heap has grown by a third, and by at least 16 MB. */
static Findings
simulate_server (Server server, guint32 seed, PerfcGrowthSubject subject)
{
    g_autoptr (GRand) random = g_rand_new_with_seed (seed);
    g_autoptr (PerfcSnapshot) snapshot = perfc_snapshot_new ();
    int64_t *metrics = snapshot->metrics, garbage_bytes = 0, survivor_bytes = 0, committed_bytes = 0;
    metrics[PERFC_METRIC_GC_FULL_BLOCKING_COUNT] = metrics[PERFC_METRIC_GC_BACKGROUND_COUNT] = 0;
    Findings findings = {};
    for (int second = 0; second <= RUN_SECONDS; second++) {
        int leak_seconds = server.leak_end_seconds ? MIN (second, server.leak_end_seconds) : second;
        int64_t live_bytes = server.base_bytes * MIN (second, 5) / 5 + server.leak_per_second * leak_seconds;
        garbage_bytes +=
            (int64_t) ((double) server.garbage_per_second * g_rand_double_range (random, 0.5, 1.5));
        if (live_bytes + garbage_bytes > survivor_bytes + MAX (survivor_bytes / 3, 16 * MB)) {
            garbage_bytes =
                (int64_t) ((double) live_bytes * g_rand_double_range (random, 0, 0.08)); /* in flight */
            survivor_bytes = live_bytes + garbage_bytes;
            metrics[PERFC_METRIC_GC_BACKGROUND_COUNT]++;
            metrics[PERFC_METRIC_GC_HEAP_LIVE_BYTES] =
                server.lacks_live_series ? PERFC_UNKNOWN : survivor_bytes;
        }
        committed_bytes = MAX (committed_bytes, live_bytes + garbage_bytes);
        metrics[PERFC_METRIC_PROCESS_WALL_NS] = second * PERFC_SECOND;
        metrics[PERFC_METRIC_GC_HEAP_RETAINED_BYTES] = live_bytes + garbage_bytes;
        metrics[PERFC_METRIC_GC_HEAP_COMMITTED_BYTES] = committed_bytes;
        metrics[PERFC_METRIC_PROCESS_RSS_BYTES] =
            30 * MB + committed_bytes + server.native_leak_per_second * second;
        metrics[PERFC_METRIC_DYNAMIC_LIVE] =
            server.garbage_per_second > 0 ? 5000 + garbage_bytes / (live_bytes / 2000 + 1) : 0;
        add_sample (snapshot);
        if (second % POLL_SECONDS != 0)
            continue;
        bool is_growing = perfc_growth_get_series (snapshot, subject).gain > 0,
             is_late = second > RUN_SECONDS / 2;
        findings.poll_count++;
        findings.finding_count += is_growing;
        findings.late_poll_count += is_late;
        findings.late_finding_count += is_late && is_growing;
    }
    return findings;
}

static const int64_t garbage_rates[] = { 0, 3000, 30000, 300000, 3 * MB, 30 * MB };

START_TEST (a_healthy_server_has_no_finding_at_any_promotion_rate)
{
    for (guint32 seed = 0; seed < 6; seed++)
        for (size_t i = 0; i < G_N_ELEMENTS (garbage_rates); i++)
            for (PerfcGrowthSubject subject = PERFC_GROWTH_RESIDENT; subject <= PERFC_GROWTH_HEAP; subject++) {
                Server server = { (20 * MB) << seed, garbage_rates[i] };
                int count = simulate_server (server, seed, subject).finding_count;
                ck_assert_msg (count == 0, "%d findings for seed %u, rate index %zu, subject %u", count, seed,
                               i, subject);
            }
}

START_TEST (a_history_without_the_live_series_has_no_finding_on_a_slow_sawtooth)
{
    for (guint32 seed = 0; seed < 6; seed++)
        for (size_t i = 0; garbage_rates[i] < MB; i++) {
            Server server = { (20 * MB) << seed, garbage_rates[i], .lacks_live_series = true };
            ck_assert_int_eq (simulate_server (server, seed, PERFC_GROWTH_HEAP).finding_count, 0);
            ck_assert_int_eq (simulate_server (server, seed, PERFC_GROWTH_RESIDENT).finding_count, 0);
        }
}

START_TEST (dynamic_methods_that_await_a_major_collection_are_no_finding)
{
    for (guint32 seed = 0; seed < 6; seed++)
        ck_assert_int_eq (
            simulate_server ((Server){ 100 * MB, 30000 }, seed, PERFC_GROWTH_DYNAMIC_METHODS).finding_count, 0);
}

/* 20 kB a second is under a thousandth of the highest promotion rate. */
START_TEST (a_slow_leak_is_found_at_any_promotion_rate)
{
    for (guint32 seed = 0; seed < 6; seed++)
        for (size_t i = 0; i < G_N_ELEMENTS (garbage_rates); i++) {
            Server server = { 50 * MB, garbage_rates[i], 20000, .lacks_live_series = seed == 0 };
            Findings findings = simulate_server (server, seed, PERFC_GROWTH_HEAP);
            ck_assert_msg (findings.late_finding_count >= findings.late_poll_count * 9 / 10,
                           "%d of %d polls for seed %u, rate index %zu", findings.late_finding_count,
                           findings.late_poll_count, seed, i);
        }
}

START_TEST (a_native_leak_is_found_without_any_major_collection)
{
    Findings findings =
        simulate_server ((Server){ 10 * MB, .native_leak_per_second = 10000 }, 1, PERFC_GROWTH_RESIDENT);
    ck_assert_int_eq (findings.late_finding_count, findings.late_poll_count);
}

START_TEST (a_cache_that_has_filled_is_no_longer_a_finding)
{
    for (size_t i = 0; i < G_N_ELEMENTS (garbage_rates); i++) {
        Findings findings =
            simulate_server ((Server){ 50 * MB, garbage_rates[i], 200000, 1200 }, 1, PERFC_GROWTH_HEAP);
        ck_assert_int_gt (findings.finding_count, 0);
        ck_assert_int_eq (findings.late_finding_count, 0);
    }
}

static char *
list_code_findings (bool has_live_series, bool unloads_domains)
{
    g_autoptr (PerfcSnapshot) snapshot = perfc_snapshot_new ();
    int64_t *metrics = snapshot->metrics;
    for (int64_t second = 0; second <= 100; second++) {
        int64_t live_domain_count = unloads_domains ? second % 2 : second;
        metrics[PERFC_METRIC_PROCESS_WALL_NS] = second * PERFC_SECOND;
        metrics[PERFC_METRIC_LOADER_UNLOADED_DOMAINS] = second - live_domain_count;
        metrics[PERFC_METRIC_JIT_NATIVE_BYTES] = second * MB;
        metrics[PERFC_METRIC_LOADER_DYNAMIC_ASSEMBLIES] = second;
        if (has_live_series) {
            metrics[PERFC_METRIC_JIT_LIVE_NATIVE_BYTES] = live_domain_count * MB;
            metrics[PERFC_METRIC_LOADER_LIVE_DYNAMIC_ASSEMBLIES] = live_domain_count;
        }
        add_sample (snapshot);
    }
    return perfc_growth_list_steady (snapshot);
}

START_TEST (code_and_assemblies_are_findings_only_if_their_domains_stay_loaded)
{
    for (int has_live_series = 0; has_live_series <= 1; has_live_series++) {
        g_autofree char *reloaded = list_code_findings (has_live_series, true),
                        *leaked = list_code_findings (has_live_series, false);
        ck_assert_ptr_null (reloaded);
        ck_assert_str_eq (leaked, "JIT code +50.0 MB, dynamic assemblies +50");
    }
}

PERFC_SUITE ("growth", a_healthy_server_has_no_finding_at_any_promotion_rate,
             a_history_without_the_live_series_has_no_finding_on_a_slow_sawtooth,
             dynamic_methods_that_await_a_major_collection_are_no_finding,
             a_slow_leak_is_found_at_any_promotion_rate, a_native_leak_is_found_without_any_major_collection,
             a_cache_that_has_filled_is_no_longer_a_finding,
             code_and_assemblies_are_findings_only_if_their_domains_stay_loaded)
