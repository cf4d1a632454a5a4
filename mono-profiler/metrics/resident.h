/* The split of resident memory. */
#pragma once

#include <stdint.h>

/* From /proc/self/status; each may be unknown. */
typedef struct {
    int64_t total_bytes, anonymous_bytes, main_stack_bytes;
} PerfcResidentMemory;

/* On each refresh, after that of the heap's sizes. */
void perfc_resident_memory_split (PerfcResidentMemory memory);
