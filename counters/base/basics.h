/* What every part of perfc shares: the unknown value, time, and the error domain. */
#pragma once

#include <glib.h>
#include <stdckdint.h>
#include <stdint.h>
#include <time.h>

/* A figure that was not measured: null in JSON, a dash in text. No real figure is negative. */
#define PERFC_UNKNOWN INT64_MIN

constexpr int64_t PERFC_US = 1000;
constexpr int64_t PERFC_MS = 1'000'000;
constexpr int64_t PERFC_SECOND = 1'000'000'000;

#define PERFC_ERROR (g_quark_from_static_string ("perfc-error"))

typedef enum {
    PERFC_ERROR_FAILED,
    PERFC_ERROR_USAGE,
    PERFC_ERROR_NOT_FOUND,
    PERFC_ERROR_FOREIGN, /* not a perfc file at all */
    PERFC_ERROR_TOO_NEW,
    PERFC_ERROR_TRUNCATED,
    PERFC_ERROR_CORRUPT,
    PERFC_ERROR_TIMEOUT,
} PerfcErrorCode;

static inline bool
perfc_is_known (int64_t value)
{
    return value != PERFC_UNKNOWN;
}

/* Unknown if either term is, or if figures from a damaged file would overflow. */
static inline int64_t
perfc_sum (int64_t a, int64_t b)
{
    int64_t sum;
    return !perfc_is_known (a) || !perfc_is_known (b) || ckd_add (&sum, a, b) ? PERFC_UNKNOWN : sum;
}

static inline int64_t
perfc_convert_saturating (double value)
{
    return value < (double) INT64_MAX ? (int64_t) value : INT64_MAX;
}

/* How far @a is above @b, never below zero; unknown if either is. */
static inline int64_t
perfc_excess (int64_t a, int64_t b)
{
    if (a < 0 || b < 0)
        return PERFC_UNKNOWN;
    return a > b ? a - b : 0;
}

static inline int64_t
perfc_known_or (int64_t value, int64_t otherwise)
{
    return perfc_is_known (value) ? value : otherwise;
}

/* A place in a table of 2^@bits (Fibonacci hashing). */
static inline size_t
perfc_scatter (uint64_t key, int bits)
{
    return key * UINT64_C (0x9E3779B97F4A7C15) >> (64 - bits);
}

/* Safe with the world stopped and in a signal handler. */
static inline int64_t
perfc_clock_ns (clockid_t clock)
{
    struct timespec now;
    if (clock_gettime (clock, &now) != 0)
        return PERFC_UNKNOWN;
    return now.tv_sec * PERFC_SECOND + now.tv_nsec;
}

static inline int64_t
perfc_now_ns (void)
{
    return perfc_clock_ns (CLOCK_MONOTONIC);
}
