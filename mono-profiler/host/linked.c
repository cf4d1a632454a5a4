/* For the static library alone. A host that links Mono in need not export it, so the linker finds its
 * functions. */
#include <string.h>

#include "mono-profiler/runtime/mono-api.h"

/* Only their addresses are taken. */
void monoeg_g_hash_table_new (void);
void monoeg_log_default_handler (void);
void monoeg_log_set_default_handler (void);
[[gnu::weak]] void GC_get_free_bytes (void);
[[gnu::weak]] void GC_get_total_bytes (void);

#define SYMBOL(name) { #name, (void *) name },

static const struct {
    const char *name;
    void *address;
} symbols[] = {
#define PERFC_MONO(name) SYMBOL (mono_##name)
#include "mono-profiler/runtime/mono-functions.h"
    SYMBOL (monoeg_g_hash_table_new) SYMBOL (monoeg_log_default_handler) SYMBOL (monoeg_log_set_default_handler)
        SYMBOL (GC_get_free_bytes) SYMBOL (GC_get_total_bytes)
};

void *
perfc_mono_lookup (const char *symbol)
{
    for (size_t i = 0; i < G_N_ELEMENTS (symbols); i++)
        if (strcmp (symbols[i].name, symbol) == 0)
            return symbols[i].address;
    return nullptr;
}
