/* The object graph of a heap dump, in compressed sparse row form.
 *
 * Nodes are the objects, then the roots, and last the entry node, which refers to each root. */
#pragma once

#include "counters/model/heap-dump.h"

/* No node: the target of a reference that leads to no object, or that retains nothing. */
constexpr uint32_t PERFC_NO_NODE = UINT32_MAX;

/* The references of one kind, name and domain to objects of one type, over all threads. */
typedef struct {
    PerfcHeapRootKind kind;
    uint32_t type;
    const char *name;
    const char *domain; /* empty for a root that has none */
    GPtrArray *threads; /* their names, each once */
} PerfcHeapRoot;

/* An entry of a ConditionalWeakTable. Its value is alive while both the key and the table are. */
typedef struct {
    uint32_t table, key, value;
    uint32_t edge; /* of the key; its target is PERFC_NO_NODE until the table is known to be reachable */
} PerfcEphemeron;

/* Strings by index, each once. */
typedef struct {
    GPtrArray *strings;
    GHashTable *indexes;
} PerfcStringTable;

typedef struct {
    uint32_t object_count, node_count;

    /* For each object. */
    uint32_t *types;
    uint32_t *word_counts;
    uint16_t *padding_word_counts; /* by which its slot in the heap is larger */

    uint32_t *first_edges; /* for each node, and one more */
    uint32_t *targets;     /* for each edge */
    uint32_t *fields;      /* for each edge; 0 for an array element and a root's reference */

    PerfcStringTable type_names, field_names;
    GArray *roots;      /* of PerfcHeapRoot */
    GArray *ephemerons; /* of PerfcEphemeron */

    GStringChunk *strings;
    const char *process_name, *root_domain;
    int64_t pid, start_unix_ns, pause_ns;
    GPtrArray *warnings;
} PerfcHeapGraph;

PerfcHeapGraph *perfc_heap_graph_new (void);
void perfc_heap_graph_free (PerfcHeapGraph *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcHeapGraph, perfc_heap_graph_free)

uint32_t perfc_string_table_intern (PerfcStringTable *self, const char *text);

static inline const char *
perfc_string_table_get (const PerfcStringTable *self, uint32_t index)
{
    return self->strings->pdata[index];
}

static inline uint32_t
perfc_heap_graph_get_entry (const PerfcHeapGraph *self)
{
    return self->node_count - 1;
}

static inline const PerfcHeapRoot *
perfc_heap_graph_get_root (const PerfcHeapGraph *self, uint32_t root_index)
{
    return &g_array_index (self->roots, PerfcHeapRoot, root_index);
}

static inline int64_t
perfc_heap_graph_get_size (const PerfcHeapGraph *self, uint32_t object)
{
    return (int64_t) self->word_counts[object] * PERFC_HEAP_WORD_SIZE;
}

/* What freeing the object would free. */
static inline int64_t
perfc_heap_graph_get_slot_size (const PerfcHeapGraph *self, uint32_t object)
{
    return perfc_heap_graph_get_size (self, object) +
           (int64_t) self->padding_word_counts[object] * PERFC_HEAP_WORD_SIZE;
}
