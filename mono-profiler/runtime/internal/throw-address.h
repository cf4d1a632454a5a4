/* The address of the instruction that threw, without a stack walk. Mono keeps its context in the thread's
 * private JIT data during the hook for a throw, and both functions are for that hook. @info is the thread's
 * info. */
#pragma once

#include <stdint.h>

/* Finds the address in the JIT data, unless that has been done or has failed too often. It walks one frame. */
void perfc_throw_address_locate (const void *info);

/* 0 until it has been located. */
uintptr_t perfc_throw_address_get (const void *info);
