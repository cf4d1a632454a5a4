/* The kinds of profile. Stores, reports and formats are driven by this table. */
#pragma once

#include "counters/base/units.h"

#define PERFC_DEFAULT_HZ 250
#define PERFC_DEFAULT_WALL_HZ 200
#define PERFC_MAX_HZ 10000

/* The levels of the allocation engine. */
enum {
    PERFC_ALLOC_SAMPLED = 1,
    PERFC_ALLOC_EXACT,
};

/* The levels of the engines for exceptions and locks. */
enum {
    PERFC_SITES_ON = 1,
    PERFC_SITES_WITH_MESSAGES,
};

/* The mean gap between allocation samples, after @sampled_bytes of a recording. */
static inline int64_t
perfc_get_mean_allocation_gap (int64_t sampled_bytes)
{
    return CLAMP (sampled_bytes / 1024, 64 << 10, 512 << 10);
}

/* A throwing or waiting site's gap is at most this fraction of its own weight, so that a short-lived thread's
 * first stack does not get all of it. */
constexpr int PERFC_MIN_SAMPLES_PER_SITE = 16;

/* The levels of the call tracer. */
enum {
    PERFC_CALLS_COUNTED = 1,
    PERFC_CALLS_TIMED,
};

typedef enum {
#define PERFC_PROFILE_KIND(id, ...) PERFC_PROFILE_##id,
#include "counters/model/profile-kind-list.h"
#undef PERFC_PROFILE_KIND
    PERFC_N_PROFILE_KINDS,
} PerfcProfileKind;

typedef struct {
    int64_t weight; /* in the kind's unit */
    int64_t count;  /* samples, objects or events */
} PerfcAmount;

/* The names of the two members of a PerfcAmount. */
typedef struct {
    const char *weight;
    const char *count;
} PerfcAmountKeys;

typedef struct {
    const char *name;    /* as in --profile KIND */
    const char *title;   /* what the weight measures */
    const char *heading; /* of its section; null to use the title */
    PerfcUnit unit;
    const char *type_prefix;     /* precedes a stack's type in its leaf frame; null if stacks have no type */
    int64_t max_recording_level; /* that a client may ask of its engine; PERFC_MAX_HZ if the level is a rate */
    const char *report_key;
    PerfcAmountKeys keys;
    PerfcAmountKeys pprof_keys;
    const char *instructions;  /* how to record it */
    bool is_default;           /* it is recorded without an option, from its first event on */
    const char *summary_label; /* the summary lists its top sites under this; or null */
} PerfcProfileKindInfo;

extern const PerfcProfileKindInfo perfc_profile_kinds[PERFC_N_PROFILE_KINDS];

/* The error lists the valid names. */
bool perfc_profile_kind_parse (const char *name, PerfcProfileKind *kind, GError **error);

/* The level that the option "KIND=@value" asks for, or "KIND" if @value is null. Returns what is wrong with it,
 * or null. */
const char *perfc_profile_level_parse (PerfcProfileKind kind, const char *value, int64_t *level);

/* What a frame stands for. The CPU time is split by the work of each stack's leaf. */
typedef enum {
    PERFC_WORK_MANAGED,
    PERFC_WORK_GC,
    PERFC_WORK_JIT,
    PERFC_WORK_NATIVE,
    PERFC_N_WORKS,
} PerfcWork;
