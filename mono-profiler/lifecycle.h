/* The module's life: from loading, through the runtime's start and each tick, to whichever way the process
 * ends. */
#pragma once

#include "mono-profiler/core/options.h"

/* Opens the record and installs every family. False if there is no memory for the record. */
bool perfc_lifecycle_install (void);

/* Applies the options; again each time that the module is named. */
void perfc_lifecycle_configure (const PerfcOptions *options);

/* Refreshes the sampled figures. False once counting has ended: after that Mono frees what this reads. */
bool perfc_lifecycle_refresh (void);
