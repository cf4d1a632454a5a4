/* Looks up exported symbols in another process. The ELF images are read from its memory, because their files
 * may be in another mount namespace, or replaced by an upgrade. */
#pragma once

#include "cli/process/attach-process.h"

typedef struct {
    uint64_t address; /* 0 if the symbol is not defined */
    uint64_t size;
} PerfcRemoteSymbol;

/* Searches the image whose ELF header is at @image_address. The memory is untrusted. */
PerfcRemoteSymbol perfc_remote_symbol_find_in_image (const PerfcRemoteProcess *process, uint64_t image_address,
                                                     const char *name);

/* Returns the definition at the lowest address, so the executable's comes before a library's. With
 * @file_prefix, searches only the images whose file name starts with it. */
PerfcRemoteSymbol perfc_remote_symbol_find (const PerfcRemoteProcess *process, const GArray *mappings,
                                            const char *file_prefix, const char *name);
