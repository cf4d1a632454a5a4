#include "mono-profiler/core/timeline.h"

#include "mono-profiler/core/record.h"
#include "mono-profiler/core/sections.h"

void
perfc_timeline_record_interval (PerfcIntervalKind kind, const PerfcTimedInterval *interval)
{
    PerfcTimelineStore *store = perfc_sections_find (PERFC_SECTION_TIMELINE);
    if (store)
        perfc_interval_store_add (&store->intervals, kind, interval);
    else
        perfc_early_interval_store_add (&perfc_record.segment->early_intervals, kind, interval);
}

void
perfc_timeline_open_when_due (void)
{
    static bool has_tried;
    if (has_tried || !perfc_is_counting () ||
        (perfc_now_ns () - perfc_record.start_ns < PERFC_SECOND &&
         perfc_load (&perfc_record.segment->early_intervals.count) < PERFC_EARLY_INTERVALS / 2))
        return;
    has_tried = true;
    perfc_sections_open_quietly (PERFC_SECTION_TIMELINE);
}

void
perfc_timeline_record_sample (const PerfcSample *sample)
{
    PerfcTimelineStore *store = perfc_sections_find (PERFC_SECTION_TIMELINE);
    if (store)
        perfc_timeline_store_add_sample (store, sample);
}
