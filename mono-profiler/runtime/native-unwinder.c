#include "mono-profiler/runtime/native-unwinder.h"

#include <unwind.h>

#include "mono-profiler/runtime/native-stack.h"

bool
perfc_is_native_code (uintptr_t address)
{
    const char *path = perfc_native_image_of ((const void *) address);
    return path && !g_str_has_suffix (path, ".dll.so") && !g_str_has_suffix (path, ".exe.so");
}

#ifdef __x86_64__

constexpr int DWARF_FRAME_POINTER = 6;

/* libgcc can only start at its own caller. This function calls _Unwind_Backtrace, and its unwind information
 * describes a signal frame whose saved registers are @registers, so the backtrace continues in the copy. */
[[gnu::visibility ("hidden")]] void perfc_backtrace_from_registers (_Unwind_Trace_Fn visit, void *data,
                                                                    const uintptr_t *registers);
static_assert (REG_R8 == 0 && REG_RDI == 8 && REG_RIP == 16);
__asm__ (".pushsection .text\n"
         ".globl perfc_backtrace_from_registers\n"
         ".hidden perfc_backtrace_from_registers\n"
         ".type perfc_backtrace_from_registers, @function\n"
         "perfc_backtrace_from_registers:\n"
         "    .cfi_startproc\n"
         "    .cfi_signal_frame\n"
         "    push %rbx\n"
         "    .cfi_adjust_cfa_offset 8\n"
         "    .cfi_offset %rbx, -16\n"
         "    mov %rdx, %rbx\n"
         "    .cfi_remember_state\n"
         "    .cfi_def_cfa %rbx, 0\n"
         "    .set .Lregister_offset, 0\n"
         "    .irp name, r8, r9, r10, r11, r12, r13, r14, r15, rdi, rsi, rbp, rbx, rdx, rax, rcx, rsp, rip\n"
         "    .cfi_offset %\\name, .Lregister_offset\n"
         "    .set .Lregister_offset, .Lregister_offset + 8\n"
         "    .endr\n"
         "    call _Unwind_Backtrace@PLT\n"
         "    pop %rbx\n"
         "    .cfi_restore_state\n"
         "    .cfi_adjust_cfa_offset -8\n"
         "    .cfi_restore %rbx\n"
         "    ret\n"
         "    .cfi_endproc\n"
         ".size perfc_backtrace_from_registers, . - perfc_backtrace_from_registers\n"
         ".popsection\n");

typedef struct {
    uintptr_t *registers;
    uintptr_t stack_end;
    PerfcNativeFrame outermost; /* so far */
    int frame_count;
    bool is_found;
} CallerSearch;

static _Unwind_Reason_Code
visit_native_frame (struct _Unwind_Context *frame, void *data)
{
    CallerSearch *search = data;
    /* The first frame is that of perfc_backtrace_from_registers, and the second is the one to start in. */
    int index = search->frame_count++;
    if (index == 1)
        search->outermost.function = _Unwind_GetRegionStart (frame);
    if (index <= 1)
        return _URC_NO_REASON;
    int is_interrupted;
    uintptr_t address = _Unwind_GetIPInfo (frame, &is_interrupted), stack_pointer = _Unwind_GetCFA (frame);
    if (address == 0 || stack_pointer <= search->outermost.stack_pointer || stack_pointer >= search->stack_end)
        return _URC_END_OF_STACK;
    address -= !is_interrupted;
    if (perfc_is_native_code (address)) {
        search->outermost = (PerfcNativeFrame){ _Unwind_GetRegionStart (frame), stack_pointer };
        return _URC_NO_REASON;
    }
    search->registers[REG_RBP] = _Unwind_GetGR (frame, DWARF_FRAME_POINTER);
    search->registers[REG_RSP] = stack_pointer;
    search->registers[REG_RIP] = address;
    search->outermost.is_signal_frame = is_interrupted;
    search->is_found = true;
    return _URC_END_OF_STACK;
}

bool
perfc_unwind_native_frames (uintptr_t registers[PERFC_N_REGISTERS], PerfcStackBounds bounds,
                            PerfcNativeFrame *outermost)
{
    CallerSearch search = { registers, bounds.end, { .stack_pointer = registers[REG_RSP] } };
    if (registers[REG_RSP] >= bounds.start && registers[REG_RSP] < bounds.end)
        perfc_backtrace_from_registers (visit_native_frame, &search, registers);
    *outermost = search.outermost;
    return search.is_found;
}

bool
perfc_is_after_call (uintptr_t return_address)
{
    constexpr uint8_t RELATIVE_CALL = 0xe8;
    constexpr uint8_t INDIRECT_CALL = 0xff;
    constexpr uint8_t MODRM_REG_MASK = 0x38;
    constexpr uint8_t MODRM_REG_CALL = 0x10;
    constexpr int RELATIVE_CALL_SIZE = 5;
    constexpr int MAX_INDIRECT_CALL_SIZE = 7;
    const uint8_t *end = (const uint8_t *) return_address;
    for (int size = 2; size <= MAX_INDIRECT_CALL_SIZE; size++)
        if (end[-size] == INDIRECT_CALL && (end[1 - size] & MODRM_REG_MASK) == MODRM_REG_CALL)
            return true;
    return end[-RELATIVE_CALL_SIZE] == RELATIVE_CALL;
}

#else

/* libgcc authenticates a signed return address with the stack pointer, which is different in a copy; and Mono's
 * throw trampolines have no unwind information. */
bool
perfc_unwind_native_frames (uintptr_t[PERFC_N_REGISTERS], PerfcStackBounds, PerfcNativeFrame *)
{
    return false;
}

/* Only a call sets the link register. */
bool
perfc_is_after_call (uintptr_t)
{
    return true;
}

#endif
