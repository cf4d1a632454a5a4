/* perfc-native-symbols [--lines]: names addresses from .symtab and separate debug files. resolver.h has the
 * protocol. */
#include <elfutils/libdwfl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "cli/symbols/resolver.h"
#include "counters/base/file-identity.h"

/* <cxxabi.h> is for C++ alone. */
char *demangle_name (const char *name, char *buffer, size_t *length, int *status) __asm__ ("__cxa_demangle");

typedef struct {
    GElf_Addr start, size;
    const char *name;
} Function;

typedef struct {
    PerfcSymbolStatus status;
    Dwfl *session;
    Dwfl_Module *module;
    GArray *functions; /* by address */
} Image;

static void
free_image (void *data)
{
    Image *image = data;
    dwfl_end (image->session);
    g_array_unref (image->functions);
    g_free (image);
}

static bool
has_id (Dwfl_Module *module, const struct stat *status, const char *id)
{
    const unsigned char *bytes;
    GElf_Addr address;
    int size = dwfl_module_build_id (module, &bytes, &address);
    g_autofree char *actual_id =
        size > 0 ? perfc_format_build_id (bytes, (size_t) size) : perfc_format_file_id (status);
    return strcmp (actual_id, id) == 0;
}

static void
open_file (Image *image, const char *path, const char *id)
{
    static const Dwfl_Callbacks callbacks = { .find_debuginfo = dwfl_standard_find_debuginfo };
    struct stat status;
    if (stat (path, &status) != 0 || !S_ISREG (status.st_mode))
        return;
    dwfl_end (image->session);
    image->session = dwfl_begin (&callbacks);
    Dwfl_Module *module = dwfl_report_elf (image->session, path, path, -1, 0, true);
    dwfl_report_end (image->session, nullptr, nullptr);
    if (module)
        image->status = has_id (module, &status, id) ? PERFC_SYMBOLS_FOUND : PERFC_SYMBOLS_MISMATCHED;
    if (image->status == PERFC_SYMBOLS_FOUND)
        image->module = module;
}

/* Of several aliases, the one with the fewest leading underscores comes last. */
static int
compare_functions (const void *first, const void *second)
{
    const Function *a = first, *b = second;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    return (int) strspn (b->name, "_") - (int) strspn (a->name, "_");
}

static Image *
load_image (const char *path, const char *id)
{
    Image *image = g_new (Image, 1);
    *image = (Image){ PERFC_SYMBOLS_MISSING, .functions = g_array_new (FALSE, FALSE, sizeof (Function)) };
    open_file (image, path, id);
    if (!image->module && strlen (id) > 2) { /* a debug file serves without its image */
        g_autofree char *debug_path = g_strdup_printf ("/usr/lib/debug/.build-id/%.2s/%s.debug", id, id + 2);
        open_file (image, debug_path, id);
    }
    /* dwfl_module_addrname would scan the whole table for each address. */
    for (int i = 0, count = image->module ? dwfl_module_getsymtab (image->module) : 0; i < count; i++) {
        GElf_Sym symbol;
        Function function;
        function.name =
            dwfl_module_getsym_info (image->module, i, &symbol, &function.start, nullptr, nullptr, nullptr);
        if (function.name && GELF_ST_TYPE (symbol.st_info) == STT_FUNC && (function.size = symbol.st_size) > 0)
            g_array_append_val (image->functions, function);
    }
    g_array_sort (image->functions, compare_functions);
    return image;
}

/* Without a symbol version, or the suffix of a part or clone such as ".cold" or ".isra.0". */
static char *
find_function_name (const GArray *functions, GElf_Addr address)
{
    guint low = 0, high = functions->len;
    while (low < high) {
        guint middle = low + (high - low) / 2;
        if (g_array_index (functions, Function, middle).start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const Function *function = low > 0 ? &g_array_index (functions, Function, low - 1) : nullptr;
    if (!function || address - function->start >= function->size)
        return g_strdup ("");
    g_autofree char *name = g_strndup (function->name, strcspn (function->name, ".@"));
    char *demangled = g_str_has_prefix (name, "_Z") ? demangle_name (name, nullptr, nullptr, nullptr) : nullptr;
    return demangled ? demangled : g_steal_pointer (&name);
}

static void
answer_query (const Image *image, GElf_Addr address, bool resolves_lines)
{
    g_autofree char *function = find_function_name (image->functions, address);
    Dwfl_Line *row = resolves_lines && image->module ? dwfl_module_getsrc (image->module, address) : nullptr;
    int line = 0;
    const char *source = row ? dwfl_lineinfo (row, nullptr, &line, nullptr, nullptr, nullptr) : nullptr;
    g_autofree char *file = g_strdup (source ? source : "");
    printf ("%d\t%d\t%s\t%s\n", image->status, MAX (line, 0), g_strdelimit (function, "\t\n", '?'),
            g_strdelimit (file, "\n", '?'));
}

int
main (int argument_count, char **arguments)
{
    bool resolves_lines = argument_count > 1 && strcmp (arguments[1], "--lines") == 0;
    g_autoptr (GHashTable) images = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, free_image);
    char request[2 * PATH_MAX];
    setlinebuf (stdout); /* so that a crash loses no answer */
    while (fgets (request, sizeof request, stdin)) {
        g_strchomp (request);
        g_auto (GStrv) fields = g_strsplit (request, "\t", 4);
        if (g_strv_length (fields) != 4)
            return EXIT_FAILURE;
        g_autofree char *key = g_strconcat (fields[0], "\t", fields[3], nullptr);
        Image *image = g_hash_table_lookup (images, key);
        if (!image)
            g_hash_table_insert (images, g_steal_pointer (&key), image = load_image (fields[3], fields[0]));
        answer_query (image, g_ascii_strtoull (fields[2], nullptr, 10), resolves_lines);
    }
    return EXIT_SUCCESS;
}
