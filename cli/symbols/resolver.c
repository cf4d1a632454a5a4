#include "cli/symbols/resolver.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/base/installation.h"
#include "counters/base/file.h"
#include "counters/base/text.h"
#include "counters/report/attribution.h"

#define NATIVE_HELPER "perfc-native-symbols"
#define MANAGED_HELPER "ManagedLines.exe"

constexpr unsigned TIMEOUT_SECONDS = 120;

typedef struct {
    char *request;
    const char *path; /* the end of the request */
    bool is_in_program;
    PerfcResolution result;
} Query;

struct PerfcResolver {
    int64_t pid;
    bool resolves_lines;
    GHashTable *queries; /* by request */
    GHashTable *paths;   /* the file to read for each PerfcModule's path */
    GHashTable *warned_paths;
    GPtrArray *managed_queries, *native_queries;
};

static void
free_query (void *data)
{
    Query *query = data;
    g_free (query->request);
    g_free (query->result.function);
    g_free (query->result.file);
    g_free (query);
}

PerfcResolver *
perfc_resolver_new (bool resolves_lines)
{
    PerfcResolver self = { 0,
                           resolves_lines,
                           g_hash_table_new_full (g_str_hash, g_str_equal, nullptr, free_query),
                           g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
                           g_hash_table_new (g_str_hash, g_str_equal),
                           g_ptr_array_new (),
                           g_ptr_array_new () };
    return g_memdup2 (&self, sizeof self);
}

void
perfc_resolver_free (PerfcResolver *self)
{
    g_hash_table_unref (self->warned_paths);
    g_hash_table_unref (self->queries);
    g_hash_table_unref (self->paths);
    g_ptr_array_unref (self->managed_queries);
    g_ptr_array_unref (self->native_queries);
    g_free (self);
}

void
perfc_resolver_set_process (PerfcResolver *self, int64_t pid)
{
    self->pid = pid;
    g_hash_table_remove_all (self->paths);
}

static const char *
choose_path (PerfcResolver *self, const char *path)
{
    char *chosen = g_hash_table_lookup (self->paths, path);
    if (chosen)
        return chosen;
    g_autofree char *in_process = g_strdup_printf ("/proc/%" G_GINT64_FORMAT "/root%s", self->pid, path);
    struct stat ours, theirs;
    bool differs = self->pid != 0 && stat (in_process, &theirs) == 0 &&
                   (stat (path, &ours) != 0 || ours.st_ino != theirs.st_ino || ours.st_dev != theirs.st_dev);
    chosen = g_strdup (differs ? in_process : path);
    g_hash_table_insert (self->paths, g_strdup (path), chosen);
    return chosen;
}

const PerfcResolution *
perfc_resolver_add_query (PerfcResolver *self, const PerfcModule *module, int32_t token, int32_t offset,
                          const char *frame_name)
{
    static const PerfcResolution unknown;
    if (strlen (module->id) + strlen (module->path) > PATH_MAX || strpbrk (module->id, "\t\r\n") ||
        strpbrk (module->path, "\r\n"))
        return &unknown;
    const char *path = choose_path (self, module->path);
    g_autofree char *request = g_strdup_printf ("%s\t%d\t%d\t%s", module->id, token, offset, path);
    Query *query = g_hash_table_lookup (self->queries, request);
    if (!query) {
        query = g_new0 (Query, 1);
        query->request = g_steal_pointer (&request);
        query->path = query->request + strlen (query->request) - strlen (path);
        query->is_in_program = perfc_is_program_frame (frame_name);
        g_hash_table_insert (self->queries, query->request, query);
        g_ptr_array_add (token ? self->managed_queries : self->native_queries, query);
    }
    return &query->result;
}

/* In the child. The alarm outlives exec. */
static void
prepare_child (void *input_fd)
{
    dup2 (GPOINTER_TO_INT (input_fd), STDIN_FILENO);
    alarm (TIMEOUT_SECONDS);
}

