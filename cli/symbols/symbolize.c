#include "cli/symbols/symbolize.h"

#include <string.h>

#include "cli/analysis/stack-merger.h"
#include "cli/symbols/resolver.h"

typedef struct {
    const char *name;                  /* of the location's frame; null if no stack has the location */
    const PerfcResolution *resolution; /* null if the frame keeps its name */
    guint frame_number;                /* its index among the new frames, plus one */
} LocationState;

typedef struct {
    PerfcProfiles *profiles;
    bool adds_lines;
    PerfcResolver *resolver;
    LocationState *states;
    GPtrArray *frames; /* the new ones */
    GHashTable *frame_numbers;
} Symbolizer;

/* The module names native code by its dynamic symbols alone, and does not demangle them. */
static bool
lacks_native_name (const char *name)
{
    return name[0] == '[' || g_str_has_prefix (name, "_Z");
}

/* For @stack at location @index, which may be unknown. */
static void
add_queries (Symbolizer *self, const PerfcStack *stack, int64_t index)
{
    const PerfcLocations *locations = &self->profiles->locations;
    for (guint level = 0; perfc_is_known (index) && !self->states[index].name; level++) {
        const PerfcLocation *node = perfc_locations_get_node (locations, index);
        const char *name = self->states[index].name = self->profiles->frames->pdata[stack->frames[level]];
        if (perfc_is_known (node->module_index) &&
            (self->adds_lines || (node->token == 0 && lacks_native_name (name))) &&
            !g_hash_table_contains (locations->lines, name))
            self->states[index].resolution = perfc_resolver_add_query (
                self->resolver, &g_array_index (locations->modules, PerfcModule, node->module_index),
                (int32_t) node->token, (int32_t) node->offset, name);
        index = node->caller_index;
    }
}

static void
add_profile_queries (Symbolizer *self, const PerfcProfile *profile)
{
    for (guint i = 0; i < profile->stacks->len; i++) {
        const PerfcStack *stack = perfc_stacks_at (profile->stacks, i);
        for (guint part = 0; part < stack->part_count; part++)
            add_queries (self, stack, stack->parts[part].location_index);
    }
    for (guint i = 0; i < profile->events->len; i++) {
        const PerfcProfileEvent *event = perfc_profile_get_event (profile, i);
        add_queries (self, perfc_stacks_at (profile->stacks, (guint) event->stack_index),
                     event->location_index);
    }
}

static guint
intern_frame (Symbolizer *self, const char *name)
{
    guint number = GPOINTER_TO_UINT (g_hash_table_lookup (self->frame_numbers, name));
    if (number == 0) {
        char *copy = g_strdup (name);
        g_ptr_array_add (self->frames, copy);
        g_hash_table_insert (self->frame_numbers, copy, GUINT_TO_POINTER (number = self->frames->len));
    }
    return number - 1;
}

static guint
intern_location_frame (Symbolizer *self, LocationState *state)
{
    if (state->frame_number > 0)
        return state->frame_number - 1;
    const PerfcResolution *found = state->resolution;
    const char *name = state->name, *image = strchr (name, '[');
    g_autofree char *native_name = found && found->function && image && lacks_native_name (name)
                                       ? g_strconcat (found->function, " ", image, nullptr)
                                       : nullptr;
    if (native_name)
        name = native_name;
    if (found && found->file)
        name = perfc_locations_add_line (&self->profiles->locations, name, found->file, found->line);
    state->frame_number = intern_frame (self, name) + 1;
    return state->frame_number - 1;
}

/* Fills @frames with the new frames of @stack at @location_index, which may be unknown. */
static const GArray *
translate_frames (Symbolizer *self, const PerfcStack *stack, int64_t location_index, GArray *frames)
{
    g_array_set_size (frames, stack->depth);
    for (guint level = 0; level < stack->depth; level++) {
        if (!perfc_is_known (location_index)) {
            g_array_index (frames, guint, level) =
                intern_frame (self, self->profiles->frames->pdata[stack->frames[level]]);
            continue;
        }
        g_array_index (frames, guint, level) = intern_location_frame (self, &self->states[location_index]);
        location_index = perfc_locations_get_node (&self->profiles->locations, location_index)->caller_index;
    }
    return frames;
}

