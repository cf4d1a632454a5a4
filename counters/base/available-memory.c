#include "counters/base/available-memory.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *controller; /* as in /proc/self/cgroup */
    const char *mount, *limit_file, *usage_file, *active_cache_key, *inactive_cache_key;
} CgroupVersion;

static const CgroupVersion cgroup_versions[] = {
    { "0::", "/sys/fs/cgroup", "memory.max", "memory.current", "\nactive_file ", "\ninactive_file " },
    { ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
      "\ntotal_active_file ", "\ntotal_inactive_file " },
};

/* The number after the first @key in the file, or @fallback. */
static int64_t
read_number (const char *directory, const char *name, const char *key, int64_t fallback)
{
    g_autofree char *path = g_build_filename (directory, name, nullptr), *text = nullptr;
    const char *start = g_file_get_contents (path, &text, nullptr, nullptr) ? strstr (text, key) : nullptr;
    if (!start)
        return fallback;
    char *end;
    start += strlen (key);
    int64_t number = g_ascii_strtoll (start, &end, 10);
    return end > start ? number : fallback;
}

static int64_t
get_cgroup_available_memory (const char *membership, const CgroupVersion *version)
{
    const char *path = strstr (membership, version->controller);
    if (!path)
        return INT64_MAX;
    path += strlen (version->controller);
    g_autoptr (GString) directory =
        g_string_append_len (g_string_new (version->mount), path, (gssize) strcspn (path, "\n"));
    int64_t available = INT64_MAX;
    for (; directory->len >= strlen (version->mount);
         g_string_truncate (directory, (gsize) (strrchr (directory->str, '/') - directory->str))) {
        int64_t limit = read_number (directory->str, version->limit_file, "", INT64_MAX);
        if (limit > INT64_MAX / 2)
            continue;
        int64_t cache = read_number (directory->str, "memory.stat", version->active_cache_key, 0) +
                        read_number (directory->str, "memory.stat", version->inactive_cache_key, 0);
        int64_t usage = read_number (directory->str, version->usage_file, "", 0);
        available = MIN (available, MAX (limit - usage + cache, 0));
    }
    return available;
}

int64_t
perfc_get_available_memory (void)
{
    int64_t available = read_number ("/proc", "meminfo", "MemAvailable:", INT64_MAX / 1024) * 1024;
    g_autofree char *membership = nullptr;
    g_file_get_contents ("/proc/self/cgroup", &membership, nullptr, nullptr);
    for (size_t i = 0; membership && i < G_N_ELEMENTS (cgroup_versions); i++) {
        int64_t in_cgroup = get_cgroup_available_memory (membership, &cgroup_versions[i]);
        available = MIN (available, in_cgroup);
    }
    return available;
}

void
perfc_volunteer_for_oom_killer (void)
{
    static const char maximum[] = "1000";
    int fd = open ("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    [[maybe_unused]] ssize_t written = write (fd, maximum, sizeof maximum - 1);
    close (fd);
}
