#include "cli/analysis/trend.h"

#include "counters/base/units.h"

constexpr int N_LEVELS = 8;

static int64_t
value_of_step (const PerfcTrend *self, PerfcMetric metric, int64_t end_ns, int64_t step_ns)
{
    const PerfcSample *first = perfc_trend_at (self, end_ns - step_ns), *last = perfc_trend_at (self, end_ns);
    if (end_ns < perfc_sample_time (self->samples))
        return PERFC_UNKNOWN;
    if (!perfc_metrics[metric].is_counter)
        return perfc_sample_get (last, metric);
    if (last == first && last < self->samples + self->count - 1) /* The step lies between two samples. */
        last++;
    return perfc_per_second (perfc_excess (perfc_sample_get (last, metric), perfc_sample_get (first, metric)),
                             perfc_excess (perfc_sample_time (last), perfc_sample_time (first)));
}

static void
append_level (GString *out, int64_t value, int64_t top)
{
    int level = top > 0 && value > 0 ? (int) ((double) value / (double) top * (N_LEVELS - 1) + 0.5) : 0;
    if (!perfc_is_known (value))
        g_string_append_c (out, ' ');
    else if (g_get_charset (nullptr))
        g_string_append_unichar (out, (gunichar) (0x2581 + level)); /* from the lower eighth block up */
    else
        g_string_append_c (out, "_.:-=+*#"[level]);
}

int64_t
perfc_trend_append_sparkline (const PerfcTrend *self, GString *out, PerfcMetric metric, int width,
                              int64_t step_ns)
{
    int64_t *values = g_new (int64_t, (size_t) width);
    int64_t top = PERFC_UNKNOWN;
    int64_t end_ns = self->count > 0 ? perfc_sample_time (&self->samples[self->count - 1]) : PERFC_UNKNOWN;
    for (int i = width - 1; i >= 0; i--) {
        values[i] = end_ns >= 0 ? value_of_step (self, metric, end_ns, step_ns) : PERFC_UNKNOWN;
        top = MAX (top, values[i]);
        end_ns -= end_ns >= 0 ? step_ns : 0;
    }
    for (int i = 0; i < width; i++)
        append_level (out, values[i], top);
    g_free (values);
    return top;
}
