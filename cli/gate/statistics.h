/* The statistics of the gate. A sample is an array of int64_t figures that are all known; it is never empty. */
#pragma once

#include "counters/base/basics.h"

static inline int64_t
perfc_sample_at (const GArray *sample, guint position)
{
    return g_array_index (sample, int64_t, position);
}

GArray *perfc_sample_new (void);

int64_t perfc_sample_least (const GArray *sample);
int64_t perfc_sample_most (const GArray *sample);
int64_t perfc_sample_median (const GArray *sample);

/* The median absolute deviation from the median. */
int64_t perfc_sample_get_median_deviation (const GArray *sample);

/* The range of typical runs. The first of three or more is left out, since it may have filled caches. So are
 * the extremes of a long series, which keeps this near two standard deviations however many runs there are. */
int64_t perfc_sample_spread (const GArray *sample);

/* How far @after lies above @before: the median of all their differences (Hodges and Lehmann). */
int64_t perfc_sample_shift (const GArray *before, const GArray *after);

/* The one-sided p-value of the Mann-Whitney test for "@after is greater". It is exact, given the ties, for up
 * to 64 values in all; beyond that it is the normal approximation, corrected for ties and continuity. */
double perfc_mann_whitney (const GArray *before, const GArray *after);

/* The fewest values on each side with which that test can give @p or less. */
guint perfc_mann_whitney_fewest (double p);

/* Replaces each p-value with its adjustment by Holm's method. */
void perfc_holm (double *p, size_t count);
