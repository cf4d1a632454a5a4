/* perfc's interface for programs that embed Mono. Build with "pkg-config --cflags --libs perfc", and start the
 * module with mono_profiler_load ("perfc") or mono_profiler_load ("perfc:option,option=value").
 *
 * Every function may be called on any thread, known to Mono or not, and at any time: before the module is
 * loaded and in the child of a fork they do nothing and say so. None may be called in a signal handler or a GC
 * callback. Only those that say so take a lock.
 *
 * Within one major version of the library, functions are only added, and structs only grow at their ends. */
#ifndef PERFC_PERFC_H
#define PERFC_PERFC_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

#define PERFC_API_VERSION 1

/* A figure that cannot be measured. */
#define PERFC_UNKNOWN INT64_MIN

typedef enum {
    PERFC_OK,
    PERFC_INACTIVE, /* the module is not loaded */
    PERFC_INVALID,  /* a wrong argument, or a struct whose size was not set */
    PERFC_NOT_YET,  /* there is no such collection, or it has not ended */
    PERFC_GONE,     /* the collection is no longer among the last 256 */
    PERFC_FAILED,   /* a line on stderr says why */
} PerfcStatus;

/* The PERFC_API_VERSION of the library in use. */
int perfc_api_version (void);

/* Whether the module is loaded and counting. After the runtime has shut down, the last figures can still be
 * read. */
int perfc_is_active (void);

/* Metrics; "perfc metrics" lists them. Ids run from 0 and may differ between versions: look a name up once. */

int perfc_metric_id (const char *name); /* -1 if there is none */
const char *perfc_metric_name (int id); /* NULL if there is none */

/* Events are counted as they happen. Sampled figures are at most a tick old, usually 250 ms; but
 * process.wall_ns is current, and so is the calling thread's part of gc.allocated_bytes. */
int64_t perfc_metric_value (int id);

/* gc.allocated_bytes, current for all threads. Takes a lock, and time for each thread. */
int64_t perfc_allocated_bytes (void);

/* Brings all sampled figures up to date. Takes a lock, and some tens of microseconds. */
PerfcStatus perfc_refresh (void);

/* Mono's counter block, MonoPerfCounters, by field. Ids run from 0, in the block's order. */

int perfc_block_id (const char *name); /* -1 if there is none */
const char *perfc_block_name (int id); /* NULL if there is none */
int64_t perfc_block_value (int id);

/* Collections. */

/* The values of .NET's System.GCKind. */
typedef enum {
    PERFC_GC_ANY,
    PERFC_GC_EPHEMERAL,
    PERFC_GC_FULL_BLOCKING,
    PERFC_GC_BACKGROUND,
} PerfcGCKind;

/* Any figure may be PERFC_UNKNOWN. Sizes are those just after the collection. */
typedef struct {
    uint32_t size; /* set by the caller to sizeof (PerfcGCInfo) */
    int32_t kind;
    int32_t generation;
    int32_t induced;
    int64_t index;    /* from 1, in order of starting, for all kinds together */
    int64_t start_ns; /* CLOCK_MONOTONIC */
    int64_t start_unix_ns;
    int64_t end_ns;
    int64_t pauses_ns[2]; /* the second is 0 unless the kind is background */
    int64_t suspend_ns;   /* the part of those that went into stopping the threads */
    int64_t concurrent_ns;
    int64_t promoted_bytes;
    int64_t heap_used_bytes;
    int64_t heap_committed_bytes;
    int64_t major_used_bytes;
    int64_t los_used_bytes;
    int64_t pinned_objects;
    double pause_percent; /* of the whole run, up to the end of this collection */
    char reason[40];      /* Mono's words; empty if unknown */
} PerfcGCInfo;

/* Unless one of these returns PERFC_OK, all of @info but its size is 0. */

/* The last collection of @kind to end. */
PerfcStatus perfc_last_collection (PerfcGCKind kind, PerfcGCInfo *info);

/* A background collection is PERFC_NOT_YET while others with a higher index come and go. */
PerfcStatus perfc_collection_by_index (int64_t index, PerfcGCInfo *info);

/* Gives each collection once, in order of ending. *@cursor starts at 0, and counts those that have been given.
 * If the caller fell too far behind, this moves the cursor past those that were lost and returns PERFC_GONE. */
PerfcStatus perfc_next_collection (int64_t *cursor, PerfcGCInfo *info);

/* Writes the JSON report to @path, atomically; or, if that is NULL, to the file of the option out=. Takes a
 * lock. */
PerfcStatus perfc_write_report (const char *path);

/* Phases. A pass is charged with its wall time; with the allocation, compiles, dynamic methods, exceptions and
 * lock waits of its own thread; and with the collections and pauses of the whole process. Passes may nest or
 * overlap, and each is charged in full. The first use of a name takes a lock and extends the segment, and
 * the end of a pass that ranks among the worst takes a lock. */

typedef struct {
    int64_t opaque[24];
} PerfcPhasePass;

void perfc_phase_begin (const char *name, PerfcPhasePass *pass);

/* Ending a pass again does nothing. If it ends on another thread, its thread's figures are unknown. */
void perfc_phase_end (PerfcPhasePass *pass);

/* Counters of the host's own, which reports and exports show. There is room for 63 names. */

int perfc_counter_id (const char *name); /* makes it on first use, with a lock; -1 if inactive or full */
void perfc_counter_add (int id, int64_t delta);
void perfc_counter_set (int id, int64_t value);
int64_t perfc_counter_value (int id);

/* Reasons, promoted bytes and the heap in use come from Mono's GC log alone, and Mono has one log handler,
 * which perfc never takes from a host unasked. Choose one of these two ways, after loading the module and best
 * before mono_jit_init. */

/* For a host with no handler: perfc sets one, and prints what Mono would have. PERFC_FAILED, in silence, if the
 * user has set MONO_LOG_* variables. */
PerfcStatus perfc_take_gc_log (void);

/* For a host with a handler, at the level "debug" ("info" is enough up to Mono 6.12) and with "gc" in its mask:
 * announce that, then pass each message on from inside the handler. The second function tells whether the
 * message was about a collection. */
PerfcStatus perfc_expect_gc_log (void);
int perfc_pass_gc_log (const char *message);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
