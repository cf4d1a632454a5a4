/* The steps of PERFC_REQUEST_CENSUS:
 *
 * 1. The module creates a FIFO, and accepts the request with its number. A dump can be larger than the file
 *    system of the segment, so it is not a payload.
 * 2. The client opens the FIFO. The module writes the dump, and then publishes where in the stream it lies.
 * 3. The client analyses it, writes a PerfcStoredCensus as the payload, and cancels the request.
 * 4. The module copies that into the segment, and finishes the request. */
#pragma once

#include "counters/base/basics.h"

/* Indexes in PerfcResponse.results. */
enum {
    PERFC_HEAP_RESULT_FIFO,
    PERFC_HEAP_RESULT_START,
    PERFC_HEAP_RESULT_END,
};

static inline char *
perfc_heap_request_get_fifo_path (const char *segment_path, int64_t number)
{
    return g_strdup_printf ("%s.%" G_GINT64_FORMAT ".fifo", segment_path, number);
}
