/* The recorder: the one way from an engine to the store.
 *
 * An engine copies a stack into a queue, which takes about a microsecond and is safe anywhere. The recorder
 * thread walks and names it within 50 ms, and before Mono frees anything that it refers to. That is a tools
 * thread, and the only one that writes the store. */
#pragma once

#include "mono-profiler/recorder/event-writer.h"

/* Sets the recorder up on first use; @allows_private is as for perfc_sections_open. Before the runtime is up,
 * events wait in the queue. The functions below do nothing until this has succeeded. One caller at a time. */
bool perfc_recorder_open (bool allows_private, GError **error);

/* Starts the thread, if the recorder is open. Call it once the runtime is up. */
bool perfc_recorder_start_thread (GError **error);

/* Starts the thread before the recorder is open. It only attaches to the runtime, which no thread can do during
 * a pause, so that it can walk stacks later in a pause that never ends. One caller at a time. */
void perfc_recorder_start_standby_thread (void);

/* Begins an event at the current time. Unless the result is null, the caller copies a stack into it and passes
 * it to perfc_recorder_record_event. Null if the queue is full; the amount is then recorded as dropped. Both
 * functions are safe in a signal handler. */
PerfcRawEvent *perfc_recorder_reserve_event (PerfcProfileKind kind, int32_t thread_id, PerfcAmount amount);
void perfc_recorder_record_event (PerfcRawEvent *raw);

/* Has the recorder thread call @task soon, unless the runtime shuts down first. A task may call Mono and the
 * stack walker, and no domain is unloaded meanwhile. Not in a signal handler. */
typedef void (*PerfcRecorderTask) (PerfcStoreWriter *writer, void *data);
void perfc_recorder_post_task (PerfcRecorderTask task, void *data);

/* Waits, for at most @timeout_ns, until the events and tasks so far are in the store. */
bool perfc_recorder_flush (int64_t timeout_ns);

/* On the thread that frees a dynamic method or wrapper, before its memory is freed. */
void perfc_recorder_forget_method (void);
uint64_t perfc_recorder_count_freed_methods (void);

/* On the thread that unloads a domain, before any of it is freed. */
void perfc_recorder_forget_domain (void);

/* The number that the next event in the ring will have, or a lower one. */
uint64_t perfc_recorder_count_events (void);

/* On the thread that ends the runtime, before its metadata is freed. It also bars a recorder that opens later.
 */
void perfc_recorder_close (void);
