#include "mono-profiler/runtime/managed-string.h"

#define ELLIPSIS "..."

void
perfc_string_copy_utf8 (MonoString *string, char *buffer, size_t size)
{
    constexpr size_t MAX_UTF8_SIZE = 4;
    const mono_unichar2 *unit = mono.string_chars (string), *end = unit + mono.string_length (string);
    size_t length = 0;
    while (unit < end && length + MAX_UTF8_SIZE + sizeof ELLIPSIS <= size) {
        gunichar character = *unit++;
        if ((character & 0xFC00) == 0xD800 && unit < end && (*unit & 0xFC00) == 0xDC00)
            character = 0x10000 + ((character & 0x3FF) << 10 | (*unit++ & 0x3FF));
        length += (size_t) g_unichar_to_utf8 (character && g_unichar_validate (character) ? character : 0xFFFD,
                                              buffer + length);
    }
    g_strlcpy (buffer + length, unit < end ? ELLIPSIS : "", size - length);
}
