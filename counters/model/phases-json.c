#include "counters/model/members.h"
#include "counters/model/phases.h"

static const PerfcMember pass_members[] = {
    { "thread", PERFC_MEMBER_FIGURE, offsetof (PerfcPass, thread), sizeof (int64_t) },
    { "start_ns", PERFC_MEMBER_FIGURE, offsetof (PerfcPass, start_ns), sizeof (int64_t) },
    { "duration_ns", PERFC_MEMBER_FIGURE, offsetof (PerfcPass, duration_ns), sizeof (int64_t) },
    { nullptr },
};

/* clang-format off */
static const PerfcMember worst_pass_members[] = {
    { "index", PERFC_MEMBER_FIGURE, offsetof (PerfcWorstPass, index), sizeof (int64_t) },
    { "start_ns", PERFC_MEMBER_FIGURE, offsetof (PerfcWorstPass, start_ns), sizeof (int64_t) },
    { "wall_ns", PERFC_MEMBER_FIGURE, offsetof (PerfcWorstPass, gains), sizeof (int64_t) },
    { "thread_id", PERFC_MEMBER_FIGURE, offsetof (PerfcWorstPass, thread_id), sizeof (int64_t) },
    { "nested_complete", PERFC_MEMBER_FLAG, offsetof (PerfcWorstPass, is_nested_complete), sizeof (int64_t) },
    { nullptr },
};
/* clang-format on */

static const PerfcMember nested_members[] = {
    { "phase", PERFC_MEMBER_TEXT, offsetof (PerfcNestedPhase, name), PERFC_PHASE_NAME_SIZE },
    { "count", PERFC_MEMBER_FIGURE, offsetof (PerfcNestedPhase, count), sizeof (int64_t) },
    { "wall_ns", PERFC_MEMBER_FIGURE, offsetof (PerfcNestedPhase, wall_ns), sizeof (int64_t) },
    { nullptr },
};

static const char *const ranking_keys[PERFC_N_PASS_RANKINGS] = { "worst_passes", "most_allocating_passes" };

static const char *
key_of (int position)
{
    return perfc_metrics[perfc_phase_metrics[position].metric].name;
}

static json_t *
figures_to_json (const int64_t *figures)
{
    json_t *object = json_object ();
    for (int i = 0; i < PERFC_N_PHASE_METRICS; i++)
        json_object_set_new (object, key_of (i), perfc_figure_to_json (figures[i]));
    return object;
}

static json_t *
convert_worst_pass_to_json (const PerfcWorstPass *pass)
{
    json_t *object = perfc_members_to_json (worst_pass_members, pass), *nested = json_array ();
    for (int i = 0; i < PERFC_MAX_NESTED_PHASES && pass->nested[i].count > 0; i++)
        json_array_append_new (nested, perfc_members_to_json (nested_members, &pass->nested[i]));
    json_object_set_new (object, "nested", nested);
    json_object_set_new (object, "metrics", figures_to_json (pass->gains));
    return object;
}

static json_t *
convert_phase_to_json (const PerfcPhases *self, guint index)
{
    const PerfcPhase *phase = &g_array_index (self->totals, PerfcPhase, index);
    json_t *percentiles = json_object ();
    for (int i = 0; i < PERFC_N_PERCENTILES; i++)
        json_object_set_new (percentiles, perfc_phase_percentiles[i].name,
                             perfc_figure_to_json (phase->percentiles_ns[i]));
    json_t *object =
        json_pack ("{so so so so s[] s[]}", "count", perfc_figure_to_json (phase->count), "metrics",
                   figures_to_json (phase->totals), "worst", figures_to_json (phase->worst), "percentiles_ns",
                   percentiles, ranking_keys[0], ranking_keys[1]);
    for (guint i = 0; i < self->worst_passes->len; i++) {
        const PerfcWorstPass *pass = &g_array_index (self->worst_passes, PerfcWorstPass, i);
        if (pass->phase == index)
            json_array_append_new (json_object_get (object, ranking_keys[pass->ranking]),
                                   convert_worst_pass_to_json (pass));
    }
    return object;
}

