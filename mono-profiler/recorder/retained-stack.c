#include "mono-profiler/recorder/retained-stack.h"

#include "counters/base/ordering.h"

struct PerfcRetainedStack {
    PerfcAmount pending;
    bool is_released;
    bool is_dropped;
    PerfcEvent first_event;
    PerfcRetainedStack *next; /* in one of the two lists */
};

static GMutex free_list_lock;
static PerfcRetainedStack *free_list;
static PerfcRetainedStack *bound_list; /* only the recorder thread uses it */
static bool has_changes;

static void
mark_changed (void)
{
    if (!perfc_load_after_update (&has_changes))
        perfc_publish (&has_changes, true);
}

PerfcRetainedStack *
perfc_retained_stack_acquire (void)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&free_list_lock);
    PerfcRetainedStack *self = free_list;
    if (!self)
        return g_try_new0 (PerfcRetainedStack, 1);
    free_list = self->next;
    perfc_store (&self->is_released, false);
    perfc_store (&self->is_dropped, false);
    return self;
}

void
perfc_retained_stack_release (PerfcRetainedStack *self)
{
    perfc_publish (&self->is_released, true);
    mark_changed ();
}

void
perfc_retained_stack_add (PerfcRetainedStack *self, PerfcAmount amount)
{
    if (amount.count != 0)
        perfc_add (&self->pending.count, amount.count);
    perfc_add_sequential (&self->pending.weight, amount.weight);
    mark_changed ();
}

bool
perfc_retained_stack_is_dropped (const PerfcRetainedStack *self)
{
    return perfc_load (&self->is_dropped);
}

bool
perfc_retained_stacks_take_changes (void)
{
    return perfc_exchange (&has_changes, false);
}

static void
set_stack_id (PerfcRetainedStack *self, uint32_t stack_id)
{
    self->first_event.stack_id = stack_id;
    perfc_store (&self->is_dropped, stack_id == perfc_get_dropped_stack (PERFC_WORK_MANAGED));
}

void
perfc_retained_stack_bind (PerfcRetainedStack *self, const PerfcEvent *event)
{
    self->first_event = *event;
    set_stack_id (self, event->stack_id);
    self->next = bound_list;
    bound_list = self;
    if (perfc_observe (&self->is_released) || perfc_load (&self->pending.weight) != 0)
        mark_changed ();
}

static void
recycle_stack (PerfcRetainedStack *self)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&free_list_lock);
    self->next = free_list;
    free_list = self;
}

void
perfc_retained_stacks_store (PerfcStoreWriter *writer, int64_t time_ns)
{
    for (PerfcRetainedStack **link = &bound_list, *self; (self = *link);) {
        bool is_released = perfc_observe (&self->is_released);
        if (perfc_load_after_update (&self->pending.weight) != 0) {
            PerfcEvent event = self->first_event;
            event.time_ns = MAX (event.time_ns, time_ns);
            event.amount.weight = perfc_exchange (&self->pending.weight, 0);
            event.amount.count = perfc_exchange (&self->pending.count, 0);
            perfc_store_add_event (writer, &event);
        }
        if (is_released) {
            *link = self->next;
            recycle_stack (self);
        } else {
            link = &self->next;
        }
    }
}

void
perfc_retained_stacks_drop (PerfcStoreWriter *writer)
{
    perfc_retained_stacks_store (writer, perfc_now_ns ());
    for (PerfcRetainedStack *self = bound_list; self; self = self->next) {
        set_stack_id (self, perfc_get_dropped_stack (PERFC_WORK_MANAGED));
        self->first_event.type_id = PERFC_SYMBOL_NONE;
    }
}
