#include "mono-profiler/runtime/internal/throw-address.h"

#include <malloc.h>

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/internal/thread-info.h"
#include "mono-profiler/runtime/stack-walker.h"

/* A throw from native code or from the interpreter has no such address. */
constexpr int MAX_ATTEMPTS = 16;

static size_t word_index; /* 0 while it is unknown */
static int attempt_count;

static bool
is_at_native_offset (uintptr_t address, int32_t native_offset)
{
    MonoJitInfo *method =
        address > UINT16_MAX ? mono.jit_info_table_find (mono.domain_get (), (void *) address) : nullptr;
    return method && address - (uintptr_t) mono.jit_info_get_code_start (method) == (uintptr_t) native_offset;
}

/* The context of a signal may hold the same address, at a lower index. */
void
perfc_throw_address_locate (const void *info)
{
    PerfcWalkedFrame leaf;
    if (perfc_load (&word_index) != 0 || perfc_load (&attempt_count) >= MAX_ATTEMPTS)
        return;
    perfc_add (&attempt_count, 1);
    uintptr_t *words = perfc_thread_info_get_jit_data (info);
    if (!words || perfc_stack_walk_into (&leaf, 1) == 0)
        return;
    for (size_t index = malloc_usable_size (words) / sizeof *words; --index > 0;) {
        if (is_at_native_offset (words[index], leaf.native_offset)) {
            perfc_store (&word_index, index);
            return;
        }
    }
}

uintptr_t
perfc_throw_address_get (const void *info)
{
    size_t index = perfc_load (&word_index);
    const uintptr_t *words = index != 0 ? perfc_thread_info_get_jit_data (info) : nullptr;
    return words ? words[index] : 0;
}
