#include "mono-profiler/runtime/site-finder.h"

#include <string.h>

#include "mono-profiler/runtime/stack-cache.h"
#include "mono-profiler/runtime/stack-walker.h"

bool
perfc_is_framework_assembly (const char *assembly)
{
    size_t length = strlen ("System");
    if (strncmp (assembly, "System", length) == 0)
        return assembly[length] == '\0' || assembly[length] == '.';
    return strcmp (assembly, "Microsoft.CSharp") == 0 || strcmp (assembly, "Microsoft.VisualBasic") == 0;
}

static bool
visit_frame (const PerfcManagedFrame *frame, void *data)
{
    PerfcWalkSummary *summary = data;
    MonoMethod *method = frame->method;
    summary->frames_hash = perfc_mix_frame_hash (summary->frames_hash, method, frame->native_offset);
    bool is_declared = mono.method_get_token (method) != 0; /* no wrapper or dynamic method */
    MonoImage *image = is_declared ? mono.class_get_image (mono.method_get_class (method)) : nullptr;
    if (!image || image == mono.get_corlib ())
        return false;
    const char *assembly = mono.image_get_name (image);
    bool is_in_program = !assembly || !perfc_is_framework_assembly (assembly);
    if (is_in_program || !summary->value)
        summary->value = method;
    return is_in_program;
}

MonoMethod *
perfc_find_site (void)
{
    PerfcStackKey key = perfc_stack_cache_make_key (__builtin_frame_address (0), 0);
    PerfcWalkSummary summary = {};
    if (perfc_stack_cache_look_up (&key, &summary))
        return summary.value;
    perfc_stack_walk_current (visit_frame, &summary);
    if (summary.value) /* Mono keeps it, so naming the site later needs no lock. */
        mono.method_signature (summary.value);
    perfc_stack_cache_update (&key, summary);
    return summary.value;
}
