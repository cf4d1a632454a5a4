#include "cli/process/attach-call.h"

#include <elf.h>
#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "cli/process/attach-arch.h"
#include "counters/base/file.h"
#include "counters/base/units.h"

constexpr int64_t TIMEOUT_NS = 10 * PERFC_SECOND;
constexpr int POLL_US = 200;
constexpr int RETRY_US = 2000;
constexpr uint64_t RED_ZONE_SIZE = 128;
constexpr uint64_t REQUIRED_STACK_SIZE = 64 << 10;

typedef struct {
    const PerfcRemoteProcess *process;
    const PerfcRemoteCall *call;
    GArray *mappings;
    uint64_t sigreturn_address;
    int64_t deadline_ns;
    pid_t thread_id; /* 0 until the call has started */
    uint64_t frame_address;
    PerfcSignalFrame frame;
} Injection;

static uint64_t
find_sigreturn (const PerfcRemoteProcess *process, const GArray *mappings)
{
    for (guint i = 0; i < mappings->len; i++) {
        const PerfcMapping *mapping = &g_array_index (mappings, PerfcMapping, i);
        const char *slash = strrchr (mapping->path, '/');
        if (!mapping->is_executable ||
            !g_str_has_prefix (slash ? slash + 1 : mapping->path, perfc_sigreturn_image_prefix))
            continue;
        size_t size = mapping->end - mapping->start;
        g_autofree char *code = g_try_malloc (size);
        const char *match = code && perfc_remote_process_read (process, mapping->start, code, size)
                                ? memmem (code, size, perfc_sigreturn_code, perfc_sigreturn_code_size)
                                : nullptr;
        if (match)
            return mapping->start + (uint64_t) (match - code);
    }
    return 0;
}

/* The stack pointer is 0 while the thread runs. */
static PerfcSystemCall
read_system_call (pid_t thread_id)
{
    g_autofree char *line = perfc_proc_read_file (thread_id, "syscall");
    g_auto (GStrv) fields = g_strsplit (line, " ", -1); /* NUMBER, six arguments, SP, PC */
    if (g_strv_length (fields) != 9)
        return (PerfcSystemCall){ .number = -1 };
    return (PerfcSystemCall){ g_ascii_strtoll (fields[0], nullptr, 10),
                              g_ascii_strtoull (fields[2], nullptr, 16),
                              g_ascii_strtoull (fields[7], nullptr, 16) };
}

/* glibc's semaphores and condition variables wait with FUTEX_WAIT_BITSET, and its internal locks with
 * FUTEX_WAIT. The former's timeout is absolute, so repeating the call does not lengthen it. */
static bool
is_idle_wait (const Injection *self, PerfcSystemCall system_call)
{
    if (system_call.number != SYS_futex ||
        ((int) system_call.second_argument & FUTEX_CMD_MASK) != FUTEX_WAIT_BITSET)
        return false;
    for (guint i = 0; i < self->mappings->len; i++) {
        const PerfcMapping *stack = &g_array_index (self->mappings, PerfcMapping, i);
        if (stack->start <= system_call.stack_pointer && system_call.stack_pointer < stack->end)
            return system_call.stack_pointer - stack->start >= REQUIRED_STACK_SIZE;
    }
    return false;
}

/* Prefers the finalizer thread. A collection waits for its workers while it keeps other threads suspended, so a
 * worker that needed one of their locks would deadlock. Returns 0 if no thread fits now. */
static pid_t
choose_thread (const Injection *self, bool *has_finalizer)
{
    g_autoptr (GArray) thread_ids = perfc_proc_list_threads (self->process->pid);
    pid_t chosen_id = 0;
    for (guint i = 0; i < thread_ids->len && !(chosen_id && *has_finalizer); i++) {
        pid_t thread_id = g_array_index (thread_ids, pid_t, i);
        g_autofree char *name = perfc_proc_read_file (thread_id, "comm");
        bool is_finalizer = strcmp (name, "Finalizer\n") == 0;
        bool is_excluded = strcmp (name, "SGen worker\n") == 0 || g_str_has_prefix (name, "GC-marker");
        *has_finalizer |= is_finalizer;
        if (!is_excluded && (is_finalizer || !chosen_id) && is_idle_wait (self, read_system_call (thread_id)))
            chosen_id = thread_id;
    }
    return *has_finalizer ? chosen_id : 0;
}

static bool
transfer_registers (enum __ptrace_request request, pid_t thread_id, uintptr_t set, void *registers, size_t size)
{
    return ptrace (request, thread_id, set, &(struct iovec){ registers, size }) == 0;
}

