#include "mono-profiler/runtime/names.h"

#include <string.h>

#include "counters/model/locations.h"
#include "mono-profiler/runtime/metadata-tables.h"

static void
describe_class (MonoClass *klass, PerfcMetadataClass *description)
{
    MonoClass *nest[PERFC_MAX_NESTING] = { klass };
    size_t depth = 1;
    while (depth < G_N_ELEMENTS (nest) && (nest[depth] = mono.class_get_nesting_type (nest[depth - 1])))
        depth++;
    description->name_space = mono.class_get_namespace (nest[depth - 1]);
    bool is_generic = false;
    for (size_t i = 0; i < depth; i++) {
        description->classes[i] = mono.class_get_name (nest[depth - 1 - i]);
        is_generic |= strchr (description->classes[i], '`') != nullptr;
    }
    if (is_generic && mono.class_get_rank (klass) == 0)
        perfc_metadata_get_type_parameters (mono.class_get_image (klass), mono.class_get_type_token (klass),
                                            description->type_parameters, PERFC_MAX_TYPE_PARAMETERS);
}

PerfcName
perfc_name_of_class (MonoClass *klass)
{
    PerfcMetadataClass description = {};
    describe_class (klass, &description);
    return perfc_format_class_name (&description);
}

/* Mono keeps a signature once it has parsed it, so that a later call needs no lock. */
static MonoMethod *
load_method (MonoImage *image, uint32_t token)
{
    MonoMethod *method = token ? mono.get_method (image, token, nullptr) : nullptr;
    return method && mono.method_signature (method) ? method : nullptr;
}

PerfcMethodDefinition
perfc_find_definition (MonoMethod *method)
{
    PerfcMethodDefinition definition = { method };
    MonoClass *klass = method ? mono.method_get_class (method) : nullptr;
    if (!klass || mono.image_is_dynamic (mono.class_get_image (klass)))
        return definition;
    MonoImage *image = mono.class_get_image (klass);
    MonoMethod *generic =
        mono.method_get_context (method) ? load_method (image, mono.method_get_token (method)) : nullptr;
    if (generic)
        definition.method = generic;
    if (perfc_is_state_machine_name (mono.class_get_name (klass)))
        definition.kickoff = load_method (image, perfc_metadata_find_kickoff_method (klass));
    return definition;
}

static PerfcName
format_method (MonoMethod *method, const char *kickoff_name)
{
    MonoClass *klass = mono.method_get_class (method);
    char *parameters = mono.signature_get_desc (mono.method_signature (method), false);
    PerfcMetadataMethod description = {
        .name = mono.method_get_name (method),
        .parameters = parameters,
        .is_async = perfc_is_state_machine_name (mono.class_get_name (klass)) &&
                    !perfc_metadata_has_method (klass, "System.Collections.IEnumerator.get_Current"),
        .kickoff_name = kickoff_name,
    };
    describe_class (klass, &description.klass);
    perfc_metadata_get_type_parameters (mono.class_get_image (klass), mono.method_get_token (method),
                                        description.type_parameters, PERFC_MAX_TYPE_PARAMETERS);
    PerfcName name = perfc_format_method_name (&description);
    mono.free (parameters);
    return name;
}

PerfcName
perfc_name_of_definition (PerfcMethodDefinition definition)
{
    if (!definition.method)
        return (PerfcName){ "(mscorlib)" };
    return format_method (definition.method,
                          definition.kickoff ? format_method (definition.kickoff, nullptr).text : nullptr);
}

PerfcName
perfc_describe_method (MonoMethod *method, bool *is_glue)
{
    *is_glue = false;
    if (mono.method_get_token (method) != 0)
        return perfc_name_of_definition (perfc_find_definition (method));
    PerfcName name;
    char *full_name = mono.method_full_name (method, false);
    if (g_str_has_prefix (full_name, "(wrapper dynamic-method) ")) {
        g_snprintf (name.text, sizeof name.text, "(dynamic) %s", mono.method_get_name (method));
    } else if (!g_str_has_prefix (full_name, "(wrapper ") ||
               (g_str_has_prefix (full_name, "(wrapper managed-to-native) ") &&
                !strstr (full_name, ":__icall_wrapper_"))) {
        name = format_method (method, nullptr);
    } else {
        g_strlcpy (name.text, full_name, sizeof name.text);
        *is_glue = true;
    }
    mono.free (full_name);
    return name;
}

PerfcName
perfc_name_of_method (MonoMethod *method)
{
    bool is_glue;
    return perfc_describe_method (method, &is_glue);
}

char *
perfc_identify_module (MonoMethod *method)
{
    MonoImage *image = mono.class_get_image (mono.method_get_class (method));
    if (mono.method_get_token (method) == 0 || mono.image_is_dynamic (image))
        return nullptr;
    return perfc_module_encode (mono.image_get_guid (image), mono.image_get_filename (image));
}

PerfcName
perfc_name_of_site (MonoMethod *site)
{
    return perfc_name_of_definition (perfc_find_definition (site));
}
