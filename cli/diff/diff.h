/* What changed between two profiles of one kind or two heap dumps, as plain data for the output formats. */
#pragma once

#include "counters/base/units.h"

typedef enum {
    PERFC_SIDE_OLD,
    PERFC_SIDE_NEW,
    PERFC_N_SIDES,
} PerfcSide;

/* A difference of at most this many standard deviations is within sampling noise. */
constexpr int PERFC_NOISE_DEVIATIONS = 3;

typedef struct {
    int64_t weights[PERFC_N_SIDES];
    double variance; /* of their difference, from sampling; 0 if both are exact */
} PerfcChange;

typedef struct {
    char *name;
    PerfcChange change;
} PerfcDiffRow;

typedef enum {
    PERFC_DIFF_METHODS,   /* by self weight */
    PERFC_DIFF_INCLUSIVE, /* methods, with all that they call */
    PERFC_DIFF_SITES,
    PERFC_DIFF_TYPES,
    PERFC_DIFF_PATHS,
    PERFC_N_DIFF_TABLES,
} PerfcDiffTableId;

typedef struct {
    const char *key; /* of the list in JSON */
    const char *name_key;
    const char *title;
} PerfcDiffTableInfo;

extern const PerfcDiffTableInfo perfc_diff_tables[PERFC_N_DIFF_TABLES];

typedef struct {
    PerfcChange change;
    GBytes *frames; /* guint indexes into PerfcDiff.names, leaf first */
} PerfcDiffStack;

typedef struct {
    const char *kind;  /* as in --profile, or "heap" */
    const char *title; /* what the weights measure */
    PerfcUnit unit;
    PerfcChange total;
    GHashTable *tables[PERFC_N_DIFF_TABLES]; /* of PerfcDiffRow, by name */
    GHashTable *stacks;                      /* of PerfcDiffStack, by frames */
    GPtrArray *names;
    GHashTable *name_indexes;
} PerfcDiff;

PerfcDiff *perfc_diff_new (const char *kind, const char *title, PerfcUnit unit);
void perfc_diff_free (PerfcDiff *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcDiff, perfc_diff_free)

/* A weight on one side. */
typedef struct {
    PerfcSide side;
    int64_t weight;
    double variance;
} PerfcDiffSample;

/* Weights saturate. */
void perfc_change_add (PerfcChange *self, PerfcDiffSample sample);

/* Returns the row's change, which stays valid as long as @self. */
PerfcChange *perfc_diff_add_row (PerfcDiff *self, PerfcDiffTableId table, const char *name,
                                 PerfcDiffSample sample);
void perfc_diff_add_stack (PerfcDiff *self, const guint *frames, guint depth, PerfcDiffSample sample);
guint perfc_diff_intern_name (PerfcDiff *self, const char *name);

static inline int64_t
perfc_change_get_growth (const PerfcChange *self)
{
    return self->weights[PERFC_SIDE_NEW] - self->weights[PERFC_SIDE_OLD];
}

/* Whether sampling alone could explain it. False for an exact change, also one of 0. */
bool perfc_change_is_noise (const PerfcChange *self);

/* The PerfcDiffRow of @table, which still belong to @self, by descending growth. */
GPtrArray *perfc_diff_rank_rows (const PerfcDiff *self, PerfcDiffTableId table);
