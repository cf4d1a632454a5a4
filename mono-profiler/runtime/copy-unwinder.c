/* Mono's unwinder steps over native frames by the transition records. But managed code enters parts of the
 * runtime without one: exception handling, the fast path of a monitor, write barriers. Mono would then skip all
 * managed frames up to an older record. So its walk is stopped at each native frame, and the native unwinder
 * checks whether managed frames lie between that frame and the next record. That is done only for a copy with
 * registers, which its own thread made: another may be inconsistent, and starts at a record anyway. */
#include "mono-profiler/runtime/copy-unwinder.h"

#include <string.h>

#include "mono-profiler/runtime/fault-guard.h"
#include "mono-profiler/runtime/internal/mono-context.h"
#include "mono-profiler/runtime/internal/transitions.h"
#include "mono-profiler/runtime/native-unwinder.h"

typedef struct {
    uintptr_t registers[PERFC_N_REGISTERS]; /* of the next frame; zero to start at the last transition */
    bool is_in_native_code;                 /* false also if the registers are unknown */
} Position;

typedef struct {
    const PerfcStackCopy *copy;
    PerfcStackBounds bounds; /* of the copy's words */
    PerfcWalkState state;
    PerfcFrameList *list;
    Position position;
    uintptr_t walker_frame; /* the frame address of walk_managed_frames */
    bool is_leaf_managed;
    bool has_unrecorded_method; /* a managed method called the native frames without a transition record */
    bool is_recovered;          /* the list has that method and its managed callers */
} Unwinder;

/* A pointer into the part of the stack that was not copied becomes the end of the copy, where a walk stops. */
static void
rebase_words (const PerfcStackCopy *copy, uintptr_t *words, size_t count)
{
    uintptr_t start = copy->start, stack_size = copy->stack_end - start, size = copy->size;
    for (size_t i = 0; i < count; i++) {
        uintptr_t offset = words[i] - start;
        if (offset < stack_size)
            words[i] = (uintptr_t) copy->words + (offset < size ? offset : size + offset % sizeof offset);
    }
}

static bool
is_truncated (const PerfcStackCopy *copy)
{
    return copy->start + copy->size < copy->stack_end;
}

static MonoJitInfo *
find_method (const Unwinder *self, uintptr_t address)
{
    MonoJitInfo *method = mono.jit_info_table_find (self->copy->domain, (void *) address);
    return method ? method : mono.jit_info_table_find (mono.get_root_domain (), (void *) address);
}

/* Mono's next walk then ends at the first native frame. */
static void
hide_transitions (const Unwinder *self)
{
    PerfcWalkState state = self->state;
    state.last_transition = state.first_transition;
    perfc_thread_info_set_walk_state (&state);
}

static mono_bool
note_method (MonoMethod *method, MonoDomain *, void *, int, void *has_method)
{
    return *(bool *) has_method = method != nullptr;
}

/* Whether Mono has unwind information that leads from the stub at the position to a method. */
static bool
can_unwind_stub (const Unwinder *self)
{
    ucontext_t context = PERFC_BLANK_CONTEXT;
    memcpy (PERFC_REGISTERS (&context.uc_mcontext), self->position.registers, sizeof self->position.registers);
    bool has_method = false;
    hide_transitions (self);
    mono.stack_walk_async_safe (note_method, &context, &has_method);
    perfc_thread_info_set_walk_state (&self->state);
    return has_method;
}

/* For a position outside native code that a signal interrupted. */
static void
adjust_interrupted_position (Unwinder *self)
{
    uintptr_t *registers = self->position.registers;
    MonoJitInfo *method = find_method (self, registers[PERFC_REGISTER_IP]);
    if (method) {
        if (perfc_registers_need_entry_unwind (registers))
            registers[PERFC_REGISTER_IP] = (uintptr_t) mono.jit_info_get_code_start (method);
        return;
    }
    if (can_unwind_stub (self))
        return;
    /* Most of the stubs that Mono puts between a call and its target have no frame. */
    uintptr_t caller[PERFC_N_REGISTERS];
    perfc_registers_leave_frameless_code (memcpy (caller, registers, sizeof caller));
    uintptr_t address = caller[PERFC_REGISTER_IP];
    bool is_from_runtime =
        perfc_mono_contains ((void *) address); /* as is the stub that jumps to a catch block */
    if ((is_from_runtime || find_method (self, address)) && perfc_is_after_call (address + 1)) {
        memcpy (registers, caller, sizeof caller);
        self->position.is_in_native_code = is_from_runtime;
    }
}

static void
start_at_registers (void *data)
{
    Unwinder *self = data;
    uintptr_t *registers =
        memcpy (self->position.registers, self->copy->registers, sizeof self->copy->registers);
    rebase_words (self->copy, registers, PERFC_N_REGISTERS);
    self->is_leaf_managed = find_method (self, registers[PERFC_REGISTER_IP]) ||
                            !perfc_is_native_code (registers[PERFC_REGISTER_IP]);
    self->position.is_in_native_code = !self->is_leaf_managed;
    if (self->is_leaf_managed)
        adjust_interrupted_position (self);
}

static bool
is_list_full (const PerfcFrameList *list)
{
    return list->depth == G_N_ELEMENTS (list->frames);
}

/* Moves the position to the frame's caller, and ends Mono's walk if that is native code. Native code calls
 * managed code through a wrapper, which has no metadata token. */
