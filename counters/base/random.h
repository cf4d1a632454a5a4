/* A fast generator that is safe anywhere (SplitMix64). Any value is a valid state. */
#pragma once

#include <stdint.h>

static inline uint64_t
perfc_random (uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C (0x9E3779B97F4A7C15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C (0xBF58476D1CE4E5B9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C (0x94D049BB133111EB);
    return mixed ^ mixed >> 31;
}

static inline int64_t
perfc_random_below (uint64_t *state, int64_t limit)
{
    return (int64_t) (perfc_random (state) % (uint64_t) limit);
}

static inline uint64_t
perfc_mix_hash (uint64_t hash, uint64_t value)
{
    hash ^= value;
    return perfc_random (&hash);
}
