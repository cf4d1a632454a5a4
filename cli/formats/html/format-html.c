/* A snapshot as one page that needs no network. The page holds the JSON report, and its script draws from that.
 */
#include "cli/formats/format.h"
#include "cli/formats/html/assets.h"
#include "cli/formats/html/page.h"
#include "cli/formats/html/view.h"
#include "cli/formats/text/timeline-sections.h"
#include "counters/base/text.h"
#include "counters/report/report.h"
#include "counters/report/summary.h"

/* How a content security policy names the one script or style that it allows. */
static char *
hash_of (const unsigned char *text)
{
    guint8 digest[32];
    gsize length = sizeof digest;
    g_autoptr (GChecksum) checksum = g_checksum_new (G_CHECKSUM_SHA256);
    g_checksum_update (checksum, text, -1);
    g_checksum_get_digest (checksum, digest, &length);
    return g_base64_encode (digest, length);
}

/* Takes @json. */
static GString *
format_json (json_t *json)
{
    GString *text = g_string_new (nullptr);
    perfc_json_append_compact (text, json);
    json_decref (json);
    return text;
}

/* Takes @json_text. With no "<" in it, nothing in a name can end the script element that holds it. */
static char *
escape_for_script (GString *json_text)
{
    g_autofree char *text = g_string_free (json_text, FALSE);
    g_auto (GStrv) pieces = g_strsplit (text, "<", -1);
    return g_strjoinv ("\\u003c", pieces);
}

static GHashTable *
create_fields (const char *process_name, const char *summary, GString *report, json_t *view)
{
    g_autoptr (GString) name = g_string_new (nullptr);
    perfc_text_append_safe (name, process_name);

    const struct {
        const char *key;
        char *html;
    } list[] = {
        { "name", g_markup_escape_text (name->str, -1) },
        { "summary", g_markup_escape_text (summary, -1) },
        { "version", g_strdup (PACKAGE_VERSION) },
        { "licence", g_markup_escape_text ((const char *) perfc_html_licence, -1) },
        { "style", g_strdup ((const char *) perfc_html_style) },
        { "style-hash", hash_of (perfc_html_style) },
        { "script", g_strdup ((const char *) perfc_html_script) },
        { "script-hash", hash_of (perfc_html_script) },
        { "report", escape_for_script (report) },
        { "view", escape_for_script (format_json (view)) },
    };
    GHashTable *fields = g_hash_table_new_full (g_str_hash, g_str_equal, nullptr, g_free);
    for (size_t i = 0; i < G_N_ELEMENTS (list); i++)
        g_hash_table_insert (fields, (void *) list[i].key, list[i].html);
    return fields;
}

/* In page.html, @@KEY@@ stands for a field. */
static void
append_page (GString *out, const char *process_name, const char *summary, GString *report, json_t *view)
{
    g_autoptr (GHashTable) fields = create_fields (process_name, summary, report, view);
    g_auto (GStrv) pieces = g_strsplit ((const char *) perfc_html_page, "@@", -1);
    for (guint i = 0; pieces[i]; i++)
        g_string_append (out, i % 2 ? g_hash_table_lookup (fields, pieces[i]) : pieces[i]);
}

void
perfc_html_append_page (GString *out, const char *process_name, const char *summary, json_t *report,
                        json_t *view)
{
    append_page (out, process_name, summary, format_json (report), view);
}

static bool
append (GString *out, const PerfcSnapshot *snapshot, GError **)
{
    g_autoptr (GString) summary = g_string_new (nullptr);
    (snapshot->selection.is_active ? perfc_selection_append : perfc_summary_append) (summary, snapshot);
    GString *report = g_string_new (nullptr);
    perfc_report_append_compact (report, snapshot);
    append_page (out, snapshot->process.name, summary->str, report, perfc_view_to_json (snapshot));
    return true;
}

const PerfcFormat perfc_html_format = { "html", append };