static mono_bool
append_frame (MonoMethod *method, MonoDomain *domain, void *code_start, int native_offset, void *data)
{
    Unwinder *self = data;
    if (!method)
        return false;
    self->list->frames[self->list->depth++] = (PerfcManagedFrame){ method, domain, code_start, native_offset };
    PerfcStackBounds walker_bounds = { (uintptr_t) __builtin_frame_address (0), self->walker_frame };
    Position *position = &self->position;
    position->is_in_native_code =
        self->copy->has_registers &&
        perfc_mono_context_read_caller (walker_bounds, self->bounds,
                                        (uintptr_t) ((char *) code_start + native_offset),
                                        position->registers) &&
        mono.method_get_token (method) == 0 && perfc_is_native_code (position->registers[PERFC_REGISTER_IP]);
    return position->is_in_native_code || is_list_full (self->list);
}

/* Appends the frames up to the next native one. From a position in native code, Mono first goes to the last
 * transition in the installed walk state. */
static void
walk_managed_frames (void *data)
{
    Unwinder *self = data;
    ucontext_t context = PERFC_BLANK_CONTEXT;
    perfc_mono_context_mark (memcpy (PERFC_REGISTERS (&context.uc_mcontext), self->position.registers,
                                     sizeof self->position.registers));
    self->position.is_in_native_code = false;
    self->walker_frame = (uintptr_t) __builtin_frame_address (0);
    mono.stack_walk_async_safe (append_frame, &context, self);
}

/* Whether the next transition record leads to the frame at @stack_pointer, or to a newer one. */
static bool
has_transition_below (const Unwinder *self, uintptr_t stack_pointer)
{
    PerfcTransition transition;
    return perfc_transition_read ((uintptr_t) self->state.last_transition, self->bounds, &transition) &&
           transition.lowest_address < stack_pointer;
}

/* From a position in native code. The frames count as recovered only if they lead to a wrapper that native code
 * called, or to the end of a truncated copy. */
static void
recover_unrecorded_frames (void *data)
{
    Unwinder *self = data;
    uintptr_t *registers = self->position.registers;
    PerfcNativeFrame callee;
    if (!perfc_unwind_native_frames (registers, self->bounds, &callee) ||
        has_transition_below (self, registers[PERFC_REGISTER_SP]))
        return;
    /* To abort a thread, Mono forges a call from the interrupted instruction, with a lower stack pointer. */
    bool is_valid = callee.is_signal_frame || perfc_mono_context_read_throw (self->bounds, callee, registers) ||
                    perfc_is_after_call (registers[PERFC_REGISTER_IP] + 1);
    if (callee.is_signal_frame)
        adjust_interrupted_position (self);
    self->has_unrecorded_method = find_method (self, registers[PERFC_REGISTER_IP]) != nullptr;
    if (!is_valid)
        return;

    hide_transitions (self);
    walk_managed_frames (self);
    self->is_recovered = self->position.is_in_native_code ||
                         (is_truncated (self->copy) && registers[PERFC_REGISTER_SP] >= self->bounds.end);
}

/* From a position in native code. False if there are managed frames that it failed to recover. */
static bool
try_recover_frames (Unwinder *self)
{
    Position position = self->position;
    size_t depth = self->list->depth;
    self->has_unrecorded_method = self->is_recovered = false;
    perfc_transitions_skip (position.registers[PERFC_REGISTER_SP], &self->state);
    perfc_fault_guard_call (recover_unrecorded_frames, self);
    perfc_thread_info_set_walk_state (&self->state);
    if (self->is_recovered)
        return true;
    self->list->depth = depth;
    self->position = position;
    return !self->has_unrecorded_method;
}

/* A thread that was running while it was copied can leave a stack that makes Mono follow a wild pointer. False
 * if it did, or if the frames in the list lack their callers. */
static bool
unwind_under_guard (Unwinder *self)
{
    if (self->copy->has_registers && !perfc_fault_guard_call (start_at_registers, self))
        return false;
    if (!self->position.is_in_native_code && !perfc_fault_guard_call (walk_managed_frames, self))
        return false;
    while (self->position.is_in_native_code && !is_list_full (self->list)) {
        if (!try_recover_frames (self))
            return self->list->depth == 0;
        if (!self->is_recovered && !perfc_fault_guard_call (walk_managed_frames, self))
            return false;
    }
    return true;
}

PerfcWalkResult
perfc_unwind_stack_copy (PerfcStackCopy *copy, PerfcFrameList *list)
{
    PerfcStackBounds bounds = { (uintptr_t) copy->words, (uintptr_t) copy->words + copy->size };
    Unwinder self = { copy, bounds, { copy->domain, (const void *) bounds.end }, list };
    list->depth = 0;
    rebase_words (copy, copy->words, copy->size / sizeof (uintptr_t));
    rebase_words (copy, &copy->last_transition, 1);
    perfc_transitions_sanitize (copy->last_transition, bounds, &self.state);

    bool failed = !perfc_thread_info_set_walk_state (&self.state);
    if (!failed && copy->is_consistent && !copy->has_registers)
        walk_managed_frames (&self);
    else if (!failed)
        failed = !unwind_under_guard (&self);
    return (PerfcWalkResult){ failed, is_truncated (copy), self.is_leaf_managed };
}
