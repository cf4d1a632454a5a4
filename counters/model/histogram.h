/* A histogram of durations with 32 buckets to each doubling, so that from 1 us to 9 minutes a percentile is
 * within 1.6% of the truth. Count, total, least and most are exact. It starts zeroed. */
#pragma once

#include "counters/base/basics.h"

constexpr int PERFC_N_BUCKETS = 30 * 32;

typedef struct {
    int64_t count;
    int64_t total_ns;
    int64_t min_ns;
    int64_t max_ns;
    int64_t buckets[PERFC_N_BUCKETS];
} PerfcHistogram;

void perfc_histogram_add (PerfcHistogram *self, int64_t ns);

/* The nearest-rank percentile; unknown if the histogram is empty. */
int64_t perfc_histogram_percentile (const PerfcHistogram *self, int percent);

int perfc_histogram_bucket (int64_t ns);

/* The least duration of a bucket. Bucket PERFC_N_BUCKETS gives the end of the last. */
int64_t perfc_histogram_bucket_start (int bucket);

/* The duration that stands for all those in a bucket. */
int64_t perfc_histogram_bucket_middle (int bucket);
