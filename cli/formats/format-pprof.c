/* pprof's format: a gzipped protocol buffer. */
#define ZLIB_CONST
#include <zlib.h>

#include "cli/formats/format.h"
#include "cli/formats/pprof.pb-c.h"
#include "counters/base/file.h"
#include "counters/base/text.h"

constexpr int GZIP_WINDOW = MAX_WBITS + 16;
constexpr int MEMORY_LEVEL = 8;
constexpr int MAPPING_ID = 1;

typedef struct {
    GPtrArray *strings;
    GPtrArray *blocks; /* all that the message points to */
} Builder;

static void *
allocate (Builder *self, size_t count, size_t size)
{
    void *block = g_malloc0_n (count, size);
    g_ptr_array_add (self->blocks, block);
    return block;
}

/* pprof prints names as they are. */
static int64_t
add_string (Builder *self, const char *text)
{
    GString *safe = g_string_new (nullptr);
    perfc_text_append_safe (safe, text);
    g_ptr_array_add (self->strings, g_string_free (safe, FALSE));
    return self->strings->len - 1;
}

static Pprof__Measure *
new_measure (Builder *self, const char *name, const char *unit)
{
    Pprof__Measure *measure = allocate (self, 1, sizeof *measure);
    pprof__measure__init (measure);
    measure->name = add_string (self, name);
    measure->unit = add_string (self, unit);
    return measure;
}

/* Under the names that Go gives them. pprof shows the last by default. */
static void
add_measures (Builder *self, Pprof__Profile *profile, const PerfcStackSet *set)
{
    PerfcUnit unit = set->info->unit;
    profile->n_measures = 2;
    profile->measures = allocate (self, profile->n_measures, sizeof (void *));
    profile->measures[0] = new_measure (self, set->info->pprof_keys.count, "count");
    profile->measures[1] = new_measure (self, set->info->pprof_keys.weight,
                                        unit == PERFC_UNIT_NS ? "nanoseconds" : perfc_unit_name (unit));
    profile->period_measure = profile->measures[1];
    if (set->settings.hz > 0)
        profile->period = PERFC_SECOND / set->settings.hz;
}

/* Each name is one function and one location, both with its index plus one as their id. pprof merges the
 * functions that have the same name and file. */
static void
add_names (Builder *self, Pprof__Profile *profile, const PerfcStackSet *set)
{
    const GPtrArray *names = set->names;
    struct {
        Pprof__Function function;
        Pprof__Location location;
        Pprof__Line line, *lines[1];
    } *parts = allocate (self, names->len, sizeof *parts);
    profile->n_functions = profile->n_locations = names->len;
    profile->functions = allocate (self, names->len, sizeof (void *));
    profile->locations = allocate (self, names->len, sizeof (void *));
    for (guint i = 0; i < names->len; i++, parts++) {
        pprof__function__init (profile->functions[i] = &parts->function);
        pprof__location__init (profile->locations[i] = &parts->location);
        pprof__line__init (parts->lines[0] = &parts->line);
        parts->function.id = parts->location.id = parts->line.function_id = i + 1;
        const PerfcSourceLine *source = perfc_stack_set_find_line (set, names->pdata[i]);
        parts->function.name = add_string (self, source ? source->function : names->pdata[i]);
        if (source) {
            parts->function.file = add_string (self, source->file);
            parts->line.line = source->line;
        }
        parts->location.mapping_id = MAPPING_ID;
        parts->location.n_lines = 1;
        parts->location.lines = parts->lines;
    }
}

static void
add_samples (Builder *self, Pprof__Profile *profile, const GArray *stacks)
{
    struct {
        Pprof__Sample sample;
        int64_t values[2];
    } *parts = allocate (self, stacks->len, sizeof *parts);
    profile->n_samples = stacks->len;
    profile->samples = allocate (self, stacks->len, sizeof (void *));
    for (guint i = 0; i < stacks->len; i++, parts++) {
        const PerfcStack *stack = perfc_stacks_at (stacks, i);
        Pprof__Sample *sample = profile->samples[i] = &parts->sample;
        pprof__sample__init (sample);
        parts->values[0] = stack->amount.count;
        parts->values[1] = stack->amount.weight;
        sample->n_values = G_N_ELEMENTS (parts->values);
        sample->values = parts->values;
        sample->n_location_ids = stack->depth;
        sample->location_ids = allocate (self, stack->depth, sizeof (uint64_t));
        for (guint level = 0; level < stack->depth; level++)
            sample->location_ids[level] = stack->frames[level] + 1;
    }
}

static bool
append_gzip (GString *out, const uint8_t *data, size_t size, GError **error)
{
    z_stream stream = { .next_in = data, .avail_in = (uInt) size };
    int status = deflateInit2 (&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL,
                               Z_DEFAULT_STRATEGY);
    if (status == Z_OK) {
        size_t start = out->len;
        stream.avail_out = (uInt) deflateBound (&stream, size);
        stream.next_out = (Bytef *) g_string_set_size (out, start + stream.avail_out)->str + start;
        status = deflate (&stream, Z_FINISH);
        g_string_truncate (out, start + stream.total_out);
        deflateEnd (&stream);
    }
    return status == Z_STREAM_END ||
           perfc_fail (error, PERFC_ERROR_FAILED, "cannot compress the profile: %s", zError (status));
}

static bool
append_stacks (GString *out, const PerfcStackSet *set, GError **error)
{
    g_autoptr (GPtrArray) strings = g_ptr_array_new_with_free_func (g_free);
    g_autoptr (GPtrArray) blocks = g_ptr_array_new_with_free_func (g_free);
    Builder builder = { strings, blocks };
    add_string (&builder, "");

    /* Without a mapping that says so, pprof would look for a binary to get the names from. */
    Pprof__Mapping mapping = PPROF__MAPPING__INIT, *mappings[] = { &mapping };
    mapping.id = MAPPING_ID;
    mapping.file = add_string (&builder, set->snapshot->process.name);
    mapping.has_functions = true;

    Pprof__Profile profile = PPROF__PROFILE__INIT;
    profile.n_mappings = G_N_ELEMENTS (mappings);
    profile.mappings = mappings;
    int64_t start_offset_ns = perfc_known_or (perfc_into_run (set->snapshot, set->settings.start_ns), 0);
    int64_t end_offset_ns = perfc_known_or (perfc_into_run (set->snapshot, set->settings.end_ns),
                                            set->snapshot->metrics[PERFC_METRIC_PROCESS_WALL_NS]);
    profile.start_unix_ns =
        perfc_known_or (perfc_sum (set->snapshot->process.start_unix_ns, start_offset_ns), 0);
    profile.duration_ns = perfc_known_or (perfc_excess (end_offset_ns, start_offset_ns), 0);
    add_measures (&builder, &profile, set);
    add_names (&builder, &profile, set);
    add_samples (&builder, &profile, set->stacks);
    profile.n_strings = strings->len;
    profile.strings = (char **) strings->pdata;

    uint8_t *packed = allocate (&builder, pprof__profile__get_packed_size (&profile), 1);
    return append_gzip (out, packed, pprof__profile__pack (&profile, packed), error);
}

const PerfcFormat perfc_pprof_format = { "pprof", .append_stacks = append_stacks, .is_binary = true };
