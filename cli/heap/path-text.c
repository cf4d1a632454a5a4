#include "cli/heap/path-text.h"

#include <string.h>

#include "cli/heap/type-names.h"

static const struct {
    const char *name, *prefix;
} root_kinds[PERFC_N_HEAP_ROOT_KINDS] = {
    [PERFC_HEAP_ROOT_STATIC] = { "static", "static " },
    [PERFC_HEAP_ROOT_THREAD_STATIC] = { "thread_static", "thread static " },
    [PERFC_HEAP_ROOT_HANDLE] = { "handle", "" },
    [PERFC_HEAP_ROOT_STACK] = { "stack", "stack of " },
    [PERFC_HEAP_ROOT_RUNTIME] = { "runtime", "" },
    [PERFC_HEAP_ROOT_FINALIZER_QUEUE] = { "finalizer_queue", "garbage in the " },
};

const char *
perfc_heap_root_kind_get_name (PerfcHeapRootKind kind)
{
    return root_kinds[kind].name;
}

char *
perfc_heap_format_root (const PerfcHeapAnalysis *analysis, uint32_t root_index)
{
    const PerfcHeapRoot *root = perfc_heap_graph_get_root (analysis->graph, root_index);
    if (*root->domain && strcmp (root->domain, analysis->graph->root_domain) != 0)
        return g_strdup_printf ("%s%s (domain %s)", root_kinds[root->kind].prefix, root->name, root->domain);
    return g_strconcat (root_kinds[root->kind].prefix, root->name, nullptr);
}

GArray *
perfc_heap_list_steps (const PerfcHeapAnalysis *analysis, uint32_t path_index)
{
    GArray *steps = g_array_new (FALSE, FALSE, sizeof (PerfcHeapStep));
    g_array_set_size (steps, perfc_heap_get_path (analysis, path_index)->depth + 1);
    for (uint32_t index = path_index, field = 0; index != PERFC_NO_PATH;) {
        const PerfcHeapPath *path = perfc_heap_get_path (analysis, index);
        g_array_index (steps, PerfcHeapStep, path->depth) =
            (PerfcHeapStep){ perfc_string_table_get (&analysis->graph->type_names, path->type),
                             perfc_string_table_get (&analysis->graph->field_names, field),
                             path->is_recursive };
        field = path->field;
        index = path->parent;
    }
    return steps;
}

static void
append_step (GString *out, const PerfcHeapStep *step, bool is_short)
{
    if (is_short)
        perfc_append_short_type_name (out, step->type);
    else
        g_string_append (out, step->type);
    if (is_short && step->is_recursive)
        g_string_append_c (out, '*');
    if (*step->field)
        g_string_append (g_string_append_c (out, *step->field == '[' ? ' ' : '.'), step->field);
}

GStrv
perfc_heap_list_path_labels (const PerfcHeapAnalysis *analysis, uint32_t path_index, bool is_short)
{
    g_autoptr (GArray) steps = perfc_heap_list_steps (analysis, path_index);
    GStrv labels = g_new0 (char *, steps->len + 2);
    labels[0] = perfc_heap_format_root (analysis, perfc_heap_get_path (analysis, path_index)->root);
    for (guint i = 0; i < steps->len; i++) {
        GString *label = g_string_new (nullptr);
        append_step (label, &g_array_index (steps, PerfcHeapStep, i), is_short);
        labels[i + 1] = g_string_free (label, FALSE);
    }
    return labels;
}

char *
perfc_heap_format_path (const PerfcHeapAnalysis *analysis, uint32_t path_index)
{
    g_auto (GStrv) labels = perfc_heap_list_path_labels (analysis, path_index, true);
    return g_strjoinv (PERFC_HEAP_STEP_SEPARATOR, labels);
}
