#include "mono-profiler/runtime/visit.h"

#include "mono-profiler/runtime/tools-thread.h"

static GMutex lock;
static bool barred;

static bool
visit (void (*work) (void), bool last)
{
    perfc_lock_gc_safe (&lock);
    bool allowed = !barred;
    barred |= last;
    if (allowed && work) {
        perfc_tools_thread_attach ();
        work ();
    }
    g_mutex_unlock (&lock);
    return allowed;
}

bool
perfc_visit (void (*work) (void))
{
    return visit (work, false);
}

void
perfc_visit_last (void (*work) (void))
{
    visit (work, true);
}
