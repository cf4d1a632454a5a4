/* What a stack walk gives. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

typedef struct {
    MonoMethod *method;
    MonoDomain *domain;
    const char *code_start; /* null, like the domain, for a frame that a hook walked */
    int native_offset;      /* negative if it is unknown */
    int32_t il_offset;      /* only if @code_start is null */
} PerfcManagedFrame;

typedef struct {
    bool failed;          /* the copy was inconsistent; the frames that were visited may be wrong */
    bool is_truncated;    /* the stack went on beyond the copy */
    bool is_leaf_managed; /* the thread was in managed code, or in a stub between two methods */
} PerfcWalkResult;
