/* How a process ended, as far as the module or its parent could observe. A zeroed value means "not ended". */
#pragma once

#include <jansson.h>

#include "counters/base/basics.h"

typedef enum {
    PERFC_ENDING_NONE,    /* still running, or read from a report without the key */
    PERFC_ENDING_UNKNOWN, /* terminated without running any exit handler */
    PERFC_ENDING_EXIT,
    PERFC_ENDING_EXEC,
    PERFC_ENDING_SIGNAL,
    PERFC_ENDING_UNHANDLED_EXCEPTION,
    PERFC_ENDING_CRASH, /* the runtime terminated the process after a fatal error */
    PERFC_N_ENDINGS,
} PerfcEndingKind;

/* Each member is empty if unknown, and truncated to its size. */
typedef struct {
    char type[256];
    char message[1024];
    char stack[8192]; /* frames separated by newlines, innermost first */
} PerfcException;

typedef struct {
    int64_t kind;
    int64_t status; /* the exit status, or unknown */
    int64_t signal; /* the signal number, or unknown */
    PerfcException exception;
} PerfcEnding;

/* Sets the kind and exit status, and resets the signal. Async-signal-safe. */
void perfc_ending_set (PerfcEnding *self, PerfcEndingKind kind, int64_t status);

/* Repairs the text of a value from a segment. Returns false if a number is out of range. */
bool perfc_ending_validate (PerfcEnding *self);

json_t *perfc_ending_to_json (const PerfcEnding *self);

/* @json may be null. Returns false if it is malformed. */
bool perfc_ending_from_json (PerfcEnding *self, const json_t *json);

/* A sentence such as "The process died of signal 9 (SIGKILL)." It contains unescaped text from the program. */
char *perfc_ending_describe (const PerfcEnding *self);