/* The thread is in a ptrace stop. */
static bool
start_call (Injection *self, pid_t thread_id)
{
    PerfcRegisters registers = {};
    if (!transfer_registers (PTRACE_GETREGSET, thread_id, NT_PRSTATUS, &registers.general,
                             sizeof registers.general) ||
        !transfer_registers (PTRACE_GETREGSET, thread_id, NT_PRFPREG, &registers.floating_point,
                             sizeof registers.floating_point) ||
        ptrace (PTRACE_GETSIGMASK, thread_id, sizeof registers.signal_mask, &registers.signal_mask) != 0)
        return false;
    PerfcSystemCall system_call = perfc_arch_get_system_call (&registers, self->process->memory_fd);
    if (!is_idle_wait (self, system_call))
        return false;

    const PerfcRemoteCall *call = self->call;
    size_t text_size = call->text ? strlen (call->text) + 1 : 0;
    uint64_t text_address = system_call.stack_pointer - RED_ZONE_SIZE - text_size;
    const uint64_t arguments[] = { call->text ? text_address : call->arguments[0], call->arguments[1] };
    self->frame_address = (text_address - sizeof self->frame) & ~(PERFC_SIGNAL_FRAME_ALIGNMENT - 1);
    perfc_arch_prepare_call (&registers, &self->frame, self->frame_address, self->sigreturn_address,
                             call->address, arguments);
    return perfc_remote_process_write (self->process, text_address, call->text, text_size) &&
           perfc_remote_process_write (self->process, self->frame_address, &self->frame, sizeof self->frame) &&
           transfer_registers (PTRACE_SETREGSET, thread_id, NT_PRSTATUS, &registers.general,
                               sizeof registers.general);
}

/* Sets self->thread_id, unless the thread has left its wait meanwhile. */
static bool
trace_thread (Injection *self, pid_t thread_id, GError **error)
{
    if (ptrace (PTRACE_SEIZE, thread_id, nullptr, nullptr) != 0) {
        int cause = errno;
        g_autofree char *tracer = perfc_proc_read_status (thread_id, "TracerPid");
        if (cause == ESRCH || !*tracer)
            return true;
        return perfc_fail (
            error, PERFC_ERROR_FAILED,
            "PTRACE_SEIZE of thread %d failed: %s; detach any debugger (its tracer's pid is %s), or "
            "allow ptrace in the seccomp or security profile",
            thread_id, g_strerror (cause), tracer);
    }
    ptrace (PTRACE_INTERRUPT, thread_id, nullptr, nullptr);
    /* WNOWAIT leaves an intercepted signal with the thread, so it is delivered even if this process is killed.
     */
    siginfo_t stop = {};
    while (waitid (P_PID, (id_t) thread_id, &stop, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WALL) == 0 &&
           stop.si_pid == 0) {
        if (perfc_now_ns () >= self->deadline_ns)
            return perfc_fail (error, PERFC_ERROR_FAILED, "thread %d did not stop in %s; is its cgroup frozen?",
                               thread_id, perfc_duration (TIMEOUT_NS).text);
        g_usleep (POLL_US);
    }
    if (stop.si_code != CLD_TRAPPED) {
        waitpid (thread_id, nullptr, WNOHANG | __WALL);
        return true;
    }
    if (stop.si_status == (SIGTRAP | PTRACE_EVENT_STOP << 8) && start_call (self, thread_id))
        self->thread_id = thread_id;
    uintptr_t intercepted_signal = stop.si_status >> 8 == 0 ? (uintptr_t) stop.si_status : 0;
    ptrace (PTRACE_DETACH, thread_id, nullptr, intercepted_signal);
    return true;
}

static bool
inject_call (Injection *self, GError **error)
{
    while (perfc_remote_process_check_state (self->process, error)) {
        g_autoptr (GArray) mappings = self->mappings = perfc_proc_list_mappings (self->process->pid);
        if (!self->sigreturn_address)
            self->sigreturn_address = find_sigreturn (self->process, mappings);
        if (!self->sigreturn_address)
            return perfc_fail (error, PERFC_ERROR_FAILED, "its C library has no rt_sigreturn trampoline");
        bool has_finalizer = false;
        pid_t thread_id = choose_thread (self, &has_finalizer);
        if (thread_id && !trace_thread (self, thread_id, error))
            return false;
        if (self->thread_id)
            return true;
        if (perfc_now_ns () >= self->deadline_ns)
            return perfc_fail (error, PERFC_ERROR_FAILED,
                               has_finalizer ? "none of its threads was idle in %s; try again"
                                             : "its Mono runtime has not started in %s, or has shut down",
                               perfc_duration (TIMEOUT_NS).text);
        g_usleep (RETRY_US);
    }
    return false;
}

/* The function runs below the frame. So it has returned once the thread waits above it, or has reused it. */
static bool
has_returned (const Injection *self)
{
    PerfcSignalFrame frame;
    return read_system_call (self->thread_id).stack_pointer > self->frame_address + sizeof frame ||
           !perfc_remote_process_read (self->process, self->frame_address, &frame, sizeof frame) ||
           memcmp (&frame, &self->frame, sizeof frame) != 0 ||
           (kill (self->thread_id, 0) != 0 && errno == ESRCH);
}

bool
perfc_remote_call_run (const PerfcRemoteProcess *process, const PerfcRemoteCall *call, GError **error)
{
    Injection self = { process, call, .deadline_ns = perfc_now_ns () + TIMEOUT_NS };
    if (!inject_call (&self, error))
        return false;
    for (int64_t deadline_ns = perfc_now_ns () + TIMEOUT_NS; !has_returned (&self); g_usleep (POLL_US))
        if (perfc_now_ns () >= deadline_ns)
            return perfc_fail (error, PERFC_ERROR_FAILED,
                               "%s did not return in %s; thread %d resumes its wait when it does", call->name,
                               perfc_duration (TIMEOUT_NS).text, self.thread_id);
    return true;
}
