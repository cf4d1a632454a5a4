#include "counters/segment/segment.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counters/base/file.h"

static_assert (sizeof (PerfcStoredRow) == 256, "rows start on cache lines");
static_assert (offsetof (PerfcSegment, version) == 8, "every version begins alike");

#define SECTION_SIZE(id, Type, is_reserved) sizeof (Type),

static uint64_t
compute_layout_hash (void)
{
    static const uint32_t sizes[] = { sizeof (PerfcSegment),
                                      offsetof (PerfcSegment, process),
                                      offsetof (PerfcSegment, metrics),
                                      offsetof (PerfcSegment, ledger),
                                      offsetof (PerfcSegment, history),
                                      offsetof (PerfcSegment, phases),
                                      offsetof (PerfcSegment, tables),
                                      PERFC_N_TABLES,
                                      PERFC_SECTIONS (SECTION_SIZE)
#define PERFC_METRIC(id, name, ...) sizeof (name),
#include "counters/model/metric-list.h"
#undef PERFC_METRIC
    };
    uint64_t hash = 0;
    for (size_t i = 0; i < G_N_ELEMENTS (sizes); i++)
        hash = hash * 1'000'003 + sizes[i];
    return hash;
}

static void
copy_process (void *copy, const void *process)
{
    memcpy (copy, process, sizeof (PerfcProcess));
}

void
perfc_segment_set_process (PerfcSegment *self, const PerfcProcess *process)
{
    perfc_latch_update (&self->process, copy_process, process);
}

static PerfcSegment *
map_and_fill (int fd, int flags, const PerfcProcess *process, GBytes *command)
{
    PerfcSegment *self = mmap (nullptr, sizeof *self, PROT_READ | PROT_WRITE, flags, fd, 0);
    if (self == MAP_FAILED)
        return nullptr;
    memcpy (self->magic, PERFC_SEGMENT_MAGIC, sizeof self->magic);
    self->version = PERFC_SEGMENT_VERSION;
    self->layout_hash = compute_layout_hash ();
    self->command_length = (int64_t) MIN (g_bytes_get_size (command), sizeof self->command);
    if (self->command_length > 0)
        memcpy (self->command, g_bytes_get_data (command, nullptr), (size_t) self->command_length);
    for (PerfcMetric metric = 0; metric < PERFC_N_METRICS; metric++)
        self->metrics.values[metric] = PERFC_UNKNOWN;
    perfc_segment_set_process (self, process);
    return self;
}

PerfcSegment *
perfc_segment_create_private (const PerfcProcess *process, GBytes *command)
{
    return map_and_fill (-1, MAP_PRIVATE | MAP_ANONYMOUS, process, command);
}

PerfcSegment *
perfc_segment_create (const char *path, const PerfcProcess *process, GBytes *command, GError **error)
{
    g_autofree char *draft = g_strconcat (path, ".new", nullptr);
    PerfcSegment *self = nullptr;
    int fd = open (draft, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0400);
    /* A lock belongs to the open file, which a mapping keeps open. */
    if (fd >= 0 && flock (fd, LOCK_EX) == 0 && perfc_file_reserve (fd, sizeof *self))
        self = map_and_fill (fd, MAP_SHARED, process, command);

    if (!self || madvise (self, sizeof *self, MADV_DONTFORK) != 0 || rename (draft, path) != 0) {
        int cause = errno;
        g_autofree char *folder = g_path_get_dirname (path);
        perfc_file_error (error, cause, "make a segment in", folder);
        g_clear_pointer (&self, perfc_segment_unmap);
        if (fd >= 0)
            unlink (draft);
    }
    if (fd >= 0)
        close (fd);
    return self;
}

static int
open_for_reading (const char *path)
{
    return open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

static bool
is_locked (int fd)
{
    return flock (fd, LOCK_SH | LOCK_NB) != 0;
}

bool
perfc_segment_is_alive (const char *path)
{
    int fd = open_for_reading (path);
    if (fd < 0)
        return errno != ENOENT; /* What cannot be checked must not be taken for dead. */
    bool alive = is_locked (fd);
    close (fd);
    return alive;
}

static bool
check_header (int fd, const char *path, GError **error)
{
    struct {
        char magic[8];
        int64_t version;
        uint64_t layout_hash;
    } header = {};
    struct stat status;
    bool whole = pread (fd, &header, sizeof header, 0) == sizeof header && fstat (fd, &status) == 0;

    if (memcmp (header.magic, PERFC_SEGMENT_MAGIC, sizeof header.magic) != 0)
        return perfc_fail (error, PERFC_ERROR_FOREIGN, "%s is not a perfc segment", path);
    if (whole && header.version != PERFC_SEGMENT_VERSION)
        return perfc_fail (error,
                           header.version > PERFC_SEGMENT_VERSION ? PERFC_ERROR_TOO_NEW : PERFC_ERROR_FOREIGN,
                           "%s is from %s perfc; read it with the perfc that came with that module", path,
                           header.version > PERFC_SEGMENT_VERSION ? "a newer" : "an older");
    if (whole && header.layout_hash != compute_layout_hash ())
        return perfc_fail (
            error, PERFC_ERROR_FOREIGN,
            "%s is corrupt, or from another build of perfc; read it with the perfc that came with its module",
            path);
    if (!whole || status.st_size < (off_t) sizeof (PerfcSegment))
        return perfc_fail (error, PERFC_ERROR_TRUNCATED, "%s is a truncated segment", path);
    if (status.st_size > (off_t) (sizeof (PerfcSegment) + perfc_sections_get_max_size ()))
        return perfc_fail (error, PERFC_ERROR_CORRUPT, "%s is a corrupt segment: its size is wrong", path);
    return true;
}

const PerfcSegment *
perfc_segment_open (const char *path, bool *alive, GError **error)
{
    int fd = open_for_reading (path);
    if (fd < 0) {
        perfc_file_error (error, errno, "read", path);
        return nullptr;
    }
    const PerfcSegment *self = MAP_FAILED;
    if (check_header (fd, path, error)) {
        *alive = is_locked (fd);
        self = mmap (nullptr, sizeof *self, PROT_READ, MAP_SHARED, fd, 0);
        if (self == MAP_FAILED)
            perfc_file_error (error, errno, "map", path);
    }
    close (fd);
    return self == MAP_FAILED ? nullptr : self;
}

void
perfc_segment_unmap (const PerfcSegment *self)
{
    munmap ((void *) self, sizeof *self);
}