/* Returns the helper's output. */
static char *
spawn_helper (const char *const *command, const GPtrArray *queries, GError **error)
{
    g_autoptr (GString) input = g_string_new (nullptr);
    for (guint i = 0; i < queries->len; i++)
        g_string_append_c (g_string_append (input, ((const Query *) queries->pdata[i])->request), '\n');
    /* The first could profile the helper; the second would send build ids over the network. */
    g_auto (GStrv) environment =
        g_environ_unsetenv (g_environ_unsetenv (g_get_environ (), "MONO_ENV_OPTIONS"), "DEBUGINFOD_URLS");
    char *output = nullptr;
    int fd = memfd_create ("perfc-queries", MFD_CLOEXEC);
    if (fd < 0 || !perfc_file_fits_size_limit (input->len) || !perfc_file_write_fd (fd, input) ||
        lseek (fd, 0, SEEK_SET) != 0)
        perfc_file_error (error, errno, "write", "the symbol queries");
    else
        g_spawn_sync (nullptr, (char **) command, environment, G_SPAWN_SEARCH_PATH, prepare_child,
                      GINT_TO_POINTER (fd), &output, nullptr, nullptr, error);
    if (fd >= 0)
        close (fd);
    return output;
}

static void
warn_of_status (PerfcResolver *self, const Query *query, PerfcSymbolStatus status)
{
    bool is_notable =
        status == PERFC_SYMBOLS_MISMATCHED || (status == PERFC_SYMBOLS_MISSING && query->is_in_program);
    if (self->resolves_lines && is_notable && g_hash_table_add (self->warned_paths, (void *) query->path))
        perfc_say ("no lines for %s: %s", query->path,
                   status == PERFC_SYMBOLS_MISMATCHED
                       ? "the file or its symbols are of another build than the one that ran"
                       : "it has no readable portable PDB or MDB file");
}

static char *
copy_field (const char *text)
{
    return *text ? g_utf8_make_valid (text, -1) : nullptr;
}

/* Returns the number of queries that were answered. */
static guint
read_answers (PerfcResolver *self, const GPtrArray *queries, char *output)
{
    guint count = 0;
    for (char *end; count < queries->len && (end = strchr (output, '\n')); output = end + 1, count++) {
        *end = '\0';
        g_auto (GStrv) fields = g_strsplit (output, "\t", 4);
        guint64 status, line;
        if (g_strv_length (fields) != 4 ||
            !g_ascii_string_to_unsigned (fields[0], 10, 0, PERFC_SYMBOLS_MISMATCHED, &status, nullptr) ||
            !g_ascii_string_to_unsigned (fields[1], 10, 0, INT_MAX, &line, nullptr))
            break;
        Query *query = queries->pdata[count];
        query->result = (PerfcResolution){ copy_field (fields[2]), line > 0 ? copy_field (fields[3]) : nullptr,
                                           (int) line };
        warn_of_status (self, query, (PerfcSymbolStatus) status);
    }
    return count;
}

static void
run_helper (PerfcResolver *self, GPtrArray *queries, const char *name)
{
    if (queries->len == 0)
        return;
    g_autoptr (GError) error = nullptr;
    g_autofree char *directory =
        perfc_installation_find_folder (name, "symbols", "../libexec/perfc", PERFC_PKGLIBEXECDIR, &error);
    g_autofree char *path = directory ? g_build_filename (directory, name, nullptr) : nullptr;
    const char *const managed_command[] = { "mono", path, nullptr };
    const char *const native_command[] = { path, self->resolves_lines ? "--lines" : nullptr, nullptr };
    g_autofree char *output =
        path ? spawn_helper (queries == self->managed_queries ? managed_command : native_command, queries,
                             &error)
             : nullptr;
    guint answer_count = output ? read_answers (self, queries, output) : 0;
    if (error)
        perfc_say ("cannot read symbols with %s: %s", name, error->message);
    else if (answer_count < queries->len)
        perfc_say ("%s failed after %u of %u frames, at %s", name, answer_count, queries->len,
                   ((const Query *) queries->pdata[answer_count])->path);
}

void
perfc_resolver_run (PerfcResolver *self)
{
    run_helper (self, self->native_queries, NATIVE_HELPER);
    run_helper (self, self->managed_queries, MANAGED_HELPER);
}
