/* Lanes: for counts that many threads raise at once. Such a count is one word, plus one word in each lane. A
 * thread adds to the lane of its processor, so the word stays in that one's cache; a reader sums them all.
 *
 * Adding is still atomic, since a thread may be moved and there may be more processors than lanes. Lanes only
 * grow: whatever is taken off a count is taken off its own word, which is read first, so that a sum never falls
 * below zero. */
#pragma once

#include "counters/base/basics.h"
#include "counters/base/ordering.h"

constexpr int PERFC_N_LANES = 8;
constexpr int PERFC_LANE_ALIGNMENT = 128; /* processors fetch cache lines in pairs */

/* @lanes is an array of them, each @lane_size bytes long, and the count has word @place of each. Unknown if its
 * own word is; -1, which no count can be, if the lanes are damaged. */
static inline int64_t
perfc_lanes_sum (const int64_t *own_word, const void *lanes, size_t lane_size, size_t place)
{
    int64_t sum = perfc_observe (own_word);
    for (size_t lane = 0; perfc_is_known (sum) && lane < PERFC_N_LANES; lane++) {
        size_t offset = lane * lane_size + place * sizeof (int64_t);
        int64_t part = perfc_observe (&G_STRUCT_MEMBER (int64_t, lanes, offset));
        if (part < 0 || ckd_add (&sum, sum, part))
            return -1;
    }
    return sum;
}
