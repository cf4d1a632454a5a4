/* ThreadPoolGlobals.workQueue is a linked list of segments, each with the range of its slots that are in use.
 * ThreadPoolWorkQueue.allThreadQueues holds each worker's own queue, with the tasks that the worker started.
 * Offsets come from the metadata. Static fields do not move, but the objects do, so each read is a system call
 * that fails where a load would fault. */
#include "mono-profiler/runtime/internal/work-queue.h"

#include <string.h>

#include "mono-profiler/runtime/internal/safe-read.h"

#define NAMESPACE "System.Threading"
#define GLOBALS_CLASS "ThreadPoolGlobals"
#define QUEUE_CLASS "ThreadPoolWorkQueue"

constexpr int SEGMENT_CAPACITY = 256;
constexpr int MAX_SEGMENT_COUNT = 16384;
constexpr size_t MAX_LOCAL_QUEUE_COUNT = 32768;
constexpr size_t MAX_OBJECT_SIZE = 128;
constexpr size_t ARRAY_LENGTH_OFFSET = sizeof (MonoObject) + sizeof (void *); /* after the bounds */

/* Byte offsets of instance fields; 0 if the field is missing. */
typedef struct {
    uint32_t queue_tail, segment_indexes, segment_next, sparse_array, local_head, local_tail;
} Layout;

typedef struct {
    MonoDomain *domain;
    const void *field; /* null if the layout is not the expected one */
    bool is_global;    /* workQueue; otherwise allThreadQueues */
    Layout layout;
} Root;

static GMutex lock;
static GSList *roots;
static bool has_found_global_queue; /* in any domain, even one that has been unloaded */

static MonoClassField *
find_field (const char *class_name, const char *field_name)
{
    MonoClass *klass = mono.class_from_name (mono.get_corlib (), NAMESPACE, class_name);
    return klass ? mono.class_get_field_from_name (klass, field_name) : nullptr;
}

static uint32_t
get_offset (MonoClassField *field, MonoTypeEnum expected_type)
{
    bool is_valid = field && mono.type_get_type (mono.field_get_type (field)) == (int) expected_type &&
                    mono.field_get_offset (field) <= MAX_OBJECT_SIZE - sizeof (void *);
    return is_valid ? mono.field_get_offset (field) : 0;
}

static bool
locate_global_queue (Layout *layout)
{
    layout->queue_tail = get_offset (find_field (QUEUE_CLASS, "queueTail"), MONO_TYPE_CLASS);
    layout->segment_indexes = get_offset (find_field (QUEUE_CLASS "/QueueSegment", "indexes"), MONO_TYPE_I4);
    layout->segment_next = get_offset (find_field (QUEUE_CLASS "/QueueSegment", "Next"), MONO_TYPE_CLASS);
    return layout->queue_tail && layout->segment_indexes && layout->segment_next;
}

static bool
locate_local_queues (Layout *layout, MonoClassField *static_field)
{
    MonoClass *sparse_array = mono.class_from_mono_type (mono.field_get_type (static_field));
    layout->sparse_array =
        get_offset (mono.class_get_field_from_name (sparse_array, "m_array"), MONO_TYPE_SZARRAY);
    layout->local_head =
        get_offset (find_field (QUEUE_CLASS "/WorkStealingQueue", "m_headIndex"), MONO_TYPE_I4);
    layout->local_tail =
        get_offset (find_field (QUEUE_CLASS "/WorkStealingQueue", "m_tailIndex"), MONO_TYPE_I4);
    return layout->sparse_array && layout->local_head && layout->local_tail;
}

static int
compare_roots (const void *first, const void *second)
{
    const Root *a = first, *b = second;
    return a->domain != b->domain || a->is_global != b->is_global;
}

bool
perfc_work_queue_add_vtable (MonoVTable *vtable)
{
    MonoClass *klass = mono.vtable_class (vtable);
    const char *statics = mono.vtable_get_static_field_data (vtable);
    /* These calls are cheap, whereas mono_class_get_name switches the thread's state. */
    if (!statics || mono.class_get_image (klass) != mono.get_corlib ())
        return false;
    const char *name = mono.class_get_name (klass);
    bool is_global = strcmp (name, GLOBALS_CLASS) == 0;
    if (!is_global && strcmp (name, QUEUE_CLASS) != 0)
        return false;
    Root root = { mono.vtable_domain (vtable), nullptr, is_global };
    MonoClassField *field = mono.class_get_field_from_name (klass, is_global ? "workQueue" : "allThreadQueues");
    if (field && (is_global ? locate_global_queue (&root.layout) : locate_local_queues (&root.layout, field)))
        root.field = statics + mono.field_get_offset (field);
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    has_found_global_queue |= is_global;
    if (!g_slist_find_custom (roots, &root, compare_roots))
        roots = g_slist_prepend (roots, g_memdup2 (&root, sizeof root));
    return true;
}