void
perfc_phases_to_json (const PerfcPhases *self, json_t *report)
{
    json_t *phases = json_object (), *passes = json_array ();
    for (guint i = 0; i < self->totals->len; i++)
        json_object_set_new (phases, g_array_index (self->totals, PerfcPhase, i).name,
                             convert_phase_to_json (self, i));
    for (guint i = 0; i < self->passes->len; i++) {
        const PerfcPass *pass = &g_array_index (self->passes, PerfcPass, i);
        json_t *object = perfc_members_to_json (pass_members, pass);
        json_object_set_new (object, "phase",
                             json_string (g_array_index (self->totals, PerfcPhase, pass->phase).name));
        json_array_append_new (passes, object);
    }
    json_object_set_new (report, "phases", phases);
    json_object_set_new (report, "phase_passes", passes);
}

static bool
read_phase (const char *name, const json_t *object, PerfcPhase *phase)
{
    bool sound = json_is_object (object) &&
                 g_strlcpy (phase->name, name, sizeof phase->name) < sizeof phase->name &&
                 perfc_figure_from_json (json_object_get (object, "count"), &phase->count);
    for (int i = 0; sound && i < PERFC_N_PHASE_METRICS; i++)
        sound = perfc_figure_from_json (json_object_get (json_object_get (object, "metrics"), key_of (i)),
                                        &phase->totals[i]) &&
                perfc_figure_from_json (json_object_get (json_object_get (object, "worst"), key_of (i)),
                                        &phase->worst[i]);
    for (int i = 0; sound && i < PERFC_N_PERCENTILES; i++)
        sound = perfc_figure_from_json (
            json_object_get (json_object_get (object, "percentiles_ns"), perfc_phase_percentiles[i].name),
            &phase->percentiles_ns[i]);
    return sound;
}

static bool
read_worst_pass (const json_t *object, PerfcWorstPass *pass)
{
    const json_t *nested = json_object_get (object, "nested"), *metrics = json_object_get (object, "metrics");
    bool valid = !perfc_members_from_json (worst_pass_members, object, pass) &&
                 json_array_size (nested) <= PERFC_MAX_NESTED_PHASES;
    for (int i = 1; valid && i < PERFC_N_PHASE_METRICS; i++)
        valid = perfc_figure_from_json (json_object_get (metrics, key_of (i)), &pass->gains[i]);
    for (size_t i = 0; valid && i < json_array_size (nested); i++)
        valid = !perfc_members_from_json (nested_members, json_array_get (nested, i), &pass->nested[i]);
    return valid;
}

/* Of the phase that is about to be appended to the totals. */
static bool
read_worst_passes (PerfcPhases *self, const json_t *phase)
{
    for (PerfcPassRanking ranking = 0; ranking < PERFC_N_PASS_RANKINGS; ranking++) {
        const json_t *list = json_object_get (phase, ranking_keys[ranking]);
        for (size_t i = 0; i < json_array_size (list); i++) {
            PerfcWorstPass pass = { self->totals->len, ranking };
            if (i == PERFC_N_WORST_PASSES || !read_worst_pass (json_array_get (list, i), &pass))
                return false;
            g_array_append_val (self->worst_passes, pass);
        }
    }
    return true;
}

const char *
perfc_phases_from_json (PerfcPhases *self, const json_t *report)
{
    json_t *phases = json_object_get (report, "phases"), *passes = json_object_get (report, "phase_passes");
    for (void *at = json_object_iter (phases); at; at = json_object_iter_next (phases, at)) {
        PerfcPhase phase = { "" };
        if (self->totals->len == PERFC_MAX_PHASES ||
            !read_phase (json_object_iter_key (at), json_object_iter_value (at), &phase) ||
            !read_worst_passes (self, json_object_iter_value (at)))
            return "phases";
        g_array_append_val (self->totals, phase);
    }
    for (size_t i = 0; i < json_array_size (passes); i++) {
        const json_t *object = json_array_get (passes, i);
        const char *name = json_string_value (json_object_get (object, "phase"));
        const PerfcPhase *phase = name ? perfc_phases_find (self, name) : nullptr;
        PerfcPass pass;
        if (!phase || i == PERFC_N_PASSES || perfc_members_from_json (pass_members, object, &pass) ||
            (pass.thread | pass.start_ns | pass.duration_ns) < 0)
            return "phase_passes";
        pass.phase = phase - &g_array_index (self->totals, PerfcPhase, 0);
        g_array_append_val (self->passes, pass);
    }
    return perfc_phases_settle_worst_passes (self) ? nullptr : "worst_passes";
}
