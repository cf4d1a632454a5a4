/* Who this process is. */
#pragma once

#include "counters/model/process.h"

/* Fills @process, and returns the command line: each argument ends in NUL. */
GBytes *perfc_identity_read (PerfcProcess *process);
