#include "counters/segment/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "counters/base/file.h"
#include "counters/segment/request.h"
#include "counters/segment/segment.h"

constexpr int TOKEN_LENGTH = 12;
/* A draft or a run file is made first and locked next. */
constexpr int GRACE_SECONDS = 60;

static char *overriding_path;

void
perfc_folder_override (const char *path)
{
    g_free (overriding_path);
    overriding_path = *path ? g_strdup (path) : nullptr;
}

char *
perfc_folder_open (GError **error)
{
    const char *chosen = overriding_path ? overriding_path : g_getenv (PERFC_FOLDER_VARIABLE);
    struct stat status;
    if (chosen && *chosen) {
        int cause = stat (chosen, &status) != 0 ? errno : S_ISDIR (status.st_mode) ? 0 : ENOTDIR;
        if (cause == 0)
            return g_canonicalize_filename (chosen, nullptr);
        perfc_file_error (error, cause, "use the " PERFC_FOLDER_VARIABLE " folder", chosen);
        return nullptr;
    }

    g_autofree char *path = g_strdup_printf ("/dev/shm/perfc-%u", geteuid ());
    if ((mkdir (path, 0700) != 0 && errno != EEXIST) || lstat (path, &status) != 0)
        perfc_file_error (error, errno, "make the segment folder", path);
    else if (!S_ISDIR (status.st_mode) || status.st_uid != geteuid () || (status.st_mode & (S_IWGRP | S_IWOTH)))
        perfc_fail (error, PERFC_ERROR_FAILED,
                    "%s is not a private folder of this user's; remove it or set " PERFC_FOLDER_VARIABLE, path);
    else
        return g_steal_pointer (&path);
    return nullptr;
}

/* Unique among the processes of one machine that could share a pid. */
static char *
new_token (void)
{
    uint64_t mixed =
        (uint64_t) perfc_clock_ns (CLOCK_REALTIME) ^ ((uint64_t) getpid () << 26) ^ (uintptr_t) &mixed;
    return g_strdup_printf ("%0*" G_GINT64_MODIFIER "x", TOKEN_LENGTH,
                            mixed & ((UINT64_C (1) << (4 * TOKEN_LENGTH)) - 1));
}

char *
perfc_folder_new_segment_path (const char *folder, const char *run)
{
    g_autofree char *nonce = new_token ();
    return g_strdup_printf ("%s/%d.%s%s%s.seg", folder, getpid (), nonce, run ? "." : "", run ? run : "");
}

char *
perfc_folder_new_run (void)
{
    return new_token ();
}

char *
perfc_folder_run_path (const char *folder, const char *run)
{
    return g_strconcat (folder, "/", run, ".run", nullptr);
}

char *
perfc_folder_reassign_path (const char *path, const char *run)
{
    const char *nonce_end = strchr (strrchr (path, '/'), '.') + 1 + TOKEN_LENGTH;
    return g_strdup_printf ("%.*s%s%s.seg", (int) (nonce_end - path), path, run ? "." : "", run ? run : "");
}

bool
perfc_folder_is_run_active (const char *folder, const char *run)
{
    g_autofree char *run_path = run ? perfc_folder_run_path (folder, run) : nullptr;
    return run_path && perfc_segment_is_alive (run_path);
}

