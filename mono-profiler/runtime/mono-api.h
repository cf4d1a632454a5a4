/* Mono's functions, as mono.NAME.
 *
 * The module is not linked against Mono. It looks these up in whichever runtime loaded it, so one build serves
 * the launcher, SGen and Boehm, and a host that opened Mono with RTLD_LOCAL. And where Mono would drop a module
 * with an unresolved symbol in silence, this one can say what is missing. */
#pragma once

#include <mono/jit/jit.h>
#include <mono/metadata/assembly.h>
#include <mono/metadata/debug-helpers.h>
#include <mono/metadata/environment.h>
#include <mono/metadata/exception.h>
#include <mono/metadata/mono-debug.h>
#include <mono/metadata/mono-gc.h>
#include <mono/metadata/profiler.h>
#include <mono/metadata/reflection.h>
#include <mono/metadata/threads.h>
#include <mono/utils/mono-counters.h>
#include <mono/utils/mono-logger.h>

#include "counters/base/basics.h"

/* Exported by Mono, but not in its installed headers. */
void *mono_thread_info_current_unchecked (void);
void mono_thread_info_detach (void);
int mono_thread_info_get_small_id (void);
void mono_thread_info_install_interrupt (void (*callback) (void *data), void *data, mono_bool *interrupted);
void mono_thread_info_uninstall_interrupt (mono_bool *interrupted);
MonoObject *mono_thread_internal_current (void);
void *mono_threads_enter_gc_safe_region (void **stack_mark);
void *mono_threads_enter_gc_unsafe_region (void **stack_mark);
void mono_threads_exit_gc_safe_region (void *cookie, void **stack_mark);
void mono_threads_exit_gc_unsafe_region (void *cookie, void **stack_mark);
mono_bool mono_exception_walk_trace (MonoException *exception,
                                     mono_bool (*visit) (MonoMethod *, void *, size_t, mono_bool, void *),
                                     void *data);
MonoGenericContext *mono_method_get_context (MonoMethod *method);
void *mono_vtable_get_static_field_data (MonoVTable *vtable);

typedef struct {
#define PERFC_MONO(name) typeof (mono_##name) *name;
#include "mono-profiler/runtime/mono-functions.h"
#undef PERFC_MONO
} PerfcMono;

extern PerfcMono mono __asm__ ("perfc_mono");

/* Sets one of Mono's callbacks on the module's main handle. Mono goes through all handles on each event, so the
 * subsystems share one. It holds one callback for an event; see PerfcFamily for events that several need. */
#define perfc_hook(event, callback) mono.profiler_set_##event##_callback (perfc_handle, callback)
extern MonoProfilerHandle perfc_handle;

/* The MonoProfiler argument of each handle that the module creates, which distinguishes those handles from
 * other profilers'. */
#define PERFC_HANDLE_TAG ((MonoProfiler *) &mono)

/* Mono cannot remove a handle, so create each one once. */
static inline MonoProfilerHandle
perfc_mono_create_handle (void)
{
    return mono.profiler_create (PERFC_HANDLE_TAG);
}

/* @address is any address in the runtime's code. */
bool perfc_mono_bind (const void *address, GError **error);

/* For what only some runtimes have. Null if this one has not. */
void *perfc_mono_lookup (const char *symbol);

/* Whether the program is "mono" itself, and not a host that embeds it. */
bool perfc_mono_is_launcher (void);

/* Whether @address is in the runtime's own code. */
bool perfc_mono_contains (const void *address);

static inline bool
perfc_mono_is_boehm (void)
{
    return mono.gc_max_generation () == 0;
}

/* mono_object_get_class also switches the thread's state, which a hook that was handed an object has no need
 * of. */
static inline MonoClass *
perfc_class_of (const MonoObject *object)
{
    return mono.vtable_class (object->vtable);
}
