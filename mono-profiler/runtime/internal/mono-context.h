/* Reads the registers that Mono saves in a MonoContext. Only the instruction, stack and frame pointers are
 * read, since no frame's position depends on another register. On aarch64, each function returns false. */
#pragma once

#include "mono-profiler/runtime/native-unwinder.h"

/* mono_stack_walk_async_safe passes no registers to its callback, but has those of the frame's caller in a
 * local variable. To identify that variable, mark the @registers that each walk of a copy starts from. */
void perfc_mono_context_mark (uintptr_t registers[PERFC_N_REGISTERS]);

/* In that callback, for the frame at @frame_address (its instruction pointer) in the copy at @copy_bounds.
 * @walker_bounds is the calling thread's stack from the callback's frame to the frame that started the walk;
 * the callback must always be the same function. False if the variable has not been located yet. */
bool perfc_mono_context_read_caller (PerfcStackBounds walker_bounds, PerfcStackBounds copy_bounds,
                                     uintptr_t frame_address, uintptr_t registers[PERFC_N_REGISTERS]);

/* For the @registers of the caller of @callee. If that frame is Mono's handling of an exception, sets them to
 * those of the instruction that threw or faulted. */
bool perfc_mono_context_read_throw (PerfcStackBounds copy_bounds, PerfcNativeFrame callee,
                                    uintptr_t registers[PERFC_N_REGISTERS]);
