#include "cli/process/descendants.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static bool
is_child (const char *pid)
{
    g_autofree char *path = g_build_filename ("/proc", pid, "status", nullptr), *status = nullptr;
    g_autofree char *line = g_strdup_printf ("\nPPid:\t%d\n", getpid ());
    return g_file_get_contents (path, &status, nullptr, nullptr) && strstr (status, line);
}

static GHashTable *
list_children (void)
{
    GHashTable *children = g_hash_table_new (nullptr, nullptr);
    bool any = waitid (P_ALL, 0, &(siginfo_t){}, WEXITED | WNOHANG | WNOWAIT) == 0;
    g_autoptr (GDir) processes = any ? g_dir_open ("/proc", 0, nullptr) : nullptr;
    gint64 pid;
    for (const char *name; processes && (name = g_dir_read_name (processes));)
        if (g_ascii_string_to_signed (name, 10, 1, G_MAXINT32, &pid, nullptr) && is_child (name))
            g_hash_table_add (children, GINT_TO_POINTER (pid));
    return children;
}

GHashTable *
perfc_descendants_adopt (void)
{
    prctl (PR_SET_CHILD_SUBREAPER, 1);
    return list_children ();
}

static gboolean
is_spared (void *child, [[maybe_unused]] void *value, void *spared)
{
    return g_hash_table_contains (spared, child);
}

static GHashTable *
list_children_but (GHashTable *spared)
{
    GHashTable *children = list_children ();
    g_hash_table_foreach_remove (children, is_spared, spared);
    return children;
}

bool
perfc_descendants_remain (GHashTable *spared)
{
    while (waitpid (-1, nullptr, WNOHANG) > 0)
        continue;
    g_autoptr (GHashTable) children = list_children_but (spared);
    return g_hash_table_size (children) > 0;
}

/* Each pass orphans the next generation. A child's pid cannot be reused before it is reaped, so no stranger is
 * ever hit. */
void
perfc_descendants_kill (GHashTable *spared)
{
    for (bool killed = true; killed;) {
        killed = false;
        g_autoptr (GHashTable) children = list_children_but (spared);
        GHashTableIter each;
        g_hash_table_iter_init (&each, children);
        for (void *child; g_hash_table_iter_next (&each, &child, nullptr);)
            if (kill (GPOINTER_TO_INT (child), SIGKILL) == 0)
                killed |= waitpid (GPOINTER_TO_INT (child), nullptr, 0) > 0;
    }
}
