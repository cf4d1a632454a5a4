/* Before an interruptible wait, Mono puts a token in the thread info: a function that ends the wait, and its
 * argument. For a monitor, the argument is the sync block, which holds the owner. That function is not
 * exported; it is recognized when an object on the waiter's stack points back at the argument. */
#include "mono-profiler/runtime/internal/monitors.h"

#include <malloc.h>
#include <string.h>

#include "counters/base/ordering.h"
#include "mono-profiler/runtime/internal/safe-read.h"
#include "mono-profiler/runtime/internal/thread-info-header.h"
#include "mono-profiler/runtime/internal/thread-info.h"

typedef struct {
    void (*callback) (void *data);
    const void *data;
} InterruptToken;

#define INTERRUPTED ((const InterruptToken *) -1)

/* The first word of a sync block. */
constexpr uint32_t STATUS_OWNER_MASK = 0xffff;
constexpr uint32_t STATUS_HAS_WAITERS = 0x8000'0000;

/* The second word of an object. */
constexpr uintptr_t LOCK_WORD_HAS_HASH = 1;
constexpr uintptr_t LOCK_WORD_INFLATED = 2;

/* The start of a MonoVTable. */
typedef struct {
    const MonoClass *type;
    const void *gc_descriptor;
    const MonoDomain *domain;
} VTableHeader;

constexpr size_t SCAN_WORDS = 256; /* on each side of the last transition */
constexpr uintptr_t LOWEST_OBJECT_ADDRESS = 1 << 16;

static size_t token_index; /* of a word in the thread info; 0 if it is not located */
static void (*monitor_callback) (void *data);

static void
ignore_interrupt (void *)
{
}

static bool
verify_token (const void *const *field)
{
    mono_bool is_interrupted;
    mono.thread_info_install_interrupt (ignore_interrupt, &token_index, &is_interrupted);
    if (is_interrupted)
        return false;
    const InterruptToken *token = perfc_load (field);
    bool is_valid =
        token && token != INTERRUPTED && token->callback == ignore_interrupt && token->data == &token_index;
    mono.thread_info_uninstall_interrupt (&is_interrupted);
    return is_valid;
}

void
perfc_monitors_locate (void)
{
    const void *const *words = mono.thread_info_current_unchecked ();
    if (!perfc_thread_info_is_located () ||
        perfc_monitor_get_small_id (words) != (uint32_t) mono.thread_info_get_small_id ())
        return;
    size_t word_count =
        MIN (PERFC_THREAD_INFO_SEARCH_WORDS, malloc_usable_size ((void *) words) / sizeof *words);
    const void *before[PERFC_THREAD_INFO_SEARCH_WORDS], *during[PERFC_THREAD_INFO_SEARCH_WORDS];
    mono_bool is_interrupted;
    memcpy ((void *) before, (const void *) words, word_count * sizeof *words);
    mono.thread_info_install_interrupt (ignore_interrupt, nullptr, &is_interrupted);
    if (is_interrupted)
        return;
    memcpy ((void *) during, (const void *) words, word_count * sizeof *words);
    mono.thread_info_uninstall_interrupt (&is_interrupted);
    size_t index = 0, match_count = 0;
    for (size_t i = 0; i < word_count; i++) {
        if (!before[i] && during[i] && !words[i]) {
            index = i;
            match_count++;
        }
    }
    if (match_count == 1 && verify_token (&words[index]))
        perfc_store (&token_index, index);
}

bool
perfc_monitors_are_readable (void)
{
    size_t index;
    return perfc_read_value (&token_index, &index) && index != 0;
}

uint32_t
perfc_monitor_get_small_id (const void *info)
{
    return ((const PerfcInfoHeader *) info)->small_id;
}

/* A word on the stack may also point at the old copy of an object that has moved, or at a saved lock word. And
 * during a collection, the low bits of an object's first word are tags. */
static bool
is_vtable (const MonoVTable *candidate, const MonoDomain *thread_domain)
{
    VTableHeader header;
    return (uintptr_t) candidate % sizeof (void *) == 0 && perfc_read_value (candidate, &header) &&
           header.domain && (header.domain == thread_domain || header.domain == mono.get_root_domain ()) &&
           perfc_read_pointer (header.type, 0);
}

/* The waiter's frames refer to the object, which pins it. */
MonoVTable *
perfc_monitor_find_vtable (const void *info, const void *monitor)
{
    PerfcStackBounds bounds = perfc_thread_info_get_stack_bounds (info);
    uintptr_t center = perfc_thread_info_get_last_transition (info) & -sizeof center,
              words[2 * SCAN_WORDS] = {};
    if (center < bounds.start || center >= bounds.end)
        return nullptr;
    perfc_read_memory ((const void *) (center - sizeof words / 2), words, sizeof words);
    for (size_t step = 0; step < G_N_ELEMENTS (words); step++) {
        uintptr_t address = words[step % 2 ? SCAN_WORDS - 1 - step / 2 : SCAN_WORDS + step / 2];
        MonoObject object;
        if (address >= LOWEST_OBJECT_ADDRESS && address % sizeof address == 0 &&
            (address < bounds.start || address >= bounds.end) &&
            perfc_read_value ((const void *) address, &object) &&
            ((uintptr_t) object.synchronisation & ~LOCK_WORD_HAS_HASH) ==
                ((uintptr_t) monitor | LOCK_WORD_INFLATED) &&
            is_vtable (object.vtable, perfc_thread_info_get_domain (info)))
            return object.vtable;
    }
    return nullptr;
}

PerfcMonitorWait
perfc_monitor_read_wait (const void *info)
{
    const void *const *token_field = (const void *const *) info + perfc_load (&token_index);
    const void *token_address = token_field != info ? perfc_observe (token_field) : nullptr;
    void (*expected_callback) (void *) = perfc_load (&monitor_callback);
    InterruptToken token;
    uint32_t status;
    /* The thread frees the token when its wait ends. */
    if (!token_address || !perfc_read_value (token_address, &token) || !token.data ||
        (expected_callback && token.callback != expected_callback) || !perfc_read_value (token.data, &status) ||
        perfc_observe (token_field) != token_address)
        return (PerfcMonitorWait){};
    if (!expected_callback) {
        if (!(status & STATUS_HAS_WAITERS) || !perfc_monitor_find_vtable (info, token.data))
            return (PerfcMonitorWait){};
        perfc_store (&monitor_callback, token.callback);
    }
    return (PerfcMonitorWait){ token.data, status & STATUS_OWNER_MASK };
}
