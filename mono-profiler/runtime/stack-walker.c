#include "mono-profiler/runtime/stack-walker.h"

#include <string.h>

#include "mono-profiler/runtime/copy-unwinder.h"
#include "mono-profiler/runtime/internal/sequence-points.h"
#include "mono-profiler/runtime/internal/thread-info.h"

typedef struct {
    PerfcFrameVisitor visit;
    void *data;
} Walk;

static mono_bool
visit_frame (MonoMethod *method, MonoDomain *domain, void *code_start, int native_offset, void *data)
{
    const Walk *walk = data;
    return method &&
           walk->visit (&(PerfcManagedFrame){ method, domain, code_start, native_offset }, walk->data);
}

/* Mono's other walks also work out the type arguments of each frame of shared generic code, which no name here
 * shows. From a context in native code, Mono takes no register but goes on from the last transition. So a blank
 * one spares the system call of getcontext. */
void
perfc_stack_walk_current (PerfcFrameVisitor visit, void *data)
{
    static const ucontext_t context = PERFC_BLANK_CONTEXT;
    mono.stack_walk_async_safe (visit_frame, (void *) &context, &(Walk){ visit, data });
}

typedef struct {
    PerfcWalkedFrame *frames;
    size_t capacity, depth;
} FrameBuffer;

static mono_bool
append_walked_frame (MonoMethod *method, int32_t native_offset, int32_t il_offset,
                     [[maybe_unused]] mono_bool is_managed, void *data)
{
    FrameBuffer *buffer = data;
    if (method)
        buffer->frames[buffer->depth++] = (PerfcWalkedFrame){ method, native_offset, il_offset };
    return buffer->depth == buffer->capacity;
}

size_t
perfc_stack_walk_into (PerfcWalkedFrame *frames, size_t capacity)
{
    FrameBuffer buffer = { frames, capacity };
    mono.stack_walk (append_walked_frame, &buffer);
    return buffer.depth;
}

static void
visit_walked_frames (const PerfcStackCopy *copy, PerfcFrameVisitor visit, void *data)
{
    for (size_t offset = 0; offset < copy->size; offset += sizeof (PerfcWalkedFrame)) {
        PerfcWalkedFrame frame;
        memcpy (&frame, (const char *) copy->words + offset, sizeof frame);
        if (visit (&(PerfcManagedFrame){ frame.method, .il_offset = frame.il_offset }, data))
            return;
    }
}

PerfcWalkResult
perfc_stack_walk_copy (PerfcStackCopy *copy, PerfcFrameVisitor visit, void *data)
{
    if (copy->size > 0 && copy->has_frames)
        visit_walked_frames (copy, visit, data);
    if (copy->size == 0 || copy->has_frames)
        return (PerfcWalkResult){};

    /* The visitor runs after the unwinder and its fault guard, since it may hold a lock of Mono's. */
    static PerfcFrameList list;
    PerfcWalkResult result = perfc_unwind_stack_copy (copy, &list);
    for (size_t i = 0; !result.failed && i < list.depth; i++)
        if (visit (&list.frames[i], data))
            break;
    perfc_thread_info_set_walk_state (nullptr);
    return result;
}

int32_t
perfc_frame_get_il_offset (const PerfcManagedFrame *frame)
{
    if (!frame->code_start)
        return MAX (frame->il_offset, -1);
    MonoJitInfo *info = mono.jit_info_table_find (frame->domain, (void *) frame->code_start);
    return info && frame->native_offset >= 0 ? perfc_find_il_offset (info, frame->native_offset) : -1;
}
