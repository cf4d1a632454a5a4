/* The timed events of a profile, as JSON. */
#pragma once

#include "counters/model/profiles.h"

/* These use the keys "events" and "events_since_ns" of @object, which is the profile's. */
void perfc_profile_events_to_json (const PerfcProfile *self, PerfcProfileKind kind, json_t *object);
bool perfc_profile_events_from_json (PerfcProfile *self, PerfcProfileKind kind, const json_t *object);
