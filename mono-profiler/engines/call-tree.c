/* Every hook here runs on the calling thread, with the world running. That thread may not be attached to the
 * runtime yet, so none calls Mono. */
#include "mono-profiler/engines/call-tree.h"

#include <pthread.h>
#include <string.h>

#include "counters/segment/store.h"
#include "mono-profiler/core/record.h"
#include "mono-profiler/engines/call-methods.h"

constexpr int CACHE_BITS = 12;
constexpr int TRACER_CACHE_BITS = 10;
constexpr int MAX_TREE_DEPTH = PERFC_MAX_DEPTH - 2;
/* Limits on the nodes of all trees. Past the first a new context keeps only its caller, and past the second
 * only its method. */
constexpr int64_t MAX_FULL_CONTEXTS = 3 << 16;
constexpr int64_t MAX_CALLER_CONTEXTS = 4 << 16;
constexpr int MAX_LINKED_CHILDREN = 6;
constexpr int NODES_PER_CHUNK = 128;
constexpr size_t INITIAL_STACK_CAPACITY = 64;

typedef struct {
    MonoMethod *method;
    PerfcCallNode *node;
    int64_t start;
} Frame;

typedef struct {
    MonoMethod *method;
    PerfcCallNode *caller;
    PerfcCallNode *callee;
} CacheEntry;

typedef struct {
    PerfcCallTree tree;
    void *thread_pointer;           /* of the thread that uses it; null while it is idle */
    Frame *top, *stack, *stack_end; /* stack[0] holds the root */
    uint32_t epoch;
    PerfcCallNode *free_node, *chunk_end; /* allocation in call order keeps a call near its callees in memory */
    GHashTable *children; /* the set of nodes that are not linked to their parent, by parent and totals */
    GHashTable *totals_by_method; /* valid in @epoch */
    GHashTable *totals_by_row;
    CacheEntry cache[1 << CACHE_BITS]; /* for callees that are not linked; valid in @epoch */
} Tracer;

static thread_local Tracer *current_tracer;
/* By thread pointer. In a shared library, reading a thread-local variable is a call into the dynamic linker. */
static Tracer *tracer_cache[1 << TRACER_CACHE_BITS];

static GMutex lock; /* guards @idle_tracers and additions to @first_tree */
static GSList *idle_tracers;
static PerfcCallTree *first_tree;
static pthread_key_t exit_key;
static int64_t node_count;
static bool are_calls_timed;

static inline size_t
hash_pointers (const void *first, const void *second, int bits)
{
    return perfc_scatter ((uintptr_t) first + ((uintptr_t) second << 20), bits);
}

static inline Tracer **
get_cached_tracer_slot (void)
{
    return &tracer_cache[perfc_scatter ((uintptr_t) __builtin_thread_pointer (), TRACER_CACHE_BITS)];
}

[[gnu::noinline, gnu::cold]] static Tracer *
read_current_tracer (void)
{
    return current_tracer;
}

static inline Tracer *
get_current_tracer (void)
{
    Tracer *cached = perfc_observe (get_cached_tracer_slot ());
    return G_LIKELY (cached && perfc_load (&cached->thread_pointer) == __builtin_thread_pointer ())
               ? cached
               : read_current_tracer ();
}

static guint
hash_node (const void *data)
{
    const PerfcCallNode *node = data;
    return (guint) hash_pointers (node->parent, node->totals, 32);
}

static gboolean
are_nodes_equal (const void *first, const void *second)
{
    const PerfcCallNode *a = first, *b = second;
    return a->parent == b->parent && a->totals == b->totals;
}

static Tracer *
create_tracer (void)
{
    Tracer *self = g_new0 (Tracer, 1);
    self->top = self->stack = g_new0 (Frame, INITIAL_STACK_CAPACITY);
    self->stack_end = self->stack + INITIAL_STACK_CAPACITY;
    self->top->node = &self->tree.root;
    self->children = g_hash_table_new (hash_node, are_nodes_equal);
    self->totals_by_method = g_hash_table_new (nullptr, nullptr);
    self->totals_by_row = g_hash_table_new (nullptr, nullptr);
    self->tree.next = first_tree;
    perfc_publish (&first_tree, &self->tree);
    return self;
}

static Tracer *
acquire_tracer (void)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    Tracer *self = idle_tracers ? idle_tracers->data : create_tracer ();
    idle_tracers = g_slist_remove (idle_tracers, self);
    pthread_setspecific (exit_key, self);
    perfc_store (&self->thread_pointer, __builtin_thread_pointer ());
    perfc_publish (get_cached_tracer_slot (), self);
    return self;
}

