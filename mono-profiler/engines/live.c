/* The live profile. It runs whenever the allocation engine does, which gives it its samples. */
#include "mono-profiler/engines/engine.h"
#include "mono-profiler/recorder/live-samples.h"

static bool is_running;

static bool
start ([[maybe_unused]] int64_t level, PerfcProfileSettings *settings, GError **)
{
    if (is_running)
        return true;
    is_running = true;
    settings->start_ns = perfc_now_ns ();
    settings->types_estimated = true;
    perfc_recorder_post_task (perfc_live_samples_start, nullptr);
    perfc_live_samples_begin_tracking ();
    return true;
}

static void
stop (void)
{
    is_running = false;
    perfc_recorder_post_task (perfc_live_samples_stop, nullptr);
}

static void
refresh (void)
{
    perfc_recorder_post_task (perfc_live_samples_update, nullptr);
}

const PerfcEngine perfc_live_engine = { PERFC_PROFILE_LIVE, .start = start, .stop = stop, .refresh = refresh };
