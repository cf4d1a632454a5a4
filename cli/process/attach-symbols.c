#include "cli/process/attach-symbols.h"

#include <elf.h>
#include <string.h>

/* Bounds for the loops over untrusted tables. */
constexpr int MAX_PROGRAM_HEADERS = 64;
constexpr int MAX_DYNAMIC_ENTRIES = 1024;
constexpr int MAX_CHAIN_LENGTH = 1024;

typedef struct {
    const PerfcRemoteProcess *process;
    uint64_t load_bias;
    uint64_t hash_table, symbol_table, string_table;
} Image;

#define READ_VALUE(image, address, value)                                                                      \
    perfc_remote_process_read ((image)->process, address, value, sizeof *(value))

/* Returns the address of the dynamic section, or 0. */
static uint64_t
read_program_headers (Image *image, uint64_t image_address)
{
    Elf64_Ehdr header;
    if (!READ_VALUE (image, image_address, &header) || memcmp (header.e_ident, ELFMAG, SELFMAG) != 0 ||
        header.e_ident[EI_CLASS] != ELFCLASS64)
        return 0;
    uint64_t dynamic_address = 0;
    for (uint64_t i = 0; i < MIN (header.e_phnum, MAX_PROGRAM_HEADERS); i++) {
        Elf64_Phdr segment;
        if (!READ_VALUE (image, image_address + header.e_phoff + i * sizeof segment, &segment))
            return 0;
        if (segment.p_type == PT_LOAD && segment.p_offset == 0)
            image->load_bias = image_address - segment.p_vaddr;
        if (segment.p_type == PT_DYNAMIC)
            dynamic_address = segment.p_vaddr;
    }
    return dynamic_address ? image->load_bias + dynamic_address : 0;
}

static bool
read_dynamic_section (Image *image, uint64_t address)
{
    Elf64_Dyn entry;
    for (uint64_t i = 0; i < MAX_DYNAMIC_ENTRIES && READ_VALUE (image, address + i * sizeof entry, &entry) &&
                         entry.d_tag != DT_NULL;
         i++) {
        /* glibc relocates these entries in place, unless the section is read-only. */
        uint64_t table = entry.d_un.d_ptr + (entry.d_un.d_ptr < image->load_bias ? image->load_bias : 0);
        if (entry.d_tag == DT_GNU_HASH)
            image->hash_table = table;
        else if (entry.d_tag == DT_SYMTAB)
            image->symbol_table = table;
        else if (entry.d_tag == DT_STRTAB)
            image->string_table = table;
    }
    return image->hash_table && image->symbol_table && image->string_table;
}

static bool
read_definition (const Image *image, uint64_t index, const char *name, Elf64_Sym *symbol)
{
    size_t size = strlen (name) + 1;
    char actual_name[64];
    return size <= sizeof actual_name &&
           READ_VALUE (image, image->symbol_table + index * sizeof *symbol, symbol) &&
           symbol->st_shndx != SHN_UNDEF &&
           perfc_remote_process_read (image->process, image->string_table + symbol->st_name, actual_name,
                                      size) &&
           memcmp (actual_name, name, size) == 0;
}

static bool
search_hash_table (const Image *image, const char *name, Elf64_Sym *symbol)
{
    struct {
        uint32_t bucket_count, first_symbol, bloom_word_count, bloom_shift;
    } header;
    if (!READ_VALUE (image, image->hash_table, &header) || header.bucket_count == 0)
        return false;
    uint64_t buckets = image->hash_table + sizeof header + header.bloom_word_count * sizeof (uint64_t);
    uint64_t chains = buckets + header.bucket_count * sizeof (uint32_t);
    uint32_t hash = g_str_hash (name), index, link = 0; /* GLib documents the djb hash, which is also GNU's */
    if (!READ_VALUE (image, buckets + hash % header.bucket_count * sizeof index, &index) ||
        index < header.first_symbol)
        return false;
    /* A link is the symbol's hash, with the lowest bit set at the end of the chain. */
    for (int i = 0; i < MAX_CHAIN_LENGTH && !(link & 1); i++, index++) {
        if (!READ_VALUE (image, chains + (index - header.first_symbol) * sizeof link, &link))
            return false;
        if ((link | 1) == (hash | 1) && read_definition (image, index, name, symbol))
            return true;
    }
    return false;
}

PerfcRemoteSymbol
perfc_remote_symbol_find_in_image (const PerfcRemoteProcess *process, uint64_t image_address, const char *name)
{
    Image image = { process };
    Elf64_Sym symbol;
    uint64_t dynamic_address = read_program_headers (&image, image_address);
    if (!dynamic_address || !read_dynamic_section (&image, dynamic_address) ||
        !search_hash_table (&image, name, &symbol))
        return (PerfcRemoteSymbol){};
    return (PerfcRemoteSymbol){ image.load_bias + symbol.st_value, symbol.st_size };
}

/* A loaded image has an executable mapping, unlike a file that is only mapped as data. */
static bool
is_image_start (const GArray *mappings, guint index)
{
    const PerfcMapping *mapping = &g_array_index (mappings, PerfcMapping, index);
    if (mapping->file_offset != 0 || !mapping->is_readable || *mapping->path != '/')
        return false;
    for (guint i = index; i < mappings->len; i++) {
        const PerfcMapping *next = &g_array_index (mappings, PerfcMapping, i);
        if (strcmp (next->path, mapping->path) != 0)
            break;
        if (next->is_executable)
            return true;
    }
    return false;
}

PerfcRemoteSymbol
perfc_remote_symbol_find (const PerfcRemoteProcess *process, const GArray *mappings, const char *file_prefix,
                          const char *name)
{
    PerfcRemoteSymbol symbol = {};
    for (guint i = 0; i < mappings->len && !symbol.address; i++) {
        const PerfcMapping *mapping = &g_array_index (mappings, PerfcMapping, i);
        if (is_image_start (mappings, i) &&
            (!file_prefix || g_str_has_prefix (strrchr (mapping->path, '/') + 1, file_prefix)))
            symbol = perfc_remote_symbol_find_in_image (process, mapping->start, name);
    }
    return symbol;
}
