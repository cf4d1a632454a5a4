/* The kernel has overwritten the call's number with the result, but left its arguments. Up to 2.40, glibc loads
 * the number just before each syscall instruction. Later versions make all blocking calls from one function,
 * whose caller has the number on its stack. On aarch64 the result replaces an argument, so nothing can be done.
 */
#include "mono-profiler/runtime/syscall-restart.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>

#include "counters/base/basics.h"
#include "counters/base/ordering.h"

#ifdef __x86_64__

constexpr int SEARCHED_WORDS = 32;
constexpr int MAX_SYSCALL_NUMBER = 1024;
static const uint8_t syscall_instruction[] = { 0x0f, 0x05 };
constexpr uint8_t MOVE_TO_EAX = 0xb8;

typedef struct {
    greg_t address;        /* after the syscall instruction */
    greg_t return_address; /* of the function that has it */
    uint32_t candidates;   /* a bit for each word of the stack that held the number */
} CommonSite;

static CommonSite common_site;
static pthread_t probing_thread;
static struct {
    greg_t number;
    CommonSite site;
} probe;

static void
record_probe (const greg_t *registers)
{
    const greg_t *stack = (const greg_t *) registers[REG_RSP];
    probe.site = (CommonSite){ registers[REG_RIP], stack[0] };
    for (int i = 0; i < SEARCHED_WORDS; i++)
        probe.site.candidates |= (uint32_t) (stack[i] == probe.number) << i;
}

void
perfc_syscall_restart_calibrate (int signal_number)
{
    sigset_t mask;
    pthread_sigmask (SIG_BLOCK, nullptr, &mask);
    sigdelset (&mask, signal_number);
    perfc_store (&probing_thread, pthread_self ());
    probe.number = SYS_ppoll;
    raise (signal_number);
    ppoll (nullptr, 0, &(struct timespec){ .tv_sec = 1 }, &mask);
    CommonSite first = probe.site;
    probe.number = SYS_pselect6;
    raise (signal_number);
    pselect (0, nullptr, nullptr, nullptr, &(struct timespec){ .tv_sec = 1 }, &mask);
    perfc_store (&probing_thread, 0);

    first.candidates &= probe.site.candidates;
    if (first.address == probe.site.address && first.return_address == probe.site.return_address &&
        first.candidates)
        common_site = first;
}

/* Negative if it is unknown. */
static greg_t
find_syscall_number (const greg_t *registers)
{
    const greg_t *stack = (const greg_t *) registers[REG_RSP];
    if (registers[REG_RIP] == common_site.address)
        return stack[0] == common_site.return_address ? stack[__builtin_ctz (common_site.candidates)] : -1;
    int32_t number;
    const uint8_t *operand = (const uint8_t *) registers[REG_RIP] - sizeof syscall_instruction - sizeof number;
    memcpy (&number, operand, sizeof number);
    return operand[-1] == MOVE_TO_EAX ? number : -1;
}

/* Such a signal would have interrupted the call too. A timer's @own_signal can be queued behind this one. */
static bool
has_other_pending_signal (const sigset_t *thread_mask, int own_signal)
{
    sigset_t pending;
    sigpending (&pending);
    sigdelset (&pending, own_signal);
    for (int number = 1; number <= SIGRTMAX; number++)
        if (sigismember (&pending, number) == 1 && !sigismember (thread_mask, number))
            return true;
    return false;
}

void
perfc_syscall_restart_if_interrupted (ucontext_t *context, int signal_number, bool may_restart)
{
    /* The instruction copies the address that follows it to rcx. */
    greg_t *registers = context->uc_mcontext.gregs;
    const uint8_t *instruction = (const uint8_t *) registers[REG_RIP] - sizeof syscall_instruction;
    if (registers[REG_RAX] != -EINTR || registers[REG_RCX] != registers[REG_RIP] ||
        memcmp (instruction, syscall_instruction, sizeof syscall_instruction) != 0)
        return;
    if (perfc_load (&probing_thread) == pthread_self ()) {
        record_probe (registers);
        return;
    }
    greg_t number = find_syscall_number (registers);
    if (may_restart && number >= 0 && number < MAX_SYSCALL_NUMBER && number != SYS_close &&
        !has_other_pending_signal (&context->uc_sigmask, signal_number)) {
        registers[REG_RAX] = number;
        registers[REG_RIP] = (greg_t) instruction;
    }
}

#else

void
perfc_syscall_restart_calibrate ([[maybe_unused]] int signal_number)
{
}

void
perfc_syscall_restart_if_interrupted (ucontext_t *, [[maybe_unused]] int signal_number,
                                      [[maybe_unused]] bool may_restart)
{
}

#endif
