/* The heap dump format, which the module writes and the command reads. docs/heap.md specifies it.
 *
 * Dumps are kept, so every version stays readable. A change that an older reader would misread raises
 * PERFC_HEAP_DUMP_VERSION. */
#pragma once

#include "counters/base/basics.h"

#define PERFC_HEAP_DUMP_MAGIC "perfchep"
constexpr size_t PERFC_HEAP_DUMP_MAGIC_SIZE = sizeof PERFC_HEAP_DUMP_MAGIC - 1;
constexpr uint64_t PERFC_HEAP_DUMP_VERSION = 1;

/* The unit of every address, offset and size in a dump. */
constexpr int PERFC_HEAP_WORD_SIZE = 8;
constexpr size_t PERFC_VARINT_MAX_SIZE = 10;

typedef enum {
    PERFC_HEAP_RECORD_END,
    PERFC_HEAP_RECORD_OBJECT,
    PERFC_HEAP_RECORD_EPHEMERON,
    PERFC_HEAP_RECORD_ROOT_REFERENCE,
    PERFC_HEAP_RECORD_TYPE,
    PERFC_HEAP_RECORD_ROOT,
    PERFC_HEAP_RECORD_PROCESS,
    PERFC_HEAP_RECORD_WARNING,
} PerfcHeapRecord;

/* An object that several roots reach is listed under the kind that comes first. */
typedef enum {
    PERFC_HEAP_ROOT_STATIC,
    PERFC_HEAP_ROOT_THREAD_STATIC,
    PERFC_HEAP_ROOT_HANDLE,
    PERFC_HEAP_ROOT_STACK,
    PERFC_HEAP_ROOT_RUNTIME,
    PERFC_HEAP_ROOT_FINALIZER_QUEUE,
    PERFC_N_HEAP_ROOT_KINDS,
} PerfcHeapRootKind;

/* Writes @value as unsigned LEB128, and returns the position after it. */
static inline uint8_t *
perfc_varint_encode (uint8_t *position, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *position++ = (uint8_t) (value | 0x80);
    *position++ = (uint8_t) value;
    return position;
}

/* Differences are in two's complement, and wrap. */
static inline uint64_t
perfc_zigzag_encode (uint64_t difference)
{
    return (difference << 1) ^ -(difference >> 63);
}

static inline uint64_t
perfc_zigzag_decode (uint64_t value)
{
    return (value >> 1) ^ -(value & 1);
}

static inline void
perfc_heap_dump_append_number (GString *dump, uint64_t value)
{
    uint8_t bytes[PERFC_VARINT_MAX_SIZE];
    g_string_append_len (dump, (const char *) bytes, perfc_varint_encode (bytes, value) - bytes);
}

static inline void
perfc_heap_dump_append_string (GString *dump, const char *text)
{
    perfc_heap_dump_append_number (dump, strlen (text));
    g_string_append (dump, text);
}
