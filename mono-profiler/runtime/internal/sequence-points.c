#include "mono-profiler/runtime/internal/sequence-points.h"

#include "mono-profiler/runtime/fault-guard.h"

/* The start of MonoJitInfo. */
typedef struct {
    MonoMethod *method;
    void *next;
    void *code_start;
    uint32_t unwind_info;
    int32_t code_size;
    uint32_t flags;
    void *gc_info;
    const uint8_t *sequence_points;
} JitInfo;

/* The table begins with its size in bytes, shifted left past these. */
constexpr uint32_t HAS_DEBUGGER_DATA = 1;
constexpr uint32_t IS_INLINE = 2;
constexpr int HEADER_FLAG_BITS = 2;
constexpr int MAX_VARINT_SIZE = 4;
constexpr uint8_t VARINT_CONTINUES = 0x80;
constexpr size_t MAX_BYTES_PER_CODE_BYTE = 64;
/* Larger values mark the end of the method. */
constexpr int32_t MAX_IL_OFFSET = 0xfffffe;

static uint32_t
read_varint (const uint8_t **cursor)
{
    uint32_t value = 0;
    for (int shift = 0; shift < 7 * MAX_VARINT_SIZE; shift += 7) {
        uint8_t byte = *(*cursor)++;
        value |= (uint32_t) (byte & 0x7f) << shift;
        if (!(byte & VARINT_CONTINUES))
            break;
    }
    return value;
}

static int64_t
read_zigzag (const uint8_t **cursor)
{
    int64_t value = read_varint (cursor);
    return (value >> 1) ^ -(value & 1);
}

/* Returns a copy of the entries, or null. Zeros follow it, enough to end an entry that is cut short. */
static uint8_t *
copy_table (const JitInfo *info, uint32_t *header)
{
    const uint8_t *source = info->sequence_points;
    uint8_t bytes[MAX_VARINT_SIZE] = {};
    for (int i = 0; i < MAX_VARINT_SIZE && (i == 0 || (bytes[i - 1] & VARINT_CONTINUES)); i++)
        if (!perfc_fault_guard_read (source++, &bytes[i], 1))
            return nullptr;
    *header = read_varint (&(const uint8_t *){ bytes });
    size_t size = *header >> HEADER_FLAG_BITS;
    if (size > MAX_BYTES_PER_CODE_BYTE * (size_t) info->code_size ||
        (!(*header & IS_INLINE) && !perfc_fault_guard_read (source, (void *) &source, sizeof (uintptr_t))))
        return nullptr;
    g_autofree uint8_t *entries = g_try_malloc0 (size + MAX_VARINT_SIZE);
    return entries && perfc_fault_guard_read (source, entries, size) ? g_steal_pointer (&entries) : nullptr;
}

/* When Mono compiles a method twice, or two threads load the same AOT method's information, it frees the second
 * table but keeps the pointer to it. So the table may be unreadable, and it counts only if all of it is valid.
 */
int32_t
perfc_find_il_offset (MonoJitInfo *info, int native_offset)
{
    const JitInfo *fields = (const JitInfo *) info;
    if (fields->code_start != mono.jit_info_get_code_start (info) ||
        fields->code_size != mono.jit_info_get_code_size (info) || !fields->sequence_points)
        return -1;
    uint32_t header;
    g_autofree uint8_t *entries = copy_table (fields, &header);
    if (!entries)
        return -1;

    const uint8_t *cursor = entries, *end = entries + (header >> HEADER_FLAG_BITS);
    int64_t found = -1, il = 0, native = 0, max_native = 0;
    while (cursor < end) {
        il += read_zigzag (&cursor);
        native += read_zigzag (&cursor);
        max_native = MAX (max_native, native);
        if (max_native <= native_offset)
            found = il;
        if (header & HAS_DEBUGGER_DATA) {
            read_varint (&cursor); /* flags */
            for (uint32_t successors = read_varint (&cursor); successors > 0 && cursor < end; successors--)
                read_varint (&cursor);
        }
    }
    bool is_valid = cursor == end && max_native <= fields->code_size;
    return is_valid && found >= 0 && found <= MAX_IL_OFFSET ? (int32_t) found : -1;
}
