#include "counters/segment/store-reader.h"

#include "counters/base/file.h"
#include "counters/base/ordering.h"
#include "counters/model/table.h"
#include "counters/segment/event-reader.h"
#include "counters/segment/generation.h"

constexpr int MAX_ATTEMPTS = 10;

/* Stacks that differ only in IL offsets or module versions have the same names, and are merged. Each becomes a
 * part of the merged stack. */
typedef struct {
    const PerfcGeneration *source;
    PerfcProfiles *profiles;
    uint32_t *name_ids;        /* for each symbol, the first with its text */
    uint32_t *path_ids;        /* for each node, the first with its sequence of names */
    guint *frame_numbers;      /* for each name, its index among the frames plus one */
    int32_t *location_numbers; /* for each node, its index among the locations plus one */
    int32_t *module_numbers;   /* for each symbol, its index among the modules plus one */
} Reader;

/* Returns the value that @table has for the pair, which is @value if it had none. */
static uint32_t
intern_pair (GHashTable *table, uint64_t high, uint32_t low, uint32_t value)
{
    uint64_t key = high << 32 | low;
    void *known;
    if (g_hash_table_lookup_extended (table, &key, nullptr, &known))
        return GPOINTER_TO_UINT (known);
    g_hash_table_insert (table, g_memdup2 (&key, sizeof key), GUINT_TO_POINTER (value));
    return value;
}

static guint
hash_pair (const void *key)
{
    return (guint) perfc_scatter (*(const uint64_t *) key, 32);
}

static GHashTable *
create_pair_table (void)
{
    return g_hash_table_new_full (hash_pair, g_int64_equal, g_free, nullptr);
}

static void
merge_equal_names (Reader *self)
{
    const PerfcGeneration *source = self->source;
    g_autoptr (GHashTable) names = g_hash_table_new (g_str_hash, g_str_equal);
    for (uint32_t id = 0; id < source->symbol_count; id++) {
        void *text = (void *) perfc_generation_get_text (source, id), *first_id;
        if (!g_hash_table_lookup_extended (names, text, nullptr, &first_id))
            g_hash_table_insert (names, text, first_id = GUINT_TO_POINTER (id));
        self->name_ids[id] = GPOINTER_TO_UINT (first_id);
    }
    g_autoptr (GHashTable) paths = create_pair_table ();
    for (uint32_t id = 1; id < source->node_count; id++)
        self->path_ids[id] = intern_pair (paths, self->path_ids[source->nodes[id].parent_id],
                                          self->name_ids[source->nodes[id].frame.method_id], id);
}

static guint
get_frame_index (Reader *self, uint32_t symbol_id)
{
    guint *number = &self->frame_numbers[self->name_ids[symbol_id]];
    if (*number == 0) {
        g_ptr_array_add (self->profiles->frames,
                         g_utf8_make_valid (perfc_generation_get_text (self->source, symbol_id), -1));
        *number = self->profiles->frames->len;
    }
    return *number - 1;
}

static int32_t
get_module_index (Reader *self, uint32_t symbol_id)
{
    GArray *modules = self->profiles->locations.modules;
    if (self->module_numbers[symbol_id] == 0) {
        PerfcModule module = perfc_module_decode (perfc_generation_get_text (self->source, symbol_id));
        self->module_numbers[symbol_id] = (int32_t) g_array_append_val (modules, module)->len;
    }
    return self->module_numbers[symbol_id] - 1;
}

static int64_t
convert_number_to_index (int32_t number)
{
    return number > 0 ? number - 1 : PERFC_UNKNOWN;
}

