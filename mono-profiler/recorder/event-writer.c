#include "mono-profiler/recorder/event-writer.h"

#include "mono-profiler/recorder/method-table.h"

/* Leaves room for a native leaf, and for a frame that stands for the callers beyond. */
constexpr int MAX_MANAGED_DEPTH = PERFC_MAX_DEPTH - 2;

typedef struct {
    PerfcStoreWriter *writer;
    int depth;
    bool is_truncated;
    bool leaf_is_glue;
    PerfcFrame frames[MAX_MANAGED_DEPTH]; /* leaf first */
} Stack;

/* The runtime's glue is left out, but for the leaf, in which the time may have been spent. */
static bool
append_frame (const PerfcManagedFrame *managed, void *data)
{
    Stack *stack = data;
    stack->is_truncated = stack->depth == MAX_MANAGED_DEPTH;
    if (stack->is_truncated)
        return true;
    bool is_glue;
    PerfcFrame frame = perfc_method_table_resolve_frame (stack->writer, managed, &is_glue);
    if (stack->depth == 0)
        stack->leaf_is_glue = is_glue;
    if (!is_glue || stack->depth == 0)
        stack->frames[stack->depth++] = frame;
    return false;
}

static uint32_t
intern_label (PerfcStoreWriter *writer, uint32_t caller_stack_id, const char *label, PerfcWork work)
{
    PerfcFrame frame = { perfc_store_intern_symbol (writer, (PerfcSymbol){ label, work }), PERFC_NO_IL_OFFSET };
    return perfc_store_intern_frame (writer, caller_stack_id, frame);
}

static uint32_t
intern_native_leaf (PerfcStoreWriter *writer, uint32_t caller_stack_id, const PerfcRawEvent *raw)
{
    if (raw->native_work != PERFC_WORK_NATIVE)
        return intern_label (writer, caller_stack_id, raw->native_work == PERFC_WORK_GC ? "[GC]" : "[JIT]",
                             raw->native_work);
    return perfc_store_intern_frame (writer, caller_stack_id,
                                     perfc_method_table_resolve_native (writer, raw->native_address));
}

static uint32_t
intern_stack (PerfcStoreWriter *writer, PerfcRawEvent *raw)
{
    Stack stack;
    stack.writer = writer;
    stack.depth = 0;
    stack.is_truncated = stack.leaf_is_glue = false;
    PerfcWalkResult walk = perfc_stack_walk_copy (&raw->stack, append_frame, &stack);
    if (walk.failed)
        return perfc_get_dropped_stack (PERFC_WORK_MANAGED);

    int leaf_level = stack.leaf_is_glue && !walk.is_leaf_managed;
    uint32_t stack_id = PERFC_EMPTY_STACK;
    if (stack.is_truncated || walk.is_truncated)
        stack_id = intern_label (writer, stack_id, "[deeper]", PERFC_WORK_MANAGED);
    for (int level = stack.depth - 1; level >= leaf_level; level--)
        stack_id = perfc_store_intern_frame (writer, stack_id, stack.frames[level]);
    if (!walk.is_leaf_managed && raw->native_work != PERFC_WORK_MANAGED)
        return intern_native_leaf (writer, stack_id, raw);
    return stack_id == PERFC_EMPTY_STACK ? intern_label (writer, stack_id, "[runtime]", PERFC_WORK_MANAGED)
                                         : stack_id;
}

void
perfc_write_raw_event (PerfcStoreWriter *writer, PerfcRawEvent *raw, bool is_stale)
{
    perfc_method_table_make_room (writer);
    raw->event.stack_id =
        raw->has_stack && !is_stale ? intern_stack (writer, raw) : perfc_get_dropped_stack (PERFC_WORK_MANAGED);
    raw->event.type_id =
        raw->type && !is_stale ? perfc_method_table_resolve_type (writer, raw->type) : PERFC_SYMBOL_NONE;
    uint32_t row_index = perfc_store_add_event (writer, &raw->event);
    if (raw->retained)
        perfc_retained_stack_bind (raw->retained, &raw->event);
    if (raw->live_object.handle != 0)
        perfc_live_samples_add (writer, raw->live_object, row_index, raw->event.amount);
}

void
perfc_write_labelled_event (PerfcStoreWriter *writer, PerfcEvent event, const char *label, PerfcWork work)
{
    perfc_method_table_make_room (writer);
    event.stack_id = intern_label (writer, PERFC_EMPTY_STACK, label, work);
    perfc_store_add_event (writer, &event);
}

void
perfc_write_type_total (PerfcStoreWriter *writer, PerfcProfileKind kind, void *klass, PerfcAmount amount)
{
    perfc_method_table_make_room (writer);
    uint32_t type_id = klass ? perfc_method_table_resolve_type (writer, klass) : PERFC_SYMBOL_OTHER;
    perfc_store_add_amount (writer,
                            &(PerfcEvent){ .kind = (uint16_t) kind, .amount = amount, .type_id = type_id });
}
