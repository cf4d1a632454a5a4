/* qemu-user has no ptrace, so a signal handler takes the tracer's role: it reads and sets the registers of the
 * interrupted code. On x86-64, the feature tests of attach cover this. */
#ifdef __aarch64__

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "cli/process/attach-arch.h"
#include "tests/unit/suite.h"

constexpr uint64_t MARKER = 0x0123456789abcdef;
static const uint64_t expected_arguments[] = { 0x1111222233334444, 0x5555666677778888 };

static void *sigreturn_code;
static uint64_t received_arguments[2];
static uintptr_t called_frame_address;

static void
record_call (uint64_t first, uint64_t second)
{
    received_arguments[0] = first;
    received_arguments[1] = second;
    called_frame_address = (uintptr_t) __builtin_frame_address (0);
    __asm__ volatile ("mov x9, xzr; movi d0, #0" : : : "x9", "v0");
}

static void
inject_call (int, siginfo_t *, void *data)
{
    ucontext_t *context = data;
    mcontext_t *machine = &context->uc_mcontext;
    PerfcRegisters registers = { .general = {
                                     .sp = machine->sp, .pc = machine->pc, .pstate = machine->pstate } };
    memcpy (registers.general.regs, machine->regs, sizeof machine->regs);
    memcpy (registers.floating_point.vregs, machine->__reserved + offsetof (struct fpsimd_context, vregs),
            sizeof registers.floating_point.vregs);
    memcpy (&registers.signal_mask, &context->uc_sigmask, sizeof registers.signal_mask);

    uint64_t frame_address = (machine->sp - sizeof (PerfcSignalFrame)) & -PERFC_SIGNAL_FRAME_ALIGNMENT;
    perfc_arch_prepare_call (&registers, (PerfcSignalFrame *) frame_address, frame_address,
                             (uintptr_t) sigreturn_code, (uintptr_t) record_call, expected_arguments);
    memcpy (machine->regs, registers.general.regs, sizeof machine->regs);
    machine->sp = registers.general.sp;
    machine->pc = registers.general.pc;
}

START_TEST (an_injected_call_gets_its_arguments_and_restores_the_thread)
{
    static char signal_stack[1 << 17];
    sigaltstack (&(stack_t){ .ss_sp = signal_stack, .ss_size = sizeof signal_stack }, nullptr);
    sigaction (SIGUSR1, &(struct sigaction){ .sa_sigaction = inject_call, .sa_flags = SA_SIGINFO | SA_ONSTACK },
               nullptr);
    sigreturn_code = mmap (nullptr, perfc_sigreturn_code_size, PROT_READ | PROT_WRITE | PROT_EXEC,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    memcpy (sigreturn_code, perfc_sigreturn_code, perfc_sigreturn_code_size);
    __builtin___clear_cache (sigreturn_code, (char *) sigreturn_code + perfc_sigreturn_code_size);
    sigset_t mask;
    sigemptyset (&mask);
    sigaddset (&mask, SIGUSR2);
    sigprocmask (SIG_SETMASK, &mask, nullptr);

    uint64_t general_value, floating_point_value;
    __asm__ volatile (
        "mov x9, %2; fmov d0, %2; mov x0, %3; mov x1, %4; mov x8, %5; svc #0; mov %0, x9; fmov %1, d0"
        : "=r"(general_value), "=r"(floating_point_value)
        : "r"(MARKER), "r"((long) gettid ()), "i"(SIGUSR1), "i"(SYS_tkill)
        : "x0", "x1", "x8", "x9", "v0", "memory");

    ck_assert_mem_eq (received_arguments, expected_arguments, sizeof expected_arguments);
    ck_assert_uint_eq (called_frame_address % 16, 0);
    ck_assert_uint_eq (general_value, MARKER);
    ck_assert_uint_eq (floating_point_value, MARKER);
    sigprocmask (SIG_BLOCK, nullptr, &mask);
    ck_assert (sigismember (&mask, SIGUSR2) && !sigismember (&mask, SIGUSR1));
    stack_t stack;
    sigaltstack (nullptr, &stack);
    ck_assert_ptr_eq (stack.ss_sp, signal_stack);
}
END_TEST

START_TEST (a_system_call_is_reported_only_at_an_svc_instruction)
{
    static const uint32_t svc_then_nop[] = { 0xd4000001, 0xd503201f };
    int memory_fd = open ("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    PerfcRegisters registers = {
        .general = { .regs = { [1] = MARKER, [8] = SYS_futex }, .sp = 4096, .pc = (uintptr_t) svc_then_nop }
    };
    PerfcSystemCall system_call = perfc_arch_get_system_call (&registers, memory_fd);
    ck_assert_int_eq (system_call.number, SYS_futex);
    ck_assert_uint_eq (system_call.second_argument, MARKER);
    ck_assert_uint_eq (system_call.stack_pointer, 4096);
    registers.general.pc += sizeof *svc_then_nop;
    ck_assert_int_eq (perfc_arch_get_system_call (&registers, memory_fd).number, -1);
    close (memory_fd);
}
END_TEST

PERFC_SUITE ("attach-aarch64", an_injected_call_gets_its_arguments_and_restores_the_thread,
             a_system_call_is_reported_only_at_an_svc_instruction)

#endif
