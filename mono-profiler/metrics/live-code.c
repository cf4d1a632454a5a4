/* Mono frees code in two ways: all of a domain's when it unloads, and that of one dynamic method or delegate
 * wrapper after its managed object is collected. Only the freed bytes are summed, so that code compiled before
 * the module was loaded counts as live. */
#include "mono-profiler/metrics/live-code.h"

#include "mono-profiler/core/family.h"

typedef struct {
    int64_t live_bytes;
    GHashTable *wrapper_sizes; /* MonoMethod to its code size in bytes */
} DomainCode;

static GMutex lock;
static GHashTable *code_by_domain; /* MonoDomain to DomainCode */
static int64_t freed_bytes;

static void
free_domain_code (void *code)
{
    g_hash_table_unref (((DomainCode *) code)->wrapper_sizes);
    g_free (code);
}

void
perfc_live_code_add_method (const MonoMethod *method, bool is_wrapper, int64_t size)
{
    MonoDomain *domain = mono.domain_get ();
    if (!is_wrapper && domain == mono.get_root_domain ()) /* This code is never freed. */
        return;
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    DomainCode *code = g_hash_table_lookup (code_by_domain, domain);
    if (!code) {
        code = g_new0 (DomainCode, 1);
        code->wrapper_sizes = g_hash_table_new (nullptr, nullptr);
        g_hash_table_insert (code_by_domain, domain, code);
    }
    code->live_bytes += size;
    if (is_wrapper)
        g_hash_table_insert (code->wrapper_sizes, (void *) method, GSIZE_TO_POINTER (size));
}

/* The event does not name the domain, and the finalizer thread that raises it serves all of them. */
void
perfc_live_code_remove_method (const MonoMethod *method)
{
    if (!perfc_is_counting ())
        return;
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    GHashTableIter iterator;
    g_hash_table_iter_init (&iterator, code_by_domain);
    for (void *value, *size; g_hash_table_iter_next (&iterator, nullptr, &value);) {
        DomainCode *code = value;
        if (g_hash_table_steal_extended (code->wrapper_sizes, method, nullptr, &size)) {
            code->live_bytes -= (int64_t) GPOINTER_TO_SIZE (size);
            perfc_add (&freed_bytes, (int64_t) GPOINTER_TO_SIZE (size));
            return;
        }
    }
}

void
perfc_live_code_remove_domain (const MonoDomain *domain)
{
    if (!perfc_is_counting ())
        return;
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    const DomainCode *code = g_hash_table_lookup (code_by_domain, domain);
    perfc_add (&freed_bytes, code ? code->live_bytes : 0);
    g_hash_table_remove (code_by_domain, domain);
}

static void
create_domain_table (void)
{
    code_by_domain = g_hash_table_new_full (nullptr, nullptr, nullptr, free_domain_code);
}

static void
update_metric (void)
{
    perfc_metric_set (
        PERFC_METRIC_JIT_LIVE_NATIVE_BYTES,
        perfc_excess (perfc_metric_get (PERFC_METRIC_JIT_NATIVE_BYTES), perfc_load (&freed_bytes)));
}

const PerfcFamily perfc_live_code_family = { .install = create_domain_table, .refresh = update_metric };
