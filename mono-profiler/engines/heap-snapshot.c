#include "mono-profiler/engines/heap-snapshot.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "counters/base/available-memory.h"
#include "counters/base/file.h"
#include "counters/base/units.h"
#include "mono-profiler/core/record.h"
#include "mono-profiler/engines/heap-names.h"
#include "mono-profiler/runtime/idle-threads.h"
#include "mono-profiler/runtime/task-status.h"
#include "mono-profiler/runtime/visit.h"

constexpr int MAX_ATTEMPTS = 10;
constexpr int RETRY_DELAY_US = 20'000;
constexpr int POLL_US = 2000;
constexpr int POLLS_PER_CHECK = 10;
constexpr int MAX_SLEEPING_CHECKS = 5;
constexpr int64_t CLIENT_TIMEOUT_NS = 5 * PERFC_SECOND;
constexpr int64_t FINALIZER_TIMEOUT_NS = 200 * PERFC_MS;
constexpr int64_t MIN_AVAILABLE_BYTES = 32 << 20;
constexpr size_t INITIAL_ROOT_CAPACITY = 1 << 16;

typedef enum {
    ATTEMPT_SUCCEEDED,
    ATTEMPT_FAILED,
    ATTEMPT_RETRY,
} AttemptResult;

typedef struct {
    const PerfcPendingRequest *request;
    int output_fd;
    GError **error;
    int generation;
    int64_t start_unix_ns, stop_ns, pause_ns, discarded_bytes, walk_bytes;
    GString *metadata; /* null unless the walk succeeded */

    /* Of the current attempt. */
    PerfcHeapWalk *walk;
    PerfcReportedRoot *roots;
    size_t root_count, root_capacity;
    bool is_collection_open, has_roots, is_first_stop_over;
    pid_t child;
    int error_number;
} Snapshot;

static Snapshot snapshot;
static pthread_t collector; /* 0 unless it is collecting */
static MonoProfilerHandle handle;

bool
perfc_census_is_caller (void)
{
    pthread_t thread = perfc_load (&collector);
    return thread && pthread_equal (thread, pthread_self ());
}

/* On the collecting thread, with the world stopped. mremap takes no lock that a stopped thread could hold. */
static void
on_roots (MonoProfiler *, uint64_t count, const mono_byte *const *slots, MonoObject *const *objects)
{
    if (snapshot.root_count + count > snapshot.root_capacity) {
        size_t capacity = 2 * (snapshot.root_count + count);
        void *roots = mremap (snapshot.roots, snapshot.root_capacity * sizeof (PerfcReportedRoot),
                              capacity * sizeof (PerfcReportedRoot), MREMAP_MAYMOVE);
        if (roots == MAP_FAILED) {
            snapshot.error_number = errno;
            return;
        }
        snapshot.roots = roots;
        snapshot.root_capacity = capacity;
    }
    for (uint64_t i = 0; i < count; i++)
        snapshot.roots[snapshot.root_count++] = (PerfcReportedRoot){ slots[i], objects[i] };
}

/* The child must not keep the program's sockets and locks open, outlive it, leave a core file, or make the OOM
 * killer choose the program. */
[[noreturn]] static void
run_child (pid_t parent)
{
    sigset_t all_signals;
    sigfillset (&all_signals);
    sigprocmask (SIG_SETMASK, &all_signals, nullptr);
    prctl (PR_SET_PDEATHSIG, SIGKILL);
    if (getppid () != parent || dup2 (snapshot.output_fd, STDIN_FILENO) < 0)
        _exit (1);
    closefrom (STDIN_FILENO + 1);
    perfc_volunteer_for_oom_killer ();
    prctl (PR_SET_NAME, "perfc heap");
    prctl (PR_SET_DUMPABLE, 0);
    perfc_heap_walk_run (snapshot.walk, snapshot.roots, snapshot.root_count, STDIN_FILENO);
}

