/* Questions about native code. They take no lock of Mono's, nor one that the dynamic loader holds for long, but
 * must not be asked with the world stopped. */
#pragma once

#include "counters/base/basics.h"

/* If @function is among the calling thread's nearest frames, the address that it will return to; or else null.
 */
const void *perfc_native_caller_of (const void *function);

/* Whether a signal interrupted one of the calling thread's native frames, or the managed one above them. */
bool perfc_native_in_signal_handler (void);

/* The path of the library that holds @address, "" for the executable, or null. One image always gives the same
 * pointer. */
const char *perfc_native_image_of (const void *address);

typedef struct {
    uintptr_t *words;
    size_t count;
} PerfcNativeWords;

/* The last writable part of the image that holds @address, which has the variables that start as zero. */
PerfcNativeWords perfc_native_variables_of (const void *address);

/* The calling thread's block of that image's thread-local variables. Empty until the thread has used one. */
PerfcNativeWords perfc_native_thread_locals_of (const void *address);
