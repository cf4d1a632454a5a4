#include "mono-profiler/runtime/stack-copy.h"

#include <string.h>

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/internal/transitions.h"

/* Returns the lowest address that a walk from the last transition reads; the end of the stack if there is none.
 */
static uintptr_t
read_thread_state (PerfcStackCopy *self, const void *info, PerfcStackBounds bounds)
{
    PerfcTransition transition = { .lowest_address = bounds.end };
    self->domain = perfc_thread_info_get_domain (info);
    self->is_consistent = self->has_frames = false;
    self->stack_end = bounds.end;
    self->last_transition = perfc_thread_info_get_last_transition (info);
    perfc_transition_read (self->last_transition, bounds, &transition);
    self->call_site = transition.return_address;
    self->is_in_trampoline = transition.is_trampoline;
    return transition.lowest_address;
}

static void
copy_words (PerfcStackCopy *self, uintptr_t start)
{
    self->start = start & -(uintptr_t) 16;
    self->size =
        self->domain && start < self->stack_end ? MIN (self->stack_end - self->start, sizeof self->words) : 0;
    memcpy (self->words, (const void *) self->start, self->size);
}

bool
perfc_stack_copy_interrupted (PerfcStackCopy *self, const void *info, const ucontext_t *context)
{
    PerfcStackBounds bounds = perfc_thread_info_get_stack_bounds (info);
    memcpy (self->registers, PERFC_REGISTERS (&context->uc_mcontext), sizeof self->registers);
    uintptr_t start = self->registers[PERFC_REGISTER_SP] - PERFC_RED_ZONE_SIZE;
    if (start < bounds.start || start >= bounds.end)
        return false;
    self->has_registers = true;
    read_thread_state (self, info, (PerfcStackBounds){ start, bounds.end });
    copy_words (self, start);
    return true;
}

bool
perfc_stack_copy_in_native_code (PerfcStackCopy *self, const void *info)
{
    self->has_registers = false;
    copy_words (self, read_thread_state (self, info, perfc_thread_info_get_stack_bounds (info)));
    perfc_acquire_fence ();
    return perfc_thread_info_get_last_transition (info) == self->last_transition &&
           perfc_find_call_site (info) == self->call_site;
}

bool
perfc_stack_copy_matches_original (const PerfcStackCopy *self)
{
    return memcmp (self->words, (const void *) self->start, self->size) == 0;
}

static size_t
get_used_size (const PerfcStackCopy *self)
{
    return offsetof (PerfcStackCopy, words) + self->size;
}

PerfcStackCopy *
perfc_stack_copy_duplicate (const PerfcStackCopy *self)
{
    return g_memdup2 (self, get_used_size (self));
}

void
perfc_stack_copy_set_frames (PerfcStackCopy *self, const PerfcWalkedFrame *frames, size_t depth)
{
    self->has_frames = true;
    self->size = depth * sizeof *frames;
    memcpy (self->words, frames, self->size);
}

void
perfc_stack_copy_assign (PerfcStackCopy *self, const PerfcStackCopy *source)
{
    memcpy (self, source, get_used_size (source));
}

uintptr_t
perfc_find_call_site (const void *info)
{
    PerfcTransition transition = {};
    perfc_transition_read (perfc_thread_info_get_last_transition (info),
                           perfc_thread_info_get_stack_bounds (info), &transition);
    return transition.return_address;
}
