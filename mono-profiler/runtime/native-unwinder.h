/* Unwinds the native frames in a rebased copy of a stack, from their .eh_frame. */
#pragma once

#include "mono-profiler/runtime/internal/thread-info.h"
#include "mono-profiler/runtime/registers.h"

/* Whether @address is in a loaded image other than one of Mono's AOT images. */
bool perfc_is_native_code (uintptr_t address);

/* The outermost of a run of native frames. */
typedef struct {
    uintptr_t function; /* its entry point */
    uintptr_t stack_pointer;
    bool is_signal_frame; /* so its caller was interrupted, and made no call */
} PerfcNativeFrame;

/* Sets the instruction, stack and frame pointers in @registers, which are in native code, to those of the
 * nearest caller that is not. As in Mono's unwinder, the instruction pointer is the return address minus 1,
 * unless @outermost is a signal frame. False if a frame has no unwind information, if the native frames reach
 * the end of @bounds, and on aarch64. Wrong unwind information can make it fault, so call it under
 * perfc_fault_guard_call. */
bool perfc_unwind_native_frames (uintptr_t registers[PERFC_N_REGISTERS], PerfcStackBounds bounds,
                                 PerfcNativeFrame *outermost);

/* Whether the bytes before @return_address can be a call instruction. */
bool perfc_is_after_call (uintptr_t return_address);
