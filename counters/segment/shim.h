/* The interface between "perfc run", the library that it preloads, and the module. */
#pragma once

#define PERFC_SHIM_LIBRARY "libperfc-shim.so"

/* Holds the argument for mono_profiler_load. */
#define PERFC_SHIM_VARIABLE "PERFC_PROFILE"

/* Callbacks for the terminations that run no exit handler. They may run in a signal handler, and in the child
 * of a fork or vfork. */
typedef struct {
    void (*before_exit) (int status, const void *caller); /* _exit and _Exit */
    void (*before_exec) (void);
    void (*after_failed_exec) (void);
} PerfcShimCallbacks;

/* Exported by the shim. @callbacks must stay valid until the process ends. */
void perfc_shim_set_callbacks (const PerfcShimCallbacks *callbacks);