/* A clone with no flags is a fork that runs no pthread_atfork handler and sends no SIGCHLD, and that wait finds
 * only with __WCLONE. */
static void
fork_child (void)
{
    pid_t parent = getpid ();
    snapshot.child = (pid_t) syscall (SYS_clone, 0, nullptr, nullptr, nullptr, nullptr);
    if (snapshot.child == 0)
        run_child (parent);
    if (snapshot.child < 0)
        snapshot.error_number = errno;
}

/* Roots are valid only if they come from the last collection of the stop. The finish of a concurrent collection
 * has no START in its stop, and leaves the sweep to a thread that the child would lack. */
static void
track_collection (MonoProfilerGCEvent event, bool is_concurrent)
{
    snapshot.has_roots = event == MONO_GC_EVENT_END && snapshot.is_collection_open;
    snapshot.is_collection_open = event == MONO_GC_EVENT_START && !is_concurrent;
    if (snapshot.is_collection_open)
        snapshot.root_count = 0;
    mono.profiler_set_gc_roots_callback (handle, snapshot.is_collection_open ? on_roots : nullptr);
}

/* On any collecting thread, perhaps with the world stopped. */
static void
on_gc_event (MonoProfiler *, MonoProfilerGCEvent event, uint32_t generation, mono_bool flag)
{
    if (!perfc_census_is_caller ())
        return;
    if (event == MONO_GC_EVENT_PRE_STOP_WORLD) {
        snapshot.stop_ns = perfc_now_ns ();
        /* SGen follows a nursery collection with a major one if the heap has outgrown its allowance. That one
         * is the program's. Mono calls the newest handle first, so the metrics see it as such. */
        if (snapshot.is_first_stop_over)
            perfc_store (&collector, 0);
    } else if (event == MONO_GC_EVENT_START || event == MONO_GC_EVENT_END) {
        track_collection (event, generation > 0 && flag);
    } else if (event == MONO_GC_EVENT_PRE_START_WORLD) {
        perfc_root_layout_sample_stopped (&snapshot.walk->layout);
        if (snapshot.has_roots && !snapshot.error_number)
            fork_child ();
    } else if (event == MONO_GC_EVENT_POST_START_WORLD) {
        snapshot.pause_ns += perfc_now_ns () - snapshot.stop_ns;
        /* Only a full collection reports all stack roots by itself. */
        if (!perfc_root_layout_sample_restarted (&snapshot.walk->layout) && snapshot.generation == 0) {
            snapshot.generation = mono.gc_max_generation ();
            snapshot.has_roots = false;
        }
        perfc_publish (&snapshot.walk->is_layout_ready, true);
        snapshot.is_first_stop_over = true;
    }
}

/* On an unloading thread, before it frees what the child's lists point to. It waits until that has been named.
 * An image's event would not do: Mono also raises it for a second copy that it drops at once, perhaps under the
 * loader lock, which naming a class may need. */
static void
wait_for_snapshot (void)
{
    if (perfc_record_is_open ())
        perfc_visit (nullptr);
}

static void
on_assembly_unloading (MonoProfiler *, MonoAssembly *)
{
    wait_for_snapshot ();
}

static void
on_domain_unloading (MonoProfiler *, MonoDomain *)
{
    wait_for_snapshot ();
}

/* Each page that the program writes while the child lives is copied. */
static bool
check_can_continue (void)
{
    if (!perfc_is_counting ())
        return perfc_fail (snapshot.error, PERFC_ERROR_FAILED, "it is shutting down");
    if (!perfc_pending_request_is_wanted (snapshot.request))
        return perfc_fail (snapshot.error, PERFC_ERROR_FAILED, "the request was cancelled");
    int64_t available = perfc_get_available_memory ();
    return available >= MIN_AVAILABLE_BYTES ||
           perfc_fail (snapshot.error, PERFC_ERROR_FAILED,
                       "too little memory is available: %s; expected at least %s", perfc_bytes (available).text,
                       perfc_bytes (MIN_AVAILABLE_BYTES).text);
}

