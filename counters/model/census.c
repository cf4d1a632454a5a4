#include "counters/model/census.h"

#include <string.h>

#include "counters/base/ordering.h"
#include "counters/model/members.h"

static const PerfcAmountKeys live_keys = { "bytes", "count" },
                             previous_keys = { "previous_bytes", "previous_count" },
                             first_keys = { "first_bytes", "first_count" };

/* clang-format off */
#define FIGURE(name) { #name, PERFC_MEMBER_FIGURE, offsetof (PerfcCensusHead, name), sizeof (int64_t) }

static const PerfcMember head_members[] = {
    FIGURE (number), FIGURE (start_unix_ns), FIGURE (previous_unix_ns), FIGURE (pause_ns), { nullptr },
};
/* clang-format on */

static void
clear_type (void *type)
{
    g_free (((PerfcCensusType *) type)->name);
}

void
perfc_census_init (PerfcCensus *self)
{
    *self = (PerfcCensus){ .types = g_array_new (FALSE, FALSE, sizeof (PerfcCensusType)) };
    g_array_set_clear_func (self->types, clear_type);
}

void
perfc_census_clear (PerfcCensus *self)
{
    g_array_unref (self->types);
}

PerfcAmount
perfc_census_total (const PerfcCensus *self, size_t member)
{
    PerfcAmount total = { 0, 0 };
    for (guint i = 0; i < self->types->len; i++)
        total = perfc_amount_sum (
            total, G_STRUCT_MEMBER (PerfcAmount, &g_array_index (self->types, PerfcCensusType, i), member));
    return total;
}

static int
compare_sizes_descending (const void *first, const void *second)
{
    const PerfcCensusType *a = first, *b = second;
    return a->live.weight == b->live.weight  ? strcmp (a->name, b->name)
           : a->live.weight < b->live.weight ? 1
                                             : -1;
}

static bool
sort_and_validate (PerfcCensus *self)
{
    g_array_sort (self->types, compare_sizes_descending);
    bool has_past = perfc_amount_is_known (perfc_census_total (self, offsetof (PerfcCensusType, previous))) &&
                    perfc_amount_is_known (perfc_census_total (self, offsetof (PerfcCensusType, first)));
    return self->head.number > 0 && (has_past || self->head.number == 1) &&
           perfc_amount_is_known (perfc_census_total (self, offsetof (PerfcCensusType, live)));
}

bool
perfc_census_read_stored (PerfcCensus *self, const PerfcStoredCensus *stored)
{
    const PerfcAmount unknown = { PERFC_UNKNOWN, PERFC_UNKNOWN };
    uint64_t sequence = perfc_observe (&stored->sequence);
    g_autofree PerfcStoredCensus *copy = g_new (PerfcStoredCensus, 1);
    perfc_sequence_copy (copy, stored, sizeof *copy);
    if (sequence == 0 || sequence % 2 != 0 || !perfc_sequence_holds (&stored->sequence, sequence))
        return true;
    self->head = copy->head;
    bool has_past = copy->head.number > 1;
    for (int64_t i = 0; i < MIN (copy->type_count, PERFC_CENSUS_TYPES); i++) {
        if (!copy->types[i].live.count && !copy->types[i].previous.count && !copy->types[i].first.count)
            continue;
        const char *name = copy->types[i].name;
        PerfcCensusType type = { g_utf8_make_valid (name, (gssize) strnlen (name, sizeof copy->types[i].name)),
                                 copy->types[i].live, has_past ? copy->types[i].previous : unknown,
                                 has_past ? copy->types[i].first : unknown, copy->types[i].retained_bytes };
        if (type.retained_bytes < 0)
            type.retained_bytes = PERFC_UNKNOWN;
        g_array_append_val (self->types, type);
    }
    return perfc_members_vet (head_members, &self->head) && sort_and_validate (self);
}

bool
perfc_stored_census_is_valid (const PerfcStoredCensus *stored)
{
    PerfcCensus census;
    perfc_census_init (&census);
    bool is_valid = perfc_census_read_stored (&census, stored) && census.head.number > 0;
    perfc_census_clear (&census);
    return is_valid;
}

json_t *
perfc_census_to_json (const PerfcCensus *self)
{
    if (self->head.number == 0)
        return json_null ();
    json_t *census = perfc_members_to_json (head_members, &self->head), *types = json_array ();
    perfc_amount_to_json (census, live_keys, perfc_census_total (self, offsetof (PerfcCensusType, live)));
    for (guint i = 0; i < self->types->len; i++) {
        const PerfcCensusType *type = &g_array_index (self->types, PerfcCensusType, i);
        json_t *object = json_object ();
        json_object_set_new (object, "type", json_string (type->name));
        perfc_amount_to_json (object, live_keys, type->live);
        json_object_set_new (object, "retained_bytes", perfc_figure_to_json (type->retained_bytes));
        perfc_amount_to_json (object, previous_keys, type->previous);
        perfc_amount_to_json (object, first_keys, type->first);
        json_array_append_new (types, object);
    }
    json_object_set_new (census, "types", types);
    return census;
}

bool
perfc_census_from_json (PerfcCensus *self, const json_t *census)
{
    if (!census || json_is_null (census))
        return true;
    const json_t *list = json_object_get (census, "types");
    for (size_t i = 0; i < json_array_size (list); i++) {
        const json_t *object = json_array_get (list, i);
        const char *name = json_string_value (json_object_get (object, "type"));
        PerfcCensusType type;
        if (!name || !perfc_amount_from_json (object, live_keys, &type.live) ||
            !perfc_amount_from_json (object, previous_keys, &type.previous) ||
            !perfc_amount_from_json (object, first_keys, &type.first) ||
            !perfc_figure_from_json (json_object_get (object, "retained_bytes"), &type.retained_bytes))
            return false;
        type.name = g_strdup (name);
        g_array_append_val (self->types, type);
    }
    return (!list || json_is_null (list) || json_is_array (list)) &&
           !perfc_members_from_json (head_members, census, &self->head) && sort_and_validate (self);
}
