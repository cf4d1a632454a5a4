/* Where in the code the frames of a profile were, so that lines and native names can be resolved later. */
#pragma once

#include <jansson.h>

#include "counters/base/basics.h"

/* An assembly's module or a native image. */
typedef struct {
    char *id; /* the MVID; the build id in hexadecimal, or else "SIZE-MTIME" */
    char *path;
} PerfcModule;

/* A node of a call tree. */
typedef struct {
    int64_t caller_index; /* an earlier location, or unknown for an outermost frame */
    int64_t module_index; /* unknown if the frame has no known offset */
    int64_t token;        /* of the method; 0 for native code */
    int64_t offset;       /* the IL offset, or the address in the image */
} PerfcLocation;

typedef struct {
    char *function; /* the frame's name without its line */
    char *file;
    int line;
} PerfcSourceLine;

typedef struct {
    GArray *modules;   /* of PerfcModule */
    GArray *nodes;     /* of PerfcLocation */
    GHashTable *lines; /* PerfcSourceLine by the name of each frame that ends in its line */
} PerfcLocations;

void perfc_locations_init (PerfcLocations *self);
void perfc_locations_clear (PerfcLocations *self);

static inline const PerfcLocation *
perfc_locations_get_node (const PerfcLocations *self, int64_t index)
{
    return &g_array_index (self->nodes, PerfcLocation, index);
}

/* Whether location @index exists and has exactly @depth - 1 callers. */
bool perfc_locations_has_depth (const PerfcLocations *self, int64_t index, guint depth);

/* "FUNCTION (File.cs:42)". */
char *perfc_format_frame_with_line (const char *function, const char *file, int line);

/* Returns the frame's name, which belongs to @self. */
const char *perfc_locations_add_line (PerfcLocations *self, const char *function, const char *file, int line);

/* Adds "modules" and "locations" unless they are empty, and "source_lines" for those of @frames that have one.
 */
void perfc_locations_to_json (const PerfcLocations *self, const GPtrArray *frames, json_t *report);

/* Returns a key whose value is wrong, or null. */
const char *perfc_locations_from_json (PerfcLocations *self, const json_t *report);

/* The text of a module's symbol in a store. */
char *perfc_module_encode (const char *id, const char *path);
PerfcModule perfc_module_decode (const char *text);
void perfc_module_clear (void *module);
