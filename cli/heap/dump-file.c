#include "cli/heap/dump-file.h"

#include <errno.h>
#include <sys/mman.h>
#include <zlib.h>

#include "counters/base/available-memory.h"
#include "counters/base/file.h"
#include "counters/base/units.h"

constexpr size_t CHECKSUM_SIZE = sizeof (uint32_t);
constexpr unsigned READ_SIZE = 1 << 20;

typedef struct gzFile_s GzipFile;
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GzipFile, gzclose)

static uint32_t
compute_checksum (const char *data, size_t size)
{
    return GUINT32_TO_LE ((uint32_t) crc32_z (0, (const Bytef *) data, size));
}

void
perfc_heap_dump_finish (GString *dump, const char *process_name)
{
    perfc_heap_dump_append_number (dump, PERFC_HEAP_RECORD_END);
    perfc_heap_dump_append_string (dump, process_name);
    uint32_t checksum = compute_checksum (dump->str, dump->len);
    g_string_append_len (dump, (const char *) &checksum, CHECKSUM_SIZE);
}

static bool
has_magic (const char *data, size_t size)
{
    return size >= PERFC_HEAP_DUMP_MAGIC_SIZE &&
           memcmp (data, PERFC_HEAP_DUMP_MAGIC, PERFC_HEAP_DUMP_MAGIC_SIZE) == 0;
}

bool
perfc_heap_dump_validate (const GString *dump, const char *name, const uint8_t **start, const uint8_t **end,
                          GError **error)
{
    constexpr size_t HEADER_SIZE = PERFC_HEAP_DUMP_MAGIC_SIZE + 1;
    if (!has_magic (dump->str, dump->len))
        return perfc_fail (error, PERFC_ERROR_FOREIGN, "%s is not a heap dump of perfc's", name);
    if (dump->len < HEADER_SIZE + CHECKSUM_SIZE)
        return perfc_fail (error, PERFC_ERROR_TRUNCATED, "%s is a damaged heap dump: it is truncated", name);
    *start = (const uint8_t *) dump->str + HEADER_SIZE;
    *end = (const uint8_t *) dump->str + dump->len - CHECKSUM_SIZE;
    uint32_t checksum = compute_checksum (dump->str, dump->len - CHECKSUM_SIZE);
    if (memcmp (&checksum, *end, CHECKSUM_SIZE) != 0)
        return perfc_fail (error, PERFC_ERROR_CORRUPT,
                           "%s is a damaged heap dump: its checksum is wrong, so it was truncated or changed",
                           name);
    uint8_t version = (*start)[-1];
    return version == PERFC_HEAP_DUMP_VERSION ||
           perfc_fail (
               error, PERFC_ERROR_TOO_NEW,
               "%s is a heap dump of format version %d; this perfc reads version %d, so use a newer one", name,
               version, (int) PERFC_HEAP_DUMP_VERSION);
}

/* GLib aborts when an allocation fails, and the OOM killer might choose the profiled program. */
bool
perfc_heap_check_memory (uint64_t bytes, GError **error)
{
    void *probe = mmap (nullptr, MAX (bytes, 1), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return (probe != MAP_FAILED && munmap (probe, MAX (bytes, 1)) == 0 &&
            bytes <= (uint64_t) perfc_get_available_memory ()) ||
           perfc_fail (error, PERFC_ERROR_FAILED, "too little memory is available: the heap dump needs %s more",
                       perfc_bytes ((int64_t) bytes).text);
}

bool
perfc_heap_dump_reserve (GString *dump, size_t size, GError **error)
{
    size_t length = dump->len;
    if (length + size < dump->allocated_len)
        return true;
    /* A GString doubles. */
    if (!perfc_heap_check_memory (length + 2 * size, error))
        return false;
    g_string_truncate (g_string_set_size (dump, length + size), length);
    return true;
}

GString *
perfc_heap_dump_read_file (const char *path, GError **error)
{
    g_autoptr (GzipFile) file = gzopen (path, "rbe");
    g_autoptr (GString) dump = g_string_new (nullptr);
    int length = file ? 1 : -1, status = Z_ERRNO;
    while (length > 0 && (dump->len == 0 || has_magic (dump->str, dump->len))) {
        if (!perfc_heap_dump_reserve (dump, READ_SIZE, error))
            return nullptr;
        length = gzread (file, dump->str + dump->len, READ_SIZE);
        g_string_set_size (dump, dump->len + (size_t) MAX (length, 0));
    }
    if (length >= 0)
        return g_steal_pointer (&dump);
    int cause = errno;
    if (file)
        gzerror (file, &status);
    if (status == Z_ERRNO)
        perfc_file_error (error, cause, "read", path);
    else
        perfc_fail (error, PERFC_ERROR_CORRUPT, "%s is a damaged heap dump: it cannot be decompressed", path);
    return nullptr;
}

bool
perfc_heap_dump_is_file (const char *path)
{
    g_autoptr (GzipFile) file = g_file_test (path, G_FILE_TEST_IS_REGULAR) ? gzopen (path, "rbe") : nullptr;
    char magic[PERFC_HEAP_DUMP_MAGIC_SIZE];
    return file && gzread (file, magic, sizeof magic) == sizeof magic && has_magic (magic, sizeof magic);
}
