/* The stacks that were captured during stalls. */
#include "cli/formats/text/process-sections.h"
#include "counters/base/text.h"
#include "counters/base/units.h"

static void
append_group (GString *out, const PerfcStallGroup *group)
{
    g_autofree char *others = group->thread_count > 1
                                  ? g_strdup_printf (" and %s more", perfc_count (group->thread_count - 1).text)
                                  : g_strdup ("");
    perfc_text_line (out, "  Thread %s%s%s%s%s", perfc_label (group->thread_id, PERFC_UNIT_ID).text,
                     *group->thread_name ? " " : "", group->thread_name, others,
                     group->is_owner ? ", holding the lock" : "");
    g_auto (GStrv) frames = g_strsplit (*group->stack ? group->stack : "(no stack; it was running)", "\n", -1);
    for (char **frame = frames; *frame; frame++)
        perfc_text_line (out, "    %s", *frame);
}

void
perfc_stalls_append (GString *out, const PerfcSnapshot *snapshot)
{
    for (PerfcStallKind kind = 0; kind < PERFC_N_STALL_KINDS; kind++) {
        const PerfcStallGroup *groups = snapshot->stalls[kind].groups;
        if (groups->thread_count <= 0)
            continue;
        g_autofree char *name = g_strdelimit (g_strdup (perfc_stall_kind_get_name (kind)), "_", ' ');
        g_string_append_printf (out, "\nStacks in the %s\n", name);
        for (int i = 0; i < PERFC_MAX_STALL_GROUPS && groups[i].thread_count > 0; i++)
            append_group (out, &groups[i]);
    }
}
