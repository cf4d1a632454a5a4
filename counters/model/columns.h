/* An array of records as a JSON object of parallel arrays, which is several times smaller than a list of
 * objects. */
#pragma once

#include <jansson.h>

#include "counters/base/basics.h"

/* An int64_t member of a record. */
typedef struct {
    const char *key; /* null ends the list */
    size_t offset;
} PerfcColumn;

json_t *perfc_columns_to_json (const PerfcColumn *columns, const GArray *records);

/* The first column gives the record count; any other may be missing, and is then unknown. @records must clear
 * new elements. False if a value is negative or not an integer, or if the arrays differ in length. */
bool perfc_columns_from_json (const PerfcColumn *columns, const json_t *object, GArray *records);
