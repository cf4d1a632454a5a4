#include "cli/process/attach.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/process/attach-call.h"
#include "cli/process/attach-symbols.h"
#include "cli/process/environment.h"
#include "counters/base/file.h"
#include "counters/base/text.h"
#include "counters/base/units.h"
#include "counters/segment/attach-block.h"
#include "counters/segment/folder.h"

constexpr int64_t START_TIMEOUT_NS = 20 * PERFC_SECOND;
constexpr int POLL_US = 1000;
constexpr size_t MAX_MODULE_SIZE = 256 << 20;

static PerfcRemoteSymbol
find_symbol (const PerfcRemoteProcess *process, const char *name)
{
    g_autoptr (GArray) mappings = perfc_proc_list_mappings (process->pid);
    return perfc_remote_symbol_find (process, mappings, nullptr, name);
}

static bool
is_module_loaded (const PerfcRemoteProcess *process)
{
    return find_symbol (process, "mono_profiler_init_perfc").address != 0;
}

/* Takes glibc's own definition, not one that a sanitizer or a preloaded library interposes. */
static bool
call_libc (const PerfcRemoteProcess *process, PerfcRemoteCall call, GError **error)
{
    static const char *const file_prefixes[] = { "libc.so", "libc-2.", "libdl" };
    g_autoptr (GArray) mappings = perfc_proc_list_mappings (process->pid);
    for (size_t i = 0; i < G_N_ELEMENTS (file_prefixes) && !call.address; i++)
        call.address = perfc_remote_symbol_find (process, mappings, file_prefixes[i], call.name).address;
    if (call.address)
        return perfc_remote_call_run (process, &call, error);
    return perfc_remote_process_check_state (process, error) &&
           perfc_fail (error, PERFC_ERROR_FAILED, "it has no %s from glibc; start it with \"perfc run\"",
                       call.name);
}

static bool
call_dlopen (const PerfcRemoteProcess *process, const char *path, GError **error)
{
    return call_libc (process, (PerfcRemoteCall){ "dlopen", .text = path, .arguments = { 0, RTLD_NOW } },
                      error);
}

/* Returns the number of the process's descriptor for the memfd @name, or -1. */
static int
find_memfd (pid_t pid, const char *name)
{
    g_autofree char *directory_path = g_strdup_printf ("/proc/%d/fd", pid);
    g_autofree char *prefix = g_strconcat ("/memfd:", name, nullptr);
    g_autoptr (GDir) directory = g_dir_open (directory_path, 0, nullptr);
    for (const char *entry; directory && (entry = g_dir_read_name (directory));) {
        g_autofree char *path = g_build_filename (directory_path, entry, nullptr);
        g_autofree char *target = g_file_read_link (path, nullptr);
        if (target && g_str_has_prefix (target, prefix))
            return (int) g_ascii_strtoll (entry, nullptr, 10);
    }
    return -1;
}

static bool
fill_memfd (pid_t pid, int remote_fd, const GString *module, GError **error)
{
    g_autofree char *path = g_strdup_printf ("/proc/%d/fd/%d", pid, remote_fd);
    int fd = open (path, O_WRONLY | O_CLOEXEC);
    bool written =
        (fd >= 0 && perfc_file_write_fd (fd, module)) || perfc_file_error (error, errno, "write", path);
    if (fd >= 0)
        close (fd);
    return written;
}

/* For a process that cannot read the module's file. A memfd needs no writable, executable directory. */
static bool
load_module_copy (const PerfcRemoteProcess *process, const char *module_path, GError **error)
{
    g_autoptr (GString) module = perfc_file_read (module_path, MAX_MODULE_SIZE, error);
    g_autofree char *name = g_strdup_printf ("perfc-module-%08x", g_random_int ());
    if (!module ||
        !call_libc (process, (PerfcRemoteCall){ "memfd_create", .text = name, .arguments = { 0, MFD_CLOEXEC } },
                    error))
        return false;
    int remote_fd = find_memfd (process->pid, name);
    if (remote_fd < 0)
        return perfc_fail (error, PERFC_ERROR_FAILED,
                           "it cannot load %s, and memfd_create failed in it; make that file readable for it",
                           module_path);
    /* dlopen identifies a library by its path, so this is not the spelling that the program may use later. */
    g_autofree char *path = g_strdup_printf ("/proc/self/fd/./%d", remote_fd);
    bool called = fill_memfd (process->pid, remote_fd, module, error) && call_dlopen (process, path, error);
    call_libc (process, (PerfcRemoteCall){ "close", .arguments = { (uint64_t) remote_fd } }, nullptr);
    return called;
}

static bool
load_module (const PerfcRemoteProcess *process, GError **error)
{
    /* This waits for the loader's lock: an interrupted attach may have left a dlopen in progress. */
    if (is_module_loaded (process))
        return call_dlopen (process, nullptr, error);
    g_autofree char *path = perfc_environment_find_module (error);
    if (!path || (perfc_proc_shares_path (process->pid, path) && !call_dlopen (process, path, error)))
        return false;
    if (is_module_loaded (process))
        return true;

    /* Termination waits until the memfd has been closed. */
    sigset_t all_signals, previous_mask;
    sigfillset (&all_signals);
    sigprocmask (SIG_BLOCK, &all_signals, &previous_mask);
    bool called = load_module_copy (process, path, error);
    sigprocmask (SIG_SETMASK, &previous_mask, nullptr);
    return called && perfc_remote_process_check_state (process, error) &&
           (is_module_loaded (process) ||
            perfc_fail (
                error, PERFC_ERROR_FAILED,
                "its dynamic loader rejected %s; it needs /proc, libgcc_s, and a glibc as recent as the "
                "module's. Use a perfc that was built for its system",
                path));
}

