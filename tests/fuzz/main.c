/* libFuzzer's entry points. PERFC_FUZZ_TARGET names the target. */
#include <string.h>

#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator (uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate (uint8_t *data, size_t size, size_t max_size);

typedef void (*Target) (const GString *input);

static Target
chosen_target (void)
{
    static const struct {
        const char *name;
        Target run;
    } targets[] = {
        { "options", perfc_fuzz_options },     { "budget", perfc_fuzz_budget },
        { "gc-log", perfc_fuzz_gc_log },       { "segment", perfc_fuzz_segment },
        { "report", perfc_fuzz_report },       { "thread-dump", perfc_fuzz_thread_dump },
        { "elf-image", perfc_fuzz_elf_image }, { "heap-dump", perfc_fuzz_heap_dump },
    };
    for (size_t i = 0; i < G_N_ELEMENTS (targets); i++)
        if (g_strcmp0 (targets[i].name, g_getenv ("PERFC_FUZZ_TARGET")) == 0)
            return targets[i].run;
    g_error ("PERFC_FUZZ_TARGET names no target");
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
    /* A GString of its own would have room to spare, which hides a read past the end. */
    g_autofree char *text = g_malloc0 (size + 1);
    memcpy (text, data, size);
    chosen_target () (&(GString){ text, size });
    return 0;
}

/* Most changes to the bytes of a report would get no further than Jansson. */
size_t
LLVMFuzzerCustomMutator (uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    size_t new_size = chosen_target () == perfc_fuzz_report && seed % 8 != 0
                          ? perfc_fuzz_mutate_json (data, size, max_size, seed)
                          : 0;
    return new_size > 0 ? new_size : LLVMFuzzerMutate (data, size, max_size);
}
