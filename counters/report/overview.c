#include "counters/report/overview.h"

#include <string.h>

#include "counters/base/text.h"
#include "counters/base/units.h"
#include "counters/report/attribution.h"
#include "counters/report/sites.h"

constexpr int N_SHOWN = 3;

static int
compare_methods (const void *first, const void *second, void *by_total)
{
    const PerfcMethodWeight *a = first, *b = second;
    if (by_total && a->total != b->total)
        return a->total < b->total ? 1 : -1;
    return a->self == b->self ? strcmp (a->name, b->name) : a->self < b->self ? 1 : -1;
}

GArray *
perfc_overview_rank_methods (const PerfcProfiles *profiles, PerfcProfileKind kind, bool by_total)
{
    const GArray *stacks = profiles->kinds[kind].stacks;
    guint n_frames = profiles->frames->len;
    GArray *ranked = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (PerfcMethodWeight)), n_frames);
    guint *counted_in = g_new0 (guint, n_frames); /* the last stack, from 1 */
    for (guint i = 0; i < stacks->len; i++) {
        const PerfcStack *stack = perfc_stacks_at (stacks, i);
        g_array_index (ranked, PerfcMethodWeight, stack->frames[0]).self += stack->amount.weight;
        for (guint level = 0; level < stack->depth; level++) {
            guint frame = stack->frames[level];
            if (counted_in[frame] != i + 1)
                g_array_index (ranked, PerfcMethodWeight, frame).total += stack->amount.weight;
            counted_in[frame] = i + 1;
        }
    }
    g_free (counted_in);
    for (guint frame = 0; frame < n_frames; frame++)
        g_array_index (ranked, PerfcMethodWeight, frame).name = profiles->frames->pdata[frame];
    g_array_sort_with_data (ranked, compare_methods, GINT_TO_POINTER (by_total));

    guint busy = 0;
    for (const PerfcMethodWeight *method = (void *) ranked->data; busy < n_frames; method++, busy++)
        if ((by_total ? method->total : method->self) == 0)
            break;
    return g_array_set_size (ranked, busy);
}

static void
append_cpu (GString *out, const PerfcProfiles *profiles)
{
    int64_t ns = perfc_profiles_cpu_ns (profiles);
    const PerfcProfile *cpu = &profiles->kinds[PERFC_PROFILE_CPU];
    const int64_t *split = profiles->cpu_split_ns;
    perfc_text_line (
        out, "CPU profile  %s: %s managed, %s GC, %s JIT, %s native; %s samples, %s dropped",
        perfc_duration (ns).text, perfc_percentage (split[PERFC_WORK_MANAGED], ns).text,
        perfc_percentage (split[PERFC_WORK_GC], ns).text, perfc_percentage (split[PERFC_WORK_JIT], ns).text,
        perfc_percentage (split[PERFC_WORK_NATIVE], ns).text,
        perfc_count (perfc_stacks_total (cpu->stacks).count).text, perfc_count (cpu->dropped.count).text);
    g_autoptr (GArray) methods = perfc_rank_program_methods (profiles, PERFC_PROFILE_CPU);
    for (guint i = 0; i < MIN (methods->len, N_SHOWN); i++) {
        const PerfcProgramMethod *method = &g_array_index (methods, PerfcProgramMethod, i);
        g_autofree char *description = perfc_program_method_describe (method);
        perfc_text_line (out, "  %6s  %s", perfc_percentage (method->weight, ns).text, description);
    }
}

static void
append_types (GString *out, const GArray *types, const PerfcProfile *profile)
{
    int64_t bytes = 0, count = 0;
    for (guint i = 0; i < types->len; i++) {
        bytes = perfc_sum (bytes, perfc_rows_at (types, i)->values[PERFC_ALLOCATION_BYTES]);
        count = perfc_sum (count, perfc_rows_at (types, i)->values[PERFC_ALLOCATION_COUNT]);
    }
    perfc_text_line (out, "Objects      %s%s of %s types, %s; the stacks of %s dropped",
                     profile->settings.types_estimated ? "about " : "", perfc_count (count).text,
                     perfc_count (types->len).text, perfc_bytes (bytes).text,
                     perfc_bytes (profile->dropped.weight).text);
    for (guint i = 0; i < MIN (types->len, N_SHOWN); i++) {
        const PerfcRow *row = perfc_rows_at (types, i);
        perfc_text_line (out, "  %6s  %s", perfc_percentage (row->values[PERFC_ALLOCATION_BYTES], bytes).text,
                         row->name);
    }
}

static void
append_top_sites (GString *out, const PerfcProfiles *profiles, PerfcProfileKind kind)
{
    const PerfcProfileKindInfo *info = &perfc_profile_kinds[kind];
    const GArray *stacks = profiles->kinds[kind].stacks;
    int64_t total = perfc_stacks_total (stacks).weight;
    perfc_text_line (out, "%-12s %s, in all threads: %s", info->summary_label, info->title,
                     perfc_label (total, info->unit).text);
    g_autoptr (GArray) sites = perfc_sites_rank (profiles, stacks, nullptr);
    for (guint i = 0; i < MIN (sites->len, N_SHOWN); i++) {
        const PerfcRow *site = perfc_rows_at (sites, i);
        perfc_text_line (out, "  %6s  %s", perfc_percentage (site->values[0], total).text, site->name);
    }
}

static void
append_calls (GString *out, const PerfcSnapshot *snapshot)
{
    const GArray *methods = snapshot->tables[PERFC_TABLE_CALLS];
    const int64_t *metrics = snapshot->metrics;
    perfc_text_line (out,
                     "Calls        %s of %s methods, %s of them to native code; traced methods are not inlined",
                     perfc_count (metrics[PERFC_METRIC_CALLS_COUNT]).text, perfc_count (methods->len).text,
                     perfc_count (metrics[PERFC_METRIC_INTEROP_NATIVE_CALLS]).text);
    for (guint i = 0; i < MIN (methods->len, N_SHOWN); i++) {
        const PerfcRow *row = perfc_rows_at (methods, i);
        perfc_text_line (
            out, "  %6s  %s",
            perfc_percentage (row->values[PERFC_CALLS_COUNT], metrics[PERFC_METRIC_CALLS_COUNT]).text,
            row->name);
    }
    const GArray *assemblies = snapshot->tables[PERFC_TABLE_UNINSTRUMENTED];
    for (guint i = 0; i < MIN (assemblies->len, N_SHOWN); i++) {
        const char *origin = perfc_rows_at (assemblies, i)->name;
        if (strstr (origin, "interpreter)"))
            perfc_text_line (out, "  NOT COUNTED: some methods %s; start Mono with --interp=-inline", origin);
        else
            perfc_text_line (out, "  NOT COUNTED: the AOT code of %s; start Mono with -O=-aot", origin);
    }
}

void
perfc_overview_append (GString *out, const PerfcSnapshot *snapshot)
{
    const PerfcProfile *kinds = snapshot->profiles.kinds;
    if (kinds[PERFC_PROFILE_CPU].is_recorded)
        append_cpu (out, &snapshot->profiles);
    if (kinds[PERFC_PROFILE_CALLS].is_recorded)
        append_calls (out, snapshot);
    if (kinds[PERFC_PROFILE_ALLOC].is_recorded)
        append_types (out, snapshot->tables[PERFC_TABLE_ALLOCATION_TYPES], &kinds[PERFC_PROFILE_ALLOC]);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        if (perfc_profile_kinds[kind].summary_label && kinds[kind].stacks->len > 0)
            append_top_sites (out, &snapshot->profiles, kind);
}
