/* What a check found, as plain data for the output formats. */
#pragma once

#include "cli/gate/breakdown.h"
#include "counters/base/units.h"

constexpr int PERFC_EXIT_REGRESSION = 1;
constexpr int PERFC_EXIT_NO_VERDICT = 3;

typedef enum {
    PERFC_STATUS_NOT_GATED,
    PERFC_STATUS_PASS,
    PERFC_STATUS_IMPROVED,
    PERFC_STATUS_NO_VERDICT,
    PERFC_STATUS_REGRESSION,
} PerfcStatus;

/* One figure held to one rule. Any of the numbers may be unknown. */
typedef struct {
    char *figure;
    PerfcUnit unit;
    PerfcStatus status;
    const char *limit_operator; /* null for a comparison */
    int64_t bound;              /* the limit, or the growth that a comparison allows */
    int64_t before;
    int64_t after;
    int64_t change;    /* may be negative */
    double p;          /* of being slower, adjusted; NAN if there was no test */
    char *reason;      /* for a regression or no verdict; perfc's own words alone */
    char *note;        /* more on the reason, with the program's own text in it; may be null */
    char *skip_reason; /* why a default rule could not be applied; may hold the program's text; or null */
    GArray *growth;    /* of PerfcGrowth; may be null */
} PerfcFinding;

typedef struct {
    GPtrArray *findings;
    char *problem;  /* why nothing could be judged, or null */
    guint n_before; /* runs */
    guint n_after;
    bool interleaved;
    bool unsettled;           /* a time may have grown too much, and more runs could tell */
    bool times_within_bounds; /* a test shows of each time that it has not grown too much */
    char *mismatch;           /* the settings that differ between the two sides, or null */
} PerfcVerdict;

PerfcVerdict *perfc_verdict_new (void);
void perfc_verdict_free (PerfcVerdict *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcVerdict, perfc_verdict_free)

/* Adds a finding that is not gated, and in which nothing is known. */
PerfcFinding *perfc_verdict_add (PerfcVerdict *self, const char *figure, PerfcUnit unit);
void perfc_finding_set (PerfcFinding *self, PerfcStatus status, const char *reason_format, ...)
    G_GNUC_PRINTF (3, 4);

/* Leaves @self not gated. A pass with such a finding is reported as partial. */
void perfc_finding_skip (PerfcFinding *self, const char *reason);

/* A regression if any is certain; or else no verdict if anything is missing; or else a pass. */
PerfcStatus perfc_verdict_status (const PerfcVerdict *self);
int perfc_verdict_exit_status (const PerfcVerdict *self);
guint perfc_verdict_count (const PerfcVerdict *self, PerfcStatus status);
