#include "counters/model/selection.h"

#include "counters/model/members.h"

/* clang-format off */
#define MEMBER(name, type) { #name, PERFC_MEMBER_##type, offsetof (PerfcSelection, name), sizeof ((PerfcSelection){}).name }

static const PerfcMember members[] = {
    MEMBER (from_ns, FIGURE), MEMBER (to_ns, FIGURE), MEMBER (is_range, FLAG), MEMBER (thread, TEXT), MEMBER (phase, TEXT),
    MEMBER (pass_count, FIGURE), MEMBER (metrics_from_ns, FIGURE), MEMBER (metrics_to_ns, FIGURE), { nullptr },
};
/* clang-format on */

json_t *
perfc_selection_to_json (const PerfcSelection *self)
{
    if (!self->is_active)
        return json_null ();
    json_t *object = perfc_members_to_json (members, self);
    json_object_set_new (object, "whole_run", json_pack ("[ss]", "process", "phases"));
    return object;
}

bool
perfc_selection_from_json (PerfcSelection *self, const json_t *object)
{
    self->is_active = object && !json_is_null (object);
    return !self->is_active ||
           (!perfc_members_from_json (members, object, self) && self->from_ns >= 0 && self->to_ns >= 0);
}
