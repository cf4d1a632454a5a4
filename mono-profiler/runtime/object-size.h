/* The size of a managed object. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

/* With its padding to a multiple of 8 bytes. mono_object_get_size gives only the low 32 bits, so the high ones
 * of a long array come from its length. */
static inline int64_t
perfc_object_get_heap_size (MonoObject *object)
{
    uint64_t size = mono.object_get_size (object);
    MonoClass *klass = perfc_class_of (object);
    if (mono.class_get_rank (klass) > 0) {
        uint64_t data_size =
            mono.array_length ((MonoArray *) object) * (uint64_t) mono.array_element_size (klass);
        size = data_size + (uint32_t) (size - data_size);
    }
    return (int64_t) ((MAX (size, 1) + 7) & -(uint64_t) 8);
}
