#include "cli/heap/graph.h"

static PerfcStringTable
create_string_table (void)
{
    return (PerfcStringTable){ g_ptr_array_new_with_free_func (g_free),
                               g_hash_table_new (g_str_hash, g_str_equal) };
}

static void
clear_string_table (PerfcStringTable *self)
{
    g_hash_table_unref (self->indexes);
    g_ptr_array_unref (self->strings);
}

uint32_t
perfc_string_table_intern (PerfcStringTable *self, const char *text)
{
    void *index;
    if (!g_hash_table_lookup_extended (self->indexes, text, nullptr, &index)) {
        index = GUINT_TO_POINTER (self->strings->len);
        char *copy = g_strdup (text);
        g_ptr_array_add (self->strings, copy);
        g_hash_table_insert (self->indexes, copy, index);
    }
    return GPOINTER_TO_UINT (index);
}

static void
clear_root (void *root)
{
    g_ptr_array_unref (((PerfcHeapRoot *) root)->threads);
}

PerfcHeapGraph *
perfc_heap_graph_new (void)
{
    PerfcHeapGraph *self = g_new (PerfcHeapGraph, 1);
    *self = (PerfcHeapGraph){
        .type_names = create_string_table (),
        .field_names = create_string_table (),
        .roots = g_array_new (FALSE, FALSE, sizeof (PerfcHeapRoot)),
        .ephemerons = g_array_new (FALSE, FALSE, sizeof (PerfcEphemeron)),
        .strings = g_string_chunk_new (4096),
        .warnings = g_ptr_array_new (),
    };
    g_array_set_clear_func (self->roots, clear_root);
    perfc_string_table_intern (&self->field_names, "");
    return self;
}

void
perfc_heap_graph_free (PerfcHeapGraph *self)
{
    g_free (self->types);
    g_free (self->word_counts);
    g_free (self->padding_word_counts);
    g_free (self->first_edges);
    g_free (self->targets);
    g_free (self->fields);
    clear_string_table (&self->type_names);
    clear_string_table (&self->field_names);
    g_array_unref (self->roots);
    g_array_unref (self->ephemerons);
    g_string_chunk_free (self->strings);
    g_ptr_array_unref (self->warnings);
    g_free (self);
}
