#include "mono-profiler/runtime/internal/transitions.h"

#include "counters/base/ordering.h"

/* In the low bits of the link to the previous record. */
constexpr uintptr_t FLAG_EXTENDED =
    2; /* the interpreter's or the debugger's, whose frames are not on the stack */
constexpr uintptr_t FLAG_MASK = 7;

static bool
contains (PerfcStackBounds bounds, uintptr_t address, size_t size)
{
    return address >= bounds.start && address % sizeof address == 0 && address < bounds.end &&
           bounds.end - address >= size;
}

#ifdef __x86_64__

constexpr uintptr_t FLAG_TRAMPOLINE = 4;

typedef struct {
    uintptr_t previous;
    uintptr_t frame_pointer;
    uintptr_t stack_pointer; /* of the managed frame; its call pushed the return address below it */
    uintptr_t context;       /* only with FLAG_TRAMPOLINE */
} Record;

/* A wrapper pushes its record before it fills it in, so even a record of a stopped thread may be unusable. */
static bool
decode_record (uintptr_t address, PerfcStackBounds bounds, PerfcTransition *transition)
{
    const Record *record = (const Record *) address;
    uintptr_t flags = perfc_load (&record->previous) & FLAG_MASK;
    bool is_trampoline = flags & FLAG_TRAMPOLINE;
    uintptr_t referenced = is_trampoline ? perfc_load (&record->context)
                                         : perfc_load (&record->stack_pointer) - sizeof (uintptr_t);
    if ((flags & FLAG_EXTENDED) || !contains (bounds, referenced, sizeof (uintptr_t)))
        return false;
    *transition =
        (PerfcTransition){ MIN (address, referenced),
                           is_trampoline ? 0 : perfc_load ((const uintptr_t *) referenced), is_trampoline };
    return true;
}

#elifdef __aarch64__

typedef struct {
    uintptr_t previous;
    uintptr_t list_address;
    uintptr_t program_counter; /* in a wrapper's prologue, or in the caller of a trampoline */
    uintptr_t saved_registers[10];
    uintptr_t frame_pointer, stack_pointer;
} Record;

/* No flag marks a trampoline. It saves its caller's stack pointer, which is above the record; a wrapper saves
 * its own, which is below. */
static bool
decode_record (uintptr_t address, PerfcStackBounds bounds, PerfcTransition *transition)
{
    const Record *record = (const Record *) address;
    uintptr_t stack_pointer = perfc_load (&record->stack_pointer);
    if ((perfc_load (&record->previous) & FLAG_EXTENDED) ||
        !contains (bounds, stack_pointer, sizeof (uintptr_t)))
        return false;
    bool is_trampoline = stack_pointer > address;
    *transition = (PerfcTransition){ MIN (address, stack_pointer),
                                     is_trampoline ? 0 : perfc_load (&record->program_counter), is_trampoline };
    return true;
}

#endif

/* Older records lie at higher addresses. */
static uintptr_t
get_previous (uintptr_t address)
{
    uintptr_t previous = perfc_load (&((const Record *) address)->previous) & ~FLAG_MASK;
    return previous > address ? previous : 0;
}

bool
perfc_transition_read (uintptr_t address, PerfcStackBounds bounds, PerfcTransition *transition)
{
    for (; contains (bounds, address, sizeof (Record)); address = get_previous (address))
        if (decode_record (address, bounds, transition))
            return true;
    return false;
}

void
perfc_transitions_sanitize (uintptr_t address, PerfcStackBounds bounds, PerfcWalkState *state)
{
    static const Record terminator;
    uintptr_t head = 0, *link = &head;
    PerfcTransition transition;
    for (; address && contains (bounds, address, sizeof (Record)); address = get_previous (address)) {
        if (decode_record (address, bounds, &transition)) {
            *link = address | (*link & FLAG_MASK);
            link = &((Record *) address)->previous;
        }
    }
    *link = (uintptr_t) &terminator | (*link & FLAG_MASK);
    state->last_transition = (const void *) head;
    state->first_transition = &terminator;
}

void
perfc_transitions_skip (uintptr_t stack_pointer, PerfcWalkState *state)
{
    const Record *record = state->last_transition;
    while (record != state->first_transition && (uintptr_t) record < stack_pointer)
        record = (const Record *) (record->previous & ~FLAG_MASK);
    state->last_transition = record;
}
