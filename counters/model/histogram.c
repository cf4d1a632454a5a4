#include "counters/model/histogram.h"

constexpr int STEP_BITS = 5; /* the narrowest buckets are 32 ns wide */
constexpr int SPLIT_BITS = 5;
constexpr int SPLIT = 1 << SPLIT_BITS;

int
perfc_histogram_bucket (int64_t ns)
{
    uint64_t steps = (uint64_t) MAX (ns, 0) >> STEP_BITS;
    if (steps < SPLIT)
        return (int) steps;
    int shift = (int) g_bit_storage (steps) - 1 - SPLIT_BITS;
    return MIN (shift * SPLIT + (int) (steps >> shift), PERFC_N_BUCKETS - 1);
}

int64_t
perfc_histogram_bucket_start (int bucket)
{
    int shift = MAX (bucket / SPLIT - 1, 0);
    return (int64_t) (bucket - shift * SPLIT) << (shift + STEP_BITS);
}

int64_t
perfc_histogram_bucket_middle (int bucket)
{
    return (perfc_histogram_bucket_start (bucket) + perfc_histogram_bucket_start (bucket + 1)) / 2;
}

void
perfc_histogram_add (PerfcHistogram *self, int64_t ns)
{
    self->min_ns = self->count == 0 ? ns : MIN (self->min_ns, ns);
    self->max_ns = MAX (self->max_ns, ns);
    self->count++;
    self->total_ns += ns;
    self->buckets[perfc_histogram_bucket (ns)]++;
}

int64_t
perfc_histogram_percentile (const PerfcHistogram *self, int percent)
{
    if (self->count <= 0)
        return PERFC_UNKNOWN;
    int64_t rank = self->count / 100 * percent + (self->count % 100 * percent + 99) / 100;
    if (rank >= self->count)
        return self->max_ns;
    for (int bucket = perfc_histogram_bucket (self->min_ns); bucket < PERFC_N_BUCKETS; bucket++) {
        if (rank <= self->buckets[bucket])
            return CLAMP (perfc_histogram_bucket_middle (bucket), self->min_ns, self->max_ns);
        rank -= MAX (self->buckets[bucket], 0);
    }
    return self->max_ns;
}