/* Waits until the module has no request in progress, and reads the block. */
static bool
wait_for_block (const PerfcRemoteProcess *process, uint64_t address, PerfcAttachBlock *block, GError **error)
{
    int64_t deadline_ns = perfc_now_ns () + START_TIMEOUT_NS;
    while (perfc_remote_process_read (process, address, &block->state, sizeof block->state)) {
        if (block->state != PERFC_ATTACH_IN_PROGRESS &&
            perfc_remote_process_read (process, address, block, sizeof *block))
            return true;
        if (perfc_now_ns () >= deadline_ns)
            return perfc_fail (
                error, PERFC_ERROR_FAILED,
                "the module did not start in %s: the runtime is in a pause or a shutdown that does "
                "not finish. Start the program with \"perfc run\" to diagnose that",
                perfc_duration (START_TIMEOUT_NS).text);
        g_usleep (POLL_US);
    }
    return perfc_fail (error, PERFC_ERROR_FAILED, "it has ended");
}

/* This user's directory, where "perfc ps" looks, if the process can use it too. */
static char *
choose_segment_directory (pid_t pid)
{
    g_autofree char *user_ids = perfc_proc_read_status (pid, "Uid"), *directory = perfc_folder_open (nullptr);
    const char *filesystem_user_id = strrchr (user_ids, '\t');
    bool is_shared = directory && filesystem_user_id &&
                     g_ascii_strtoull (filesystem_user_id, nullptr, 10) == geteuid () &&
                     perfc_proc_shares_path (pid, directory);
    return g_strdup (is_shared ? directory : "");
}

/* Returns the module's messages as one line. */
static char *
format_messages (const PerfcAttachBlock *block)
{
    g_autofree char *lines = g_strndup (block->messages, sizeof block->messages);
    GString *text = g_string_new (g_strchomp (lines));
    g_string_replace (text, "perfc: ", "", 0);
    g_string_replace (text, "\n", "; ", 0);
    return g_string_free (text, FALSE);
}

static char *
start_module (const PerfcRemoteProcess *process, const PerfcAttachBlock *request, GError **error)
{
    PerfcRemoteSymbol block = find_symbol (process, PERFC_ATTACH_BLOCK_SYMBOL);
    PerfcRemoteCall start = { PERFC_ATTACH_START_SYMBOL,
                              find_symbol (process, PERFC_ATTACH_START_SYMBOL).address };
    if (block.size != sizeof *request || !start.address) {
        if (perfc_remote_process_check_state (process, error))
            perfc_fail (error, PERFC_ERROR_FAILED,
                        "it has loaded the module of another perfc version; use that version's command");
        return nullptr;
    }
    PerfcAttachBlock response;
    if (!wait_for_block (process, block.address, &response, error))
        return nullptr;
    perfc_remote_process_write (process, block.address, request, sizeof *request);
    if (!perfc_remote_call_run (process, &start, error) ||
        !wait_for_block (process, block.address, &response, error))
        return nullptr;

    g_autofree char *messages = format_messages (&response);
    char *path = response.state == PERFC_ATTACH_SUCCEEDED ? perfc_proc_find_segment (process->pid) : nullptr;
    if (path && *messages)
        perfc_say ("%s", messages);
    if (!path && perfc_remote_process_check_state (process, error))
        perfc_fail (error, PERFC_ERROR_FAILED, "%s",
                    *messages ? messages
                              : "the module runs in it, but has no segment file; restart the program");
    return path;
}

static char *
attach (pid_t pid, const char *options, GError **error)
{
    PerfcAttachBlock request = { .state = PERFC_ATTACH_REQUESTED };
    g_autofree char *description = g_strconcat ("perfc:", options, nullptr);
    if (g_strlcpy (request.description, description, sizeof request.description) >=
        sizeof request.description) {
        perfc_fail (error, PERFC_ERROR_USAGE, "the options have %zu bytes; expected fewer than %zu",
                    strlen (description), sizeof request.description);
        return nullptr;
    }
    g_autoptr (PerfcRemoteProcess) process = perfc_remote_process_open (pid, error);
    if (!process || !perfc_remote_process_check_state (process, error))
        return nullptr;
    request.runtime_address = find_symbol (process, "mono_profiler_create").address;
    if (!request.runtime_address) {
        g_autofree char *name = perfc_proc_read_file (pid, "comm");
        perfc_fail (
            error, PERFC_ERROR_FAILED,
            "%s is not a Mono process: it exports no mono_profiler_create. Give the pid of mono itself; a "
            "host that links Mono statically needs -rdynamic",
            g_strchomp (name));
        return nullptr;
    }
    g_autofree char *directory = choose_segment_directory (pid);
    g_strlcpy (request.segment_directory, directory, sizeof request.segment_directory);
    return load_module (process, error) ? start_module (process, &request, error) : nullptr;
}

char *
perfc_attach_process (pid_t pid, const char *options, GError **error)
{
    char *path = attach (pid, options, error);
    if (!path)
        g_prefix_error (error, "cannot attach to process %d: ", pid);
    return path;
}
