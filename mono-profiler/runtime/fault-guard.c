#include "mono-profiler/runtime/fault-guard.h"

#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/internal/safe-read.h"
#include "mono-profiler/runtime/mono-api.h"

constexpr int MAX_MAPPINGS = 8;

static struct {
    char *start;
    size_t size;
} mappings[MAX_MAPPINGS];
static int mapping_count;

static struct sigaction previous_bus_action, previous_segv_action;
static bool has_segv_guard;
static pthread_t guarded_thread; /* 0 outside perfc_fault_guard_call */
static sigjmp_buf recovery_point;

static bool
replace_mapping (const char *address)
{
    for (int i = 0; i < MAX_MAPPINGS; i++) {
        char *start = perfc_observe (&mappings[i].start);
        if (start && address >= start && address < start + mappings[i].size) {
            int saved_errno = errno;
            bool replaced = mmap (start, mappings[i].size, PROT_READ | PROT_WRITE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == start;
            errno = saved_errno;
            return replaced;
        }
    }
    return false;
}

/* A signal handler, on any thread. A positive si_code means that the kernel sent it. */
static void
on_fault (int number, siginfo_t *information, void *context)
{
    bool is_fault = information->si_code > 0;
    if (is_fault && number == SIGBUS && replace_mapping (information->si_addr))
        return;
    if (is_fault && perfc_load (&guarded_thread) == pthread_self ()) {
        pthread_sigmask (SIG_SETMASK, &((ucontext_t *) context)->uc_sigmask, nullptr);
        siglongjmp (recovery_point, 1);
    }
    (number == SIGBUS ? previous_bus_action : previous_segv_action).sa_sigaction (number, information, context);
}

/* A handler that takes one argument ignores the other two. */
static void
install_guard (int number, struct sigaction *previous_action, bool wraps_host)
{
    struct sigaction action;
    if (sigaction (number, nullptr, &action) != 0 || action.sa_sigaction == on_fault ||
        action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN ||
        !(wraps_host || perfc_mono_contains ((const void *) action.sa_sigaction)))
        return;
    *previous_action = action;
    action.sa_sigaction = on_fault;
    action.sa_flags |= SA_SIGINFO;
    sigaction (number, &action, nullptr);
}

void
perfc_fault_guard_watch_mapping (void *start, size_t size)
{
    int index = perfc_add (&mapping_count, 1) - 1;
    if (index < MAX_MAPPINGS) {
        mappings[index].size = size;
        perfc_publish (&mappings[index].start, start);
    }
}

void
perfc_fault_guard_install_for_mappings (void)
{
    install_guard (SIGBUS, &previous_bus_action, false);
}

bool
perfc_fault_guard_call (void (*function) (void *data), void *data)
{
    if (!perfc_exchange (&has_segv_guard, true))
        install_guard (SIGSEGV, &previous_segv_action, true);
    if (sigsetjmp (recovery_point, false) != 0) {
        perfc_store (&guarded_thread, 0);
        return false;
    }
    perfc_store (&guarded_thread, pthread_self ());
    function (data);
    perfc_store (&guarded_thread, 0);
    return true;
}

typedef struct {
    const void *address;
    void *buffer;
    size_t size;
} Read;

static void
read_directly (void *data)
{
    const Read *read = data;
    memcpy (read->buffer, read->address, read->size);
}

bool
perfc_fault_guard_read (const void *address, void *buffer, size_t size)
{
    return perfc_load (&has_segv_guard)
               ? perfc_fault_guard_call (read_directly, &(Read){ address, buffer, size })
               : perfc_read_memory (address, buffer, size) == size;
}
