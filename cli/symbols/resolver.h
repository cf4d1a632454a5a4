/* Resolves code offsets with two helper programs, so that perfc itself loads neither libdw nor Mono, and a
 * corrupt symbol file cannot crash it.
 *
 * A helper reads a line "ID\tTOKEN\tOFFSET\tPATH" for each query, and answers each with a line
 * "STATUS\tLINE\tFUNCTION\tFILE". STATUS is a PerfcSymbolStatus; an unknown LINE is 0 and unknown text is
 * empty. */
#pragma once

#include "counters/model/locations.h"

typedef enum {
    PERFC_SYMBOLS_FOUND,
    PERFC_SYMBOLS_MISSING,
    PERFC_SYMBOLS_MISMATCHED, /* the files are of another build */
} PerfcSymbolStatus;

typedef struct {
    char *function; /* of native code; null if unknown */
    char *file;     /* null if unknown */
    int line;
} PerfcResolution;

typedef struct PerfcResolver PerfcResolver;

PerfcResolver *perfc_resolver_new (bool resolves_lines);
void perfc_resolver_free (PerfcResolver *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcResolver, perfc_resolver_free)

/* For the queries that follow, files are also sought in the root directory of process @pid, if it is not 0: it
 * may be in a container. */
void perfc_resolver_set_process (PerfcResolver *self, int64_t pid);

/* The result belongs to @self, and is filled in by perfc_resolver_run. @token is 0 for native code.
 * @frame_name decides whether missing symbols are worth a warning. */
const PerfcResolution *perfc_resolver_add_query (PerfcResolver *self, const PerfcModule *module, int32_t token,
                                                 int32_t offset, const char *frame_name);

/* What cannot be resolved stays unknown. With @resolves_lines, a warning says why. */
void perfc_resolver_run (PerfcResolver *self);
