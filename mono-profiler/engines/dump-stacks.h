/* Walks and names the stacks of one thread dump, and stores equal ones once. For the recorder thread alone. */
#pragma once

#include "counters/model/thread-dump.h"
#include "mono-profiler/runtime/stack-copy.h"

typedef struct PerfcDumpStacks PerfcDumpStacks;

/* It adds to the methods and stacks of @dump. It caches Mono's pointers, so it lasts for one recorder task. */
PerfcDumpStacks *perfc_dump_stacks_new (PerfcThreadDump *dump);
void perfc_dump_stacks_free (PerfcDumpStacks *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcDumpStacks, perfc_dump_stacks_free)

/* Returns the index of the stack, or -1 if the walk failed. With @requires_base, it also fails unless it ends
 * in a wrapper, through which native code calls managed code. */
int perfc_dump_stacks_add (PerfcDumpStacks *self, const PerfcStackCopy *copy, bool requires_base);
