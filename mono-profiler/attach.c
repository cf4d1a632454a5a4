/* The module's side of "perfc attach". See attach-block.h. */
#include <pthread.h>
#include <string.h>

#include "counters/base/file.h"
#include "counters/base/ordering.h"
#include "counters/base/text.h"
#include "counters/segment/attach-block.h"
#include "counters/segment/folder.h"
#include "mono-profiler/core/options.h"
#include "mono-profiler/core/record.h"
#include "mono-profiler/module.h"
#include "mono-profiler/runtime/mono-api.h"
#include "mono-profiler/runtime/thread-registry.h"

[[gnu::visibility ("default")]] PerfcAttachBlock perfc_attach_block;
[[gnu::visibility ("default")]] void perfc_attach_start (void);

static thread_local bool is_attach_thread;

/* Replaces stderr. Messages from other threads, or later ones, are dropped. */
static void
collect_message (const GString *text)
{
    if (is_attach_thread)
        g_strlcat (perfc_attach_block.messages, text->str, sizeof perfc_attach_block.messages);
}

static bool
validate_options (const char *description, GError **error)
{
    PerfcOptions options = {};
    g_autoptr (GPtrArray) problems = perfc_options_parse (&options, description);
    bool prints = options.help || options.summary == PERFC_SUMMARY_ON;
    perfc_options_clear (&options);
    if (problems->len > 0) {
        const char *problem = problems->pdata[0], *outcome = strstr (problem, ", and is ignored");
        return perfc_fail (error, PERFC_ERROR_USAGE, "%.*s; see mono-profiler-perfc(7)",
                           (int) (outcome ? (size_t) (outcome - problem) : strlen (problem)), problem);
    }
    return !prints ||
           perfc_fail (error, PERFC_ERROR_USAGE,
                       "the options summary and help would print in the process; use \"perfc report\"");
}

static bool
start_module (const PerfcAttachBlock *request, GError **error)
{
    bool is_first_load = !perfc_record_is_open ();
    if (!validate_options (request->description, error) ||
        (is_first_load && !perfc_mono_bind ((const void *) (uintptr_t) request->runtime_address, error)))
        return false;
    if (mono.runtime_is_shutting_down ())
        return perfc_fail (error, PERFC_ERROR_FAILED, "its runtime is shutting down");
    if (is_first_load) {
        /* Fail while a second attempt is still possible: without a segment file the module is of no use. */
        perfc_folder_override (request->segment_directory);
        g_autofree char *directory = perfc_folder_open (error);
        if (!directory)
            return false;
        perfc_redirect_messages (collect_message);
    }
    /* The runtime's shutdown waits for an attached thread, so it cannot free what the module is reading. */
    perfc_thread_registry_exclude_current ();
    MonoThread *thread = mono.thread_attach (mono.get_root_domain ());
    mono_profiler_init_perfc (request->description);
    mono.thread_detach (thread);
    return true;
}

static void
complete_request (const GError *error)
{
    if (error)
        g_strlcat (perfc_attach_block.messages, error->message, sizeof perfc_attach_block.messages);
    perfc_publish (&perfc_attach_block.state, error ? PERFC_ATTACH_FAILED : PERFC_ATTACH_SUCCEEDED);
}

static void *
run_attach_thread (void *)
{
    g_autoptr (GError) error = nullptr;
    is_attach_thread = true;
    pthread_setname_np (pthread_self (), "perfc attach");
    start_module (&perfc_attach_block, &error);
    complete_request (error);
    return nullptr;
}

/* On a thread that was interrupted in a wait, perhaps inside Mono, so it must not call Mono. The new thread
 * inherits its signal mask, which lets Mono suspend it. */
void
perfc_attach_start (void)
{
    if (!perfc_claim (&perfc_attach_block.state, PERFC_ATTACH_REQUESTED, PERFC_ATTACH_IN_PROGRESS))
        return;
    pthread_t thread;
    int cause = pthread_create (&thread, nullptr, run_attach_thread, nullptr);
    if (cause == 0) {
        pthread_detach (thread);
        return;
    }
    g_autoptr (GError) error = nullptr;
    perfc_file_error (&error, cause, "start", "the attach thread");
    complete_request (error);
}
