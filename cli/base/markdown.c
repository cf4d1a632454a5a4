#include "cli/base/markdown.h"

#include "counters/base/text.h"

void
perfc_markdown_append_code (GString *out, const char *text, bool in_table)
{
    g_autoptr (GString) safe = g_string_new (*text ? nullptr : " "), fence = g_string_new ("`");
    perfc_text_append_safe (safe, text);
    if (in_table)
        g_string_replace (safe, "|", "\\|", 0);
    size_t run = 0;
    for (const char *at = safe->str; *at; at++)
        if ((run = *at == '`' ? run + 1 : 0) == fence->len)
            g_string_append_c (fence, '`');
    const char *padding = fence->len > 1 ? " " : "";
    g_string_append_printf (out, "%s%s%s%s%s", fence->str, padding, safe->str, padding, fence->str);
}