/* Null if @method is not traced: another profiler or subsystem had it instrumented. */
static PerfcCallTotals *
find_totals (Tracer *self, MonoMethod *method)
{
    PerfcCallTotals *totals = g_hash_table_lookup (self->totals_by_method, method);
    int row = totals ? PERFC_NO_CALL_ROW : perfc_call_methods_find_row (method);
    if (row == PERFC_NO_CALL_ROW)
        return totals;
    totals = g_hash_table_lookup (self->totals_by_row, GINT_TO_POINTER (row));
    if (!totals) {
        totals = g_memdup2 (&(PerfcCallTotals){ .row = row, .next = self->tree.totals }, sizeof *totals);
        g_hash_table_insert (self->totals_by_row, GINT_TO_POINTER (row), totals);
        perfc_publish (&self->tree.totals, totals);
    }
    g_hash_table_insert (self->totals_by_method, method, totals);
    return totals;
}

/* Null if the node is new and there are @node_limit nodes already. */
static PerfcCallNode *
intern_child (Tracer *self, PerfcCallNode *parent, PerfcCallTotals *totals, int64_t node_limit)
{
    PerfcCallNode **link = &parent->first_child;
    int linked_count = 0;
    for (; *link; link = &(*link)->next_sibling, linked_count++)
        if ((*link)->totals == totals)
            return *link;
    PerfcCallNode key = {
        .depth = parent->depth + 1, .totals = totals, .parent = parent, .next = self->tree.nodes
    };
    PerfcCallNode *node =
        linked_count == MAX_LINKED_CHILDREN ? g_hash_table_lookup (self->children, &key) : nullptr;
    if (node || perfc_load (&node_count) >= node_limit)
        return node;

    perfc_add (&node_count, 1);
    if (self->free_node == self->chunk_end) {
        self->free_node = g_new (PerfcCallNode, NODES_PER_CHUNK);
        self->chunk_end = self->free_node + NODES_PER_CHUNK;
    }
    node = self->free_node++;
    *node = key;
    if (linked_count < MAX_LINKED_CHILDREN)
        *link = node;
    else
        g_hash_table_add (self->children, node);
    perfc_publish (&self->tree.nodes, node);
    return node;
}

static PerfcCallNode *
intern_orphan (Tracer *self, PerfcCallTotals *totals)
{
    if (!totals->orphan)
        totals->orphan = intern_child (self, &self->tree.dropped_root, totals, INT64_MAX);
    return totals->orphan;
}

static PerfcCallNode *
find_callee (Tracer *self, PerfcCallNode *caller, PerfcCallTotals *totals)
{
    /* All levels of a direct recursion below the first share one node. */
    if (caller->totals == totals && caller->parent->totals == totals)
        return caller;
    PerfcCallNode *callee =
        caller->depth < MAX_TREE_DEPTH ? intern_child (self, caller, totals, MAX_FULL_CONTEXTS) : nullptr;
    if (!callee && caller->totals)
        callee = intern_child (self, intern_orphan (self, caller->totals), totals, MAX_CALLER_CONTEXTS);
    return callee ? callee : intern_orphan (self, totals);
}

static inline CacheEntry *
get_cache_entry (Tracer *self, MonoMethod *method)
{
    return &self->cache[hash_pointers (method, self->top->node, CACHE_BITS)];
}

static void
grow_stack (Tracer *self)
{
    size_t depth = (size_t) (self->top - self->stack), capacity = 2 * (size_t) (self->stack_end - self->stack);
    self->stack = g_renew (Frame, self->stack, capacity);
    self->top = self->stack + depth;
    self->stack_end = self->stack + capacity;
}

/* The slow path of an enter event. Returns the node of the call, or null if it is not traced. */
[[gnu::noinline]] static PerfcCallNode *
prepare_call (MonoMethod *method)
{
    /* In the child of a fork, a thread that no longer exists may hold a lock. */
    if (!perfc_is_counting ())
        return nullptr;
    Tracer *self = get_current_tracer ();
    if (!self)
        self = current_tracer = acquire_tracer ();
    uint32_t epoch = perfc_observe (&perfc_call_methods_epoch);
    if (self->epoch != epoch) {
        self->epoch = epoch;
        memset (self->cache, 0, sizeof self->cache);
        g_hash_table_remove_all (self->totals_by_method);
    }
    if (self->top + 1 == self->stack_end)
        grow_stack (self);
    const CacheEntry *entry = get_cache_entry (self, method);
    if (entry->method == method && entry->caller == self->top->node)
        return entry->callee;
    PerfcCallTotals *totals = find_totals (self, method);
    if (!totals)
        return nullptr;
    PerfcCallNode *callee = find_callee (self, self->top->node, totals);
    callee->method = method;
    callee->epoch = epoch;
    *get_cache_entry (self, method) = (CacheEntry){ method, self->top->node, callee };
    return callee;
}

/* Charges the time since the last event to the method that was running, and returns the current time. */
static inline int64_t
switch_running_method (PerfcCallTree *tree, PerfcCallTotals *next)
{
    /* The counters of two processors may differ slightly. */
    int64_t ticks = perfc_read_ticks (), now = MAX (ticks, tree->running_since);
    if (tree->running)
        perfc_store (&tree->running->self, tree->running->self + now - tree->running_since);
    perfc_store (&tree->running_since, now);
    perfc_publish (&tree->running, next);
    return now;
}

