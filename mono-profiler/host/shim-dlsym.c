/* Overrides dlsym, because a lookup in a library handle bypasses preloaded definitions. Hosts such as pythonnet
 * find Mono that way, and so does P/Invoke find libc. */
#include <dlfcn.h>

#include "mono-profiler/host/shim.h"

/* The first version of dlsym, which every later glibc keeps. */
#ifdef __x86_64__
#define DLSYM_VERSION "GLIBC_2.2.5"
#else
#define DLSYM_VERSION "GLIBC_2.17"
#endif

typedef void *(*Dlsym) (void *handle, const char *name);

/* Resolved on first use: sanitizers and allocators call dlsym before constructors run. */
[[gnu::noinline]] static Dlsym
get_next_dlsym (void)
{
    static _Atomic Dlsym next;
    if (!next) {
        Dlsym in_libc = (Dlsym) dlvsym (RTLD_NEXT, "dlsym", DLSYM_VERSION);
        next = (Dlsym) in_libc (RTLD_NEXT, "dlsym"); /* Another preloaded library may override it too. */
    }
    return next;
}

void *
perfc_shim_find_symbol (void *handle, const char *name)
{
    void *volatile address = get_next_dlsym () (handle, name); /* volatile prevents a tail call */
    return address;
}

static bool
is_in_shim (const void *address)
{
    Dl_info image, shim;
    return dladdr (address, &image) && dladdr ((const void *) is_in_shim, &shim) &&
           image.dli_fbase == shim.dli_fbase;
}

[[gnu::noinline]] static void *
find_wrapper (void *handle, const char *name)
{
    void *address = perfc_shim_find_symbol (handle, name);
    if (!address || is_in_shim (address))
        return nullptr;
    return perfc_shim_is_runtime_function (name) ? perfc_shim_wrap_runtime_function (name, address)
                                                 : perfc_shim_wrap_termination_function (name, address);
}

/* The shim's exports must not make a program that probes for Mono find one where none is loaded. */
[[gnu::noinline]] static bool
finds_only_shim (void *handle, const char *name, const void *caller)
{
    return is_in_shim (perfc_shim_find_symbol (handle == RTLD_NEXT ? RTLD_DEFAULT : handle, name)) &&
           !perfc_shim_find_in_runtime (name, caller);
}

EXPORTED void *
dlsym (void *restrict handle, const char *restrict name)
{
    bool is_runtime_function = perfc_shim_is_runtime_function (name);
    if (is_runtime_function && finds_only_shim (handle, name, __builtin_return_address (0)))
        return perfc_shim_find_symbol (RTLD_NEXT, name); /* fails, and sets dlerror */
    if (handle != RTLD_DEFAULT && handle != RTLD_NEXT &&
        (is_runtime_function || perfc_shim_is_termination_function (name))) {
        void *wrapper = find_wrapper (handle, name);
        if (wrapper)
            return wrapper;
    }
    /* glibc derives the scope of RTLD_NEXT and RTLD_DEFAULT from the return address, which a tail call keeps.
     */
    Dlsym next = get_next_dlsym ();
    [[clang::musttail]] return next (handle, name);
}
