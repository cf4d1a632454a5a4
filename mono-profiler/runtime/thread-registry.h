/* The one registry of the threads that are attached to the runtime. */
#pragma once

#include <pthread.h>
#include <sys/types.h>

#include "counters/base/basics.h"

/* Each subsystem that keeps per-thread state has a slot, which is zeroed when the thread is registered. */
typedef enum {
    PERFC_THREAD_SLOT_METRICS,
    PERFC_THREAD_SLOT_LOCKS,
    PERFC_THREAD_SLOT_THREADPOOL,
    PERFC_THREAD_SLOT_CPU,
    PERFC_THREAD_SLOT_NATIVE_WORK,
    PERFC_THREAD_SLOT_NATIVE_LEAVES,
    PERFC_THREAD_SLOT_CPU_HISTORY,
    PERFC_THREAD_SLOT_CAPTURE,
    PERFC_THREAD_SLOT_UNATTACHED_THREADS,
    PERFC_THREAD_SLOT_WALL,
    PERFC_THREAD_SLOT_LOCK_SITES,
    PERFC_N_THREAD_SLOTS,
} PerfcThreadSlotId;

typedef struct {
    alignas (int64_t) unsigned char bytes[96];
} PerfcThreadSlot;

/* The memory of a removed thread is reused but never freed, so a signal that arrives late can still compare
 * @handle with pthread_self. */
typedef struct {
    pthread_t handle; /* 0 once the thread has been removed */
    pid_t id;
    char *name;             /* null if it has none; read it with the registry locked */
    uint64_t serial_number; /* differs when the same thread attaches again */
    clockid_t cpu_clock;
    void *info;      /* Mono's thread info; valid while the thread is registered */
    bool is_foreign; /* created outside the runtime */

    /* When the wait for a monitor began, by CLOCK_MONOTONIC; 0 if there is none. Read it with perfc_load. */
    int64_t monitor_wait_since_ns;
    PerfcThreadSlot slots[PERFC_N_THREAD_SLOTS];
} PerfcThread;

#define PERFC_THREAD_SLOT(thread, id, Type)                                                                    \
    ({                                                                                                         \
        static_assert (sizeof (Type) <= sizeof (PerfcThreadSlot));                                             \
        void *slot = (thread)->slots[PERFC_THREAD_SLOT_##id].bytes;                                            \
        (Type *) slot;                                                                                         \
    })

typedef GPtrArray PerfcThreadList; /* of PerfcThread */

/* Any member may be null. Each is called with the registry locked, so it must not call Mono. */
typedef struct {
    void (*on_added) (PerfcThread *thread, const char *name);
    void (*on_renamed) (PerfcThread *thread, const char *name);
    void (*on_removed) (PerfcThread *thread, const PerfcThreadList *remaining); /* on that thread */
} PerfcThreadListener;

/* @is_late: the runtime had started before the module was loaded. */
void perfc_thread_registry_install (bool is_late);

/* One listener for each slot at most. Adding it again does nothing. */
void perfc_thread_registry_add_listener (const PerfcThreadListener *listener);

/* After a late load, registers the threads that are older than the module. Once, on an attached thread. */
void perfc_thread_registry_add_existing (void);

/* False if the threads that are older than the module could not be found. */
bool perfc_thread_registry_is_complete (void);

/* Registers a thread that perfc_thread_registry_add_existing could not find, because Mono's layout is unknown.
 * Not with the world stopped. */
void perfc_thread_registry_adopt_current (void);

/* Keeps a thread of perfc's own out of the registry. Call it before the thread attaches. */
void perfc_thread_registry_exclude_current (void);

/* Null for a thread that is not registered. It reads thread-local storage, so not for a signal handler. */
PerfcThread *perfc_thread_registry_get_current (void);

/* The threads, with the registry locked until the variable goes out of scope:
 *
 *     g_autoptr (PerfcThreadList) threads = perfc_thread_registry_lock ();
 *
 * No listed thread can end meanwhile. The holder must not call Mono. */
PerfcThreadList *perfc_thread_registry_lock (void);
void perfc_thread_registry_unlock (PerfcThreadList *threads);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcThreadList, perfc_thread_registry_unlock)
