#include "cli/process/attach-arch.h"

#include <string.h>
#include <unistd.h>

/* rt_sigreturn passes uc_stack to sigaltstack and ignores EINVAL, so invalid flags keep the thread's alternate
 * stack, which a tracer cannot read. */
static void
fill_signal_state (ucontext_t *context, const PerfcRegisters *registers)
{
    context->uc_stack.ss_flags = SS_ONSTACK | SS_DISABLE;
    memcpy (&context->uc_sigmask, &registers->signal_mask, sizeof registers->signal_mask);
}

#if defined(__x86_64__)

/* mov $15, %rax; syscall */
const unsigned char perfc_sigreturn_code[] = { 0x48, 0xc7, 0xc0, 0x0f, 0x00, 0x00, 0x00, 0x0f, 0x05 };
const char perfc_sigreturn_image_prefix[] = "libc";

constexpr int SYSCALL_INSTRUCTION_SIZE = 2;
/* Error codes that the kernel does not export. */
constexpr int64_t ERESTARTSYS = 512;
constexpr int64_t ERESTART_RESTARTBLOCK = 516;

typedef struct [[gnu::may_alias]] {
    uint64_t padding; /* a function starts with the stack pointer 8 bytes past a multiple of 16 */
    uint64_t return_address;
    ucontext_t context;
    alignas (PERFC_SIGNAL_FRAME_ALIGNMENT) struct user_fpregs_struct floating_point;
} Frame;

PerfcSystemCall
perfc_arch_get_system_call (const PerfcRegisters *registers, [[maybe_unused]] int memory_fd)
{
    const struct user_regs_struct *general = &registers->general;
    bool restarts = (int64_t) general->rax == -ERESTARTSYS || (int64_t) general->rax == -ERESTART_RESTARTBLOCK;
    return (PerfcSystemCall){ restarts ? (int64_t) general->orig_rax : -1, general->rsi, general->rsp };
}

void
perfc_arch_prepare_call (PerfcRegisters *registers, PerfcSignalFrame *signal_frame, uint64_t frame_address,
                         uint64_t sigreturn_address, uint64_t function, const uint64_t arguments[2])
{
    struct user_regs_struct *general = &registers->general;
    Frame *frame = (Frame *) signal_frame;
    *frame = (Frame){ .return_address = sigreturn_address, .floating_point = registers->floating_point };
    const unsigned long long saved[NGREG] = {
        [REG_R8] = general->r8,
        [REG_R9] = general->r9,
        [REG_R10] = general->r10,
        [REG_R11] = general->r11,
        [REG_R12] = general->r12,
        [REG_R13] = general->r13,
        [REG_R14] = general->r14,
        [REG_R15] = general->r15,
        [REG_RDI] = general->rdi,
        [REG_RSI] = general->rsi,
        [REG_RBP] = general->rbp,
        [REG_RBX] = general->rbx,
        [REG_RDX] = general->rdx,
        [REG_RCX] = general->rcx,
        [REG_RSP] = general->rsp,
        [REG_EFL] = general->eflags,
        [REG_RAX] = general->orig_rax,
        [REG_RIP] = general->rip - SYSCALL_INSTRUCTION_SIZE,
        [REG_CSGSFS] = general->cs | general->ss << 48,
    };
    memcpy (frame->context.uc_mcontext.gregs, saved, sizeof saved);
    /* With no XSAVE marker in the padding, the kernel restores the x87 and SSE state. The wider registers hold
     * nothing in libc's futex wrappers. */
    memset (frame->floating_point.padding, 0, sizeof frame->floating_point.padding);
    uint64_t floating_point_address = frame_address + offsetof (Frame, floating_point);
    memcpy ((void *) &frame->context.uc_mcontext.fpregs, &floating_point_address,
            sizeof floating_point_address);
    fill_signal_state (&frame->context, registers);

    general->rip = function;
    general->rsp = frame_address + offsetof (Frame, return_address);
    general->rdi = arguments[0];
    general->rsi = arguments[1];
    general->rax = 0;
    general->orig_rax = ~0ULL; /* no system call to restart */
}

#elif defined(__aarch64__)

/* mov x8, #139; svc #0 */
const unsigned char perfc_sigreturn_code[] = { 0x68, 0x11, 0x80, 0xd2, 0x01, 0x00, 0x00, 0xd4 };
const char perfc_sigreturn_image_prefix[] = "[vdso]";

constexpr uint32_t SVC_INSTRUCTION = 0xd4000001;

typedef struct [[gnu::may_alias]] {
    siginfo_t info;
    ucontext_t context;
} Frame;

/* Before it stops the thread, the kernel has moved pc back to the system call and restored x0. */
PerfcSystemCall
perfc_arch_get_system_call (const PerfcRegisters *registers, int memory_fd)
{
    const struct user_regs_struct *general = &registers->general;
    uint32_t instruction = 0;
    bool restarts = pread (memory_fd, &instruction, sizeof instruction, (off_t) general->pc) > 0 &&
                    instruction == SVC_INSTRUCTION;
    return (PerfcSystemCall){ restarts ? (int64_t) general->regs[8] : -1, general->regs[1], general->sp };
}

void
perfc_arch_prepare_call (PerfcRegisters *registers, PerfcSignalFrame *signal_frame, uint64_t frame_address,
                         uint64_t sigreturn_address, uint64_t function, const uint64_t arguments[2])
{
    struct user_regs_struct *general = &registers->general;
    Frame *frame = (Frame *) signal_frame;
    *frame = (Frame){};
    mcontext_t *saved = &frame->context.uc_mcontext;
    memcpy (saved->regs, general->regs, sizeof saved->regs);
    saved->sp = general->sp;
    saved->pc = general->pc;
    saved->pstate = general->pstate;
    /* The one mandatory record. The zeros after it end the list. */
    struct fpsimd_context record = { .head = { FPSIMD_MAGIC, sizeof record },
                                     .fpsr = registers->floating_point.fpsr,
                                     .fpcr = registers->floating_point.fpcr };
    memcpy (record.vregs, registers->floating_point.vregs, sizeof record.vregs);
    memcpy (saved->__reserved, &record, sizeof record);
    fill_signal_state (&frame->context, registers);

    general->pc = function; /* which also cancels the restart */
    general->sp = frame_address;
    general->regs[0] = arguments[0];
    general->regs[1] = arguments[1];
    general->regs[30] = sigreturn_address;
}

#else
#error "attach supports x86-64 and aarch64"
#endif

const size_t perfc_sigreturn_code_size = sizeof perfc_sigreturn_code;
static_assert (sizeof (Frame) <= sizeof (PerfcSignalFrame));
