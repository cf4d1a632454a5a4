/* Mono's own counter block: perfc fills the fields that the runtime leaves dead, and reads the rest. */
#pragma once

#include "counters/model/block.h"

/* Null if it was not found. */
const MonoPerfCounters *perfc_mirror_block (void);
