/* An added internal call takes precedence over Mono's own. This one lets Mono open the counter, which gives its
 * type, timestamps and allocation, and then replaces the function that samples it. */
#include "mono-profiler/runtime/internal/counter-icall.h"

#include <string.h>

#include "counters/base/ordering.h"

typedef struct ImplVtable ImplVtable;

/* @sample is a MonoCounterSample, which starts with the raw value. */
typedef uint8_t (*SampleFunction) (ImplVtable *vtable, uint8_t only_value, int64_t *sample);

/* Mono's structure of the same name. */
struct ImplVtable {
    void *counter_id;
    SampleFunction sample;
    void *update;
    void *cleanup;
};

/* Mono 6.8 takes @error from the caller; later versions ignore that argument. */
typedef ImplVtable *(*GetImplFunction) (const gunichar2 *category, int32_t category_length,
                                        const gunichar2 *counter, int32_t counter_length,
                                        const gunichar2 *instance, int32_t instance_length, int32_t *type,
                                        uint8_t *is_custom, MonoError *error);

static const char expected_parameters[] =
    "char*,int,char*,int,char*,int,System.Diagnostics.PerformanceCounterType&,bool&";

static const PerfcCounterSource *counter_source;
static GetImplFunction original_get_impl;

/* Mono's own values for each counter that has been opened, by counter_index. */
static struct {
    void *counter_id;
    SampleFunction sample; /* null until then; stored after counter_id */
} originals[PERFC_MAX_COUNTER_OVERRIDES];

static uint8_t
sample_counter (ImplVtable *vtable, uint8_t only_value, int64_t *sample)
{
    for (int index = 0; index < PERFC_MAX_COUNTER_OVERRIDES; index++) {
        SampleFunction original = perfc_observe (&originals[index].sample);
        if (!original || perfc_load (&originals[index].counter_id) != vtable->counter_id)
            continue;
        uint8_t succeeded = original (vtable, only_value, sample);
        int64_t value = counter_source->read_counter (index);
        if (!perfc_is_known (value))
            return succeeded;
        *sample = value;
        return true;
    }
    return false;
}

/* Returns null for invalid UTF-16. */
static char *
convert_to_utf8 (const gunichar2 *text, int32_t length)
{
    return length > 0 ? g_utf16_to_utf8 (text, length, nullptr, nullptr, nullptr) : g_strdup ("");
}

static bool
has_expected_layout (const ImplVtable *vtable)
{
    return vtable->sample && vtable->update && !vtable->cleanup;
}

/* On a managed thread, in the GC-unsafe state. The caller has pinned the strings. */
static ImplVtable *
get_impl (const gunichar2 *category, int32_t category_length, const gunichar2 *counter, int32_t counter_length,
          const gunichar2 *instance, int32_t instance_length, int32_t *type, uint8_t *is_custom)
{
    g_autofree char *category_name = convert_to_utf8 (category, category_length);
    g_autofree char *counter_name = convert_to_utf8 (counter, counter_length);
    g_autofree char *instance_name = convert_to_utf8 (instance, instance_length);
    PerfcCounterOverride override = { .counter_index = -1 };
    if (category_name && counter_name && instance_name)
        override = counter_source->find_override (category_name, counter_name, instance_name);

    g_autofree gunichar2 *new_instance = nullptr;
    if (override.instance) {
        instance = new_instance = g_utf8_to_utf16 (override.instance, -1, nullptr, nullptr, nullptr);
        instance_length = (int32_t) strlen (override.instance);
    }
    MonoError error;
    mono.error_init (&error);
    ImplVtable *vtable = original_get_impl (category, category_length, counter, counter_length, instance,
                                            instance_length, type, is_custom, &error);
    if (vtable && override.counter_index >= 0 && has_expected_layout (vtable)) {
        perfc_store (&originals[override.counter_index].counter_id, vtable->counter_id);
        perfc_publish (&originals[override.counter_index].sample, vtable->sample);
        vtable->sample = sample_counter;
    }
    return vtable;
}

void
perfc_counter_icall_install (MonoClass *klass, const PerfcCounterSource *source)
{
    /* The call is registered by name for the whole process, so a second lookup would return get_impl. */
    static bool installed;
    if (perfc_exchange (&installed, true))
        return;
    MonoMethod *method = mono.class_get_method_from_name (klass, "GetImpl_icall", 8);
    if (!method)
        return;
    char *full_name = mono.method_full_name (method, true);
    if (strstr (full_name, expected_parameters))
        original_get_impl = (GetImplFunction) mono.lookup_internal_call (method);
    mono.free (full_name);
    if (!original_get_impl)
        return;
    counter_source = source;
    mono.dangerous_add_raw_internal_call ("System.Diagnostics.PerformanceCounter::GetImpl_icall",
                                          (const void *) get_impl);
}
