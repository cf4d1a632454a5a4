/* Where Mono keeps statics, thread statics and thread stacks, for the child process of a heap snapshot.
 *
 * Mono's profiler API names roots only for a module that registers for them at start-up, and after a nursery
 * collection it reports stack roots for nursery objects alone. These layouts cost nothing until a snapshot, and
 * also serve a module that was loaded late. Each is located by a search and verified.
 *
 * Functions marked "in the child" take no lock and do not call malloc. */
#pragma once

#include "mono-profiler/runtime/internal/thread-info-header.h"
#include "mono-profiler/runtime/mono-api.h"

typedef struct {
    MonoClass *thread_class;             /* System.Threading.InternalThread; null if a field is missing */
    MonoClassField *known_thread_static; /* Thread.current_thread */
    struct {
        uint32_t name, name_length, handle, static_data, info;
    } thread_offsets;

    /* Word indexes, 0 unless located. */
    size_t stack_pointer_index;                         /* in Mono's thread info */
    size_t special_statics_index, memory_manager_index; /* in MonoDomain */
    size_t vtables_index;                               /* in the memory manager, or else in MonoDomain */

    uintptr_t stopped_info[PERFC_THREAD_INFO_SEARCH_WORDS];
} PerfcRootLayout;

typedef struct {
    const uintptr_t *start, *end;
} PerfcWordRange;

typedef struct {
    char name[64]; /* empty if the thread has none */
    pid_t id;
    PerfcWordRange stack, registers; /* empty unless the collection suspended the thread */
    PerfcWordRange info;             /* includes the address under which Mono reports the thread's handles */
    void *const *static_data;
} PerfcStoppedThread;

/* On the collecting thread, in this order: before the collection, with the world stopped, and after the
 * restart. The last tells whether stacks can be scanned. */
void perfc_root_layout_init (PerfcRootLayout *self);
void perfc_root_layout_sample_stopped (PerfcRootLayout *self);
bool perfc_root_layout_sample_restarted (PerfcRootLayout *self);

/* In the child. @object is an InternalThread. False if its thread is not attached. */
bool perfc_root_layout_read_thread (const PerfcRootLayout *self, const MonoObject *object,
                                    PerfcStoppedThread *thread);

/* In the child. Locates the members of MonoDomain. @known_vtable is that of strings in the root domain. */
void perfc_root_layout_locate_statics (PerfcRootLayout *self, MonoVTable *known_vtable);

/* In the child. Each does nothing if its member was not located. The second passes the address of each
 * [ThreadStatic] field of @domain in @thread, and the end of the chunk that contains it. */
void perfc_root_layout_foreach_vtable (const PerfcRootLayout *self, MonoDomain *domain,
                                       void (*callback) (MonoVTable *vtable));
void perfc_root_layout_foreach_thread_static (const PerfcRootLayout *self, MonoDomain *domain,
                                              const PerfcStoppedThread *thread,
                                              void (*callback) (MonoDomain *domain, MonoClassField *field,
                                                                PerfcWordRange storage));

/* In the child. SGen tags the pointer in a strong GC handle's slot, and in no other root. */
bool perfc_root_is_gc_handle (const void *slot, const MonoObject *object);
