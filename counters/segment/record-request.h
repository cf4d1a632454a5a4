/* The arguments and results of PERFC_REQUEST_RECORD. */
#pragma once

#include "counters/model/profile-kinds.h"

constexpr int64_t PERFC_MAX_RECORDING_NS = (int64_t) 24 * 60 * 60 * PERFC_SECOND;

enum {
    PERFC_RECORD_DURATION_NS,
    PERFC_RECORD_FIRST_LEVEL, /* plus a PerfcProfileKind: the level of its engine, or 0 */
};

enum {
    PERFC_RECORD_FIRST_EVENT, /* no event of the recording has a lower number in the ring */
    PERFC_RECORD_START_NS,
    PERFC_RECORD_END_NS, /* with PERFC_STATUS_DONE */
};