/* Creating a vtable runs no class constructor. */
static void
add_domain (MonoDomain *domain, void *class_name)
{
    MonoClass *klass = mono.class_from_name (mono.get_corlib (), NAMESPACE, class_name);
    MonoVTable *vtable = klass ? mono.class_vtable (domain, klass) : nullptr;
    if (vtable)
        perfc_work_queue_add_vtable (vtable);
}

void
perfc_work_queue_add_existing_domains (void)
{
    mono.domain_foreach (add_domain, (void *) GLOBALS_CLASS);
    mono.domain_foreach (add_domain, (void *) QUEUE_CLASS);
}

void
perfc_work_queue_remove_domain (MonoDomain *domain)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    for (GSList *link = roots, *next; link; link = next) {
        next = link->next;
        if (((Root *) link->data)->domain == domain) {
            g_free (link->data);
            roots = g_slist_delete_link (roots, link);
        }
    }
}

typedef union {
    const char *pointers[MAX_OBJECT_SIZE / sizeof (void *)];
    int32_t integers[MAX_OBJECT_SIZE / sizeof (int32_t)];
} ObjectCopy;

/* Copies @object as far as the field at @last_offset, in one system call. */
static bool
copy_object (const void *object, uint32_t last_offset, ObjectCopy *copy)
{
    size_t size = (last_offset / sizeof (void *) + 1) * sizeof (void *);
    return perfc_read_memory (object, copy, size) == size;
}

static int64_t
count_global_items (const Layout *layout, const char *queue)
{
    const char *segment = perfc_read_pointer (queue, layout->queue_tail);
    int64_t item_count = 0;
    for (int i = 0; i < MAX_SEGMENT_COUNT; i++) {
        ObjectCopy copy;
        if (!copy_object (segment, MAX (layout->segment_indexes, layout->segment_next), &copy))
            break;
        uint32_t indexes = (uint32_t) copy.integers[layout->segment_indexes / sizeof (int32_t)];
        uint32_t upper = indexes >> 16, lower = indexes & 0xffff;
        if (lower > upper || upper > SEGMENT_CAPACITY)
            break;
        item_count += upper - lower;
        if (!(segment = copy.pointers[layout->segment_next / sizeof (void *)]))
            return item_count;
    }
    return PERFC_UNKNOWN;
}

static int64_t
count_local_items (const Layout *layout, const char *sparse_array)
{
    const char *array = perfc_read_pointer (sparse_array, layout->sparse_array);
    uint32_t length;
    if (!array || !perfc_read_value (array + ARRAY_LENGTH_OFFSET, &length) || length > MAX_LOCAL_QUEUE_COUNT)
        return PERFC_UNKNOWN;
    g_autofree const char **queues = g_new (const char *, length);
    size_t size = length * sizeof *queues;
    if (perfc_read_memory (array + ARRAY_LENGTH_OFFSET + sizeof (void *), (void *) queues, size) != size)
        return PERFC_UNKNOWN;
    int64_t item_count = 0;
    for (uint32_t i = 0; i < length; i++) {
        ObjectCopy copy;
        if (!queues[i])
            continue;
        if (!copy_object (queues[i], MAX (layout->local_head, layout->local_tail), &copy))
            return PERFC_UNKNOWN;
        /* A failed pop or steal moves an index past the other, and then restores it. */
        item_count += MAX ((int64_t) copy.integers[layout->local_tail / sizeof (int32_t)] -
                               copy.integers[layout->local_head / sizeof (int32_t)],
                           0);
    }
    return item_count;
}

int64_t
perfc_work_queue_read_length (void)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    int64_t length = has_found_global_queue ? 0 : PERFC_UNKNOWN;
    for (const GSList *link = roots; link; link = link->next) {
        const Root *root = link->data;
        const char *object;
        if (!root->field || !perfc_read_value (root->field, &object))
            return PERFC_UNKNOWN;
        if (object) /* It is null until the class constructor has run. */
            length = perfc_sum (
                length, (root->is_global ? count_global_items : count_local_items) (&root->layout, object));
    }
    return length;
}
