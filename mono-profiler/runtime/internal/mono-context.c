#include "mono-profiler/runtime/internal/mono-context.h"

#ifdef __x86_64__

/* The start of a MonoContext. */
typedef struct {
    uintptr_t rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15, rip;
} Context;

/* Differs for each walk, so that what an earlier one left on the stack does not match. Unwinding preserves it
 * in r11, which no function saves. */
static uintptr_t marker = 0x7065'7266'0000'0000;
static size_t caller_context_offset; /* from the callback's frame; 0 while it is unknown */

static void
read_context (const Context *context, uintptr_t registers[PERFC_N_REGISTERS])
{
    registers[REG_RIP] = context->rip;
    registers[REG_RSP] = context->rsp;
    registers[REG_RBP] = context->rbp;
}

/* What a call pushed below @stack_pointer; 0 if that is outside @bounds. */
static uintptr_t
read_return_address (uintptr_t stack_pointer, PerfcStackBounds bounds)
{
    bool is_valid = stack_pointer > bounds.start && stack_pointer <= bounds.end &&
                    stack_pointer % sizeof stack_pointer == 0;
    return is_valid ? ((const uintptr_t *) stack_pointer)[-1] : 0;
}

void
perfc_mono_context_mark (uintptr_t registers[PERFC_N_REGISTERS])
{
    registers[REG_R11] = ++marker;
}

/* Three contexts have the marker: those of the walk's start, of the frame, and of its caller, whose stack
 * pointer is the highest. */
[[gnu::no_sanitize_address]] static size_t
find_caller_context (PerfcStackBounds walker_bounds, PerfcStackBounds copy_bounds, uintptr_t frame_address)
{
    const Context *caller = nullptr;
    uintptr_t frame_stack_pointer = UINTPTR_MAX;
    for (uintptr_t address = walker_bounds.start; address + sizeof (Context) <= walker_bounds.end;
         address += sizeof address) {
        const Context *context = (const Context *) address;
        if (context->r11 != marker)
            continue;
        if (context->rip == frame_address)
            frame_stack_pointer = MIN (frame_stack_pointer, context->rsp);
        if (read_return_address (context->rsp, copy_bounds) == context->rip + 1 &&
            (!caller || context->rsp > caller->rsp))
            caller = context;
    }
    return caller && caller->rsp > frame_stack_pointer ? (uintptr_t) caller - walker_bounds.start : 0;
}

bool
perfc_mono_context_read_caller (PerfcStackBounds walker_bounds, PerfcStackBounds copy_bounds,
                                uintptr_t frame_address, uintptr_t registers[PERFC_N_REGISTERS])
{
    if (caller_context_offset == 0)
        caller_context_offset = find_caller_context (walker_bounds, copy_bounds, frame_address);
    if (caller_context_offset != 0)
        read_context ((const Context *) (walker_bounds.start + caller_context_offset), registers);
    return caller_context_offset != 0;
}

/* The frame of a throw trampoline. Mono 6.8's handler for SIGSEGV builds one of the same shape below the method
 * that faulted, with unset arguments, and pushes the faulting instruction's address as the return address. */
typedef struct {
    uintptr_t arguments[4]; /* the first is the address of the context */
    Context context;
} ThrowFrame;

/* The throw trampoline for a failed check (of an index, a cast, an overflow) is called from the end of the
 * method, with the index of a TypeDef row and the distance back to the check. */
static uintptr_t
get_throw_address (const Context *context, uintptr_t return_address)
{
    constexpr uintptr_t MAX_ROW_INDEX = UINT16_MAX;
    bool is_failed_check = context->rdi > 0 && context->rdi <= MAX_ROW_INDEX;
    return return_address - (is_failed_check ? context->rsi : 1);
}

static bool
read_throw_frame (PerfcStackBounds copy_bounds, uintptr_t registers[PERFC_N_REGISTERS])
{
    constexpr uintptr_t MAX_FRAME_SIZE = 1024;
    if (copy_bounds.end - registers[REG_RSP] < sizeof (ThrowFrame))
        return false;
    const ThrowFrame *frame = (const ThrowFrame *) registers[REG_RSP];
    const Context *context = &frame->context;
    uintptr_t return_address = read_return_address (context->rsp, copy_bounds);
    bool is_fault = context->rip == registers[REG_RIP] + 1;
    bool is_throw = frame->arguments[0] == (uintptr_t) context && return_address != 0;
    if (context->rsp < (uintptr_t) (frame + 1) || context->rsp > (uintptr_t) frame + MAX_FRAME_SIZE ||
        !(is_fault || is_throw))
        return false;
    read_context (context, registers);
    if (!is_fault)
        registers[REG_RIP] = get_throw_address (context, return_address);
    return true;
}

/* From Mono 6.12 on, the handler for SIGSEGV only pushes the faulting instruction's address, and resumes in a
 * native function. That function has a copy of the fault's context until the second pass of exception handling
 * changes it, so one sample before then identifies the function for all later ones. */
static bool
is_fault_handler (PerfcNativeFrame callee, const uintptr_t registers[PERFC_N_REGISTERS])
{
    static uintptr_t fault_handler;
    for (uintptr_t address = callee.stack_pointer;
         callee.function != fault_handler && address + sizeof (Context) <= registers[REG_RSP];
         address += sizeof address) {
        const Context *context = (const Context *) address;
        if (context->rip == registers[REG_RIP] + 1 && context->rsp == registers[REG_RSP])
            fault_handler = callee.function;
    }
    return callee.function == fault_handler;
}

bool
perfc_mono_context_read_throw (PerfcStackBounds copy_bounds, PerfcNativeFrame callee,
                               uintptr_t registers[PERFC_N_REGISTERS])
{
    if (read_throw_frame (copy_bounds, registers))
        return true;
    if (!is_fault_handler (callee, registers))
        return false;
    registers[REG_RIP]++;
    return true;
}

#else

void
perfc_mono_context_mark (uintptr_t[PERFC_N_REGISTERS])
{
}

bool
perfc_mono_context_read_caller (PerfcStackBounds, PerfcStackBounds, uintptr_t, uintptr_t[PERFC_N_REGISTERS])
{
    return false;
}

bool
perfc_mono_context_read_throw (PerfcStackBounds, PerfcNativeFrame, uintptr_t[PERFC_N_REGISTERS])
{
    return false;
}

#endif
