#include "mono-profiler/engines/call-methods.h"

#include <string.h>

#include "counters/base/text.h"
#include "counters/model/call-filter.h"
#include "mono-profiler/core/sections.h"
#include "mono-profiler/runtime/names.h"
#include "mono-profiler/runtime/site-finder.h"

typedef struct {
    int row;
    uint32_t
        unload_count; /* when the method was described; if it has changed, the address may have been reused */
} Binding;

typedef struct {
    const char *name;
    PerfcCallKind kind;
} Row;

uint32_t perfc_call_methods_epoch;

static GPtrArray *terms;      /* null-terminated */
static bool *is_term_used;    /* by index */
static uint32_t unload_count; /* of images */

/* Guards the hash tables and the addition of rows. */
static GMutex lock;
static GHashTable *bindings, *rows_by_name;
static PerfcCallTable *table;
static Row *rows;
static int row_count;
static size_t text_size;

static void
create_terms (void)
{
    if (!terms)
        terms = g_ptr_array_new_null_terminated (1, g_free, TRUE);
}

void
perfc_call_methods_add_term (const char *term)
{
    create_terms ();
    if (g_ptr_array_find_with_equal_func (terms, term, g_str_equal, nullptr))
        return;
    g_ptr_array_add (terms, g_strdup (term));
    is_term_used = g_renew (bool, is_term_used, terms->len);
    is_term_used[terms->len - 1] = false;
}

static int
intern_row (const char *name, PerfcCallKind kind)
{
    void *known_row;
    if (g_hash_table_lookup_extended (rows_by_name, name, nullptr, &known_row))
        return GPOINTER_TO_INT (known_row);
    size_t size = strlen (name) + 1;
    if (row_count == PERFC_CALL_TABLE_ROWS || text_size + size > sizeof table->text)
        return PERFC_OTHER_ROW;
    int row = row_count;
    rows[row] = (Row){ g_strdup (name), kind };
    g_hash_table_insert (rows_by_name, (void *) rows[row].name, GINT_TO_POINTER (row));
    memcpy (table->text + text_size, name, size);
    table->rows[row] = (PerfcStoredCallRow){ (uint32_t) text_size, kind };
    text_size += size;
    perfc_publish (&row_count, row + 1);
    perfc_publish (&table->row_count, row + 1);
    return row;
}

bool
perfc_call_methods_open (GError **error)
{
    table = perfc_sections_open (PERFC_SECTION_CALLS, true, error);
    if (!table)
        return false;
    create_terms ();
    bindings = g_hash_table_new_full (nullptr, nullptr, nullptr, g_free);
    rows_by_name = g_hash_table_new (g_str_hash, g_str_equal);
    rows = g_new (Row, PERFC_CALL_TABLE_ROWS);
    intern_row (PERFC_OTHER_NAME, PERFC_CALL_MANAGED);
    return true;
}

PerfcCallTable *
perfc_call_methods_get_table (void)
{
    return table;
}

const char *
perfc_call_methods_get_name (int row)
{
    return rows[row].name;
}

PerfcCallKind
perfc_call_methods_get_kind (int row)
{
    return rows[row].kind;
}

int
perfc_call_methods_count_rows (void)
{
    return perfc_observe (&row_count);
}

/* Mono names the wrapper of a native function pointer after the function's address. */
static bool
is_function_pointer_wrapper (MonoMethod *method)
{
    return mono.method_get_token (method) == 0 &&
           g_str_has_prefix (mono.method_get_name (method), "wrapper_native_");
}

/* False for a dynamic method, and for a wrapper that stands for no call of the program's. */
static bool
classify_method (MonoMethod *method, PerfcCallKind *kind)
{
    static const struct {
        const char *prefix;
        PerfcCallKind kind;
    } wrappers[] = {
        { "(wrapper managed-to-native) ", PERFC_CALL_NATIVE },
        { "(wrapper native-to-managed) ", PERFC_CALL_CALLBACK },
        { "(wrapper remoting-invoke) ", PERFC_CALL_REMOTING },
        { "(wrapper xdomain-invoke) ", PERFC_CALL_CROSS_DOMAIN },
        { "(wrapper cominterop) ", PERFC_CALL_COM },
    };
    *kind = PERFC_CALL_MANAGED;
    if (mono.method_get_token (method) != 0)
        return true;
    /* The hooks themselves are called through such wrappers. */
    if (g_str_has_prefix (mono.method_get_name (method), "__icall_wrapper_"))
        return false;
    char *full_name = mono.method_full_name (method, false);
    for (size_t i = 0; i < G_N_ELEMENTS (wrappers); i++)
        if (g_str_has_prefix (full_name, wrappers[i].prefix))
            *kind = wrappers[i].kind;
    mono.free (full_name);
    return *kind != PERFC_CALL_MANAGED;
}

