/* Names for addresses in native code, from the dynamic symbols of the loaded images. */
#pragma once

#include "counters/base/basics.h"

typedef struct {
    char *name;         /* "SYMBOL [LIBRARY]", or "[LIBRARY]" where the library exports no symbol */
    const char *module; /* as perfc_identify_native_image gives it; valid until the next call */
    uintptr_t offset;   /* the address as the image's file has it */
} PerfcNativeSymbol;

/* Unlike dladdr, it does not wait for a library's constructor, which may run for long or call exit. For one
 * thread at a time. */
PerfcNativeSymbol perfc_native_symbol_find (uintptr_t address);

/* Whether an image has been unloaded since the last call, so that an address may have changed its meaning. */
bool perfc_native_images_have_changed (void);

void perfc_native_symbol_clear (PerfcNativeSymbol *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (PerfcNativeSymbol, perfc_native_symbol_clear)
