#include "mono-profiler/engines/exception-sites.h"

#include "counters/model/table-eviction.h"
#include "mono-profiler/engines/engine.h"
#include "mono-profiler/engines/site-sampler.h"
#include "mono-profiler/engines/site-table.h"
#include "mono-profiler/runtime/internal/throw-address.h"
#include "mono-profiler/runtime/managed-string.h"
#include "mono-profiler/runtime/names.h"

/* A walk costs as much as several throws, so the gap stays at least this once it has been reached. */
constexpr int64_t MIN_STORM_GAP = 128;

static PerfcSiteSampler sampler =
    PERFC_SITE_SAMPLER (PERFC_PROFILE_EXCEPTION, false, (MIN_STORM_GAP * PERFC_SITE_SAMPLES_PER_WINDOW));
static bool records_messages;

/* Reads the field, because the property Message may run the program's code. */
[[gnu::noinline]] static void
record_message (MonoObject *exception, MonoClass *klass)
{
    MonoClass *base = mono.get_exception_class ();
    MonoClassField *field = mono.class_get_field_from_name (base, "_message");
    if (!field || !mono.object_isinst (exception, base))
        return;
    MonoString *message = ((MonoString **) exception)[mono.field_get_offset (field) / sizeof (void *)];
    if (!message)
        return;
    char text[PERFC_NAME_SIZE];
    perfc_string_copy_utf8 (message, text, sizeof text);
    perfc_table_record_event (perfc_record_table (PERFC_TABLE_EXCEPTION_MESSAGES), text,
                              perfc_name_of_class (klass).text, (int64_t[PERFC_N_COLUMNS]){ 1 });
}

void
perfc_exception_sites_record (MonoObject *exception, MonoClass *klass)
{
    if (!perfc_load (&sampler.is_running))
        return;
    PerfcThread *thread = perfc_thread_registry_get_current ();
    if (!thread) {
        perfc_thread_registry_adopt_current ();
        if (!(thread = perfc_thread_registry_get_current ()))
            return;
    }
    if (!perfc_site_sampler_record (&sampler, thread, klass, perfc_throw_address_get (thread->info), 1))
        return;
    /* Until then every throw is sampled. */
    if (perfc_load (&sampler.recent_weight) >= PERFC_SITE_SAMPLES_PER_WINDOW)
        perfc_throw_address_locate (thread->info);
    if (perfc_load (&records_messages))
        record_message (exception, klass);
}

static bool
start (int64_t level, PerfcProfileSettings *, GError **)
{
    perfc_store (&records_messages, level == PERFC_SITES_WITH_MESSAGES);
    perfc_store (&sampler.is_running, true);
    return true;
}

static void
stop (void)
{
    perfc_store (&sampler.is_running, false);
}

static void
refresh (void)
{
    perfc_site_sampler_refresh (&sampler);
}

/* The table also holds the sites of locks. */
static void
forget_domain (MonoDomain *)
{
    perfc_site_table_clear ();
}

const PerfcEngine perfc_exception_engine = { PERFC_PROFILE_EXCEPTION, .start = start, .stop = stop,
                                             .refresh = refresh, .forget_domain = forget_domain };
