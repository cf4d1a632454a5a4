#include "mono-profiler/engines/thread-capture.h"

#include "counters/base/ordering.h"
#include "mono-profiler/engines/thread-sample.h"
#include "mono-profiler/runtime/internal/thread-info.h"
#include "mono-profiler/runtime/thread-signal.h"

constexpr int COPY_ATTEMPTS = 8;
constexpr int POLL_US = 200;

typedef enum {
    SIGNAL_NONE,
    SIGNAL_SENT,
    SIGNAL_COPIED,
    SIGNAL_FAILED,
} SignalState;

/* Whoever exchanges it for null owns the capture's stack. */
static PerfcCapture **
get_pending_capture (PerfcThread *thread)
{
    return PERFC_THREAD_SLOT (thread, CAPTURE, PerfcCapture *);
}

/* In the signal handler. */
static void
on_signal (PerfcThread *thread, const ucontext_t *context)
{
    PerfcCapture *capture = perfc_exchange (get_pending_capture (thread), nullptr);
    if (capture)
        perfc_publish (&capture->signal_state,
                       perfc_stack_copy_interrupted (capture->stack, thread->info, context) ? SIGNAL_COPIED
                                                                                            : SIGNAL_FAILED);
}

static void
request_copy (PerfcCapture *self)
{
    if (!perfc_thread_signal_add_handler (on_signal, nullptr) ||
        !(self->stack = g_try_malloc (sizeof *self->stack)))
        return;
    self->signal_state = SIGNAL_SENT;
    perfc_publish (get_pending_capture (self->thread), self);
    perfc_thread_signal_send (self->thread);
}

void
perfc_capture_start (PerfcCapture *self, PerfcThread *thread)
{
    static PerfcStackCopy copy;
    *self = (PerfcCapture){ .thread = thread,
                            .serial_number = thread->serial_number,
                            .is_foreign = thread->is_foreign };
    PerfcSampleResult result = PERFC_SAMPLE_UNSTABLE;
    for (int attempt = 0; attempt < COPY_ATTEMPTS && result == PERFC_SAMPLE_UNSTABLE; attempt++)
        result = perfc_thread_sample_without_signal (thread, &copy);
    self->is_in_runtime = result == PERFC_SAMPLE_NEEDS_SIGNAL ||
                          perfc_thread_info_get_mode (thread->info) == PERFC_THREAD_GC_UNSAFE;
    if (result == PERFC_SAMPLE_NEEDS_SIGNAL)
        request_copy (self);
    else if (result == PERFC_SAMPLE_COPIED)
        self->stack = perfc_stack_copy_duplicate (&copy);
}

/* With the registry locked. */
static bool
has_thread_ended (const PerfcCapture *self)
{
    return !self->thread->handle || self->thread->serial_number != self->serial_number;
}

void
perfc_capture_restart (PerfcCapture *self)
{
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    if (!has_thread_ended (self))
        perfc_capture_start (self, self->thread);
}

/* False if the signal handler has begun, and will finish. */
static bool
cancel_request (PerfcCapture *self)
{
    g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
    if (!has_thread_ended (self) && !perfc_exchange (get_pending_capture (self->thread), nullptr))
        return false;
    perfc_claim (&self->signal_state, SIGNAL_SENT, SIGNAL_FAILED);
    return true;
}

void
perfc_captures_finish (PerfcCapture *captures, size_t count, int64_t deadline_ns)
{
    for (PerfcCapture *capture = captures; capture < captures + count; capture++) {
        while (perfc_observe (&capture->signal_state) == SIGNAL_SENT) {
            bool is_overdue = perfc_now_ns () >= deadline_ns || !perfc_load (&capture->thread->handle);
            if (!is_overdue || !cancel_request (capture))
                g_usleep (POLL_US);
        }
        if (capture->signal_state == SIGNAL_FAILED)
            g_clear_pointer (&capture->stack, g_free);
    }
}
