/* A line for each stack, as flamegraph.pl and speedscope read it: "outer;inner;leaf WEIGHT". */
#include "cli/analysis/folding.h"
#include "cli/analysis/stack-merger.h"
#include "cli/formats/format.h"
#include "counters/base/text.h"

/* The format has no escape for its separator. */
static GPtrArray *
escape_names (const GPtrArray *names)
{
    GPtrArray *escaped = g_ptr_array_new_with_free_func (g_free);
    for (guint i = 0; i < names->len; i++) {
        GString *name = g_string_new (nullptr);
        perfc_text_append_safe (name, names->pdata[i]);
        g_string_replace (name, ";", "\\x3b", 0);
        g_ptr_array_add (escaped, g_string_free (name, FALSE));
    }
    return escaped;
}

static bool
append_stacks (GString *out, const PerfcStackSet *set, GError **)
{
    g_autoptr (PerfcFolding) folding = perfc_folding_new (set->names);
    g_autoptr (GPtrArray) names = escape_names (perfc_folding_get_names (folding));
    g_auto (PerfcStackMerger) merger = perfc_stack_merger_create ();
    for (guint i = 0; i < set->stacks->len; i++) {
        const PerfcStack *stack = perfc_stacks_at (set->stacks, i);
        perfc_stack_merger_add (&merger, nullptr, perfc_folding_apply (folding, stack), stack->amount);
    }
    for (guint i = 0; i < merger.stacks->len; i++) {
        const PerfcStack *stack = perfc_stacks_at (merger.stacks, i);
        int64_t weight = stack->amount.weight / (set->info->unit == PERFC_UNIT_NS ? PERFC_US : 1);
        if (weight == 0)
            continue;
        for (guint level = stack->depth; level-- > 0;)
            g_string_append_c (g_string_append (out, names->pdata[stack->frames[level]]),
                               level > 0 ? ';' : ' ');
        g_string_append_printf (out, "%" G_GINT64_FORMAT "\n", weight);
    }
    return true;
}

const PerfcFormat perfc_folded_format = { "folded", .append_stacks = append_stacks };
