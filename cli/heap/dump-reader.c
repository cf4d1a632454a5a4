/* Three passes over the records: one validates and counts them, one lists the objects, and one resolves their
 * references. So each array is allocated once, with its exact size. */
#include "cli/heap/dump-reader.h"

#include "cli/heap/address-index.h"
#include "cli/heap/dump-file.h"
#include "counters/base/file.h"

constexpr uint64_t MAX_ITEMS = INT32_MAX;
constexpr uint64_t MAX_TOTAL_WORDS = UINT64_C (1) << 50;

/* At the peak of the analysis. */
constexpr uint64_t BYTES_PER_OBJECT = 40;
constexpr uint64_t BYTES_PER_REFERENCE = 12;

typedef enum {
    PASS_COUNT,
    PASS_OBJECTS,
    PASS_REFERENCES,
} Pass;

typedef struct {
    uint32_t name, first_field, field_count;
} Type;

typedef struct {
    uint64_t offset;
    uint32_t name;
} Field;

typedef struct {
    PerfcHeapRootKind kind;
    const char *name, *domain, *thread; /* interned, so equal strings are equal pointers */
    uint32_t group;                     /* the same for all of one kind, name and domain */
} Root;

typedef struct {
    uint32_t root, object;
} RootReference;

typedef struct {
    const uint8_t *position, *end;
    const char *problem; /* the first */
    Pass pass;
    PerfcHeapGraph *graph;
    PerfcAddressIndex index;
    GArray *types, *fields, *roots, *root_references;
    GHashTable *root_groups;
    uint64_t address, object_count, edge_count, total_words;
} Reader;

static void
reject (Reader *self, const char *problem)
{
    if (!self->problem)
        self->problem = problem;
    self->position = self->end;
}

