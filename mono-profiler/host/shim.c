/* Overrides the functions that start Mono, so that a host without perfc support loads the module first. */
#include "mono-profiler/host/shim.h"

#include <dlfcn.h>
#include <mono/jit/jit.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "counters/segment/shim.h"

/* Exported by Mono, but not in its installed headers. */
int mono_main (int argc, char *argv[]);

typedef enum {
    JIT_INIT,
    JIT_INIT_VERSION,
    MAIN,
    N_FUNCTIONS,
} Function;

static const char *const function_names[N_FUNCTIONS] = { "mono_jit_init", "mono_jit_init_version",
                                                         "mono_main" };

/* The definitions that the host last requested from dlsym. */
static void *_Atomic requested_addresses[N_FUNCTIONS];

/* Looks @name up in the image that contains @address, and in its dependencies. */
static void *
find_in_image (const char *name, const void *address)
{
    Dl_info image;
    void *handle = dladdr (address, &image) ? dlopen (image.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    void *found = handle ? perfc_shim_find_symbol (handle, name) : nullptr;
    if (handle)
        dlclose (handle);
    return found;
}

void *
perfc_shim_find_in_runtime (const char *name, const void *caller)
{
    void *found = perfc_shim_find_symbol (RTLD_NEXT, name);
    /* A plugin that was opened with RTLD_LOCAL has Mono in its own scope alone. */
    found = found ? found : find_in_image (name, caller);
    /* After a tail call, the return address is not in the plugin. */
    void *runtime = found ? nullptr : dlopen ("libmonosgen-2.0.so.1", RTLD_LAZY | RTLD_NOLOAD);
    return runtime ? perfc_shim_find_symbol (runtime, name) : found;
}

static void *
find_linked_function (Function function, const void *caller)
{
    void *address = perfc_shim_find_in_runtime (function_names[function], caller);
    if (!address)
        fprintf (stderr, "perfc: %s was called, but no Mono is loaded\n", function_names[function]);
    return address;
}

/* Loads the module into the Mono that defines @function. */
static void
load_module (const void *function)
{
    static bool loaded;
    const char *description = getenv (PERFC_SHIM_VARIABLE);
    void (*load) (const char *) =
        (void (*) (const char *)) perfc_shim_find_in_runtime ("mono_profiler_load", function);
    if (!loaded && description && load) {
        loaded = true;
        load (description);
    }
}

static MonoDomain *
call_jit_init (typeof (&mono_jit_init) function, const char *file)
{
    if (!function)
        return nullptr;
    load_module ((const void *) function);
    return function (file);
}

static MonoDomain *
call_jit_init_version (typeof (&mono_jit_init_version) function, const char *name, const char *version)
{
    if (!function)
        return nullptr;
    load_module ((const void *) function);
    return function (name, version);
}

/* Passes the module as an option, because mono_main may return without starting the runtime, as for --version.
 * Mono keeps pointers to the arguments, so they are never freed. */
static int
call_main (typeof (&mono_main) function, int argc, char **argv)
{
    if (!function)
        return EXIT_FAILURE;
    const char *description = getenv (PERFC_SHIM_VARIABLE);
    char **arguments = description && argc > 1 ? calloc ((size_t) argc + 2, sizeof *arguments) : nullptr;
    if (!arguments || asprintf (&arguments[1], "--profile=%s", description) < 0) {
        free (arguments);
        return function (argc, argv);
    }
    arguments[0] = argv[0];
    memcpy (arguments + 2, argv + 1, ((size_t) argc - 1) * sizeof *arguments);
    return function (argc + 1, arguments);
}

EXPORTED MonoDomain *
mono_jit_init (const char *file)
{
    return call_jit_init (find_linked_function (JIT_INIT, __builtin_return_address (0)), file);
}

EXPORTED MonoDomain *
mono_jit_init_version (const char *root_domain_name, const char *runtime_version)
{
    return call_jit_init_version (find_linked_function (JIT_INIT_VERSION, __builtin_return_address (0)),
                                  root_domain_name, runtime_version);
}

EXPORTED int
mono_main (int argc, char *argv[])
{
    return call_main (find_linked_function (MAIN, __builtin_return_address (0)), argc, argv);
}

static MonoDomain *
call_requested_jit_init (const char *file)
{
    return call_jit_init (requested_addresses[JIT_INIT], file);
}

static MonoDomain *
call_requested_jit_init_version (const char *name, const char *version)
{
    return call_jit_init_version (requested_addresses[JIT_INIT_VERSION], name, version);
}

static int
call_requested_main (int argc, char **argv)
{
    return call_main (requested_addresses[MAIN], argc, argv);
}

/* N_FUNCTIONS if @name is not overridden. */
static Function
find_function (const char *name)
{
    Function function = 0;
    while (function < N_FUNCTIONS && strcmp (name, function_names[function]) != 0)
        function++;
    return function;
}

bool
perfc_shim_is_runtime_function (const char *name)
{
    /* Sanitizers intercept strcmp, and call dlsym before their interceptors work. */
    return name[0] == 'm' && name[1] == 'o' && name[2] == 'n' && find_function (name) != N_FUNCTIONS;
}

void *
perfc_shim_wrap_runtime_function (const char *name, void *address)
{
    static void *const wrappers[N_FUNCTIONS] = { (void *) call_requested_jit_init,
                                                 (void *) call_requested_jit_init_version,
                                                 (void *) call_requested_main };
    Function function = find_function (name);
    if (function == N_FUNCTIONS)
        return nullptr;
    requested_addresses[function] = address;
    return wrappers[function];
}
