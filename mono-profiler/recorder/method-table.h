/* From Mono's pointers and native addresses to the symbols of the store. For the recorder thread alone, except
 * where noted. Only ids are cached, so no MonoMethod pointer is kept. */
#pragma once

#include "counters/segment/store-writer.h"
#include "mono-profiler/runtime/stack-walker.h"

/* @is_glue is as for perfc_describe_method. */
PerfcFrame perfc_method_table_resolve_frame (PerfcStoreWriter *writer, const PerfcManagedFrame *frame,
                                             bool *is_glue);

/* In place of an IL offset, the frame has the address within its image, which is the symbol's module. */
PerfcFrame perfc_method_table_resolve_native (PerfcStoreWriter *writer, uintptr_t address);

uint32_t perfc_method_table_resolve_type (PerfcStoreWriter *writer, MonoClass *klass);

/* As perfc_store_make_room, and forgets the ids that a compaction invalidates. */
void perfc_method_table_make_room (PerfcStoreWriter *writer);

/* Before a domain's addresses are used again. */
void perfc_method_table_clear (void);

/* On any thread, before the code address of a dynamic method or wrapper is used again. */
void perfc_method_table_invalidate_transient (void);
