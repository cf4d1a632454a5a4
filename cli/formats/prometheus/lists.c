#include "cli/formats/prometheus/lists.h"

#include <string.h>

#include "cli/formats/prometheus/names.h"

/* OpenTelemetry's value of error.type for an error that is not classified. */
#define UNCLASSIFIED_ERROR_TYPE "_OTHER"

/* Names that differ only in invalid bytes read alike, and Prometheus takes no series twice. So the entries of a
 * list are grouped by label, and each group is summed. */
typedef struct {
    GPtrArray *labels;     /* of each group */
    GHashTable *by_labels; /* the place of each group */
    GArray *places;        /* of guint: the group of each entry */
} Groups;

static Groups
groups_new (void)
{
    return (Groups){ g_ptr_array_new_with_free_func (g_free), g_hash_table_new (g_str_hash, g_str_equal),
                     g_array_new (FALSE, FALSE, sizeof (guint)) };
}

static void
groups_clear (Groups *self)
{
    g_hash_table_unref (self->by_labels);
    g_ptr_array_unref (self->labels);
    g_array_unref (self->places);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Groups, groups_clear)

static void
groups_add (Groups *self, const char *key, const char *name)
{
    g_autoptr (GString) labels = g_string_new (nullptr);
    perfc_labels_add (labels, key, name);
    void *found;
    if (!g_hash_table_lookup_extended (self->by_labels, labels->str, nullptr, &found)) {
        char *copy = g_strdup (labels->str);
        found = GUINT_TO_POINTER (self->labels->len);
        g_ptr_array_add (self->labels, copy);
        g_hash_table_insert (self->by_labels, copy, found);
    }
    guint place = GPOINTER_TO_UINT (found);
    g_array_append_val (self->places, place);
}

/* Adds the figure that lies @offset bytes into each of @entries. */
static void
add_column (PerfcExposition *page, PerfcFamilyLines *family, const Groups *groups, GArray *entries,
            size_t offset, PerfcUnit unit)
{
    int64_t *sums = g_new0 (int64_t, groups->labels->len);
    size_t size = g_array_get_element_size (entries);
    for (guint i = 0; i < entries->len; i++) {
        int64_t *sum = &sums[g_array_index (groups->places, guint, i)];
        *sum = perfc_sum (*sum, G_STRUCT_MEMBER (int64_t, entries->data + i * size, offset));
    }
    for (guint place = 0; place < groups->labels->len; place++)
        perfc_exposition_add (page, family, "", groups->labels->pdata[place], sums[place], unit);
    g_free (sums);
}

/* Adds the first column. */
static void
add_table (PerfcExposition *page, PerfcFamilyLines *family, GArray *rows, const char *key)
{
    g_auto (Groups) groups = groups_new ();
    for (guint i = 0; i < rows->len; i++)
        groups_add (&groups, key, perfc_rows_at (rows, i)->name);
    add_column (page, family, &groups, rows, offsetof (PerfcRow, values), PERFC_UNIT_COUNT);
}

/* Without the namespace and the enclosing types, as .NET reports error.type. An empty label value would be no
 * label, so a trailing separator stays. */
static const char *
get_unqualified_name (const char *type_name)
{
    const char *start = type_name;
    for (const char *next = type_name; *next; next++)
        if ((*next == '.' || *next == '+') && next[1])
            start = next + 1;
    return start;
}

static bool
has_overflowed (const GArray *rows)
{
    for (guint i = 0; i < rows->len; i++)
        if (strcmp (perfc_rows_at (rows, i)->name, PERFC_OTHER_NAME) == 0)
            return true;
    return false;
}

/* A table that has overflowed evicts rows: their names are then unbounded, their counts restart, and "(other)"
 * jumps by each evicted count, which rate() would take for new exceptions. Only the total stays a valid
 * counter, so from then on it is the one series. */
static void
add_dotnet_exceptions (PerfcExposition *page, GArray *rows)
{
    bool is_classified = !has_overflowed (rows);
    g_auto (Groups) groups = groups_new ();
    for (guint i = 0; i < rows->len; i++)
        groups_add (&groups, "error_type",
                    is_classified ? get_unqualified_name (perfc_rows_at (rows, i)->name)
                                  : UNCLASSIFIED_ERROR_TYPE);
    add_column (page,
                perfc_exposition_family (page, "dotnet_exceptions_total", "counter",
                                         "Exceptions thrown, by unqualified type name"),
                &groups, rows, offsetof (PerfcRow, values), PERFC_UNIT_COUNT);
}

static void
add_phases (PerfcExposition *page, GArray *phases)
{
    g_auto (Groups) groups = groups_new ();
    for (guint i = 0; i < phases->len; i++)
        groups_add (&groups, "phase", g_array_index (phases, PerfcPhase, i).name);
    add_column (page,
                perfc_exposition_family (page, "mono_phase_passes_total", "counter",
                                         "Passes through the phase that have ended"),
                &groups, phases, offsetof (PerfcPhase, count), PERFC_UNIT_COUNT);
    const PerfcSeriesName *names = perfc_phase_series_names ();
    for (size_t i = 0; i < PERFC_N_PHASE_METRICS; i++)
        add_column (page, perfc_exposition_family (page, names[i].family, "counter", names[i].help), &groups,
                    phases, offsetof (PerfcPhase, totals) + i * sizeof (int64_t),
                    perfc_metrics[names[i].metric].unit);
}

void
perfc_export_lists (PerfcExposition *page, const PerfcSnapshot *snapshot, bool gauges)
{
    add_table (page,
               perfc_exposition_family (page, "mono_exceptions_by_type_total", "counter",
                                        "Exceptions thrown, by type"),
               snapshot->tables[PERFC_TABLE_EXCEPTIONS], "error_type");
    add_dotnet_exceptions (page, snapshot->tables[PERFC_TABLE_EXCEPTIONS]);
    add_phases (page, snapshot->phases.totals);
    if (gauges)
        add_table (page,
                   perfc_exposition_family (page, "mono_host_value", "gauge",
                                            "A figure that the program itself keeps"),
                   snapshot->tables[PERFC_TABLE_HOST_COUNTERS], "counter");
}