/* 0 after an error, which ends every list. */
static inline uint64_t
read_number (Reader *self)
{
    uint64_t value = 0;
    for (int shift = 0; shift < 64 && self->position < self->end; shift += 7) {
        uint8_t byte = *self->position++;
        value |= (uint64_t) (byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
    reject (self, "a record is incomplete");
    return 0;
}

static inline uint64_t
read_number_below (Reader *self, uint64_t limit, const char *problem)
{
    uint64_t value = read_number (self);
    if (value < limit)
        return value;
    reject (self, problem);
    return 0;
}

static inline uint64_t
read_address (Reader *self, uint64_t base)
{
    return base + perfc_zigzag_decode (read_number (self));
}

static const char *
read_string (Reader *self)
{
    uint64_t length = read_number (self);
    if (length > (uint64_t) (self->end - self->position)) {
        reject (self, "a string is incomplete");
        return "";
    }
    g_autofree char *text = g_utf8_make_valid ((const char *) self->position, (gssize) length);
    self->position += length;
    return g_string_chunk_insert_const (self->graph->strings, text);
}

static uint32_t
find_field (const Reader *self, const Type *type, uint64_t offset)
{
    if (type->field_count == 0)
        return 0;
    const Field *field = &g_array_index (self->fields, Field, type->first_field);
    for (uint32_t count = type->field_count; count > 1; count -= count / 2)
        field += field[count / 2].offset <= offset ? count / 2 : 0;
    return field->offset == offset ? field->name : 0;
}

static void
add_edge (Reader *self, uint32_t target, uint32_t field)
{
    self->graph->targets[self->edge_count] = target;
    self->graph->fields[self->edge_count++] = field;
}

/* first_edges holds the number of each object's ephemerons until this pass reaches it. */
static void
read_references (Reader *self, uint32_t object, const Type *type)
{
    uint32_t ephemeron_count = self->graph->first_edges[object];
    self->graph->first_edges[object] = (uint32_t) self->edge_count;
    for (uint32_t i = 0; i < ephemeron_count; i++)
        add_edge (self, PERFC_NO_NODE, 0);
    for (uint64_t offset; (offset = read_number (self)) != 0;) {
        uint32_t target = perfc_address_index_find (&self->index, read_address (self, self->address), nullptr);
        add_edge (self, target, find_field (self, type, offset - 1));
    }
}

static void
read_object (Reader *self)
{
    self->address = read_address (self, self->address);
    uint64_t type_index = read_number_below (self, self->pass == PASS_COUNT ? UINT64_MAX : self->types->len,
                                             "a type is undefined");
    uint64_t word_count = read_number_below (self, UINT32_MAX, "an object is larger than 32 GB");
    uint64_t padding = read_number (self);
    uint32_t object = (uint32_t) self->object_count++;
    if (self->problem)
        return;
    if (self->pass == PASS_REFERENCES) {
        read_references (self, object, &g_array_index (self->types, Type, type_index));
        return;
    }
    if (self->pass == PASS_OBJECTS) {
        self->graph->types[object] = g_array_index (self->types, Type, type_index).name;
        self->graph->word_counts[object] = (uint32_t) word_count;
        self->graph->padding_word_counts[object] = (uint16_t) MIN (padding, UINT16_MAX);
        perfc_address_index_add (&self->index, object, self->address);
    } else if ((self->total_words += word_count) > MAX_TOTAL_WORDS) {
        reject (self, "its objects are larger than any memory");
    }
    for (; read_number (self) != 0; self->edge_count++)
        read_number (self);
}

/* An ephemeron may precede its key in the dump, so these records are kept by position until the objects are
 * indexed. */
static void
read_ephemeron (Reader *self, GPtrArray *deferred)
{
    if (self->pass == PASS_COUNT)
        g_ptr_array_add (deferred, (void *) self->position);
    for (int i = 0; i < 3; i++)
        read_number (self);
    self->edge_count += self->pass == PASS_COUNT;
}

static void
resolve_ephemerons (Reader *self, const GPtrArray *deferred)
{
    for (guint i = 0; i < deferred->len; i++) {
        self->position = deferred->pdata[i];
        uint32_t nodes[3];
        for (size_t j = 0; j < G_N_ELEMENTS (nodes); j++)
            nodes[j] = perfc_address_index_find (&self->index, read_address (self, 0), nullptr);
        PerfcEphemeron ephemeron = { nodes[0], nodes[1], nodes[2] };
        if (ephemeron.table == PERFC_NO_NODE || ephemeron.key == PERFC_NO_NODE ||
            ephemeron.value == PERFC_NO_NODE)
            continue;
        ephemeron.edge = self->graph->first_edges[ephemeron.key]++;
        g_array_append_val (self->graph->ephemerons, ephemeron);
    }
}

static void
read_root_reference (Reader *self)
{
    uint64_t root = read_number_below (self, self->pass == PASS_COUNT ? UINT64_MAX : self->roots->len,
                                       "a root is undefined");
    uint64_t address = read_address (self, 0);
    if (self->pass == PASS_COUNT) {
        self->edge_count += 2; /* from the root, and at most one to it */
    } else if (self->pass == PASS_REFERENCES) {
        RootReference reference = { (uint32_t) root, perfc_address_index_find (&self->index, address,
                                                                               self->graph->word_counts) };
        if (reference.object != PERFC_NO_NODE)
            g_array_append_val (self->root_references, reference);
    }
}

static int
compare_fields (const void *first, const void *second)
{
    uint64_t a = ((const Field *) first)->offset, b = ((const Field *) second)->offset;
    return (a > b) - (a < b);
}

static void
read_type (Reader *self)
{
    Type type = { perfc_string_table_intern (&self->graph->type_names, read_string (self)), self->fields->len };
    for (uint64_t remaining = read_number (self); remaining > 0 && !self->problem; remaining--) {
        Field field = { read_number (self) };
        field.name = perfc_string_table_intern (&self->graph->field_names, read_string (self));
        g_array_append_val (self->fields, field);
        type.field_count++;
    }
    if (type.field_count > 0)
        qsort (&g_array_index (self->fields, Field, type.first_field), type.field_count, sizeof (Field),
               compare_fields);
    g_array_append_val (self->types, type);
}

static void
read_root (Reader *self)
{
    static const char *const default_names[PERFC_N_HEAP_ROOT_KINDS] = {
        [PERFC_HEAP_ROOT_HANDLE] = "GC handle",
        [PERFC_HEAP_ROOT_RUNTIME] = "runtime",
        [PERFC_HEAP_ROOT_FINALIZER_QUEUE] = "finalizer queue",
    };
    Root root = { (PerfcHeapRootKind) read_number_below (self, PERFC_N_HEAP_ROOT_KINDS,
                                                         "a root's kind is unknown") };
    root.name = read_string (self);
    root.domain = read_string (self);
    root.thread = read_string (self);
    root.name = root.kind == PERFC_HEAP_ROOT_STACK ? root.thread : default_names[root.kind] ?: root.name;

    char *key = g_strdup_printf ("%d %p %p", root.kind, root.name, root.domain);
    void *group;
    if (!g_hash_table_lookup_extended (self->root_groups, key, nullptr, &group))
        group = GUINT_TO_POINTER (self->roots->len);
    g_hash_table_insert (self->root_groups, key, group);
    root.group = GPOINTER_TO_UINT (group);
    g_array_append_val (self->roots, root);
}

static void
read_process (Reader *self)
{
    int64_t *const numbers[] = { &self->graph->pid, &self->graph->start_unix_ns, &self->graph->pause_ns };
    for (size_t i = 0; i < G_N_ELEMENTS (numbers); i++)
        *numbers[i] = (int64_t) read_number_below (self, INT64_MAX, "a number is out of range");
    self->graph->root_domain = read_string (self);
}

/* The records of types, roots, the process and warnings follow all others, and only the first pass reads them.
 */
static void
read_metadata (Reader *self, uint64_t record)
{
    for (; record != PERFC_HEAP_RECORD_END; record = read_number (self)) {
        if (record == PERFC_HEAP_RECORD_TYPE)
            read_type (self);
        else if (record == PERFC_HEAP_RECORD_ROOT)
            read_root (self);
        else if (record == PERFC_HEAP_RECORD_PROCESS)
            read_process (self);
        else if (record == PERFC_HEAP_RECORD_WARNING)
            g_ptr_array_add (self->graph->warnings, (void *) read_string (self));
        else
            reject (self, "a record is unknown or out of order");
    }
    self->graph->process_name = read_string (self);
    if (!self->graph->root_domain)
        reject (self, "the record of the process is missing");
    if (self->position != self->end)
        reject (self, "data follows the last record");
}

static bool
run_pass (Reader *self, Pass pass, const uint8_t *start, GPtrArray *deferred)
{
    self->pass = pass;
    self->position = start;
    self->address = self->object_count = self->edge_count = 0;
    for (;;) {
        uint64_t record = read_number (self);
        if (record == PERFC_HEAP_RECORD_OBJECT) {
            read_object (self);
        } else if (record == PERFC_HEAP_RECORD_EPHEMERON) {
            read_ephemeron (self, deferred);
        } else if (record == PERFC_HEAP_RECORD_ROOT_REFERENCE) {
            read_root_reference (self);
        } else {
            if (pass == PASS_COUNT)
                read_metadata (self, record);
            return !self->problem;
        }
    }
}

static int
compare_root_references (const void *first, const void *second, void *data)
{
    const Reader *self = data;
    const RootReference *a = first, *b = second;
    const Root *a_root = &g_array_index (self->roots, Root, a->root);
    const Root *b_root = &g_array_index (self->roots, Root, b->root);
    uint32_t a_type = self->graph->types[a->object], b_type = self->graph->types[b->object];
    return ((a_root->kind > b_root->kind) - (a_root->kind < b_root->kind))
               ?: ((a_root->group > b_root->group) - (a_root->group < b_root->group))
               ?: (a_type > b_type) - (a_type < b_type);
}

/* Roots come in the order of their kinds. */
static void
add_root_nodes (Reader *self)
{
    PerfcHeapGraph *graph = self->graph;
    GArray *references = self->root_references;
    g_array_sort_with_data (references, compare_root_references, self);
    graph->first_edges =
        g_renew (uint32_t, graph->first_edges, (size_t) graph->object_count + references->len + 2);
    g_autoptr (GHashTable) threads = g_hash_table_new (nullptr, nullptr);
    for (guint i = 0; i < references->len; i++) {
        const RootReference *reference = &g_array_index (references, RootReference, i);
        const Root *root = &g_array_index (self->roots, Root, reference->root);
        if (i == 0 || compare_root_references (reference - 1, reference, self) != 0) {
            graph->first_edges[graph->object_count + graph->roots->len] = (uint32_t) self->edge_count;
            PerfcHeapRoot added = { root->kind, graph->types[reference->object], root->name, root->domain,
                                    g_ptr_array_new () };
            g_array_append_val (graph->roots, added);
            g_hash_table_remove_all (threads);
        }
        if (*root->thread && g_hash_table_add (threads, (void *) root->thread))
            g_ptr_array_add (perfc_heap_graph_get_root (graph, graph->roots->len - 1)->threads,
                             (void *) root->thread);
        add_edge (self, reference->object, 0);
    }
    graph->node_count = graph->object_count + graph->roots->len + 1;
    graph->first_edges[perfc_heap_graph_get_entry (graph)] = (uint32_t) self->edge_count;
    for (guint i = 0; i < graph->roots->len; i++)
        add_edge (self, graph->object_count + i, 0);
    graph->first_edges[graph->node_count] = (uint32_t) self->edge_count;
}

static bool
allocate_graph (Reader *self, const char *name, GError **error)
{
    if (self->object_count > MAX_ITEMS || self->edge_count > MAX_ITEMS)
        return perfc_fail (error, PERFC_ERROR_FAILED, "%s has more than 2^31 objects or references", name);
    if (!perfc_heap_check_memory (
            self->object_count * BYTES_PER_OBJECT + self->edge_count * BYTES_PER_REFERENCE, error))
        return false;
    PerfcHeapGraph *graph = self->graph;
    graph->object_count = (uint32_t) self->object_count;
    graph->types = g_new (uint32_t, graph->object_count);
    graph->word_counts = g_new (uint32_t, graph->object_count);
    graph->padding_word_counts = g_new (uint16_t, graph->object_count);
    graph->first_edges = g_new0 (uint32_t, graph->object_count);
    graph->targets = g_new (uint32_t, self->edge_count);
    graph->fields = g_new (uint32_t, self->edge_count);
    perfc_address_index_init (&self->index, graph->object_count);
    return true;
}

static bool
read_graph (Reader *self, const uint8_t *start, const char *name, GError **error)
{
    g_autoptr (GPtrArray) deferred = g_ptr_array_new ();
    if (run_pass (self, PASS_COUNT, start, deferred) && !allocate_graph (self, name, error))
        return false;
    if (self->problem || !run_pass (self, PASS_OBJECTS, start, nullptr))
        return perfc_fail (error, PERFC_ERROR_CORRUPT, "%s is a damaged heap dump: %s", name, self->problem);
    perfc_address_index_sort (&self->index);
    resolve_ephemerons (self, deferred);
    run_pass (self, PASS_REFERENCES, start, nullptr);
    for (guint i = 0; i < self->graph->ephemerons->len; i++) {
        PerfcEphemeron *ephemeron = &g_array_index (self->graph->ephemerons, PerfcEphemeron, i);
        ephemeron->edge += self->graph->first_edges[ephemeron->key];
    }
    add_root_nodes (self);
    return true;
}

PerfcHeapGraph *
perfc_heap_dump_parse (const GString *dump, const char *name, GError **error)
{
    const uint8_t *start, *end;
    if (!perfc_heap_dump_validate (dump, name, &start, &end, error))
        return nullptr;
    g_autoptr (PerfcHeapGraph) graph = perfc_heap_graph_new ();
    g_autoptr (GArray) types = g_array_new (FALSE, FALSE, sizeof (Type));
    g_autoptr (GArray) fields = g_array_new (FALSE, FALSE, sizeof (Field));
    g_autoptr (GArray) roots = g_array_new (FALSE, FALSE, sizeof (Root));
    g_autoptr (GArray) root_references = g_array_new (FALSE, FALSE, sizeof (RootReference));
    g_autoptr (GHashTable) root_groups = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, nullptr);
    Reader reader = { .end = end,
                      .graph = graph,
                      .types = types,
                      .fields = fields,
                      .roots = roots,
                      .root_references = root_references,
                      .root_groups = root_groups };
    bool is_read = read_graph (&reader, start, name, error);
    perfc_address_index_clear (&reader.index);
    return is_read ? g_steal_pointer (&graph) : nullptr;
}