[[gnu::always_inline]] static inline void
push_frame (MonoMethod *method, bool is_timed)
{
    Tracer *self = get_current_tracer ();
    PerfcCallNode *node = self ? self->top->node->first_child : nullptr;
    while (node && node->method != method)
        node = node->next_sibling;
    if (G_UNLIKELY (!node || node->epoch != perfc_load (&perfc_call_methods_epoch) ||
                    self->top + 1 == self->stack_end)) {
        node = prepare_call (method);
        if (!node)
            return;
        self = get_current_tracer ();
    }
    perfc_store (&node->count, node->count + 1);
    Frame *frame = ++self->top;
    frame->method = method;
    frame->node = node;
    if (!is_timed)
        return;
    PerfcCallTotals *totals = node->totals;
    frame->start = switch_running_method (&self->tree, totals);
    if (totals->active_count == 0)
        perfc_store (&totals->outermost_start, frame->start);
    perfc_publish (&totals->active_count, totals->active_count + 1);
}

static inline void
pop_frame (Tracer *self, bool is_timed)
{
    const Frame *frame = self->top--;
    if (!is_timed)
        return;
    PerfcCallTotals *totals = frame->node->totals;
    int64_t duration = switch_running_method (&self->tree, self->top->node->totals) - frame->start;
    perfc_store (&totals->active_count, totals->active_count - 1);
    if (totals->active_count > 0)
        return;
    perfc_publish (&totals->total, totals->total + duration);
    perfc_store (&totals->slowest, MAX (totals->slowest, duration));
}

/* A frame ends with no event if native code unwinds it, as with longjmp. */
[[gnu::noinline]] static void
unwind_to_caller (Tracer *self, MonoMethod *method)
{
    const Frame *frame = g_hash_table_contains (self->totals_by_method, method) ? self->top : self->stack;
    while (frame > self->stack && frame->method != method)
        frame--;
    while (frame > self->stack && self->top >= frame)
        pop_frame (self, are_calls_timed);
}

[[gnu::always_inline]] static inline void
leave_method (MonoMethod *method, bool is_timed)
{
    Tracer *self = get_current_tracer ();
    if (G_LIKELY (self && self->top->method == method))
        pop_frame (self, is_timed);
    else if (self && perfc_is_counting ())
        unwind_to_caller (self, method);
}

static void
on_enter (MonoProfiler *, MonoMethod *method, MonoProfilerCallContext *)
{
    push_frame (method, false);
}

static void
on_timed_enter (MonoProfiler *, MonoMethod *method, MonoProfilerCallContext *)
{
    push_frame (method, true);
}

static void
on_leave (MonoProfiler *, MonoMethod *method, MonoProfilerCallContext *)
{
    leave_method (method, false);
}

static void
on_timed_leave (MonoProfiler *, MonoMethod *method, MonoProfilerCallContext *)
{
    leave_method (method, true);
}

static void
on_tail_call (MonoProfiler *, MonoMethod *method, [[maybe_unused]] MonoMethod *target)
{
    leave_method (method, are_calls_timed);
}

/* Mono also raises this for frames that had no enter event, such as those of AOT code. */
static void
on_exception_leave (MonoProfiler *, MonoMethod *method, [[maybe_unused]] MonoObject *exception)
{
    if (current_tracer && current_tracer->top->method == method)
        pop_frame (current_tracer, are_calls_timed);
}

/* When the thread ends. */
static void
release_tracer (void *tracer)
{
    Tracer *self = tracer;
    current_tracer = nullptr;
    perfc_store (&self->thread_pointer, nullptr);
    if (!perfc_is_counting ())
        return;
    while (self->top > self->stack)
        pop_frame (self, are_calls_timed);
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    idle_tracers = g_slist_prepend (idle_tracers, self);
}

void
perfc_call_trees_install (MonoProfilerHandle handle, bool is_timed)
{
    static bool has_exit_key;
    if (!perfc_exchange (&has_exit_key, true))
        pthread_key_create (&exit_key, release_tracer);
    are_calls_timed = is_timed;
    mono.profiler_set_method_enter_callback (handle, is_timed ? on_timed_enter : on_enter);
    mono.profiler_set_method_leave_callback (handle, is_timed ? on_timed_leave : on_leave);
    mono.profiler_set_method_tail_call_callback (handle, on_tail_call);
    mono.profiler_set_method_exception_leave_callback (handle, on_exception_leave);
}

void
perfc_call_trees_uninstall (MonoProfilerHandle handle)
{
    mono.profiler_set_method_enter_callback (handle, nullptr);
    mono.profiler_set_method_leave_callback (handle, nullptr);
    mono.profiler_set_method_tail_call_callback (handle, nullptr);
    mono.profiler_set_method_exception_leave_callback (handle, nullptr);
}

PerfcCallTree *
perfc_call_trees_get_first (void)
{
    return perfc_observe (&first_tree);
}

int64_t
perfc_call_trees_count_nodes (void)
{
    return perfc_load (&node_count);
}
