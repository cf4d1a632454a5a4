#include "cli/base/installation.h"

#include "counters/base/file.h"

char *
perfc_installation_find_folder (const char *name, const char *built, const char *moved, const char *installed,
                                GError **error)
{
    const char *const places[] = { built, moved, installed };
    g_autofree char *program = g_file_read_link ("/proc/self/exe", nullptr);
    g_autofree char *here = g_path_get_dirname (program ? program : "/");
    for (size_t i = 0; i < G_N_ELEMENTS (places); i++) {
        g_autofree char *folder = g_canonicalize_filename (places[i], here);
        g_autofree char *path = g_build_filename (folder, name, nullptr);
        if (g_file_test (path, G_FILE_TEST_EXISTS))
            return g_steal_pointer (&folder);
    }
    perfc_fail (error, PERFC_ERROR_NOT_FOUND, "cannot find %s in %s or near %s; is perfc fully installed?",
                name, installed, here);
    return nullptr;
}