static bool
is_framework_image (MonoImage *image, const char *assembly_name)
{
    const char *path = mono.image_get_filename (image);
    return image == mono.get_corlib () || perfc_is_framework_assembly (assembly_name) ||
           (path && strstr (path, "/mono/gac/"));
}

static bool
match_filter (MonoMethod *method)
{
    MonoClass *klass = mono.method_get_class (method);
    MonoImage *image = mono.class_get_image (klass);
    const char *assembly_name = mono.image_get_name (image) ? mono.image_get_name (image) : "";
    PerfcCallCandidate candidate = { assembly_name, "", is_framework_image (image, assembly_name) };
    if (terms->len == 0)
        return !candidate.is_framework;

    PerfcName name = perfc_name_of_class (klass);
    g_strlcat (name.text, ".", sizeof name.text);
    g_strlcat (name.text, mono.method_get_name (method), sizeof name.text);
    candidate.method_name = name.text;
    for (guint i = 0; i < terms->len; i++)
        if (!perfc_load (&is_term_used[i]) && perfc_call_filter_match_term (terms->pdata[i], &candidate))
            perfc_store (&is_term_used[i], true);
    return perfc_call_filter_match ((const char *const *) terms->pdata, &candidate);
}

bool
perfc_call_methods_is_selected (MonoMethod *method)
{
    PerfcCallKind kind;
    return match_filter (method) && classify_method (method, &kind);
}

/* Returns a copy, whose row is PERFC_NO_CALL_ROW if there is no binding. */
static Binding
find_binding (MonoMethod *method)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    const Binding *binding = g_hash_table_lookup (bindings, method);
    return binding ? *binding : (Binding){ PERFC_NO_CALL_ROW };
}

static void
bind_method (MonoMethod *method, const char *name, PerfcCallKind kind, uint32_t described_at)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    const Binding *previous = g_hash_table_lookup (bindings, method);
    Binding binding = { name ? intern_row (name, kind) : PERFC_NO_CALL_ROW, described_at };
    if (previous && previous->row != binding.row)
        perfc_add (&perfc_call_methods_epoch, 1);
    g_hash_table_insert (bindings, method, g_memdup2 (&binding, sizeof binding));
}

bool
perfc_call_methods_register (MonoMethod *method)
{
    uint32_t current_unload_count = perfc_observe (&unload_count);
    Binding binding = find_binding (method);
    /* A wrapper may have been freed with its delegate; any other method lasts as long as its images. */
    if (binding.row != PERFC_NO_CALL_ROW && binding.unload_count == current_unload_count &&
        rows[binding.row].kind == PERFC_CALL_MANAGED && mono.method_get_token (method) != 0)
        return true;
    PerfcCallKind kind;
    if (!match_filter (method) || !classify_method (method, &kind)) {
        if (binding.row != PERFC_NO_CALL_ROW)
            bind_method (method, nullptr, PERFC_CALL_MANAGED, current_unload_count);
        return false;
    }
    PerfcName name = is_function_pointer_wrapper (method) ? (PerfcName){ "(native function pointer)" }
                                                          : perfc_name_of_method (method);
    bind_method (method, name.text, kind, current_unload_count);
    return true;
}

int
perfc_call_methods_find_row (MonoMethod *method)
{
    return find_binding (method).row;
}

void
perfc_call_methods_invalidate (void)
{
    perfc_add (&unload_count, 1);
}

void
perfc_call_methods_warn_of_unused_terms (void)
{
    for (guint i = 0; i < terms->len; i++)
        if (*(const char *) terms->pdata[i] != '-' && !perfc_load (&is_term_used[i]))
            perfc_say ("calls=%s selected no method that ran; give an assembly's name, or a name with its "
                       "namespace",
                       (const char *) terms->pdata[i]);
}
