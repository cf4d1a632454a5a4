/* Everything here runs in the child: no malloc and no lock. It frees nothing, since it exits. */
#include "mono-profiler/engines/heap-walk.h"

#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/object-size.h"

constexpr size_t BUFFER_SIZE = 1 << 16;
constexpr int RESTART_POLL_US = 500;
constexpr size_t MAX_DOMAINS = 1 << 16;
constexpr size_t MAX_THREADS = 1 << 16;
constexpr int MAX_THREAD_STATIC_WORDS = 64;

/* The slot addresses under which Mono reports roots that have no slot. */
enum {
    FINALIZER_QUEUE_SLOT = 1,
    CRITICAL_FINALIZER_QUEUE_SLOT,
    EPHEMERON_SLOT,
    TOGGLE_REFERENCE_SLOT,
};

/* The first entries of PerfcHeapWalk.roots. */
enum {
    RUNTIME_ROOT,
    HANDLE_ROOT,
    FINALIZER_QUEUE_ROOT,
};

typedef struct {
    const void *key;
    uint32_t value;
    uint32_t instance_size; /* of a class; 0 if it varies */
    uint32_t element_size;  /* of an array class; otherwise 0 */
    bool is_ephemeron_array;
} MapEntry;

/* Open addressing, at most half full. */
typedef struct {
    MapEntry *entries;
    int bits;
    size_t count;
} Map;

static PerfcHeapWalk *walk;
static int output;
static uint8_t *buffer, *position;

static Map vtables, domain_set, slots;
static MonoDomain **domains;
static MonoVTable *root_domain_vtable;
static MonoObject **thread_objects;
static const PerfcStoppedThread *current_thread;
static size_t domain_count, thread_count;
static uintptr_t previous_address, lowest_address = UINTPTR_MAX, highest_address;
static bool is_object_open;

[[noreturn]] static void
exit_with_errno (void)
{
    walk->error_number = errno;
    _exit (1);
}

