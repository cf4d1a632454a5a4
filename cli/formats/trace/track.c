#include "cli/formats/trace/track.h"

typedef struct Slice {
    int64_t start_us;
    int64_t end_us;
    json_t *event;
    const struct Slice *parent;
} Slice;

typedef struct {
    int64_t tid;
    const Slice *innermost;
} Row;

struct PerfcTrack {
    char *name;
    int64_t tid;
    GArray *slices;
};

static void
clear_slice (void *slice)
{
    json_decref (((Slice *) slice)->event);
}

PerfcTrack *
perfc_track_new (const char *name, int64_t tid)
{
    PerfcTrack *self = g_new (PerfcTrack, 1);
    *self = (PerfcTrack){ g_strdup (name), tid, g_array_new (FALSE, FALSE, sizeof (Slice)) };
    g_array_set_clear_func (self->slices, clear_slice);
    return self;
}

void
perfc_track_free (PerfcTrack *self)
{
    g_array_unref (self->slices);
    g_free (self->name);
    g_free (self);
}

void
perfc_track_add (PerfcTrack *self, const char *category, const char *name, int64_t start_ns, int64_t end_ns,
                 json_t *args)
{
    if (start_ns < 0 || end_ns < start_ns) {
        json_decref (args);
        return;
    }
    Slice slice = { perfc_trace_time (start_ns), perfc_trace_time (end_ns) };
    bool ended = end_ns != PERFC_NOT_ENDED;
    slice.event = json_pack ("{ss ss ss sI so* so*}", "ph", ended ? "X" : "B", "cat", category, "name", name,
                             "ts", (json_int_t) slice.start_us, "dur",
                             ended ? json_integer (slice.end_us - slice.start_us) : nullptr, "args", args);
    g_array_append_val (self->slices, slice);
}

static int
outermost_first (const void *first, const void *second)
{
    const Slice *a = first, *b = second;
    if (a->start_us != b->start_us)
        return a->start_us < b->start_us ? -1 : 1;
    return (a->end_us < b->end_us) - (a->end_us > b->end_us);
}

static bool
place (Row *row, Slice *slice)
{
    while (row->innermost && row->innermost->end_us <= slice->start_us)
        row->innermost = row->innermost->parent;
    if (row->innermost && row->innermost->end_us < slice->end_us)
        return false;
    slice->parent = row->innermost;
    row->innermost = slice;
    return true;
}

static void
add_row (const PerfcTrack *self, PerfcTrace *trace, int rank, GArray *rows)
{
    bool first = rows->len == 0;
    Row row = { first && self->tid > 0 ? self->tid : perfc_trace_make_up_id (trace) };
    g_array_append_val (rows, row);
    perfc_trace_describe (trace, row.tid, "thread_name", "name",
                          first ? json_string (self->name) : json_sprintf ("%s (%u)", self->name, rows->len));
    perfc_trace_describe (trace, row.tid, "thread_sort_index", "sort_index", json_integer (rank));
}

void
perfc_track_write (PerfcTrack *self, PerfcTrace *trace, int rank)
{
    g_autoptr (GArray) rows = g_array_new (FALSE, FALSE, sizeof (Row));
    if (self->tid > 0)
        add_row (self, trace, rank, rows);
    g_array_sort (self->slices, outermost_first);
    for (guint i = 0; i < self->slices->len; i++) {
        Slice *slice = &g_array_index (self->slices, Slice, i);
        guint at = 0;
        for (;; at++) {
            if (at == rows->len)
                add_row (self, trace, rank, rows);
            if (place (&g_array_index (rows, Row, at), slice))
                break;
        }
        json_object_set_new_nocheck (slice->event, "tid", json_integer (g_array_index (rows, Row, at).tid));
        perfc_trace_write (trace, g_steal_pointer (&slice->event));
    }
    g_array_set_size (self->slices, 0);
}
