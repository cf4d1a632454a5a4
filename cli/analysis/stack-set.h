/* One profile of a snapshot, in the shape that other tools' formats share: weighted lists of names. */
#pragma once

#include "counters/segment/snapshot.h"

/* A PerfcProfileKind, or one of these. */
typedef int PerfcSubject;
constexpr PerfcSubject PERFC_SUBJECT_CENSUS = PERFC_N_PROFILE_KINDS;
constexpr PerfcSubject PERFC_SUBJECT_ANY = -1; /* the first kind that was recorded */

typedef struct {
    const PerfcProfileKindInfo *info;
    PerfcProfileSettings settings;
    const PerfcSnapshot *snapshot;
    GPtrArray *names;     /* each once */
    GHashTable *indexes;  /* of the names */
    GArray *stacks;       /* of PerfcStack, with a type as the leaf frame */
    GPtrArray *processes; /* the snapshots that have the profile; may be null */
} PerfcStackSet;

/* If other processes of the run have the profile too, each stack gets its process as the outermost frame.
 * Fails, saying how to get one, if none has. */
PerfcStackSet *perfc_stack_set_new (const PerfcSnapshot *snapshot, PerfcSubject subject, GError **error);

/* For a caller that adds its own stacks. The second returns the index of a name. */
PerfcStackSet *perfc_stack_set_new_empty (const PerfcSnapshot *snapshot, PerfcSubject subject);
guint perfc_stack_set_intern (PerfcStackSet *self, const char *name);

void perfc_stack_set_free (PerfcStackSet *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcStackSet, perfc_stack_set_free)

/* Null unless the frame @name ends in its source line. */
const PerfcSourceLine *perfc_stack_set_find_line (const PerfcStackSet *self, const char *name);
