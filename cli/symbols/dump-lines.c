#include "cli/symbols/dump-lines.h"

#include "cli/symbols/resolver.h"

typedef struct {
    PerfcDumpFrame *frame;
    const PerfcResolution *resolution;
} FrameQuery;

static GArray *
add_queries (const PerfcThreadDump *dump, PerfcResolver *resolver)
{
    GArray *queries = g_array_new (FALSE, FALSE, sizeof (FrameQuery));
    for (guint i = 0; i < dump->stacks->len; i++) {
        GArray *stack = dump->stacks->pdata[i];
        for (guint level = 0; level < stack->len; level++) {
            PerfcDumpFrame *frame = &g_array_index (stack, PerfcDumpFrame, level);
            const PerfcDumpMethod *method = perfc_thread_dump_get_method (dump, stack, level);
            if (method->token == 0 || frame->il_offset < 0)
                continue;
            PerfcModule module = perfc_module_decode (method->module);
            FrameQuery query = { frame, perfc_resolver_add_query (resolver, &module, (int32_t) method->token,
                                                                  frame->il_offset, method->name) };
            g_array_append_val (queries, query);
            perfc_module_clear (&module);
        }
    }
    return queries;
}

void
perfc_thread_dump_add_lines (PerfcThreadDump *dump)
{
    g_autoptr (PerfcResolver) resolver = perfc_resolver_new (true);
    perfc_resolver_set_process (resolver, dump->pid);
    g_autoptr (GArray) queries = add_queries (dump, resolver);
    perfc_resolver_run (resolver);
    g_autoptr (GHashTable) method_numbers =
        g_hash_table_new (g_str_hash, g_str_equal); /* index plus one, by name */
    for (guint i = 0; i < queries->len; i++) {
        const FrameQuery *query = &g_array_index (queries, FrameQuery, i);
        if (!query->resolution->file)
            continue;
        g_autofree char *name = perfc_format_frame_with_line (
            g_array_index (dump->methods, PerfcDumpMethod, query->frame->method_index).name,
            query->resolution->file, query->resolution->line);
        guint number = GPOINTER_TO_UINT (g_hash_table_lookup (method_numbers, name));
        if (number == 0) {
            PerfcDumpMethod method = { g_steal_pointer (&name), g_strdup ("") };
            number = g_array_append_val (dump->methods, method)->len;
            g_hash_table_insert (method_numbers, method.name, GUINT_TO_POINTER (number));
        }
        query->frame->method_index = (int32_t) number - 1;
    }
}
