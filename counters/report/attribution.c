#include "counters/report/attribution.h"

#include <string.h>

/* A callee with less of a method's weight is not mentioned; one with more stands for all of it. */
constexpr double MIN_CALLEE_SHARE = 0.1;
constexpr double WHOLE_CALLEE_SHARE = 0.95;

bool
perfc_is_program_frame (const char *name)
{
    static const char *const framework_prefixes[] = {
        "System.",
        "Microsoft.CSharp.",
        "Microsoft.VisualBasic.",
        "Microsoft.Win32.",
        "Interop.",
        "Interop+",
        "Internal.Cryptography.",
        "Internal.IO.",
        "Internal.Runtime.",
        "Internal.Threading.",
        "Mono.Btls.",
        "Mono.DependencyInjector.",
        "Mono.Globalization.",
        "Mono.Math.",
        "Mono.Net.",
        "Mono.Runtime",
        "Mono.Safe",
        "Mono.Security.",
        "Mono.System",
        "Mono.Unix.",
        "Mono.Web.",
        "Mono.Xml.",
        "<PrivateImplementationDetails>",
        "(wrapper ",
        "(dynamic) ",
        "[",
    };
    for (size_t i = 0; i < G_N_ELEMENTS (framework_prefixes); i++)
        if (g_str_has_prefix (name, framework_prefixes[i]))
            return false;
    return !strstr (name, " ["); /* "FUNCTION [IMAGE]" */
}

guint
perfc_find_program_level (const PerfcProfiles *profiles, const PerfcStack *stack)
{
    guint level = 0;
    while (level < stack->depth && !perfc_is_program_frame (profiles->frames->pdata[stack->frames[level]]))
        level++;
    return level;
}

static int
compare_methods (const void *first, const void *second)
{
    const PerfcProgramMethod *a = first, *b = second;
    return a->weight != b->weight ? (a->weight < b->weight ? 1 : -1) : g_strcmp0 (a->name, b->name);
}

/* Returns the new total of the calls from frame @caller to frame @callee. */
static int64_t
add_call_weight (GHashTable *weights, guint caller, guint callee, int64_t weight)
{
    void *key = GSIZE_TO_POINTER ((gsize) caller << 32 | (callee ^ caller << 16));
    weight += (int64_t) GPOINTER_TO_SIZE (g_hash_table_lookup (weights, key));
    g_hash_table_insert (weights, key, GSIZE_TO_POINTER (weight));
    return weight;
}

GArray *
perfc_rank_program_methods (const PerfcProfiles *profiles, PerfcProfileKind kind)
{
    const GArray *stacks = profiles->kinds[kind].stacks;
    const char *const *names = (const char *const *) profiles->frames->pdata;
    GArray *methods =
        g_array_set_size (g_array_new (FALSE, TRUE, sizeof (PerfcProgramMethod)), profiles->frames->len);
    g_autoptr (GHashTable) call_weights = g_hash_table_new (nullptr, nullptr);
    for (guint i = 0; i < stacks->len; i++) {
        const PerfcStack *stack = perfc_stacks_at (stacks, i);
        guint level = perfc_find_program_level (profiles, stack);
        if (level == stack->depth)
            continue;
        PerfcProgramMethod *method = &g_array_index (methods, PerfcProgramMethod, stack->frames[level]);
        method->name = names[stack->frames[level]];
        method->weight += stack->amount.weight;
        if (level == 0) {
            method->self_weight += stack->amount.weight;
            continue;
        }
        int64_t weight = add_call_weight (call_weights, stack->frames[level], stack->frames[level - 1],
                                          stack->amount.weight);
        if (weight > method->callee_weight) {
            method->callee = names[stack->frames[level - 1]];
            method->callee_weight = weight;
        }
    }
    g_array_sort (methods, compare_methods);
    guint count = 0;
    while (count < methods->len && g_array_index (methods, PerfcProgramMethod, count).weight > 0)
        count++;
    return g_array_set_size (methods, count);
}

char *
perfc_program_method_describe (const PerfcProgramMethod *self)
{
    double share = (double) self->callee_weight / (double) self->weight;
    if (share < MIN_CALLEE_SHARE)
        return g_strdup (self->name);
    if (share >= WHOLE_CALLEE_SHARE)
        return g_strconcat (self->name, ", through ", self->callee, nullptr);
    return g_strdup_printf ("%s, %.0f%% through %s", self->name, 100 * share, self->callee);
}

json_t *
perfc_program_methods_to_json (const PerfcProfiles *profiles)
{
    json_t *kinds = json_object ();
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        if (perfc_profile_kinds[kind].unit != PERFC_UNIT_NS)
            continue;
        json_t *rows = json_array ();
        g_autoptr (GArray) methods = perfc_rank_program_methods (profiles, kind);
        for (guint i = 0; i < methods->len; i++) {
            const PerfcProgramMethod *method = &g_array_index (methods, PerfcProgramMethod, i);
            g_autofree char *description = perfc_program_method_describe (method);
            json_array_append_new (rows, json_pack ("{ss ss sI sI}", "method", method->name, "description",
                                                    description, "charged", (json_int_t) method->weight, "self",
                                                    (json_int_t) method->self_weight));
        }
        json_object_set_new (kinds, perfc_profile_kinds[kind].report_key, rows);
    }
    return kinds;
}
