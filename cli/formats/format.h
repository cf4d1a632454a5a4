/* The formats of "perfc report". */
#pragma once

#include "cli/analysis/stack-set.h"

typedef struct {
    const char *name;
    bool (*append) (GString *out, const PerfcSnapshot *snapshot, GError **error);
    /* In place of append, for a format that holds one profile and nothing else. */
    bool (*append_stacks) (GString *out, const PerfcStackSet *set, GError **error);
    bool is_binary;
} PerfcFormat;

/* The first is the default. */
#define PERFC_FORMATS(PERFC_FORMAT)                                                                            \
    PERFC_FORMAT (text)                                                                                        \
    PERFC_FORMAT (json)                                                                                        \
    PERFC_FORMAT (prometheus)                                                                                  \
    PERFC_FORMAT (html)                                                                                        \
    PERFC_FORMAT (trace)                                                                                       \
    PERFC_FORMAT (folded)                                                                                      \
    PERFC_FORMAT (pprof)

#define PERFC_DECLARE_FORMAT(name) extern const PerfcFormat perfc_##name##_format;
PERFC_FORMATS (PERFC_DECLARE_FORMAT)

#define PERFC_FORMAT_NAME(name) " " #name
#define PERFC_FORMAT_NAMES PERFC_FORMATS (PERFC_FORMAT_NAME)

/* All of them, ending in null. */
extern const PerfcFormat *const perfc_formats[];

/* The one of @formats, which end in null, that has this name; the first if @name is null. @output is as for
 * perfc_command_emit: a binary format is not sent to a terminal. */
const PerfcFormat *perfc_format_choose (const PerfcFormat *const *formats, const char *name, const char *output,
                                        GError **error);

/* @subject matters to the formats that hold one profile. */
bool perfc_format_append (const PerfcFormat *self, GString *out, const PerfcSnapshot *snapshot,
                          PerfcSubject subject, GError **error);
