#include "counters/report/steady-gain.h"

constexpr int MINIMUM_GAIN_PERCENT = 10;
constexpr int GROUP_COUNT = 3;

typedef struct {
    int64_t minimum;
    int64_t maximum;
} Range;

void
perfc_observations_add (PerfcObservations *self, int64_t time_ns, int64_t value)
{
    if (!perfc_is_known (time_ns) || !perfc_is_known (value))
        return;
    self->items[self->count].time_ns = time_ns;
    self->items[self->count++].value = value;
}

static Range
get_group_range (const PerfcObservations *self, int first_index, int group, int group_count)
{
    int count = self->count - first_index;
    Range range = { INT64_MAX, 0 };
    for (int i = count * group / group_count; i < count * (group + 1) / group_count; i++) {
        int64_t value = self->items[first_index + i].value;
        range = (Range){ MIN (range.minimum, value), MAX (range.maximum, value) };
    }
    return range;
}

/* Whether the time since the last observation is over twice the longest gap between two. */
static bool
has_stopped (const PerfcObservations *self, int first_index, int64_t run_ns)
{
    int64_t longest_gap_ns = 0, last_time_ns = 0;
    for (int i = first_index; i < self->count; i++) {
        if (i > first_index)
            longest_gap_ns = MAX (longest_gap_ns, self->items[i].time_ns - last_time_ns);
        last_time_ns = self->items[i].time_ns;
    }
    int64_t age_ns = run_ns - last_time_ns;
    return age_ns > run_ns / 4 && age_ns / 2 > longest_gap_ns;
}

int64_t
perfc_observations_get_steady_gain (const PerfcObservations *self, int64_t run_ns, int64_t minimum_gain,
                                    int minimum_count)
{
    int first_index = 0;
    while (first_index < self->count && self->items[first_index].time_ns < run_ns / 4)
        first_index++;
    int count = self->count - first_index, group_count = MIN (count, GROUP_COUNT);
    if (run_ns < PERFC_MINIMUM_GROWTH_RUN_NS || count < MAX (minimum_count, 2) ||
        has_stopped (self, first_index, run_ns))
        return 0;

    Range first = get_group_range (self, first_index, 0, group_count),
          last = get_group_range (self, first_index, group_count - 1, group_count);
    int64_t gain = last.minimum - first.minimum,
            threshold = MAX (minimum_gain, first.minimum / 100 * MINIMUM_GAIN_PERCENT);
    if (group_count < GROUP_COUNT)
        return gain >= threshold + threshold / 2 ? gain : 0;

    /* Linear growth has half of its gain in each step. A plateau with noise has almost none in one of them. */
    Range middle = get_group_range (self, first_index, 1, group_count);
    bool is_steady = middle.minimum - first.minimum >= threshold / 4 &&
                     last.minimum - middle.minimum >= gain / 4 && middle.maximum > first.maximum &&
                     last.maximum > middle.maximum;
    return gain >= threshold && is_steady ? gain : 0;
}
