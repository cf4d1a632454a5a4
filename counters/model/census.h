/* The last census of the heap: what was alive, by type. */
#pragma once

#include "counters/model/profiles.h"

constexpr int PERFC_CENSUS_TYPES = 4096;
constexpr int PERFC_CENSUS_PATHS = 16384;

typedef struct {
    int64_t number; /* from 1; 0 if there has been none */
    int64_t start_unix_ns;
    int64_t previous_unix_ns; /* unknown for the first */
    int64_t pause_ns;
} PerfcCensusHead;

typedef struct {
    char *name;
    PerfcAmount live;
    PerfcAmount previous; /* unknown in the first census, as is the next */
    PerfcAmount first;
    int64_t retained_bytes; /* unknown in reports of release 0.1.0 */
} PerfcCensusType;

typedef struct {
    PerfcCensusHead head;
    GArray *types; /* of PerfcCensusType, largest first */
} PerfcCensus;

typedef struct {
    char name[256];
    PerfcAmount live, previous, first;
    int64_t retained_bytes;
} PerfcStoredCensusType;

typedef struct {
    uint64_t hash; /* of its root, fields and types */
    PerfcAmount live;
} PerfcStoredCensusPath;

/* As it lies in its section of the segment. The command computes it, and the module copies it there. */
typedef struct {
    uint64_t sequence; /* odd while it is being replaced */
    PerfcCensusHead head;
    int64_t type_count, path_count;
    PerfcStoredCensusType types[PERFC_CENSUS_TYPES];
    PerfcStoredCensusPath paths[PERFC_CENSUS_PATHS]; /* largest first; only for the next census */
} PerfcStoredCensus;

void perfc_census_init (PerfcCensus *self);
void perfc_census_clear (PerfcCensus *self);

/* Of one member of each type, such as offsetof (PerfcCensusType, live). */
PerfcAmount perfc_census_total (const PerfcCensus *self, size_t member);

/* @stored is not trusted and may be changing. False if it is corrupt. */
bool perfc_census_read_stored (PerfcCensus *self, const PerfcStoredCensus *stored);

/* Whether @stored, which is not changing, holds a census that perfc_census_read_stored accepts. */
bool perfc_stored_census_is_valid (const PerfcStoredCensus *stored);

/* JSON null if there has been none. */
json_t *perfc_census_to_json (const PerfcCensus *self);
bool perfc_census_from_json (PerfcCensus *self, const json_t *census);
