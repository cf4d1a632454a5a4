#include "mono-profiler/recorder/method-table.h"
#include "mono-profiler/recorder/retained-stack.h"

#include "counters/base/ordering.h"
#include "counters/segment/compaction.h"
#include "mono-profiler/runtime/names.h"
#include "mono-profiler/runtime/native-symbols.h"

constexpr guint MAX_CACHE_SIZE = 1 << 15;
constexpr uint32_t GLUE_BIT = UINT32_C (1) << 31;

typedef enum {
    CACHE_DECLARED,  /* by code address: methods with metadata, which last as long as their domain */
    CACHE_TRANSIENT, /* by code address: dynamic methods and wrappers */
    CACHE_NATIVE,
    CACHE_TYPES,
    N_CACHES,
} CacheId;

/* A cache's value. */
typedef union {
    PerfcFrame frame;
    void *pointer;
} Entry;

static GHashTable *caches[N_CACHES];
static bool has_stale_transients;

static bool
look_up (CacheId id, const void *key, Entry *entry)
{
    return caches[id] && g_hash_table_lookup_extended (caches[id], key, nullptr, &entry->pointer);
}

static void
clear_cache (CacheId id)
{
    g_clear_pointer (&caches[id], g_hash_table_unref);
}

static void
remember (CacheId id, const void *key, Entry entry)
{
    if (caches[id] && g_hash_table_size (caches[id]) == MAX_CACHE_SIZE)
        clear_cache (id);
    if (!caches[id])
        caches[id] = g_hash_table_new (nullptr, nullptr);
    g_hash_table_insert (caches[id], (void *) key, entry.pointer);
}

static uint32_t
intern_module (PerfcStoreWriter *writer, const char *identity)
{
    return identity ? perfc_store_intern_symbol (writer, (PerfcSymbol){ identity }) : PERFC_SYMBOL_NONE;
}

static PerfcFrame
describe_frame (PerfcStoreWriter *writer, const PerfcManagedFrame *frame)
{
    bool is_glue;
    PerfcName name = perfc_describe_method (frame->method, &is_glue);
    PerfcSymbol symbol = { name.text, PERFC_WORK_MANAGED };
    int32_t il_offset = PERFC_NO_IL_OFFSET;
    g_autofree char *module = perfc_identify_module (frame->method);
    if (module) {
        symbol.module_id = intern_module (writer, module);
        symbol.token = mono.method_get_token (frame->method);
        il_offset = perfc_frame_get_il_offset (frame);
    }
    return (PerfcFrame){ perfc_store_intern_symbol (writer, symbol) | (is_glue ? GLUE_BIT : 0), il_offset };
}

PerfcFrame
perfc_method_table_resolve_frame (PerfcStoreWriter *writer, const PerfcManagedFrame *frame, bool *is_glue)
{
    if (perfc_load (&has_stale_transients) && perfc_exchange (&has_stale_transients, false))
        clear_cache (CACHE_TRANSIENT);
    bool is_declared = mono.method_get_token (frame->method) != 0;
    CacheId cache = is_declared ? CACHE_DECLARED : CACHE_TRANSIENT;
    uintptr_t start = frame->code_start ? (uintptr_t) frame->code_start : (uintptr_t) frame->method;
    /* A frame that a hook walked is identified by its method, with the IL offset above the address bits. */
    uintptr_t offset =
        frame->code_start ? (uintptr_t) MAX (frame->native_offset, 0) : (uintptr_t) frame->il_offset << 48;
    const void *address = (const void *) (start + (is_declared ? offset : 0));
    Entry entry;
    if (!look_up (cache, address, &entry)) {
        entry.frame = describe_frame (writer, frame);
        remember (cache, address, entry);
    }
    *is_glue = entry.frame.method_id & GLUE_BIT;
    return (PerfcFrame){ entry.frame.method_id & ~GLUE_BIT, entry.frame.il_offset };
}

PerfcFrame
perfc_method_table_resolve_native (PerfcStoreWriter *writer, uintptr_t address)
{
    if (perfc_native_images_have_changed ())
        clear_cache (CACHE_NATIVE);
    Entry entry;
    if (look_up (CACHE_NATIVE, (const void *) address, &entry))
        return entry.frame;
    g_auto (PerfcNativeSymbol) native = perfc_native_symbol_find (address);
    PerfcSymbol symbol = { native.name, PERFC_WORK_NATIVE, intern_module (writer, native.module) };
    entry.frame = (PerfcFrame){ perfc_store_intern_symbol (writer, symbol),
                                native.module && native.offset <= INT32_MAX ? (int32_t) native.offset
                                                                            : PERFC_NO_IL_OFFSET };
    remember (CACHE_NATIVE, (const void *) address, entry);
    return entry.frame;
}

uint32_t
perfc_method_table_resolve_type (PerfcStoreWriter *writer, MonoClass *klass)
{
    Entry entry;
    if (!look_up (CACHE_TYPES, klass, &entry)) {
        char *name = mono.type_get_name (mono.class_get_type (klass));
        entry.frame = (PerfcFrame){ perfc_store_intern_symbol (writer, (PerfcSymbol){ name }) };
        mono.free (name);
        remember (CACHE_TYPES, klass, entry);
    }
    return entry.frame.method_id;
}

void
perfc_method_table_clear (void)
{
    for (CacheId id = 0; id < N_CACHES; id++)
        clear_cache (id);
}

void
perfc_method_table_invalidate_transient (void)
{
    perfc_store (&has_stale_transients, true);
}

void
perfc_method_table_make_room (PerfcStoreWriter *writer)
{
    if (!perfc_store_has_room (writer, 1))
        perfc_retained_stacks_drop (writer);
    if (perfc_store_make_room (writer))
        perfc_method_table_clear ();
}
