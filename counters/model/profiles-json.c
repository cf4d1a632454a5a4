#include "counters/model/members.h"
#include "counters/model/profile-events.h"

static const char *const split_keys[PERFC_N_WORKS] = { "managed_ns", "gc_ns", "jit_ns", "native_ns" };

/* clang-format off */
#define MEMBER(type, name) { #name, PERFC_MEMBER_##type, offsetof (PerfcProfileSettings, name), sizeof (int64_t) }

static const PerfcMember settings_members[] = {
    MEMBER (FIGURE, hz), MEMBER (FIGURE, start_ns), MEMBER (FIGURE, end_ns), MEMBER (FLAG, types_estimated), { nullptr },
};
/* clang-format on */

/* "dropped_ns" and "dropped_samples", for example. */
typedef struct {
    char weight[32];
    char count[32];
} DroppedKeys;

static PerfcAmountKeys
format_dropped_keys (DroppedKeys *buffer, PerfcAmountKeys keys)
{
    g_snprintf (buffer->weight, sizeof buffer->weight, "dropped_%s", keys.weight);
    g_snprintf (buffer->count, sizeof buffer->count, "dropped_%s", keys.count);
    return (PerfcAmountKeys){ buffer->weight, buffer->count };
}

void
perfc_amount_to_json (json_t *object, PerfcAmountKeys keys, PerfcAmount amount)
{
    json_object_set_new_nocheck (object, keys.weight, perfc_figure_to_json (amount.weight));
    json_object_set_new_nocheck (object, keys.count, perfc_figure_to_json (amount.count));
}

bool
perfc_amount_from_json (const json_t *object, PerfcAmountKeys keys, PerfcAmount *amount)
{
    return perfc_figure_from_json (json_object_get (object, keys.weight), &amount->weight) &&
           perfc_figure_from_json (json_object_get (object, keys.count), &amount->count);
}

/* Three values for each part, in one list: its location, weight and count. */
static json_t *
convert_parts_to_json (const PerfcStack *stack)
{
    json_t *list = json_array ();
    for (const PerfcStackPart *part = stack->parts; part < stack->parts + stack->part_count; part++) {
        json_array_append_new (list, json_integer (part->location_index));
        json_array_append_new (list, json_integer (part->amount.weight));
        json_array_append_new (list, json_integer (part->amount.count));
    }
    return list;
}

/* The stacks share one value for each index, from @indexes: there may be a million frames. */
static json_t *
convert_stacks_to_json (const GArray *stacks, PerfcAmountKeys keys, const json_t *indexes)
{
    json_t *list = json_array ();
    for (guint i = 0; i < stacks->len; i++) {
        const PerfcStack *stack = perfc_stacks_at (stacks, i);
        json_t *frames = json_array ();
        for (guint level = 0; level < stack->depth; level++)
            json_array_append (frames, json_array_get (indexes, stack->frames[level]));
        json_t *object = json_object ();
        if (stack->type)
            json_object_set_new (object, "type", json_string (stack->type));
        json_object_set_new (object, "frames", frames);
        perfc_amount_to_json (object, keys, stack->amount);
        if (stack->part_count > 0)
            json_object_set_new (object, "by_location", convert_parts_to_json (stack));
        json_array_append_new (list, object);
    }
    return list;
}

/* A kind that shares its key with a table always has an object. Any other is null unless it was recorded. */
static void
write_profile (const PerfcProfile *profile, const PerfcProfileKindInfo *info, json_t *report,
               const json_t *indexes)
{
    if (!json_object_get (report, info->report_key))
        json_object_set_new (report, info->report_key, profile->is_recorded ? json_object () : json_null ());
    json_t *object = json_object_get (report, info->report_key);
    if (json_is_null (object))
        return;
    if (profile->is_recorded) {
        json_object_update_new (object, perfc_members_to_json (settings_members, &profile->settings));
        perfc_amount_to_json (object, info->keys, perfc_stacks_total (profile->stacks));
    }
    perfc_amount_to_json (object, format_dropped_keys (&(DroppedKeys){}, info->keys), profile->dropped);
    json_object_set_new (object, "stacks", convert_stacks_to_json (profile->stacks, info->keys, indexes));
    if (profile->is_recorded)
        perfc_profile_events_to_json (profile, (PerfcProfileKind) (info - perfc_profile_kinds), object);
}

void
perfc_profiles_to_json (const PerfcProfiles *self, json_t *report)
{
    json_t *frames = json_array (), *indexes = json_array ();
    for (guint i = 0; i < self->frames->len; i++) {
        json_array_append_new (frames, json_string (self->frames->pdata[i]));
        json_array_append_new (indexes, json_integer (i));
    }
    json_object_set_new (report, "frames", frames);
    perfc_locations_to_json (&self->locations, self->frames, report);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        write_profile (&self->kinds[kind], &perfc_profile_kinds[kind], report, indexes);
    json_decref (indexes);

    if (!self->kinds[PERFC_PROFILE_CPU].is_recorded)
        return;
    json_t *cpu = json_object_get (report, "cpu"), *split = json_object ();
    for (PerfcWork work = 0; work < PERFC_N_WORKS; work++)
        json_object_set_new (split, split_keys[work], json_integer (self->cpu_split_ns[work]));
    json_object_set_new (cpu, "split", split);
    json_object_set_new (cpu, "tick_hz", perfc_figure_to_json (self->tick_hz));
}

