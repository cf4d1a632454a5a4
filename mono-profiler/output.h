/* What the module writes: the report file, and the summary on stderr. */
#pragma once

#include "mono-profiler/core/options.h"

/* May be called again when the module is named again. */
void perfc_output_configure (const PerfcOptions *options);

/* Rewrites the report file if that is due. Returns when it next will be, on the monotonic clock. */
int64_t perfc_output_tick (void);

/* Writes a report now, to @file or else to the configured one. Says why if it cannot. */
bool perfc_output_write (const char *file);

/* Writes the report file as it stands once exec has succeeded. If exec fails, the next tick replaces it. */
void perfc_output_write_before_exec (void);

/* The last report, and the summary. */
void perfc_output_finish (void);
