/* Runs each engine at the highest level that the module's options or any recording asks for. */
#pragma once

#include "counters/model/profile-kinds.h"

/* For each kind of profile, the level of its engine, or 0. */
typedef struct {
    int64_t levels[PERFC_N_PROFILE_KINDS];
} PerfcDemand;

/* @demand stays valid and unchanged until it is removed. On failure it has not been added. Events from
 * *@start_ns on belong to it. */
bool perfc_engines_add_demand (const PerfcDemand *demand, int64_t *start_ns, GError **error);

/* Returns when what was recorded up to now is in the store, with the time at which that ended. */
int64_t perfc_engines_remove_demand (const PerfcDemand *demand);

/* For a recorder task that needs no engine. */
bool perfc_engines_start_recorder (GError **error);

/* Drops the demand of the module's options. */
void perfc_engines_clear_options (void);

/* The engines of the default kinds start without the recorder, so that a program with no such event pays
 * nothing. Their hooks open it with this. False if it is unavailable. */
bool perfc_engines_open_recorder (void);