/* Adds the locations of the stack's frames, callers first, unless they exist. */
static int64_t
get_location_index (Reader *self, uint32_t stack_id)
{
    const PerfcStoredNode *nodes = self->source->nodes;
    uint32_t missing_ids[PERFC_MAX_STORED_DEPTH];
    int missing_count = 0;
    for (uint32_t id = stack_id; id != PERFC_EMPTY_STACK && self->location_numbers[id] == 0;
         id = nodes[id].parent_id)
        missing_ids[missing_count++] = id;
    while (missing_count-- > 0) {
        const PerfcStoredNode *node = &nodes[missing_ids[missing_count]];
        const PerfcStoredSymbol *symbol = &self->source->symbols[node->frame.method_id];
        PerfcLocation location = { convert_number_to_index (self->location_numbers[node->parent_id]),
                                   PERFC_UNKNOWN };
        if (symbol->module_id >= PERFC_N_FIXED_SYMBOLS && symbol->token <= INT32_MAX &&
            node->frame.il_offset >= 0)
            location = (PerfcLocation){ location.caller_index, get_module_index (self, symbol->module_id),
                                        symbol->token, node->frame.il_offset };
        self->location_numbers[missing_ids[missing_count]] =
            (int32_t) g_array_append_val (self->profiles->locations.nodes, location)->len;
    }
    return convert_number_to_index (self->location_numbers[stack_id]);
}

static const char *
get_type_name (const Reader *self, const PerfcStoredStack *row)
{
    return perfc_generation_get_text (self->source,
                                      row->type_id == PERFC_SYMBOL_NONE ? PERFC_SYMBOL_OTHER : row->type_id);
}

/* Returns the index of the row's stack in its profile. */
static guint
read_stack (Reader *self, const PerfcStoredStack *row, GHashTable *stack_indexes)
{
    const PerfcStoredNode *nodes = self->source->nodes;
    PerfcProfile *profile = &self->profiles->kinds[row->kind];
    guint depth = 0;
    bool is_incomplete = false;
    for (uint32_t id = row->stack_id; id != PERFC_EMPTY_STACK; id = nodes[id].parent_id, depth++)
        is_incomplete |= perfc_symbol_is_dropped (nodes[id].frame.method_id);
    if (is_incomplete)
        profile->dropped = perfc_amount_sum (profile->dropped, row->amount);
    if (row->kind == PERFC_PROFILE_CPU) {
        int64_t *part =
            &self->profiles->cpu_split_ns[self->source->symbols[nodes[row->stack_id].frame.method_id].work];
        *part = perfc_sum (*part, row->amount.weight);
    }

    guint index =
        intern_pair (stack_indexes, (uint64_t) row->kind * PERFC_STORE_SYMBOLS + self->name_ids[row->type_id],
                     self->path_ids[row->stack_id], profile->stacks->len);
    if (index == profile->stacks->len) {
        const char *type = perfc_profile_kinds[row->kind].type_prefix ? get_type_name (self, row) : nullptr;
        guint *frame = perfc_stacks_append (profile->stacks, type, depth, (PerfcAmount){})->frames;
        for (uint32_t id = row->stack_id; id != PERFC_EMPTY_STACK; id = nodes[id].parent_id)
            *frame++ = get_frame_index (self, nodes[id].frame.method_id);
    }
    PerfcStack *stack = &g_array_index (profile->stacks, PerfcStack, index);
    stack->amount = perfc_amount_sum (stack->amount, row->amount);
    if (row->amount.weight > 0)
        perfc_stack_append_part (stack,
                                 (PerfcStackPart){ row->amount, get_location_index (self, row->stack_id) });
    return index;
}

static void
read_event (Reader *self, const PerfcEvent *event, GHashTable *stack_indexes)
{
    PerfcProfileEvent result = {
        event->time_ns,
        event->thread_id,
        read_stack (self, &(PerfcStoredStack){ event->kind, event->stack_id, event->type_id }, stack_indexes),
        event->amount,
        self->source->symbols[self->source->nodes[event->stack_id].frame.method_id].work,
        get_location_index (self, event->stack_id)
    };
    g_array_append_val (self->profiles->kinds[event->kind].events, result);
}

