#include "mono-profiler/core/sections.h"

#include <errno.h>
#include <sys/mman.h>

#include "counters/base/file.h"
#include "counters/base/text.h"
#include "mono-profiler/core/home.h"
#include "mono-profiler/core/record.h"
#include "mono-profiler/runtime/fault-guard.h"

static GMutex lock; /* for adding one */
static void *sections[PERFC_N_SECTIONS];

static void *
create_shared (PerfcSectionId id, GError **error)
{
    const char *path = perfc_home_segment_path ();
    if (!path) {
        perfc_fail (error, PERFC_ERROR_FAILED, "it has no segment file");
        return nullptr;
    }
    void *section = perfc_section_create (path, &perfc_record.segment->sections, id, error);
    if (section)
        perfc_fault_guard_watch_mapping (section, perfc_section_get_size (id));
    return section;
}

static void *
create_private (PerfcSectionId id, GError **error)
{
    void *section =
        mmap (nullptr, perfc_section_get_size (id), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (section != MAP_FAILED)
        return section;
    perfc_file_error (error, errno, "allocate", "memory for profiles");
    return nullptr;
}

void *
perfc_sections_open (PerfcSectionId id, bool allows_private, GError **error)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    if (sections[id] && !allows_private && perfc_load (&perfc_record.segment->sections.offsets[id]) == 0) {
        perfc_fail (error, PERFC_ERROR_FAILED, "its segment had no room for profiles");
        return nullptr;
    }
    if (sections[id])
        return sections[id];
    g_autoptr (GError) cause = nullptr;
    void *section = create_shared (id, allows_private ? &cause : error);
    if (cause) {
        if (perfc_home_segment_path ())
            perfc_say ("%s; profiles will be only in the module's own summary and out= file", cause->message);
        section = create_private (id, error);
    }
    perfc_publish (&sections[id], section);
    return section;
}

void *
perfc_sections_open_quietly (PerfcSectionId id)
{
    g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&lock);
    if (!sections[id]) {
        void *section = create_shared (id, nullptr);
        perfc_publish (&sections[id], section ? section : create_private (id, nullptr));
    }
    return sections[id];
}

void *
perfc_sections_find (PerfcSectionId id)
{
    return perfc_observe (&sections[id]);
}

bool
perfc_sections_fill (PerfcSnapshot *snapshot, unsigned section_mask, GError **error)
{
    for (PerfcSectionId id = 0; id < PERFC_N_SECTIONS; id++) {
        const void *section = section_mask & 1U << id ? perfc_observe (&sections[id]) : nullptr;
        if (section && !perfc_snapshot_add_section (snapshot, id, section, error))
            return false;
    }
    return true;
}
