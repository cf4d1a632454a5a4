#include "mono-profiler/runtime/native-stack.h"

#include <link.h>
#include <unwind.h>

constexpr int MAX_FRAMES = 16;

typedef struct {
    uintptr_t function;
    uintptr_t caller;
    int frames;
    bool found;
} Search;

static _Unwind_Reason_Code
visit_frame (struct _Unwind_Context *frame, void *data)
{
    Search *search = data;
    if (search->found) {
        search->caller = _Unwind_GetIP (frame);
        return _URC_END_OF_STACK;
    }
    search->found = _Unwind_GetRegionStart (frame) == search->function;
    return ++search->frames < MAX_FRAMES || search->found ? _URC_NO_REASON : _URC_END_OF_STACK;
}

const void *
perfc_native_caller_of (const void *function)
{
    Search search = { .function = (uintptr_t) function };
    _Unwind_Backtrace (visit_frame, &search);
    return GSIZE_TO_POINTER (search.caller);
}

static _Unwind_Reason_Code
find_interruption (struct _Unwind_Context *frame, void *found)
{
    _Unwind_GetIPInfo (frame, found);
    return *(int *) found ? _URC_END_OF_STACK : _URC_NO_REASON;
}

bool
perfc_native_in_signal_handler (void)
{
    int found = 0;
    _Unwind_Backtrace (find_interruption, &found);
    return found;
}

typedef struct {
    uintptr_t address;
    const char *path;
    PerfcNativeWords variables, thread_locals;
} ImageSearch;

static int
visit_image (struct dl_phdr_info *image, [[maybe_unused]] size_t size, void *data)
{
    ImageSearch *search = data;
    PerfcNativeWords variables = { nullptr, 0 }, thread_locals = { nullptr, 0 };
    for (const ElfW (Phdr) *part = image->dlpi_phdr; part < image->dlpi_phdr + image->dlpi_phnum; part++) {
        uintptr_t start = image->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD && search->address - start < part->p_memsz)
            search->path = image->dlpi_name;
        /* The largest writable segment: patchelf appends small ones, which hold no variables. */
        if (part->p_type == PT_LOAD && (part->p_flags & PF_W) && start % sizeof start == 0 &&
            part->p_memsz / sizeof start > variables.count)
            variables = (PerfcNativeWords){ GSIZE_TO_POINTER (start), part->p_memsz / sizeof start };
        if (part->p_type == PT_TLS && image->dlpi_tls_data)
            thread_locals = (PerfcNativeWords){ image->dlpi_tls_data, part->p_memsz / sizeof start };
    }
    if (search->path) {
        search->variables = variables;
        search->thread_locals = thread_locals;
    }
    return search->path != nullptr;
}

static ImageSearch
find_image (const void *address)
{
    ImageSearch search = { .address = (uintptr_t) address };
    dl_iterate_phdr (visit_image, &search);
    return search;
}

const char *
perfc_native_image_of (const void *address)
{
    return find_image (address).path;
}

PerfcNativeWords
perfc_native_variables_of (const void *address)
{
    return find_image (address).variables;
}

PerfcNativeWords
perfc_native_thread_locals_of (const void *address)
{
    return find_image (address).thread_locals;
}