static bool
read_allocation_types (const Reader *self, GArray *types)
{
    const PerfcGeneration *source = self->source;
    bool is_estimated = self->profiles->kinds[PERFC_PROFILE_ALLOC].settings.types_estimated, valid = true;
    g_autoptr (GHashTable) indexes = create_pair_table ();
    for (const PerfcStoredStack *row = source->rows; row < source->rows + source->row_count; row++) {
        if (row->kind != PERFC_PROFILE_ALLOC || row->amount.weight == 0 ||
            (row->stack_id != PERFC_EMPTY_STACK) != is_estimated)
            continue;
        guint index =
            intern_pair (indexes, 0, self->name_ids[MAX (row->type_id, PERFC_SYMBOL_OTHER)], types->len);
        if (index == types->len)
            perfc_rows_append (types, get_type_name (self, row), "");
        int64_t *values = perfc_rows_at (types, index)->values;
        PerfcAmount sum = perfc_amount_sum (
            (PerfcAmount){ values[PERFC_ALLOCATION_BYTES], values[PERFC_ALLOCATION_COUNT] }, row->amount);
        values[PERFC_ALLOCATION_BYTES] = sum.weight;
        values[PERFC_ALLOCATION_COUNT] = sum.count;
        valid = valid && perfc_amount_is_known (sum);
    }
    perfc_rows_rank (types);
    return valid;
}

static int64_t
read_positive (const int64_t *stored)
{
    int64_t value = perfc_observe (stored);
    return value > 0 ? value : PERFC_UNKNOWN;
}

static void
read_settings (const PerfcStore *store, PerfcProfiles *profiles)
{
    profiles->tick_hz = read_positive (&store->tick_hz);
    for (PerfcProfileKind kind = 0; kind < PERFC_N_PROFILE_KINDS; kind++) {
        const PerfcProfileSettings *stored = &store->settings[kind];
        PerfcProfile *profile = &profiles->kinds[kind];
        int64_t start_ns = read_positive (&stored->start_ns);
        profile->is_recorded = perfc_is_known (start_ns);
        if (!profile->is_recorded)
            continue;
        profile->settings =
            (PerfcProfileSettings){ read_positive (&stored->hz), start_ns, read_positive (&stored->end_ns),
                                    perfc_load (&stored->types_estimated) != 0 };
        profile->dropped = (PerfcAmount){ 0, 0 };
    }
}

static bool
read_generation (const PerfcGeneration *source, const GArray *events, PerfcProfiles *profiles,
                 GArray *allocation_types)
{
    g_autofree uint32_t *name_ids = g_new0 (uint32_t, (size_t) source->symbol_count);
    g_autofree uint32_t *path_ids = g_new0 (uint32_t, (size_t) source->node_count);
    g_autofree guint *frame_numbers = g_new0 (guint, (size_t) source->symbol_count);
    g_autofree int32_t *location_numbers = g_new0 (int32_t, (size_t) source->node_count);
    g_autofree int32_t *module_numbers = g_new0 (int32_t, (size_t) source->symbol_count);
    Reader reader = { source, profiles, name_ids, path_ids, frame_numbers, location_numbers, module_numbers };
    merge_equal_names (&reader);
    g_autoptr (GHashTable) stack_indexes = create_pair_table ();
    for (const PerfcStoredStack *row = source->rows; row < source->rows + source->row_count; row++)
        if (row->stack_id != PERFC_EMPTY_STACK && row->amount.weight > 0 &&
            profiles->kinds[row->kind].is_recorded)
            read_stack (&reader, row, stack_indexes);
    for (guint i = 0; i < events->len; i++)
        read_event (&reader, &g_array_index (events, PerfcEvent, i), stack_indexes);
    return read_allocation_types (&reader, allocation_types) && perfc_profiles_settle (profiles);
}

bool
perfc_store_read_profiles (const PerfcStore *store, PerfcProfiles *profiles, GArray *allocation_types,
                           GError **error)
{
    g_auto (PerfcEventCopy) copy = perfc_event_copy_create (store);
    g_autofree PerfcGeneration *source = nullptr;
    for (int attempt = 0; !source && attempt < MAX_ATTEMPTS; attempt++) {
        uint64_t number = perfc_observe (&store->generation_number);
        if (number == 0)
            return true;
        source = perfc_generation_copy (store, number);
    }
    read_settings (store, profiles);
    if (source)
        perfc_event_copy_resolve (&copy, store, source, profiles);
    return (source && read_generation (source, copy.events, profiles, allocation_types)) ||
           perfc_fail (error, PERFC_ERROR_CORRUPT,
                       "the segment is corrupt: its stack store has an invalid value");
}
