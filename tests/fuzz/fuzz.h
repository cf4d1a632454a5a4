/* The targets of the fuzzer. Each takes any bytes, and aborts if a promise about its result is broken. */
#pragma once

#include "counters/segment/snapshot.h"

void perfc_fuzz_options (const GString *input);
void perfc_fuzz_budget (const GString *input);
void perfc_fuzz_gc_log (const GString *input);
void perfc_fuzz_segment (const GString *input);
void perfc_fuzz_report (const GString *input);
void perfc_fuzz_thread_dump (const GString *input);
void perfc_fuzz_elf_image (const GString *input);
void perfc_fuzz_heap_dump (const GString *input);

/* Changes one value of a JSON text, in place. Returns the new size, or 0 if it cannot. */
size_t perfc_fuzz_mutate_json (uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* What a reader accepts, every format must be able to write. @choice picks one. */
void perfc_fuzz_formats (PerfcSnapshot *snapshot, guint choice);
