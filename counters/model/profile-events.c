#include "counters/model/profile-events.h"

#include "counters/model/columns.h"
#include "counters/model/members.h"

typedef struct {
    PerfcColumn list[8];
} Columns;

static Columns
list_columns (PerfcProfileKind kind)
{
    return (Columns){ {
        { "time_ns", offsetof (PerfcProfileEvent, time_ns) },
        { "thread_id", offsetof (PerfcProfileEvent, thread_id) },
        { "stack", offsetof (PerfcProfileEvent, stack_index) },
        { "location", offsetof (PerfcProfileEvent, location_index) },
        { perfc_profile_kinds[kind].keys.weight, offsetof (PerfcProfileEvent, amount.weight) },
        { perfc_profile_kinds[kind].keys.count, offsetof (PerfcProfileEvent, amount.count) },
        { kind == PERFC_PROFILE_CPU ? "work" : nullptr, offsetof (PerfcProfileEvent, work) },
    } };
}

void
perfc_profile_events_to_json (const PerfcProfile *self, PerfcProfileKind kind, json_t *object)
{
    Columns columns = list_columns (kind);
    json_object_set_new (object, "events_since_ns", perfc_figure_to_json (self->events_since_ns));
    json_object_set_new (object, "events", perfc_columns_to_json (columns.list, self->events));
}

bool
perfc_profile_events_from_json (PerfcProfile *self, PerfcProfileKind kind, const json_t *object)
{
    Columns columns = list_columns (kind);
    return perfc_figure_from_json (json_object_get (object, "events_since_ns"), &self->events_since_ns) &&
           perfc_columns_from_json (columns.list, json_object_get (object, "events"), self->events);
}
