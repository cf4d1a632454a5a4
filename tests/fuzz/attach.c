/* The parsers of "perfc stacks" and "perfc attach". */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/formats/thread-dump/formats.h"
#include "cli/process/attach-symbols.h"
#include "counters/base/file.h"
#include "counters/report/report.h"
#include "tests/fuzz/fuzz.h"

void
perfc_fuzz_thread_dump (const GString *input)
{
    g_autoptr (PerfcThreadDump) dump = perfc_thread_dump_decode (input, nullptr);
    if (!dump)
        return;
    g_autoptr (GString) text = g_string_new (nullptr), json_text = g_string_new (nullptr);
    perfc_thread_dump_append_text (text, dump, 2);
    g_assert (g_utf8_validate (text->str, -1, nullptr) && !strchr (text->str, '\033'));
    perfc_thread_dump_append_json (json_text, dump);
    g_autoptr (json_t) json = json_loads (json_text->str, 0, nullptr);
    g_assert (json_array_size (json_object_get (json, "threads")) == dump->threads->len);
}

/* The input is the memory of a process, with an image at address 0. */
void
perfc_fuzz_elf_image (const GString *input)
{
    PerfcRemoteProcess process = { .memory_fd = memfd_create ("image", MFD_CLOEXEC) };
    g_assert (perfc_file_write_fd (process.memory_fd, input));
    PerfcRemoteSymbol symbol = perfc_remote_symbol_find_in_image (&process, 0, "dlopen");
    g_assert (symbol.address == 0 || memmem (input->str, input->len, "dlopen", sizeof "dlopen"));
    close (process.memory_fd);
}
