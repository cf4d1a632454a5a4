/* Identifies one build of a native image, in the module and in the program that reads its symbols. */
#pragma once

#include <sys/stat.h>

#include "counters/base/basics.h"

static inline char *
perfc_format_build_id (const unsigned char *bytes, size_t size)
{
    GString *id = g_string_new (nullptr);
    for (size_t i = 0; i < size; i++)
        g_string_append_printf (id, "%02x", bytes[i]);
    return g_string_free (id, FALSE);
}

/* For an image that was linked with no build id. */
static inline char *
perfc_format_file_id (const struct stat *status)
{
    return g_strdup_printf ("%jd-%jd.%09ld", (intmax_t) status->st_size, (intmax_t) status->st_mtim.tv_sec,
                            status->st_mtim.tv_nsec);
}