static bool
is_absent_or (const json_t *value, json_type type)
{
    return !value || json_is_null (value) || json_typeof (value) == type;
}

static bool
read_frames (PerfcProfiles *self, const json_t *list)
{
    for (size_t i = 0; i < json_array_size (list); i++) {
        const char *name = json_string_value (json_array_get (list, i));
        if (!name)
            return false;
        g_ptr_array_add (self->frames, g_strdup (name));
    }
    return is_absent_or (list, JSON_ARRAY);
}

static bool
read_parts (const PerfcLocations *locations, PerfcStack *stack, const json_t *list)
{
    for (size_t i = 0; i < json_array_size (list); i += 3) {
        int64_t location_index;
        PerfcAmount amount;
        if (!perfc_figure_from_json (json_array_get (list, i), &location_index) ||
            !perfc_figure_from_json (json_array_get (list, i + 1), &amount.weight) ||
            !perfc_figure_from_json (json_array_get (list, i + 2), &amount.count) ||
            !perfc_locations_has_depth (locations, location_index, stack->depth))
            return false;
        perfc_stack_append_part (stack, (PerfcStackPart){ amount, location_index });
    }
    return stack->part_count == 0 || perfc_amount_is_known (perfc_stack_get_unlocated_amount (stack));
}

static bool
read_stack (PerfcProfiles *self, PerfcProfileKind kind, const json_t *object)
{
    const PerfcProfileKindInfo *info = &perfc_profile_kinds[kind];
    const json_t *frames = json_object_get (object, "frames");
    const char *type = info->type_prefix ? json_string_value (json_object_get (object, "type")) : nullptr;
    PerfcAmount amount;
    if (json_array_size (frames) == 0 || (info->type_prefix && !type) ||
        !perfc_amount_from_json (object, info->keys, &amount))
        return false;
    PerfcStack *stack =
        perfc_stacks_append (self->kinds[kind].stacks, type, (guint) json_array_size (frames), amount);
    for (guint level = 0; level < stack->depth; level++) {
        int64_t frame;
        if (!perfc_figure_from_json (json_array_get (frames, level), &frame) || frame < 0 ||
            frame >= self->frames->len)
            return false;
        stack->frames[level] = (guint) frame;
    }
    return read_parts (&self->locations, stack, json_object_get (object, "by_location"));
}

static bool
are_event_locations_valid (const PerfcProfile *profile, const PerfcLocations *locations)
{
    for (guint i = 0; i < profile->events->len; i++) {
        const PerfcProfileEvent *event = perfc_profile_get_event (profile, i);
        if (perfc_is_known (event->location_index) &&
            ((uint64_t) event->stack_index >= profile->stacks->len ||
             !perfc_locations_has_depth (locations, event->location_index,
                                         perfc_stacks_at (profile->stacks, (guint) event->stack_index)->depth)))
            return false;
    }
    return true;
}

static bool
read_profile (PerfcProfiles *self, PerfcProfileKind kind, const json_t *object)
{
    PerfcProfile *profile = &self->kinds[kind];
    const json_t *list = json_object_get (object, "stacks");
    for (size_t i = 0; i < json_array_size (list); i++)
        if (!read_stack (self, kind, json_array_get (list, i)))
            return false;
    PerfcAmountKeys dropped_keys = format_dropped_keys (&(DroppedKeys){}, perfc_profile_kinds[kind].keys);
    bool valid = is_absent_or (object, JSON_OBJECT) && is_absent_or (list, JSON_ARRAY) &&
                 perfc_amount_from_json (object, dropped_keys, &profile->dropped) &&
                 perfc_profile_events_from_json (profile, kind, object) &&
                 are_event_locations_valid (profile, &self->locations);
    profile->is_recorded = profile->stacks->len > 0 || perfc_is_known (profile->dropped.weight) ||
                           perfc_is_known (profile->dropped.count);
    return valid &&
           !(profile->is_recorded && perfc_members_from_json (settings_members, object, &profile->settings));
}

static bool
read_cpu_details (PerfcProfiles *self, const json_t *cpu)
{
    for (PerfcWork work = 0; work < PERFC_N_WORKS; work++)
        if (!perfc_figure_from_json (json_object_get (json_object_get (cpu, "split"), split_keys[work]),
                                     &self->cpu_split_ns[work]))
            return false;
    return perfc_figure_from_json (json_object_get (cpu, "tick_hz"), &self->tick_hz);
}

const char *
perfc_profiles_from_json (PerfcProfiles *self, const json_t *report)
{
    if (!read_frames (self, json_object_get (report, "frames")))
        return "frames";
    const char *invalid_key = perfc_locations_from_json (&self->locations, report);
    if (invalid_key)
        return invalid_key;
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        if (!read_profile (self, kind, json_object_get (report, perfc_profile_kinds[kind].report_key)))
            return perfc_profile_kinds[kind].report_key;
    if (self->kinds[PERFC_PROFILE_CPU].is_recorded && !read_cpu_details (self, json_object_get (report, "cpu")))
        return "cpu";
    return perfc_profiles_settle (self) ? nullptr : "stacks";
}
