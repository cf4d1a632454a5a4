/* A segment is too large to be an input. So the input is a list of changes to a real one, PERFC_FUZZ_SEGMENT,
 * and most of them fall on or next to words that are in use. */
#include <stdlib.h>
#include <string.h>

#include "tests/fuzz/fuzz.h"

typedef struct [[gnu::packed]] {
    uint32_t place;
    uint8_t manner;
    uint64_t value;
} Change;

/* The segment and its sections are separate blocks, so that a read past the end of any is seen. */
typedef struct {
    uint64_t *words;
    size_t n_words;
    GArray *used; /* of size_t */
} Part;

typedef struct {
    uint64_t *word;
    uint64_t value;
} Undo;

static Part parts[1 + PERFC_N_SECTIONS];

static void
load_part (Part *part, const char *bytes, size_t size)
{
    void *block = nullptr;
    if (posix_memalign (&block, alignof (PerfcSegment), size) != 0)
        abort ();
    *part = (Part){ memcpy (block, bytes, size), size / sizeof (uint64_t),
                    g_array_new (FALSE, FALSE, sizeof (size_t)) };
    for (size_t i = 0; i < part->n_words; i++)
        if (part->words[i] != 0 || (i > 0 && part->words[i - 1] != 0))
            g_array_append_val (part->used, i);
}

static void
load (void)
{
    g_autofree char *file = nullptr;
    size_t size = 0;
    g_file_get_contents (g_getenv ("PERFC_FUZZ_SEGMENT"), &file, &size, nullptr);
    load_part (&parts[0], file, sizeof (PerfcSegment));
    for (PerfcSectionId id = 0; id < PERFC_N_SECTIONS; id++) {
        size_t offset = (size_t) ((const PerfcSegment *) parts[0].words)->sections.offsets[id];
        g_assert (offset > 0 && offset + perfc_section_get_size (id) <= size);
        load_part (&parts[1 + id], file + offset, perfc_section_get_size (id));
    }
}

static Undo
apply (Change change)
{
    const Part *part = &parts[change.manner % 4 < 2 ? 0 : 1 + change.place % PERFC_N_SECTIONS];
    uint64_t *word =
        &part->words[change.manner & 4 ? change.place % part->n_words
                                       : g_array_index (part->used, size_t, change.place % part->used->len)];
    Undo undo = { word, *word };
    const uint64_t values[] = { change.value,
                                change.value >> 1,
                                change.value % 300,
                                *word + change.value % 5 - 2,
                                *word ^ UINT64_C (1) << change.value % 64,
                                0,
                                INT64_MAX,
                                (uint64_t) PERFC_UNKNOWN };
    *word = values[change.manner / 8 % G_N_ELEMENTS (values)];
    return undo;
}

void
perfc_fuzz_segment (const GString *input)
{
    if (!parts[0].words)
        load ();
    size_t n_changes = input->len / sizeof (Change);
    Undo *undos = g_new (Undo, n_changes);
    for (size_t i = 0; i < n_changes; i++)
        undos[i] = apply (((const Change *) input->str)[i]);

    g_autoptr (GError) error = nullptr;
    g_autoptr (PerfcSnapshot) snapshot =
        perfc_snapshot_take ((const PerfcSegment *) parts[0].words, input->len % 2, &error);
    for (PerfcSectionId id = 0; !error && id < PERFC_N_SECTIONS; id++)
        perfc_snapshot_add_section (snapshot, id, parts[1 + id].words, &error);
    if (!error)
        perfc_fuzz_formats (snapshot, g_str_hash (input->str));

    while (n_changes-- > 0)
        *undos[n_changes].word = undos[n_changes].value;
    g_free (undos);
}
