#include "mono-profiler/runtime/internal/heap-roots.h"

#include <pthread.h>

#include "mono-profiler/runtime/internal/safe-read.h"
#include "mono-profiler/runtime/internal/thread-info.h"

/* SgenClientThreadInfo ends with stack_start, stack_start_limit and a MonoContext, which begins with the
 * general registers on each architecture. */
constexpr size_t REGISTERS_DISTANCE = 2;
constexpr size_t REGISTER_COUNT = 32;

constexpr size_t DOMAIN_SEARCH_WORDS = 128;
constexpr size_t MEMORY_MANAGER_SEARCH_WORDS = 24;
constexpr ptrdiff_t VTABLE_DOMAIN_OFFSET = 2 * sizeof (void *);
constexpr int MAX_CHAIN_LENGTH = 64;
constexpr int MAX_TABLE_SIZE = 1 << 24;
constexpr uintptr_t STRONG_HANDLE_TAG = 3;
constexpr uint32_t STATIC_CHUNK_COUNT = 8;

/* GPtrArray, GHashTable and its slots in Mono's eglib. */
typedef struct {
    MonoVTable **items;
    uint32_t length;
} VTableArray;

typedef struct HashSlot {
    MonoClassField *field;
    struct {
        uint32_t chunk_index : 6, offset : 25, is_context_static : 1;
    };
    const struct HashSlot *next;
} HashSlot;

typedef struct {
    void *hash_function, *equal_function;
    const HashSlot **buckets;
    int bucket_count, slot_count;
} HashTable;

static bool
find_field_offset (MonoClass *klass, const char *name, uint32_t *offset)
{
    MonoClassField *field = mono.class_get_field_from_name (klass, name);
    *offset = field ? mono.field_get_offset (field) : 0;
    return field;
}

void
perfc_root_layout_init (PerfcRootLayout *self)
{
    *self = (PerfcRootLayout){};
    MonoClass *thread = mono.class_from_name (mono.get_corlib (), "System.Threading", "Thread");
    MonoClass *internal = mono.class_from_name (mono.get_corlib (), "System.Threading", "InternalThread");
    self->known_thread_static = thread ? mono.class_get_field_from_name (thread, "current_thread") : nullptr;
    if (internal && find_field_offset (internal, "name_chars", &self->thread_offsets.name) &&
        find_field_offset (internal, "name_length", &self->thread_offsets.name_length) &&
        find_field_offset (internal, "thread_id", &self->thread_offsets.handle) &&
        find_field_offset (internal, "static_data", &self->thread_offsets.static_data) &&
        find_field_offset (internal, "runtime_thread_info", &self->thread_offsets.info))
        self->thread_class = internal;
}

void
perfc_root_layout_sample_stopped (PerfcRootLayout *self)
{
    perfc_read_memory (mono.thread_info_current_unchecked (), self->stopped_info, sizeof self->stopped_info);
}

/* SGen saves each thread's stack pointer when it stops the world, and clears it at the restart. */
bool
perfc_root_layout_sample_restarted (PerfcRootLayout *self)
{
    if (!perfc_thread_info_is_located ())
        return false;
    const void *info = mono.thread_info_current_unchecked ();
    PerfcStackBounds stack = perfc_thread_info_get_stack_bounds (info);
    uintptr_t restarted[PERFC_THREAD_INFO_SEARCH_WORDS];
    size_t count = perfc_read_memory (info, restarted, sizeof restarted) / sizeof (uintptr_t);
    for (size_t i = 1; i + REGISTERS_DISTANCE + REGISTER_COUNT <= count && !self->stack_pointer_index; i++)
        if (self->stopped_info[i] > stack.start && self->stopped_info[i] < stack.end && restarted[i] == 0)
            self->stack_pointer_index = i;
    return self->thread_class && self->stack_pointer_index;
}

static void
read_stack (const PerfcRootLayout *self, const uintptr_t *info, PerfcStoppedThread *thread)
{
    uintptr_t pointer = info[self->stack_pointer_index];
    PerfcStackBounds stack = perfc_thread_info_get_stack_bounds (info);
    thread->info = (PerfcWordRange){ info, info + self->stack_pointer_index };
    if (pointer < stack.start || pointer >= stack.end)
        return;
    pointer = (pointer + sizeof (uintptr_t) - 1) & -sizeof (uintptr_t);
    thread->stack = (PerfcWordRange){ (const uintptr_t *) pointer, (const uintptr_t *) stack.end };
    const uintptr_t *registers = info + self->stack_pointer_index + REGISTERS_DISTANCE;
    thread->registers = (PerfcWordRange){ registers, registers + REGISTER_COUNT };
}

