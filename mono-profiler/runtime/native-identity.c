#include "mono-profiler/runtime/native-identity.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "counters/base/file-identity.h"
#include "counters/model/locations.h"

#define DELETED_SUFFIX " (deleted)"

static char *
find_build_id_in_notes (const unsigned char *notes, size_t size, size_t alignment)
{
    for (size_t offset = 0; offset + sizeof (ElfW (Nhdr)) <= size;) {
        ElfW (Nhdr) header;
        memcpy (&header, notes + offset, sizeof header);
        size_t name = offset + sizeof header, value = (name + header.n_namesz + alignment - 1) & -alignment;
        if (header.n_type == NT_GNU_BUILD_ID && value + header.n_descsz <= size &&
            header.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp (notes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            return perfc_format_build_id (notes + value, header.n_descsz);
        offset = (value + header.n_descsz + alignment - 1) & -alignment;
    }
    return nullptr;
}

static bool
is_loaded (const struct dl_phdr_info *image, const ElfW (Phdr) * part)
{
    for (const ElfW (Phdr) *header = image->dlpi_phdr; header < image->dlpi_phdr + image->dlpi_phnum; header++)
        if (header->p_type == PT_LOAD && part->p_vaddr >= header->p_vaddr &&
            part->p_vaddr + part->p_memsz <= header->p_vaddr + header->p_filesz)
            return true;
    return false;
}

/* Absolute, unlike the loader's name for it. The kernel marks a file that has been removed or replaced. */
static char *
find_mapped_path (uintptr_t address)
{
    FILE *maps = fopen ("/proc/self/maps", "re");
    char *line = nullptr;
    char *path = nullptr;
    for (size_t capacity = 0; maps && getline (&line, &capacity, maps) > 0;) {
        char *rest;
        uint64_t start = g_ascii_strtoull (line, &rest, 16), end = g_ascii_strtoull (rest + 1, nullptr, 16);
        if (address >= end)
            continue;
        const char *name = address >= start ? strchr (line, '/') : nullptr;
        path = name ? g_strndup (name, strcspn (name, "\n")) : nullptr;
        break;
    }
    free (line);
    if (maps)
        fclose (maps);
    return path;
}

char *
perfc_identify_native_image (const struct dl_phdr_info *image)
{
    g_autofree char *id = nullptr, *path = nullptr;
    for (const ElfW (Phdr) *header = image->dlpi_phdr; header < image->dlpi_phdr + image->dlpi_phnum;
         header++) {
        uintptr_t start = image->dlpi_addr + header->p_vaddr;
        if (!id && header->p_type == PT_NOTE && is_loaded (image, header))
            id = find_build_id_in_notes ((const void *) start, header->p_memsz, header->p_align == 8 ? 8 : 4);
        if (!path && header->p_type == PT_LOAD)
            path = find_mapped_path (start);
    }
    struct stat status;
    if (path && g_str_has_suffix (path, DELETED_SUFFIX))
        path[strlen (path) - strlen (DELETED_SUFFIX)] = '\0';
    else if (path && !id && stat (path, &status) == 0)
        id = perfc_format_file_id (&status);
    return id && path ? perfc_module_encode (id, path) : nullptr;
}