static void
rebuild_stacks (Symbolizer *self, PerfcProfile *profile)
{
    g_auto (PerfcStackMerger) merger = perfc_stack_merger_create ();
    g_autoptr (GArray) frames = g_array_new (FALSE, FALSE, sizeof (guint));
    for (guint i = 0; i < profile->stacks->len; i++) {
        const PerfcStack *stack = perfc_stacks_at (profile->stacks, i);
        PerfcAmount rest = perfc_stack_get_unlocated_amount (stack);
        for (const PerfcStackPart *part = stack->parts; part < stack->parts + stack->part_count; part++) {
            guint index = perfc_stack_merger_add (&merger, stack->type,
                                                  translate_frames (self, stack, part->location_index, frames),
                                                  part->amount);
            perfc_stack_append_part (&g_array_index (merger.stacks, PerfcStack, index), *part);
        }
        if (rest.weight > 0 || rest.count > 0)
            perfc_stack_merger_add (&merger, stack->type, translate_frames (self, stack, PERFC_UNKNOWN, frames),
                                    rest);
    }
    for (guint i = 0; i < profile->events->len; i++) {
        PerfcProfileEvent *event = perfc_profile_get_event (profile, i);
        const PerfcStack *stack = perfc_stacks_at (profile->stacks, (guint) event->stack_index);
        event->stack_index = perfc_stack_merger_add (
            &merger, stack->type, translate_frames (self, stack, event->location_index, frames),
            (PerfcAmount){});
    }
    g_array_unref (profile->stacks);
    profile->stacks = g_array_ref (merger.stacks);
}

static void
rebuild_profiles (Symbolizer *self)
{
    g_autoptr (GHashTable) frame_numbers = g_hash_table_new (g_str_hash, g_str_equal);
    self->frame_numbers = frame_numbers;
    self->frames = g_ptr_array_new_with_free_func (g_free);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        rebuild_stacks (self, &self->profiles->kinds[kind]);
    g_ptr_array_unref (self->profiles->frames);
    self->profiles->frames = self->frames;
    perfc_profiles_settle (self->profiles);
}

static Symbolizer
query_process (PerfcResolver *resolver, PerfcSnapshot *snapshot, bool adds_lines)
{
    PerfcProfiles *profiles = &snapshot->profiles;
    Symbolizer self = { profiles, adds_lines, resolver,
                        g_new0 (LocationState, profiles->locations.nodes->len) };
    perfc_resolver_set_process (resolver,
                                snapshot->process.state == PERFC_STATE_RUNNING ? snapshot->process.pid : 0);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++)
        add_profile_queries (&self, &profiles->kinds[kind]);
    return self;
}

static bool
has_results (const Symbolizer *self)
{
    for (guint i = 0; i < self->profiles->locations.nodes->len; i++) {
        const PerfcResolution *resolution = self->states[i].resolution;
        if (resolution && (resolution->function || resolution->file))
            return true;
    }
    return false;
}

/* The processes share one resolver, so that each helper starts once and reads each symbol file once. */
void
perfc_symbolize_snapshot (PerfcSnapshot *snapshot, bool adds_lines)
{
    guint process_count = snapshot->others->len + 1;
    g_autoptr (PerfcResolver) resolver = perfc_resolver_new (adds_lines);
    g_autofree Symbolizer *symbolizers = g_new (Symbolizer, process_count);
    for (guint i = 0; i < process_count; i++)
        symbolizers[i] = query_process (resolver, perfc_snapshot_get_process (snapshot, i), adds_lines);
    perfc_resolver_run (resolver);
    for (guint i = 0; i < process_count; i++) {
        if (has_results (&symbolizers[i]))
            rebuild_profiles (&symbolizers[i]);
        g_free (symbolizers[i].states);
    }
}
