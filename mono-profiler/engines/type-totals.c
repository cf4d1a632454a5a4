#include "mono-profiler/engines/type-totals.h"

#include <pthread.h>

#include "counters/base/file.h"
#include "counters/base/random.h"
#include "mono-profiler/core/record.h"
#include "mono-profiler/recorder/recorder.h"
#include "mono-profiler/runtime/object-size.h"

constexpr int CACHE_BITS = 10;
constexpr uint32_t MAX_TYPES = 1 << 14; /* that are loaded at once */
constexpr uint32_t OTHER_INDEX = 0;

typedef struct {
    MonoVTable *vtable;
    uint32_t size; /* 0 for strings and arrays */
    uint32_t index;
} Shape;

typedef struct {
    uint64_t random_state;
    Shape cache[1 << CACHE_BITS];
    PerfcAmount tallies[MAX_TYPES];
} ThreadTable;

static pthread_key_t table_key;

/* Guards the rest. Tallies only grow, so an index can pass from an unloaded type to a new one. */
static GMutex lock;
static GHashTable *tables;
static GHashTable *shapes; /* by vtable */
static GArray *free_indexes;
static uint32_t index_count = OTHER_INDEX + 1;
static struct {
    MonoClass *klass;
    PerfcAmount of_ended_threads, recorded;
} *types;

static void
add_amount (PerfcAmount *sum, const PerfcAmount *tally)
{
    sum->weight += perfc_load (&tally->weight);
    sum->count += perfc_load (&tally->count);
}

static ThreadTable *
add_table (void)
{
    ThreadTable *table = g_new0 (ThreadTable, 1);
    pthread_setspecific (table_key, table);
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    g_hash_table_add (tables, table);
    return table;
}

/* As the thread ends. */
static void
remove_table (void *table)
{
    if (!perfc_record_is_open ())
        return;
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    for (uint32_t index = 0; index < index_count; index++)
        add_amount (&types[index].of_ended_threads, &((ThreadTable *) table)->tallies[index]);
    g_hash_table_remove (tables, table);
}

static uint32_t
allocate_index (MonoClass *klass)
{
    uint32_t index = OTHER_INDEX;
    if (free_indexes->len > 0) {
        index = g_array_index (free_indexes, uint32_t, free_indexes->len - 1);
        g_array_set_size (free_indexes, free_indexes->len - 1);
    } else if (index_count < MAX_TYPES) {
        index = index_count++;
    }
    if (index != OTHER_INDEX)
        types[index].klass = klass;
    return index;
}

static Shape
find_shape (MonoObject *object)
{
    MonoClass *klass = perfc_class_of (object);
    bool has_variable_size = mono.class_get_rank (klass) > 0 || klass == mono.get_string_class ();
    Shape shape = { object->vtable, has_variable_size ? 0 : (uint32_t) perfc_object_get_heap_size (object) };
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    const Shape *known = g_hash_table_lookup (shapes, object->vtable);
    if (known)
        return *known;
    shape.index = allocate_index (klass);
    g_hash_table_insert (shapes, object->vtable, g_memdup2 (&shape, sizeof shape));
    return shape;
}

/* Each vtable has two entries in the cache, so that two busy types do not keep evicting each other. */
[[gnu::noinline]] static const Shape *
handle_cache_miss (ThreadTable *table, size_t index, MonoObject *object)
{
    Shape *first = &table->cache[index], *second = &table->cache[index ^ 1];
    if (perfc_load (&second->vtable) == object->vtable)
        return second;
    Shape *victim = !perfc_load (&first->vtable) || perfc_random (&table->random_state) % 2 ? first : second;
    *victim = find_shape (object);
    return victim;
}

int64_t
perfc_type_totals_add (MonoObject *object)
{
    ThreadTable *table = pthread_getspecific (table_key);
    if (G_UNLIKELY (!table))
        table = add_table ();
    size_t index = perfc_scatter ((uintptr_t) object->vtable, CACHE_BITS);
    const Shape *shape = &table->cache[index];
    if (G_UNLIKELY (perfc_load (&shape->vtable) != object->vtable))
        shape = handle_cache_miss (table, index, object);

    int64_t size = shape->size ? shape->size : perfc_object_get_heap_size (object);
    PerfcAmount *tally = &table->tallies[shape->index];
    perfc_store (&tally->weight, tally->weight + size);
    perfc_store (&tally->count, tally->count + 1);
    return size;
}

typedef struct {
    MonoClass *klass;
    PerfcAmount amount;
} Increment;

static GArray *
take_increments (void)
{
    GArray *increments = g_array_new (FALSE, FALSE, sizeof (Increment));
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    g_autofree PerfcAmount *sums = g_new0 (PerfcAmount, index_count);
    GHashTableIter iterator;
    g_hash_table_iter_init (&iterator, tables);
    for (void *table; g_hash_table_iter_next (&iterator, &table, nullptr);)
        for (uint32_t index = 0; index < index_count; index++)
            add_amount (&sums[index], &((ThreadTable *) table)->tallies[index]);
    for (uint32_t index = 0; index < index_count; index++) {
        add_amount (&sums[index], &types[index].of_ended_threads);
        PerfcAmount *recorded = &types[index].recorded;
        Increment increment = {
            types[index].klass, { sums[index].weight - recorded->weight, sums[index].count - recorded->count }
        };
        *recorded = sums[index];
        if (increment.amount.weight != 0 || increment.amount.count != 0)
            g_array_append_val (increments, increment);
    }
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses the cleanup attribute */
    return increments;
}

static void
write_totals (PerfcStoreWriter *writer, [[maybe_unused]] void *data)
{
    g_autoptr (GArray) increments = take_increments ();
    for (guint i = 0; i < increments->len; i++) {
        const Increment *increment = &g_array_index (increments, Increment, i);
        perfc_write_type_total (writer, PERFC_PROFILE_ALLOC, increment->klass, increment->amount);
    }
}

void
perfc_type_totals_record (void)
{
    if (perfc_observe (&types))
        perfc_recorder_post_task (write_totals, nullptr);
}

static gboolean
release_shape_in_domain (void *vtable, void *shape, void *domain)
{
    if (mono.vtable_domain (vtable) != domain)
        return false;
    uint32_t index = ((const Shape *) shape)->index;
    types[index].klass = nullptr;
    if (index != OTHER_INDEX)
        g_array_append_val (free_indexes, index);
    return true;
}

void
perfc_type_totals_forget_domain (MonoDomain *domain)
{
    if (!perfc_observe (&types))
        return;
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    g_hash_table_foreach_remove (shapes, release_shape_in_domain, domain);
    GHashTableIter iterator;
    g_hash_table_iter_init (&iterator, tables);
    for (void *table; g_hash_table_iter_next (&iterator, &table, nullptr);)
        for (size_t index = 0; index < 1 << CACHE_BITS; index++)
            perfc_store (&((ThreadTable *) table)->cache[index].vtable, nullptr);
}

bool
perfc_type_totals_install (GError **error)
{
    if (types)
        return true;
    if (pthread_key_create (&table_key, remove_table) != 0)
        return perfc_fail (error, PERFC_ERROR_FAILED, "the process has no thread-specific key left");
    tables = g_hash_table_new_full (nullptr, nullptr, g_free, nullptr);
    shapes = g_hash_table_new_full (nullptr, nullptr, nullptr, g_free);
    free_indexes = g_array_new (FALSE, FALSE, sizeof (uint32_t));
    perfc_publish (&types, g_malloc0_n (MAX_TYPES, sizeof *types));
    return true;
}
