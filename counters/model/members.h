/* The members of each record, declared once for checking a segment and for writing and reading JSON. */
#pragma once

#include <jansson.h>

#include "counters/base/basics.h"

typedef enum {
    PERFC_MEMBER_FIGURE,  /* int64_t; null if unknown */
    PERFC_MEMBER_FLAG,    /* int64_t; true or false */
    PERFC_MEMBER_KIND,    /* int64_t; the name of a PerfcKind */
    PERFC_MEMBER_STATE,   /* int64_t; the name of a PerfcState */
    PERFC_MEMBER_FIGURES, /* int64_t[]; a list of those that are known */
    PERFC_MEMBER_TEXT,    /* char[]; null if empty */
    PERFC_MEMBER_ENDING,  /* PerfcEnding; an object, or null */
} PerfcMemberType;

typedef struct {
    const char *key; /* null ends the list */
    PerfcMemberType type;
    size_t offset;
    size_t size;
} PerfcMember;

extern const PerfcMember perfc_process_members[];
extern const PerfcMember perfc_collection_members[];
extern const PerfcMember perfc_pause_members[];
extern const PerfcMember perfc_histogram_members[];

/* Makes the text of a record from a segment valid, and tells whether its numbers are in range. */
bool perfc_members_vet (const PerfcMember *members, void *record);

json_t *perfc_members_to_json (const PerfcMember *members, const void *record);

/* A missing figure is unknown. Returns the key of a member that is wrong, or null. */
const char *perfc_members_from_json (const PerfcMember *members, const json_t *object, void *record);

json_t *perfc_figure_to_json (int64_t figure);

/* Takes a whole number that is not negative, or null or null for unknown. */
bool perfc_figure_from_json (const json_t *value, int64_t *figure);
