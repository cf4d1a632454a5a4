/* All of perfc's memory ordering. The segment's fields are plain integers, so that its layout is plain too. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* For a value that stands alone: never torn, and it vouches for nothing else. */
#define perfc_load(pointer) __atomic_load_n (pointer, __ATOMIC_RELAXED)
#define perfc_store(pointer, value) __atomic_store_n (pointer, value, __ATOMIC_RELAXED)

/* For a value that vouches for earlier writes: who observes what was published also sees those. */
#define perfc_publish(pointer, value) __atomic_store_n (pointer, value, __ATOMIC_RELEASE)
#define perfc_observe(pointer) __atomic_load_n (pointer, __ATOMIC_ACQUIRE)

/* Returns the old value. Of the threads that race to store one value, exactly one sees another. */
#define perfc_exchange(pointer, value) __atomic_exchange_n (pointer, value, __ATOMIC_ACQ_REL)

/* Whether this call changed *@state from @from to @to. It then sees what was written before @from was
 * published. */
static inline bool
perfc_claim (int *state, int from, int to)
{
    return __atomic_compare_exchange_n (state, &from, to, false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/* Whether this call changed *@value from @from to @to. It vouches for nothing else. */
static inline bool
perfc_compare_exchange_int64 (int64_t *value, int64_t from, int64_t to)
{
    return __atomic_compare_exchange_n (value, &from, to, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/* Publishes and returns the sum, which wraps: atomic arithmetic has no undefined overflow. */
#define perfc_add(pointer, delta) __atomic_add_fetch (pointer, delta, __ATOMIC_RELEASE)

/* For two threads that each change one word and then load the other's: at least one sees the other's change. */
#define perfc_add_sequential(pointer, delta) __atomic_add_fetch (pointer, delta, __ATOMIC_SEQ_CST)
#define perfc_load_sequential(pointer) __atomic_load_n (pointer, __ATOMIC_SEQ_CST)

/* As perfc_load_sequential, after perfc_add_sequential or perfc_exchange. On x86-64 those are full fences, and
 * a relaxed load saves an instruction; on aarch64 it could pass their store. */
#ifdef __x86_64__
#define perfc_load_after_update perfc_load
#else
#define perfc_load_after_update perfc_load_sequential
#endif

static inline void
perfc_raise (int64_t *peak, int64_t value)
{
    int64_t seen = perfc_load (peak);
    while (seen < value &&
           !__atomic_compare_exchange_n (peak, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

/* ThreadSanitizer takes no account of fences, and GCC warns of each. None here orders what it checks. */
#if defined(__SANITIZE_THREAD__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wtsan"
#endif

/* Keeps a load from passing an earlier store, which release and acquire allow. */
static inline void
perfc_full_fence (void)
{
    __atomic_thread_fence (__ATOMIC_SEQ_CST);
}

/* Keeps later stores after earlier ones, for a reader that checks with the next. */
static inline void
perfc_release_fence (void)
{
    __atomic_thread_fence (__ATOMIC_RELEASE);
}

/* Keeps earlier loads before later ones. */
static inline void
perfc_acquire_fence (void)
{
    __atomic_thread_fence (__ATOMIC_ACQUIRE);
}

/* Steps a sequence number that has one writer. The store keeps earlier writes before the step, and the fence
 * keeps later writes after it: a reader that saw any of those also sees that the number moved. */
static inline void
perfc_sequence_step (uint64_t *sequence)
{
    perfc_publish (sequence, perfc_load (sequence) + 1);
    perfc_release_fence ();
}

/* Whether a sequence number is still @seen. The fence keeps the reads that it guards before the check. */
static inline bool
perfc_sequence_holds (const uint64_t *sequence, uint64_t seen)
{
    perfc_acquire_fence ();
    return perfc_load (sequence) == seen;
}

/* Copies whole, aligned words that a writer may be changing, between perfc_observe of a sequence number and
 * perfc_sequence_holds. Each word is loaded once, and nothing may be made of the copy unless the number held.
 *
 * The race is the design, and writers use plain stores so that an update is ordinary code. So these loads, and
 * no others, are hidden from ThreadSanitizer. */
[[gnu::no_sanitize ("thread")]] static inline void
perfc_sequence_copy (void *to, const void *from, size_t size)
{
    typedef uint64_t Word [[gnu::may_alias]];
    for (size_t i = 0; i < size / sizeof (Word); i++)
        ((Word *) to)[i] = ((const volatile Word *) from)[i];
}
