#include "mono-profiler/engines/dump-stacks.h"

#include "mono-profiler/runtime/names.h"
#include "mono-profiler/runtime/stack-walker.h"

constexpr guint MAX_DEPTH = 1024;
constexpr int32_t GLUE_INDEX = -1;

struct PerfcDumpStacks {
    PerfcThreadDump *dump;
    GHashTable *method_indexes; /* by MonoMethod; null is the label of a truncated stack */
    GHashTable *frames;         /* PerfcDumpFrame by code address */
    GHashTable *stack_indexes;  /* by GBytes of frames */
    GArray *stack;              /* the one being walked */
    bool ends_in_glue;          /* its outermost frame so far */
    PerfcStackCopy copy;
};

PerfcDumpStacks *
perfc_dump_stacks_new (PerfcThreadDump *dump)
{
    PerfcDumpStacks *self = g_new (PerfcDumpStacks, 1);
    self->dump = dump;
    self->method_indexes = g_hash_table_new (nullptr, nullptr);
    self->frames = g_hash_table_new_full (nullptr, nullptr, nullptr, g_free);
    self->stack_indexes =
        g_hash_table_new_full (g_bytes_hash, g_bytes_equal, (GDestroyNotify) g_bytes_unref, nullptr);
    return self;
}

void
perfc_dump_stacks_free (PerfcDumpStacks *self)
{
    g_hash_table_unref (self->method_indexes);
    g_hash_table_unref (self->frames);
    g_hash_table_unref (self->stack_indexes);
    g_free (self);
}

static int32_t
append_method (PerfcThreadDump *dump, const char *name, const char *module, uint32_t token)
{
    PerfcDumpMethod method = { g_strdup (name), g_strdup (module ? module : ""), token };
    return (int32_t) g_array_append_val (dump->methods, method)->len - 1;
}

static int32_t
describe_method (PerfcThreadDump *dump, MonoMethod *method)
{
    if (!method)
        return append_method (dump, "[deeper]", nullptr, 0);
    bool is_glue;
    PerfcName name = perfc_describe_method (method, &is_glue);
    g_autofree char *module = perfc_identify_module (method);
    return is_glue ? GLUE_INDEX
                   : append_method (dump, name.text, module, module ? mono.method_get_token (method) : 0);
}

static int32_t
intern_method (PerfcDumpStacks *self, MonoMethod *method)
{
    void *index;
    if (!g_hash_table_lookup_extended (self->method_indexes, method, nullptr, &index)) {
        index = GINT_TO_POINTER (describe_method (self->dump, method));
        g_hash_table_insert (self->method_indexes, method, index);
    }
    return GPOINTER_TO_INT (index);
}

static bool
append_frame (const PerfcManagedFrame *managed, void *data)
{
    PerfcDumpStacks *self = data;
    const char *address = managed->code_start + MAX (managed->native_offset, 0);
    PerfcDumpFrame *frame = g_hash_table_lookup (self->frames, address);
    if (!frame) {
        PerfcDumpFrame described = { intern_method (self, managed->method),
                                     perfc_frame_get_il_offset (managed) };
        frame = g_memdup2 (&described, sizeof described);
        g_hash_table_insert (self->frames, (void *) address, frame);
    }
    self->ends_in_glue = frame->method_index == GLUE_INDEX;
    if (!self->ends_in_glue)
        g_array_append_val (self->stack, *frame);
    return self->stack->len == MAX_DEPTH;
}

int
perfc_dump_stacks_add (PerfcDumpStacks *self, const PerfcStackCopy *copy, bool requires_base)
{
    g_autoptr (GArray) stack = self->stack = g_array_new (FALSE, FALSE, sizeof (PerfcDumpFrame));
    perfc_stack_copy_assign (&self->copy, copy);
    PerfcWalkResult walk = perfc_stack_walk_copy (&self->copy, append_frame, self);
    bool is_truncated = walk.is_truncated || stack->len == MAX_DEPTH;
    if (walk.failed || (requires_base && stack->len > 0 && !is_truncated && !self->ends_in_glue))
        return -1;
    if (is_truncated) {
        PerfcDumpFrame label = { intern_method (self, nullptr), -1 };
        g_array_append_val (stack, label);
    }
    g_autoptr (GBytes) key = g_bytes_new (stack->data, stack->len * sizeof (PerfcDumpFrame));
    void *index;
    if (!g_hash_table_lookup_extended (self->stack_indexes, key, nullptr, &index)) {
        index = GUINT_TO_POINTER (self->dump->stacks->len);
        g_ptr_array_add (self->dump->stacks, g_array_ref (stack));
        g_hash_table_insert (self->stack_indexes, g_bytes_ref (key), index);
    }
    return GPOINTER_TO_INT (index);
}
