#include "mono-profiler/runtime/native-symbols.h"

#include <errno.h>
#include <link.h>

#include "mono-profiler/runtime/native-identity.h"

typedef struct {
    uintptr_t address;
    PerfcNativeSymbol result;
} Search;

static GHashTable *identities; /* by the address of an image's program headers */

/* glibc relocates these entries in place, except in the vDSO. */
static const void *
find_dynamic_entry (const struct dl_phdr_info *image, const ElfW (Dyn) * entry, ElfW (Sxword) tag)
{
    for (; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return (const void *) (entry->d_un.d_ptr +
                                   (entry->d_un.d_ptr < image->dlpi_addr ? image->dlpi_addr : 0));
    return nullptr;
}

/* A GNU hash table gives no count: the last symbol ends the chain of the highest bucket. */
static size_t
count_symbols (const uint32_t *gnu_hash, const uint32_t *classic_hash)
{
    if (!gnu_hash)
        return classic_hash ? classic_hash[1] : 0;
    uint32_t bucket_count = gnu_hash[0], first_hashed = gnu_hash[1], last = 0;
    const uint32_t *buckets = (const uint32_t *) ((const ElfW (Addr) *) &gnu_hash[4] + gnu_hash[2]);
    for (uint32_t i = 0; i < bucket_count; i++)
        last = MAX (last, buckets[i]);
    if (last < first_hashed)
        return first_hashed;
    while (!(buckets[bucket_count + last - first_hashed] & 1))
        last++;
    return (size_t) last + 1;
}

/* Of several aliases, the one with the fewest leading underscores. */
static const char *
find_symbol_name (const struct dl_phdr_info *image, const ElfW (Dyn) * dynamic, uintptr_t offset)
{
    const ElfW (Sym) *symbols = find_dynamic_entry (image, dynamic, DT_SYMTAB);
    const char *strings = find_dynamic_entry (image, dynamic, DT_STRTAB), *name = nullptr;
    size_t count = count_symbols (find_dynamic_entry (image, dynamic, DT_GNU_HASH),
                                  find_dynamic_entry (image, dynamic, DT_HASH));
    for (size_t i = 0; symbols && strings && i < count; i++)
        if (offset - symbols[i].st_value < symbols[i].st_size &&
            ELF64_ST_TYPE (symbols[i].st_info) == STT_FUNC &&
            (!name || strspn (strings + symbols[i].st_name, "_") < strspn (name, "_")))
            name = strings + symbols[i].st_name;
    return name;
}

static const char *
get_identity (const struct dl_phdr_info *image)
{
    if (!identities)
        identities = g_hash_table_new_full (nullptr, nullptr, nullptr, g_free);
    if (!g_hash_table_contains (identities, image->dlpi_phdr))
        g_hash_table_insert (identities, (void *) image->dlpi_phdr, perfc_identify_native_image (image));
    return g_hash_table_lookup (identities, image->dlpi_phdr);
}

static int
visit_image (struct dl_phdr_info *image, [[maybe_unused]] size_t size, void *data)
{
    Search *search = data;
    uintptr_t offset = search->address - image->dlpi_addr;
    const ElfW (Dyn) *dynamic = nullptr;
    bool contains_address = false;
    for (const ElfW (Phdr) *header = image->dlpi_phdr; header < image->dlpi_phdr + image->dlpi_phnum;
         header++) {
        contains_address |= header->p_type == PT_LOAD && offset - header->p_vaddr < header->p_memsz;
        if (header->p_type == PT_DYNAMIC)
            dynamic = (const ElfW (Dyn) *) (image->dlpi_addr + header->p_vaddr);
    }
    if (!contains_address)
        return false;
    const char *name = find_symbol_name (image, dynamic, offset);
    g_autofree char *library =
        g_path_get_basename (*image->dlpi_name ? image->dlpi_name : program_invocation_name);
    search->result = (PerfcNativeSymbol){
        g_strdup_printf ("%s%s[%s]", name ? name : "", name ? " " : "", library),
        get_identity (image),
        offset,
    };
    return true;
}

PerfcNativeSymbol
perfc_native_symbol_find (uintptr_t address)
{
    Search search = { address };
    return dl_iterate_phdr (visit_image, &search) ? search.result
                                                  : (PerfcNativeSymbol){ g_strdup ("[native]") };
}

static int
read_unload_count (struct dl_phdr_info *image, [[maybe_unused]] size_t size, void *count)
{
    *(uint64_t *) count = image->dlpi_subs;
    return true;
}

bool
perfc_native_images_have_changed (void)
{
    static uint64_t unload_count;
    uint64_t previous_count = unload_count;
    dl_iterate_phdr (read_unload_count, &unload_count);
    if (unload_count != previous_count)
        g_clear_pointer (&identities, g_hash_table_unref);
    return unload_count != previous_count;
}

void
perfc_native_symbol_clear (PerfcNativeSymbol *self)
{
    g_free (self->name);
}
