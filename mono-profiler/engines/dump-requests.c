#include "mono-profiler/engines/dump-requests.h"

#include "counters/base/ordering.h"
#include "mono-profiler/engines/dump-builder.h"
#include "mono-profiler/engines/engines.h"
#include "mono-profiler/recorder/recorder.h"

/* The recorder thread calls Mono, so it can wait for ever for a lock that a stuck thread holds. */
constexpr int64_t RECORDER_TIMEOUT_NS = 2 * PERFC_SECOND;

/* Shared by the ticker and the recorder thread, and reference-counted. */
typedef struct {
    PerfcPendingRequest *pending; /* whoever exchanges it for null answers it */
    int64_t deadline_ns;
} Job;

static GQueue jobs;

/* Takes ownership of @built_dump. */
static void
answer_request (Job *job, PerfcThreadDump *built_dump)
{
    g_autoptr (PerfcThreadDump) dump = built_dump;
    PerfcPendingRequest *pending = perfc_exchange (&job->pending, nullptr);
    if (!pending)
        return;
    g_autoptr (GString) payload = perfc_thread_dump_encode (dump);
    g_autoptr (GError) error = nullptr;
    perfc_pending_request_write_payload (pending, payload, &error);
    perfc_pending_request_finish (pending, error ? error->message : nullptr);
}

/* On the recorder thread. */
static void
run_job (PerfcStoreWriter *, void *data)
{
    Job *job = data;
    if (perfc_load (&job->pending))
        answer_request (job, perfc_dump_build ());
    g_atomic_rc_box_release (job);
}

void
perfc_dump_requests_handle (PerfcPendingRequest *pending)
{
    Job *job = g_atomic_rc_box_new (Job);
    *job = (Job){ pending, perfc_now_ns () + RECORDER_TIMEOUT_NS };
    g_queue_push_tail (&jobs, job);
    perfc_pending_request_accept (pending);
    g_autoptr (GError) error = nullptr;
    if (perfc_engines_start_recorder (&error))
        perfc_recorder_post_task (run_job, g_atomic_rc_box_acquire (job));
    else
        answer_request (job, perfc_dump_build_without_stacks (error->message));
}

int64_t
perfc_dump_requests_expire (void)
{
    for (Job *job; (job = g_queue_peek_head (&jobs)); g_atomic_rc_box_release (g_queue_pop_head (&jobs))) {
        if (!perfc_load (&job->pending))
            continue;
        if (perfc_now_ns () < job->deadline_ns)
            return job->deadline_ns;
        answer_request (
            job, perfc_dump_build_without_stacks ("a stack walk needs a lock of Mono's that is not released"));
    }
    return INT64_MAX;
}
