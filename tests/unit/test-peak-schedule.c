/* The schedule of probes, on simulated heaps whose true peak is known. */
#include "counters/model/peak-schedule.h"
#include "tests/unit/suite.h"

START_TEST (the_measured_peak_is_within_the_stated_error_with_few_major_collections)
{
    for (guint32 seed = 0; seed < 100; seed++) {
        g_autoptr (GRand) random = g_rand_new_with_seed (seed);
        int64_t live_bytes = 0, used_bytes = 0, allocated_bytes = 0, next_probe_bytes = 0, true_peak = 0,
                peak = 0;
        int major_count = 0, survival_percent = g_rand_int_range (random, 1, 100);
        for (int i = 0; i < 20000; i++) {
            int64_t size = g_rand_int_range (random, 16, 20000);
            allocated_bytes += size;
            if (g_rand_int_range (random, 0, 100) < survival_percent) {
                live_bytes += size;
                used_bytes += size;
            }
            true_peak = MAX (true_peak, live_bytes);
            if (allocated_bytes >= next_probe_bytes) {
                if (perfc_peak_needs_measurement (peak, used_bytes)) {
                    major_count++;
                    used_bytes = live_bytes;
                    peak = MAX (peak, live_bytes);
                }
                next_probe_bytes =
                    allocated_bytes + perfc_peak_get_interval (peak, used_bytes, allocated_bytes);
            }
            if (g_rand_int_range (random, 0, 5000) == 0)
                live_bytes /= 10;
        }
        ck_assert_int_le (true_peak - peak, MAX (peak / 20, perfc_peak_get_minimum_interval (allocated_bytes)));
        ck_assert_int_lt (major_count, 400);
    }
}

PERFC_SUITE ("peak schedule", the_measured_peak_is_within_the_stated_error_with_few_major_collections)