static AttemptResult
get_child_result (int status)
{
    const PerfcHeapWalk *walk = snapshot.walk;
    if (perfc_observe (&walk->is_complete))
        return ATTEMPT_SUCCEEDED;
    perfc_fail (snapshot.error, PERFC_ERROR_FAILED, "the process that walks its heap failed: %s%s",
                WIFSIGNALED (status) ? g_strsignal (WTERMSIG (status)) : g_strerror (walk->error_number),
                WIFSIGNALED (status) && WTERMSIG (status) == SIGKILL ? ", perhaps for lack of memory" : "");
    return ATTEMPT_FAILED;
}

/* If an SGen worker was sweeping at the fork, the child waits for it for ever. It sleeps for no other reason,
 * except to write. */
static AttemptResult
supervise_child (void)
{
    const PerfcHeapWalk *walk = snapshot.walk;
    int64_t progress = 0, progress_ns = perfc_now_ns ();
    int sleeping_checks = 0, status = 0;
    for (int poll = 1; waitpid (snapshot.child, &status, (int) __WCLONE | WNOHANG) == 0; poll++) {
        g_usleep (POLL_US);
        if (poll % POLLS_PER_CHECK != 0)
            continue;
        bool is_writing = perfc_load (&walk->is_writing);
        sleeping_checks += !is_writing && perfc_task_is_sleeping (snapshot.child);
        if (perfc_load (&walk->progress) != progress) {
            progress = perfc_load (&walk->progress);
            progress_ns = perfc_now_ns ();
            sleeping_checks = 0;
        }
        if (sleeping_checks >= MAX_SLEEPING_CHECKS)
            return ATTEMPT_RETRY;
        if (is_writing && perfc_now_ns () - progress_ns > CLIENT_TIMEOUT_NS) {
            perfc_fail (snapshot.error, PERFC_ERROR_FAILED, "the command read nothing of the dump for %s",
                        perfc_duration (CLIENT_TIMEOUT_NS).text);
            return ATTEMPT_FAILED;
        }
        if (!check_can_continue ())
            return ATTEMPT_FAILED;
    }
    snapshot.child = 0;
    return get_child_result (status);
}

static void
append_process (GString *dump)
{
    const char *domain = mono.domain_get_friendly_name (mono.get_root_domain ());
    perfc_heap_dump_append_number (dump, PERFC_HEAP_RECORD_PROCESS);
    perfc_heap_dump_append_number (dump, (uint64_t) getpid ());
    perfc_heap_dump_append_number (dump, (uint64_t) snapshot.start_unix_ns);
    perfc_heap_dump_append_number (dump, (uint64_t) snapshot.pause_ns);
    perfc_heap_dump_append_string (dump, domain ? domain : "");
}

static AttemptResult
collect_and_walk (void)
{
    perfc_root_layout_init (&snapshot.walk->layout);
    snapshot.start_unix_ns = perfc_clock_ns (CLOCK_REALTIME);
    perfc_store (&collector, pthread_self ());
    mono.gc_collect (snapshot.generation);
    perfc_store (&collector, 0);
    if (snapshot.error_number) {
        perfc_fail (snapshot.error, PERFC_ERROR_FAILED, "failed to %s: %s",
                    snapshot.child < 0 ? "fork" : "allocate memory for its roots",
                    g_strerror (snapshot.error_number));
        return ATTEMPT_FAILED;
    }
    AttemptResult result = snapshot.has_roots ? supervise_child () : ATTEMPT_RETRY;
    if (snapshot.child > 0) {
        kill (snapshot.child, SIGKILL);
        while (waitpid (snapshot.child, nullptr, (int) __WCLONE) < 0 && errno == EINTR)
            continue;
    }
    if (result != ATTEMPT_SUCCEEDED) {
        snapshot.discarded_bytes += snapshot.walk->written_bytes;
        return result;
    }
    snapshot.walk_bytes = snapshot.walk->written_bytes;
    snapshot.metadata = g_string_new (nullptr);
    perfc_heap_names_append (snapshot.metadata, snapshot.walk);
    append_process (snapshot.metadata);
    return result;
}

