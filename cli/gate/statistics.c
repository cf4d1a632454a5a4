#include "cli/gate/statistics.h"

#include <math.h>

constexpr int MOST_FOR_EXACT = 64;

GArray *
perfc_sample_new (void)
{
    return g_array_new (FALSE, FALSE, sizeof (int64_t));
}

int64_t
perfc_sample_least (const GArray *sample)
{
    int64_t least = INT64_MAX;
    for (guint i = 0; i < sample->len; i++)
        least = MIN (least, perfc_sample_at (sample, i));
    return least;
}

int64_t
perfc_sample_most (const GArray *sample)
{
    int64_t most = INT64_MIN;
    for (guint i = 0; i < sample->len; i++)
        most = MAX (most, perfc_sample_at (sample, i));
    return most;
}

static int
ascending (const void *first, const void *second)
{
    int64_t a = *(const int64_t *) first, b = *(const int64_t *) second;
    return (a > b) - (a < b);
}

static GArray *
sorted_from (const GArray *sample, guint first)
{
    GArray *sorted =
        g_array_append_vals (perfc_sample_new (), &g_array_index (sample, int64_t, first), sample->len - first);
    g_array_sort (sorted, ascending);
    return sorted;
}

int64_t
perfc_sample_spread (const GArray *sample)
{
    g_autoptr (GArray) sorted = sorted_from (sample, sample->len > 2 ? 1 : 0);
    guint trimmed = sorted->len > 4 ? (sorted->len - 4) / 5 : 0;
    return perfc_sample_at (sorted, sorted->len - 1 - trimmed) - perfc_sample_at (sorted, trimmed);
}

int64_t
perfc_sample_median (const GArray *sample)
{
    g_autoptr (GArray) sorted = sorted_from (sample, 0);
    int64_t low = perfc_sample_at (sorted, (sorted->len - 1) / 2),
            high = perfc_sample_at (sorted, sorted->len / 2);
    return low + (int64_t) (((uint64_t) high - (uint64_t) low) / 2);
}

int64_t
perfc_sample_get_median_deviation (const GArray *sample)
{
    g_autoptr (GArray) deviations = perfc_sample_new ();
    int64_t median = perfc_sample_median (sample);
    for (guint i = 0; i < sample->len; i++) {
        int64_t deviation = ABS (perfc_sample_at (sample, i) - median);
        g_array_append_val (deviations, deviation);
    }
    return perfc_sample_median (deviations);
}

int64_t
perfc_sample_shift (const GArray *before, const GArray *after)
{
    g_autoptr (GArray) differences = perfc_sample_new ();
    for (guint i = 0; i < before->len; i++)
        for (guint j = 0; j < after->len; j++) {
            int64_t difference = perfc_sample_at (after, j) - perfc_sample_at (before, i);
            g_array_append_val (differences, difference);
        }
    return perfc_sample_median (differences);
}

/* Twice the mean rank of @value and its ties, which is a whole number. */
static size_t
doubled_rank (const GArray *pool, int64_t value, size_t *n_tied)
{
    size_t below = 0;
    *n_tied = 0;
    for (guint i = 0; i < pool->len; i++) {
        below += perfc_sample_at (pool, i) < value;
        *n_tied += perfc_sample_at (pool, i) == value;
    }
    return 2 * below + *n_tied + 1;
}

/* The share of all ways to choose @chosen of the ranks whose sum is @observed or more. */
static double
exact_tail (const size_t *ranks, size_t count, size_t chosen, size_t observed)
{
    size_t width = count * (count + 1) + 1;
    double *ways = g_new0 (double, (chosen + 1) * width); /* by how many are chosen, then by sum */
    ways[0] = 1;
    for (size_t i = 0; i < count; i++)
        for (size_t k = MIN (i + 1, chosen); k > 0; k--)
            for (size_t sum = ranks[i]; sum < width; sum++)
                ways[k * width + sum] += ways[(k - 1) * width + sum - ranks[i]];
    double all = 0, tail = 0;
    for (size_t sum = 0; sum < width; sum++) {
        all += ways[chosen * width + sum];
        tail += sum >= observed ? ways[chosen * width + sum] : 0;
    }
    g_free (ways);
    return tail / all;
}

/* @ties is the sum of t^3 - t over all groups of t equal values. */
static double
normal_tail (double count, double chosen, double rank_sum, double ties)
{
    double variance = chosen * (count - chosen) / 12 * (count + 1 - ties / (count * (count - 1)));
    return variance > 0 ? erfc ((rank_sum - chosen * (count + 1) / 2 - 0.5) / sqrt (2 * variance)) / 2 : 1;
}

double
perfc_mann_whitney (const GArray *before, const GArray *after)
{
    g_autoptr (GArray) pool = g_array_append_vals (perfc_sample_new (), after->data, after->len);
    g_array_append_vals (pool, before->data, before->len);
    size_t *ranks = g_new (size_t, pool->len);
    size_t observed = 0, ties = 0;
    for (guint i = 0; i < pool->len; i++) {
        size_t n_tied;
        ranks[i] = doubled_rank (pool, perfc_sample_at (pool, i), &n_tied);
        observed += i < after->len ? ranks[i] : 0;
        ties += n_tied * n_tied - 1;
    }
    double p = pool->len <= MOST_FOR_EXACT
                   ? exact_tail (ranks, pool->len, after->len, observed)
                   : normal_tail (pool->len, after->len, (double) observed / 2, (double) ties);
    g_free (ranks);
    return p;
}

/* Two samples of n that do not overlap are one of (2n choose n) arrangements. */
guint
perfc_mann_whitney_fewest (double p)
{
    guint n = 1;
    for (double least = 0.5; least > p; n++)
        least *= (n + 1.0) / (4 * n + 2);
    return n;
}

void
perfc_holm (double *p, size_t count)
{
    g_autofree double *raw = g_memdup2 (p, count * sizeof *p);
    for (size_t i = 0; i < count; i++) {
        size_t not_below = 0;
        for (size_t j = 0; j < count; j++)
            not_below += raw[j] >= raw[i];
        for (size_t j = 0; j < count; j++)
            if (raw[j] >= raw[i])
                p[j] = MAX (p[j], MIN (raw[i] * (double) not_below, 1));
    }
}
