#include "counters/segment/section.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "counters/base/file.h"
#include "counters/base/ordering.h"

constexpr int64_t ALIGNMENT = 65536; /* a multiple of any page size */

#define SECTION_INFO(id, Type, is_reserved) { sizeof (Type), is_reserved },

static const struct {
    size_t size;
    bool is_reserved;
} sections[PERFC_N_SECTIONS] = { PERFC_SECTIONS (SECTION_INFO) };

size_t
perfc_section_get_size (PerfcSectionId id)
{
    return sections[id].size;
}

size_t
perfc_sections_get_max_size (void)
{
    size_t size = 0;
    for (PerfcSectionId id = 0; id < PERFC_N_SECTIONS; id++)
        size += sections[id].size + ALIGNMENT;
    return size;
}

/* The file is read-only, even for its owner. */
static int
open_for_writing (const char *path)
{
    int reader = open (path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (reader < 0)
        return -1;
    int writer = fchmod (reader, 0600) == 0 ? open (path, O_RDWR | O_CLOEXEC | O_NOFOLLOW) : -1, cause = errno;
    fchmod (reader, 0400);
    close (reader);
    errno = cause;
    return writer;
}

void *
perfc_section_create (const char *path, PerfcSectionDirectory *directory, PerfcSectionId id, GError **error)
{
    void *section = MAP_FAILED;
    struct stat status = {};
    int fd = open_for_writing (path);
    bool is_open = fd >= 0 && fstat (fd, &status) == 0;
    int64_t offset = (status.st_size / ALIGNMENT + 1) * ALIGNMENT;
    if (is_open && perfc_file_extend (fd, offset, sections[id].size, sections[id].is_reserved))
        section = mmap (nullptr, sections[id].size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, offset);
    if (section == MAP_FAILED) {
        perfc_file_error (error, errno, "extend", path);
        if (is_open)
            (void) !ftruncate (fd, status.st_size);
    } else {
        madvise (section, sections[id].size, MADV_DONTFORK);
        perfc_publish (&directory->offsets[id], offset);
    }
    if (fd >= 0)
        close (fd);
    return section == MAP_FAILED ? nullptr : section;
}

bool
perfc_section_commit (const void *start, size_t size)
{
    size_t page_offset = (uintptr_t) start % (size_t) getpagesize ();
    return madvise ((char *) start - page_offset, page_offset + size, MADV_POPULATE_WRITE) == 0 ||
           (errno != EFAULT && errno != ENOMEM);
}

const void *
perfc_section_open (const char *path, const PerfcSectionDirectory *directory, PerfcSectionId id, GError **error)
{
    int64_t offset = perfc_observe (&directory->offsets[id]);
    if (offset == 0)
        return nullptr;
    const void *section = MAP_FAILED;
    struct stat status;
    int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0 || fstat (fd, &status) != 0)
        perfc_file_error (error, errno, "read", path);
    else if (offset < 0 || offset % ALIGNMENT != 0)
        perfc_fail (error, PERFC_ERROR_CORRUPT, "%s is a corrupt segment: a section's offset is invalid", path);
    else if (status.st_size - (off_t) sections[id].size < offset)
        perfc_fail (error, PERFC_ERROR_TRUNCATED, "%s is a truncated segment", path);
    else if ((section = mmap (nullptr, sections[id].size, PROT_READ, MAP_SHARED, fd, offset)) == MAP_FAILED)
        perfc_file_error (error, errno, "map", path);
    if (fd >= 0)
        close (fd);
    return section == MAP_FAILED ? nullptr : section;
}

void
perfc_section_unmap (const void *section, PerfcSectionId id)
{
    munmap ((void *) section, sections[id].size);
}
