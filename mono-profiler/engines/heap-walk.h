/* The child process of a heap snapshot. It has a copy-on-write image of the stopped program, and writes the
 * records of objects and references. It cannot name anything, since a thread that it lacks may hold malloc's
 * lock or Mono's, so it lists the classes and roots for its parent. */
#pragma once

#include "counters/model/heap-dump.h"
#include "mono-profiler/runtime/internal/heap-roots.h"

/* Further classes get type 0, and further roots get root 0. */
constexpr uint32_t PERFC_HEAP_MAX_CLASSES = 1 << 18;
constexpr uint32_t PERFC_HEAP_MAX_ROOTS = 1 << 17;

/* As Mono's gc_roots event reports it. */
typedef struct {
    const void *slot;
    const MonoObject *object;
} PerfcReportedRoot;

typedef struct {
    PerfcHeapRootKind kind;
    uint32_t offset;       /* of the slot: in the static data of @klass, or in @field */
    MonoClass *klass;      /* of a static */
    MonoClassField *field; /* of a thread static */
    MonoDomain *domain;    /* of either */
    pid_t thread_id;       /* of a thread static or a stack; otherwise 0 */
    char thread_name[sizeof (PerfcStoppedThread){}.name];
} PerfcHeapRootSource;

/* In memory that the two processes share. Pages that are not touched cost nothing. */
typedef struct {
    PerfcRootLayout layout;
    bool is_layout_ready; /* set by the parent after the restart */

    int64_t progress; /* grows while the child works */
    int64_t written_bytes;
    bool is_writing;
    bool is_complete;
    int error_number;

    uint32_t class_count, root_count;
    MonoClass *classes[PERFC_HEAP_MAX_CLASSES]; /* the first is null */
    PerfcHeapRootSource roots[PERFC_HEAP_MAX_ROOTS];
} PerfcHeapWalk;

/* Call it in the child, inside MONO_GC_EVENT_PRE_START_WORLD. */
[[noreturn]] void perfc_heap_walk_run (PerfcHeapWalk *walk, const PerfcReportedRoot *roots, size_t root_count,
                                       int output_fd);