static AttemptResult
make_attempt (void)
{
    snapshot.root_capacity = INITIAL_ROOT_CAPACITY;
    snapshot.root_count = 0;
    snapshot.child = 0;
    snapshot.is_collection_open = snapshot.has_roots = snapshot.is_first_stop_over = false;
    snapshot.walk = mmap (nullptr, sizeof (PerfcHeapWalk), PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    snapshot.roots = mmap (nullptr, snapshot.root_capacity * sizeof (PerfcReportedRoot), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    AttemptResult result = ATTEMPT_FAILED;
    if (snapshot.walk == MAP_FAILED || snapshot.roots == MAP_FAILED)
        perfc_fail (snapshot.error, PERFC_ERROR_FAILED, "failed to allocate %s of memory for the snapshot",
                    perfc_bytes (sizeof (PerfcHeapWalk)).text);
    else if (check_can_continue ())
        result = collect_and_walk ();
    if (snapshot.walk != MAP_FAILED)
        munmap (snapshot.walk, sizeof (PerfcHeapWalk));
    if (snapshot.roots != MAP_FAILED)
        munmap (snapshot.roots, snapshot.root_capacity * sizeof (PerfcReportedRoot));
    return result;
}

static bool
is_finalizer_stalled (void)
{
    for (int64_t deadline_ns = perfc_now_ns () + FINALIZER_TIMEOUT_NS; mono.gc_pending_finalizers ();
         g_usleep (POLL_US))
        if (perfc_now_ns () > deadline_ns)
            return true;
    return false;
}

static void
set_callbacks (bool is_enabled)
{
    mono.profiler_set_gc_event_callback (handle, is_enabled ? on_gc_event : nullptr);
    mono.profiler_set_assembly_unloading_callback (handle, is_enabled ? on_assembly_unloading : nullptr);
    mono.profiler_set_domain_unloading_callback (handle, is_enabled ? on_domain_unloading : nullptr);
}

static void
take_snapshot (void)
{
    if (perfc_check_no_thread_idles (handle, snapshot.error)) {
        /* Old garbage reaches the finalizer queue only in a full collection. That is worth its pause when the
         * queue is not being served, since the garbage then cannot be freed. */
        snapshot.generation = is_finalizer_stalled () ? mono.gc_max_generation () : 0;
        set_callbacks (true);
        AttemptResult result;
        for (int attempt = 1; (result = make_attempt ()) == ATTEMPT_RETRY && attempt < MAX_ATTEMPTS; attempt++)
            g_usleep ((gulong) attempt * RETRY_DELAY_US);
        set_callbacks (false);
        if (result == ATTEMPT_RETRY)
            perfc_fail (snapshot.error, PERFC_ERROR_FAILED, "its collector was sweeping in each of %d attempts",
                        MAX_ATTEMPTS);
    }
    mono.thread_info_detach ();
}

bool
perfc_heap_snapshot_write (const PerfcPendingRequest *request, int output_fd, int64_t *discarded_bytes,
                           int64_t *dump_bytes, GError **error)
{
    if (!handle)
        handle = perfc_mono_create_handle ();
    snapshot = (Snapshot){ request, output_fd, error };
    if (!perfc_visit (take_snapshot))
        return perfc_fail (error, PERFC_ERROR_FAILED, "it is shutting down");
    g_autoptr (GString) metadata = snapshot.metadata;
    if (!metadata)
        return false;
    *discarded_bytes = snapshot.discarded_bytes;
    *dump_bytes = snapshot.walk_bytes + (int64_t) metadata->len;
    return perfc_file_offer_fd (output_fd, metadata) || perfc_file_error (error, errno, "write", "the dump");
}