bool
perfc_root_layout_read_thread (const PerfcRootLayout *self, const MonoObject *object,
                               PerfcStoppedThread *thread)
{
    *thread = (PerfcStoppedThread){ .static_data =
                                        G_STRUCT_MEMBER (void *, object, self->thread_offsets.static_data) };
    const uintptr_t *info = G_STRUCT_MEMBER (uintptr_t *, object, self->thread_offsets.info);
    pthread_t handle = G_STRUCT_MEMBER (pthread_t, object, self->thread_offsets.handle);

    /* Mono leaves the info pointer set after a thread has detached. It frees and clears the static data, whose
     * first word points to itself. */
    if (!info || !thread->static_data ||
        perfc_read_pointer (thread->static_data, 0) != (void *) thread->static_data)
        return false;

    const char *name = G_STRUCT_MEMBER (char *, object, self->thread_offsets.name);
    size_t name_length = G_STRUCT_MEMBER (uint32_t, object, self->thread_offsets.name_length);
    perfc_read_memory (name, thread->name, MIN (name_length, sizeof thread->name - 1));

    /* Linux encodes the thread id in the id of its CPU clock. */
    clockid_t clock;
    if (pthread_getcpuclockid (handle, &clock) == 0)
        thread->id = ~(clock >> 3);
    if (self->stack_pointer_index)
        read_stack (self, info, thread);
    return true;
}

static bool
is_vtable_array (const void *candidate, MonoVTable *known_vtable)
{
    VTableArray array;
    if (!perfc_read_value (candidate, &array) || array.length > MAX_TABLE_SIZE)
        return false;
    MonoDomain *domain = mono.vtable_domain (known_vtable);
    for (uint32_t i = 0; i < array.length; i++) {
        const void *vtable = perfc_read_pointer (array.items, i * (ptrdiff_t) sizeof (void *));
        if (vtable == known_vtable)
            return true;
        if (perfc_read_pointer (vtable, VTABLE_DOMAIN_OFFSET) != (void *) domain)
            break;
    }
    return false;
}

static bool
is_special_static_table (const void *candidate, const MonoClassField *known_field)
{
    HashTable table;
    const HashSlot *next;
    if (!perfc_read_value (candidate, &table) || table.bucket_count <= 0 || table.slot_count > MAX_TABLE_SIZE ||
        !perfc_read_value (table.buckets + (uint32_t) (uintptr_t) known_field % (uint32_t) table.bucket_count,
                           &next))
        return false;
    HashSlot slot;
    for (int i = 0; i < MIN (table.slot_count, MAX_CHAIN_LENGTH) && perfc_read_value (next, &slot);
         i++, next = slot.next)
        if (slot.field == known_field)
            return true;
    return false;
}

/* The index of the word of @owner that points to class_vtable_array, or 0. */
static size_t
find_vtables_index (void *const *owner, size_t word_count, MonoVTable *known_vtable)
{
    for (size_t i = 1; i < word_count; i++)
        if (is_vtable_array (perfc_read_pointer (owner + i, 0), known_vtable))
            return i;
    return 0;
}

/* Mono 6.14 keeps class_vtable_array in the domain's MonoMemoryManager, which begins with a pointer to the
 * domain. Earlier versions keep it in the domain. */
void
perfc_root_layout_locate_statics (PerfcRootLayout *self, MonoVTable *known_vtable)
{
    void *const *domain = (void *) mono.vtable_domain (known_vtable);
    self->vtables_index = find_vtables_index (domain, DOMAIN_SEARCH_WORDS, known_vtable);
    for (size_t i = 1; i < DOMAIN_SEARCH_WORDS; i++) {
        const void *member = perfc_read_pointer (domain + i, 0);
        if (!self->special_statics_index && is_special_static_table (member, self->known_thread_static))
            self->special_statics_index = i;
        if (!self->vtables_index && perfc_read_pointer (member, 0) == (void *) domain &&
            (self->vtables_index = find_vtables_index (member, MEMORY_MANAGER_SEARCH_WORDS, known_vtable)))
            self->memory_manager_index = i;
    }
}

void
perfc_root_layout_foreach_vtable (const PerfcRootLayout *self, MonoDomain *domain,
                                  void (*callback) (MonoVTable *vtable))
{
    void *const *owner = self->memory_manager_index ? ((void **) domain)[self->memory_manager_index] : domain;
    const VTableArray *array = owner && self->vtables_index ? owner[self->vtables_index] : nullptr;
    for (uint32_t i = 0; array && i < array->length; i++)
        callback (array->items[i]);
}

void
perfc_root_layout_foreach_thread_static (const PerfcRootLayout *self, MonoDomain *domain,
                                         const PerfcStoppedThread *thread,
                                         void (*callback) (MonoDomain *domain, MonoClassField *field,
                                                           PerfcWordRange storage))
{
    const HashTable *table =
        self->special_statics_index ? ((void **) domain)[self->special_statics_index] : nullptr;
    for (int i = 0; table && i < table->bucket_count; i++) {
        for (const HashSlot *slot = table->buckets[i]; slot; slot = slot->next) {
            bool is_thread_static = !slot->is_context_static && slot->chunk_index < STATIC_CHUNK_COUNT;
            const char *chunk = is_thread_static ? thread->static_data[slot->chunk_index] : nullptr;
            if (chunk && slot->offset % sizeof (void *) == 0)
                callback (domain, slot->field,
                          (PerfcWordRange){ (const void *) (chunk + slot->offset),
                                            (const void *) (chunk + (1024 << 2 * slot->chunk_index)) });
        }
    }
}

bool
perfc_root_is_gc_handle (const void *slot, const MonoObject *object)
{
    return *(const uintptr_t *) slot == ((uintptr_t) object | STRONG_HANDLE_TAG);
}
