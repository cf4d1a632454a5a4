/* The options of "--profile=perfc:option,option=value". */
#pragma once

#include "counters/model/profile-kinds.h"

typedef enum {
    PERFC_SUMMARY_DEFAULT,
    PERFC_SUMMARY_ON,
    PERFC_SUMMARY_OFF,
} PerfcSummaryChoice;

/* Starts zeroed, which stands for the defaults. */
typedef struct {
    char *out;
    char *name;
    int64_t interval_ns;
    PerfcSummaryChoice summary;
    int64_t profile_levels[PERFC_N_PROFILE_KINDS]; /* 0 for no profile of that kind */
    bool peak_heap;
    bool omits_sites;  /* turns the default kinds of profile off */
    GStrv call_filter; /* the terms of calls=FILTER; may be null */
    bool help;
} PerfcOptions;

constexpr int64_t PERFC_DEFAULT_INTERVAL_NS = 5 * PERFC_SECOND;

/* Adds the options in @description, which is "perfc" or "perfc:...", to @self. Returns a message for each that
 * is wrong; the rest take effect. */
GPtrArray *perfc_options_parse (PerfcOptions *self, const char *description);

void perfc_options_clear (PerfcOptions *self);
void perfc_options_append_help (GString *out);
