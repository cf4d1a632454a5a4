#include "mono-profiler/runtime/mono-api.h"

#include <dlfcn.h>
#include <string.h>

#include "counters/base/file.h"
#include "mono-profiler/runtime/native-stack.h"

PerfcMono mono;
MonoProfilerHandle perfc_handle;

static void *library;

static const struct {
    const char *symbol;
    size_t offset;
} functions[] = {
#define PERFC_MONO(name) { "mono_" #name, offsetof (PerfcMono, name) },
#include "mono-profiler/runtime/mono-functions.h"
#undef PERFC_MONO
};

/* The static library has its own. */
[[gnu::weak]] void *
perfc_mono_lookup (const char *symbol)
{
    return dlsym (library ? library : RTLD_DEFAULT, symbol);
}

bool
perfc_mono_bind (const void *address, GError **error)
{
    Dl_info image;
    if (!perfc_mono_lookup (functions[0].symbol) && dladdr (address, &image))
        library = dlopen (image.dli_fname, RTLD_LAZY | RTLD_NOLOAD);

    for (size_t i = 0; i < G_N_ELEMENTS (functions); i++)
        if (!(G_STRUCT_MEMBER (void *, &mono, functions[i].offset) = perfc_mono_lookup (functions[i].symbol)))
            return perfc_fail (error, PERFC_ERROR_FAILED,
                               "this Mono does not export %s (a host that links Mono in needs -rdynamic, or "
                               "perfc's static library)",
                               functions[i].symbol);
    return true;
}

bool
perfc_mono_is_launcher (void)
{
    static const char *const launchers[] = { "/mono", "/mono-sgen", "/mono-sgen64", "/mono-boehm", nullptr };
    g_autofree char *path = g_file_read_link ("/proc/self/exe", nullptr);
    const char *name = path ? strrchr (path, '/') : nullptr;
    return name && g_strv_contains (launchers, name);
}

bool
perfc_mono_contains (const void *address)
{
    const char *image = perfc_native_image_of (address);
    if (!image || image != perfc_native_image_of ((const void *) mono.profiler_create))
        return false;
    if (*image || perfc_mono_is_launcher ())
        return true;
    /* The host has linked Mono in. A linker keeps a library's code together. */
    bool below = false, above = false;
    for (size_t i = 0; i < G_N_ELEMENTS (functions); i++) {
        uintptr_t function = G_STRUCT_MEMBER (uintptr_t, &mono, functions[i].offset);
        below |= function <= (uintptr_t) address;
        above |= function > (uintptr_t) address;
    }
    return below && above;
}