void
perfc_folder_register_segment (const char *folder, const char *run, const char *path)
{
    g_autofree char *run_path = perfc_folder_run_path (folder, run);
    int fd = open (run_path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (fd < 0)
        return;
    g_autoptr (GString) line = g_string_append_c (g_string_new (strrchr (path, '/') + 1), '\n');
    perfc_file_offer_fd (fd, line);
    close (fd);
}

int64_t
perfc_folder_pid_of (const char *path)
{
    return g_ascii_strtoll (strrchr (path, '/') + 1, nullptr, 10);
}

static bool
starts_with_token (const char *text)
{
    return strspn (text, "0123456789abcdef") == TOKEN_LENGTH;
}

const char *
perfc_folder_inherited_run (void)
{
    const char *run = g_getenv (PERFC_RUN_VARIABLE);
    return run && starts_with_token (run) && run[TOKEN_LENGTH] == '\0' ? run : nullptr;
}

/* The folder may be one that holds other people's files, and those are never touched. */
static bool
is_perfc_name (const char *name)
{
    const char *after_pid = name + strspn (name, "0123456789");
    return starts_with_token (name) ||
           (after_pid > name && *after_pid == '.' && starts_with_token (after_pid + 1));
}

typedef struct {
    char *path;
    int64_t changed_ns;
    uint64_t size;
} Entry;

static void
clear_entry (void *entry)
{
    g_free (((Entry *) entry)->path);
}

static GArray *
list_entries (const char *folder, const char *suffix)
{
    GArray *entries = g_array_new (FALSE, FALSE, sizeof (Entry));
    g_array_set_clear_func (entries, clear_entry);
    g_autoptr (GDir) dir = g_dir_open (folder, 0, nullptr);
    for (const char *name; dir && (name = g_dir_read_name (dir));) {
        if (!g_str_has_suffix (name, suffix) || !is_perfc_name (name))
            continue;
        g_autofree char *path = g_build_filename (folder, name, nullptr);
        struct stat status;
        if (lstat (path, &status) == 0 && S_ISREG (status.st_mode) &&
            (status.st_uid == geteuid () || geteuid () == 0)) {
            Entry entry = { g_steal_pointer (&path),
                            status.st_mtim.tv_sec * PERFC_SECOND + status.st_mtim.tv_nsec,
                            (uint64_t) status.st_blocks * S_BLKSIZE };
            g_array_append_val (entries, entry);
        }
    }
    return entries;
}

GPtrArray *
perfc_folder_list (const char *folder, const char *run)
{
    g_autofree char *suffix = run ? g_strconcat (".", run, ".seg", nullptr) : g_strdup (".seg");
    g_autoptr (GArray) entries = list_entries (folder, suffix);
    GPtrArray *paths = g_ptr_array_new_with_free_func (g_free);
    for (guint i = 0; i < entries->len; i++)
        g_ptr_array_add (paths, g_steal_pointer (&g_array_index (entries, Entry, i).path));
    return paths;
}

bool
perfc_folder_awaits_collection (const char *folder, const char *path)
{
    g_auto (GStrv) parts = g_strsplit (strrchr (path, '/') + 1, ".", -1);
    return g_strv_length (parts) == 4 && perfc_folder_is_run_active (folder, parts[2]);
}

static int
newest_first (const void *a, const void *b)
{
    int64_t first = ((const Entry *) a)->changed_ns, second = ((const Entry *) b)->changed_ns;
    return (first < second) - (first > second);
}

static void
prune_files (const char *folder, const char *suffix, guint max_count, uint64_t max_size, int64_t max_seconds)
{
    g_autoptr (GArray) entries = list_entries (folder, suffix);
    g_array_sort (entries, newest_first);
    int64_t oldest_ns = perfc_clock_ns (CLOCK_REALTIME) - max_seconds * PERFC_SECOND;
    uint64_t total_size = 0, dead_size = 0;
    for (guint i = 0; i < entries->len; i++)
        total_size += g_array_index (entries, Entry, i).size;
    bool within_limits = entries->len <= max_count && total_size <= max_size;
    guint dead_count = 0;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index (entries, Entry, i);
        bool expired = entry->changed_ns < oldest_ns;
        if ((!expired && within_limits) || perfc_segment_is_alive (entry->path) ||
            perfc_folder_awaits_collection (folder, entry->path))
            continue;
        dead_size += entry->size;
        dead_count += !expired;
        if (expired || dead_count > max_count || (dead_count > 1 && dead_size > max_size))
            unlink (entry->path);
    }
}

void
perfc_folder_prune_segments (const char *folder)
{
    struct statvfs space;
    uint64_t max_size = statvfs (folder, &space) == 0 && space.f_blocks > 0
                            ? space.f_blocks * space.f_frsize / 100 * PERFC_DEAD_PERCENT
                            : UINT64_MAX;
    prune_files (folder, ".seg", PERFC_DEAD_KEPT, max_size, (int64_t) PERFC_DEAD_DAYS * 24 * 60 * 60);
}

void
perfc_folder_prune (const char *folder)
{
    perfc_folder_prune_segments (folder);
    prune_files (folder, ".seg.new", G_MAXUINT, UINT64_MAX, GRACE_SECONDS);
    prune_files (folder, PERFC_REQUEST_SUFFIX, G_MAXUINT, UINT64_MAX, GRACE_SECONDS);
    prune_files (folder, ".run", G_MAXUINT, UINT64_MAX, GRACE_SECONDS);
}
