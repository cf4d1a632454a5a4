/* The counters of PerformanceCounter's ".NET CLR" and thread pool categories that have a value. */
#pragma once

#include "counters/model/block.h"
#include "counters/model/slots.h"

constexpr int PERFC_N_BLOCK_COUNTERS = 60;

/* Takes Mono's spelling of the names. Returns the counter's index, or -1. */
int perfc_block_find_counter (const char *category, const char *name);

/* The counter's value, or PERFC_UNKNOWN. It has all 64 bits unless Mono writes it to a 32-bit field.
 * @mono_block is Mono's own block, or null. */
int64_t perfc_block_read_counter (int index, bool boehm, const MonoPerfCounters *mono_block,
                                  const PerfcSlots *metrics);
