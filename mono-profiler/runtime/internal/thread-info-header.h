/* The start of Mono's private MonoThreadInfo. perfc_thread_info_locate verifies it. */
#pragma once

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

/* How far a search for a field of the thread info goes. It holds several MonoContexts, which aarch64 makes
 * larger. */
#ifdef __aarch64__
constexpr size_t PERFC_THREAD_INFO_SEARCH_WORDS = 1024;
#else
constexpr size_t PERFC_THREAD_INFO_SEARCH_WORDS = 512;
#endif

typedef struct {
    void *next;
    pthread_t handle;
    uint32_t small_id;
    uint32_t native_handle;
    int32_t state;
    int32_t flags;
    int32_t is_runtime_thread;
    uintptr_t stack_start, stack_end;
} PerfcInfoHeader;