static void *
map_memory (size_t size)
{
    void *memory = mmap (nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        exit_with_errno ();
    return memory;
}

static Map
create_map (int bits)
{
    return (Map){ map_memory (sizeof (MapEntry) << bits), bits };
}

/* The entry of @key, or the empty entry where it would go. */
static MapEntry *
find_entry (const Map *map, const void *key)
{
    size_t index = perfc_scatter ((uintptr_t) key, map->bits);
    while (map->entries[index].key && map->entries[index].key != key)
        index = (index + 1) & (((size_t) 1 << map->bits) - 1);
    return &map->entries[index];
}

static MapEntry *
insert_entry (Map *map, MapEntry entry)
{
    if (++map->count > (size_t) 1 << (map->bits - 1)) {
        Map larger = create_map (map->bits + 1);
        for (size_t i = 0; i < (size_t) 1 << map->bits; i++)
            if (map->entries[i].key)
                *find_entry (&larger, map->entries[i].key) = map->entries[i];
        munmap (map->entries, sizeof (MapEntry) << map->bits);
        *map = (Map){ larger.entries, larger.bits, map->count };
    }
    MapEntry *inserted = find_entry (map, entry.key);
    *inserted = entry;
    return inserted;
}

static void
flush_buffer (void)
{
    perfc_store (&walk->is_writing, true);
    for (const uint8_t *next = buffer; next < position;) {
        ssize_t written = write (output, next, (size_t) (position - next));
        if (written < 0 && errno != EAGAIN && errno != EINTR)
            exit_with_errno ();
        if (written < 0) {
            poll (&(struct pollfd){ output, POLLOUT }, 1, -1);
            continue;
        }
        next += written;
        perfc_add (&walk->written_bytes, written);
    }
    position = buffer;
    perfc_add (&walk->progress, 1);
    perfc_store (&walk->is_writing, false);
}

static inline void
write_number (uint64_t value)
{
    if (G_UNLIKELY (position + PERFC_VARINT_MAX_SIZE > buffer + BUFFER_SIZE))
        flush_buffer ();
    position = perfc_varint_encode (position, value);
}

static inline void
write_address (const void *address, uintptr_t base)
{
    write_number (
        perfc_zigzag_encode ((uintptr_t) address / PERFC_HEAP_WORD_SIZE - base / PERFC_HEAP_WORD_SIZE));
}

static inline void
begin_record (PerfcHeapRecord record)
{
    if (is_object_open)
        write_number (0);
    is_object_open = record == PERFC_HEAP_RECORD_OBJECT;
    write_number (record);
}

static void
write_root_reference (uint32_t root, const void *address)
{
    begin_record (PERFC_HEAP_RECORD_ROOT_REFERENCE);
    write_number (root);
    write_address (address, 0);
}

/* The members of a domain that is being unloaded may have been freed. */
static void
add_domain (MonoVTable *vtable)
{
    MonoDomain *domain = mono.vtable_domain (vtable);
    if (!find_entry (&domain_set, domain)->key && domain_count < MAX_DOMAINS &&
        !mono.domain_is_unloading (domain)) {
        insert_entry (&domain_set, (MapEntry){ domain });
        domains[domain_count++] = domain;
    }
}

static const MapEntry *
add_vtable (MonoObject *object, MonoClass *klass)
{
    MapEntry entry = { object->vtable };
    if (walk->class_count < PERFC_HEAP_MAX_CLASSES) {
        entry.value = walk->class_count++;
        walk->classes[entry.value] = klass;
    }
    if (mono.class_get_rank (klass) > 0) {
        entry.element_size = (uint32_t) mono.array_element_size (klass);
        entry.is_ephemeron_array = mono.class_get_image (klass) == mono.get_corlib () &&
                                   strcmp (mono.class_get_name (klass), "Ephemeron[]") == 0;
    } else if (klass != mono.get_string_class ()) {
        entry.instance_size = mono.object_get_size (object);
        add_domain (object->vtable);
    } else if (mono.vtable_domain (object->vtable) == mono.get_root_domain ()) {
        /* Not any vtable would do: those of remoting proxies are not in the domain's list. */
        root_domain_vtable = object->vtable;
    }
    return insert_entry (&vtables, entry);
}

/* The table of a ConditionalWeakTable is an array of keys and values, in which the walk finds no references. */
static void
write_ephemerons (MonoArray *table)
{
    MonoObject *const *pair = (void *) mono.array_addr_with_size (table, 0, 0);
    for (uintptr_t remaining = mono.array_length (table); remaining > 0; remaining--, pair += 2) {
        if (!pair[0] || !pair[1])
            continue;
        begin_record (PERFC_HEAP_RECORD_EPHEMERON);
        write_address (table, 0);
        write_address (pair[0], 0);
        write_address (pair[1], 0);
    }
}

static void
write_object_header (MonoObject *object, const MapEntry *type, uintptr_t slot_size)
{
    uintptr_t size = type->instance_size ?: (uintptr_t) perfc_object_get_heap_size (object);
    uintptr_t word_count = (size + PERFC_HEAP_WORD_SIZE - 1) / PERFC_HEAP_WORD_SIZE;
    begin_record (PERFC_HEAP_RECORD_OBJECT);
    write_address (object, previous_address);
    write_number (type->value);
    write_number (word_count);
    write_number (MAX (slot_size / PERFC_HEAP_WORD_SIZE, word_count) - word_count);
    previous_address = (uintptr_t) object;
    lowest_address = MIN (lowest_address, previous_address);
    highest_address = MAX (highest_address, previous_address + size);
}

/* An object with many references comes again, with a @slot_size of 0. */
static int
visit_object (MonoObject *object, MonoClass *klass, uintptr_t slot_size, uintptr_t reference_count,
              MonoObject **references, uintptr_t *offsets, [[maybe_unused]] void *data)
{
    const MapEntry *type = find_entry (&vtables, object->vtable);
    if (!type->key)
        type = add_vtable (object, klass);
    if (slot_size > 0)
        write_object_header (object, type, slot_size);

    uintptr_t elements_offset = 0;
    if (type->element_size > 0 && reference_count > 0)
        elements_offset = (uintptr_t) mono.array_addr_with_size ((MonoArray *) object, 0, 0) - previous_address;
    for (uintptr_t i = 0; i < reference_count; i++) {
        uintptr_t offset = elements_offset ? (offsets[i] - elements_offset) % type->element_size : offsets[i];
        write_number (offset / PERFC_HEAP_WORD_SIZE + 1);
        write_address (references[i], previous_address);
    }

    if (type->is_ephemeron_array)
        write_ephemerons ((MonoArray *) object);
    else if (klass == walk->layout.thread_class && slot_size > 0 && thread_count < MAX_THREADS)
        thread_objects[thread_count++] = object;
    return 0;
}

static uint32_t
add_root (PerfcHeapRootSource source)
{
    if (walk->root_count == PERFC_HEAP_MAX_ROOTS)
        return RUNTIME_ROOT;
    walk->roots[walk->root_count] = source;
    return walk->root_count++;
}

static PerfcHeapRootSource
describe_thread_root (PerfcHeapRootKind kind)
{
    PerfcHeapRootSource source = { kind, .thread_id = current_thread->id };
    memcpy (source.thread_name, current_thread->name, sizeof source.thread_name);
    return source;
}

static void
identify_statics (MonoVTable *vtable)
{
    const char *data = mono.vtable_get_static_field_data (vtable);
    MonoClass *klass = mono.vtable_class (vtable);
    uint32_t size = data ? (uint32_t) mono.class_data_size (klass) : 0;
    for (uint32_t offset = 0; offset < size; offset += sizeof (void *)) {
        MapEntry *slot = find_entry (&slots, data + offset);
        if (slot->key)
            slot->value = add_root ((PerfcHeapRootSource){ PERFC_HEAP_ROOT_STATIC, offset, klass,
                                                           .domain = mono.vtable_domain (vtable) });
    }
}

/* The size of the field is not known here, so a slot belongs to the nearest field that starts before it. */
static void
identify_thread_static (MonoDomain *domain, MonoClassField *field, PerfcWordRange storage)
{
    for (uint32_t i = 0; i < MIN (storage.end - storage.start, MAX_THREAD_STATIC_WORDS); i++) {
        MapEntry *slot = find_entry (&slots, storage.start + i);
        if (!slot->key)
            continue;
        PerfcHeapRootSource source = describe_thread_root (PERFC_HEAP_ROOT_THREAD_STATIC);
        source.offset = i * (uint32_t) sizeof (void *);
        source.field = field;
        source.domain = domain;
        if (slot->value == RUNTIME_ROOT)
            slot->value = add_root (source);
        else if (source.offset < walk->roots[slot->value].offset)
            walk->roots[slot->value] = source;
    }
}

/* As SGen does, this takes each word that points into an object for a reference. */
static void
scan_conservatively (PerfcWordRange range, uint32_t root)
{
    for (const uintptr_t *word = range.start; word < range.end; word++)
        if (*word >= lowest_address && *word < highest_address)
            write_root_reference (root, (const void *) *word);
}

static void
claim_slot (const void *address, uint32_t root)
{
    MapEntry *slot = find_entry (&slots, address);
    if (slot->key && slot->value == RUNTIME_ROOT)
        slot->value = root;
}

static void
scan_thread (const PerfcStoppedThread *thread)
{
    current_thread = thread;
    for (size_t i = 0; i < domain_count; i++)
        perfc_root_layout_foreach_thread_static (&walk->layout, domains[i], thread, identify_thread_static);
    uint32_t root = add_root (describe_thread_root (PERFC_HEAP_ROOT_STACK));
    scan_conservatively (thread->stack, root);
    scan_conservatively (thread->registers, root);
    claim_slot (thread->stack.start, root);
    for (const uintptr_t *word = thread->info.start; word < thread->info.end; word++)
        claim_slot ((const void *) *word, root);
}

static bool
has_slot (const PerfcReportedRoot *root)
{
    return (uintptr_t) root->slot > TOGGLE_REFERENCE_SLOT;
}

/* The runtime has a handle of its own for each thread. */
static uint32_t
get_handle_root (const MonoObject *target)
{
    return perfc_class_of (target) == walk->layout.thread_class ? RUNTIME_ROOT : HANDLE_ROOT;
}

static void
write_roots (const PerfcReportedRoot *roots, size_t root_count)
{
    add_root ((PerfcHeapRootSource){ PERFC_HEAP_ROOT_RUNTIME });
    add_root ((PerfcHeapRootSource){ PERFC_HEAP_ROOT_HANDLE });
    add_root ((PerfcHeapRootSource){ PERFC_HEAP_ROOT_FINALIZER_QUEUE });
    for (const PerfcReportedRoot *root = roots; root < roots + root_count; root++)
        if (has_slot (root) && !perfc_root_is_gc_handle (root->slot, root->object) &&
            !find_entry (&slots, root->slot)->key)
            insert_entry (&slots, (MapEntry){ root->slot, RUNTIME_ROOT });

    if (root_domain_vtable)
        perfc_root_layout_locate_statics (&walk->layout, root_domain_vtable);
    for (size_t i = 0; i < domain_count; i++)
        perfc_root_layout_foreach_vtable (&walk->layout, domains[i], identify_statics);
    for (size_t i = 0; i < thread_count; i++) {
        PerfcStoppedThread thread;
        if (perfc_root_layout_read_thread (&walk->layout, thread_objects[i], &thread))
            scan_thread (&thread);
        current_thread = nullptr;
    }

    for (const PerfcReportedRoot *root = roots; root < roots + root_count; root++) {
        if (has_slot (root)) {
            const MapEntry *slot = find_entry (&slots, root->slot);
            write_root_reference (slot->key ? slot->value : get_handle_root (root->object), root->object);
        } else if ((uintptr_t) root->slot != EPHEMERON_SLOT) {
            write_root_reference ((uintptr_t) root->slot == TOGGLE_REFERENCE_SLOT ? RUNTIME_ROOT
                                                                                  : FINALIZER_QUEUE_ROOT,
                                  root->object);
        }
    }
}

void
perfc_heap_walk_run (PerfcHeapWalk *shared_walk, const PerfcReportedRoot *roots, size_t root_count,
                     int output_fd)
{
    walk = shared_walk;
    output = output_fd;
    position = buffer = map_memory (BUFFER_SIZE + PERFC_VARINT_MAX_SIZE);
    domains = map_memory (MAX_DOMAINS * sizeof (void *));
    thread_objects = map_memory (MAX_THREADS * sizeof (void *));
    vtables = create_map (10);
    domain_set = create_map (4);
    slots = create_map (12);
    walk->class_count = 1;

    /* The walk must not compete for a processor with the thread that restarts the world. */
    while (!perfc_observe (&walk->is_layout_ready))
        usleep (RESTART_POLL_US);

    position = mempcpy (position, PERFC_HEAP_DUMP_MAGIC, PERFC_HEAP_DUMP_MAGIC_SIZE);
    write_number (PERFC_HEAP_DUMP_VERSION);
    mono.gc_walk_heap (0, visit_object, nullptr);
    write_roots (roots, root_count);
    if (is_object_open)
        write_number (0);
    flush_buffer ();
    perfc_publish (&walk->is_complete, true);
    _exit (0);
}
