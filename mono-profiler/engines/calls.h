/* What the call tracer needs besides its PerfcEngine. */
#pragma once

/* Adds the null-terminated @terms, which may be null, to the filter. Ignored once the runtime is up. */
void perfc_calls_add_filter (char *const *terms);
