#include <locale.h>
#include <signal.h>
#include <string.h>

#include "cli/base/command.h"
#include "cli/formats/prometheus/export.h"
#include "cli/server/listener.h"
#include "cli/server/pprof-endpoints.h"
#include "cli/server/serve.h"
#include "cli/server/server.h"
#include "counters/base/text.h"
#include "counters/segment/folder.h"

static gboolean is_pprof_enabled;

/* False if the segment is there but cannot be read. A process that has ended holds no memory and no threads, so
 * its gauges would only spoil sums and keep alerts firing. */
static bool
export_segment (PerfcExposition *page, const char *path)
{
    g_autoptr (GError) error = nullptr;
    g_autoptr (PerfcSnapshot) snapshot = perfc_snapshot_without_profiles (path, &error);
    if (snapshot)
        perfc_export_process (page, snapshot, snapshot->process.state == PERFC_STATE_RUNNING);
    return snapshot || error->code == PERFC_ERROR_NOT_FOUND;
}

static PerfcHttpResponse
serve_metrics (const GPtrArray *paths)
{
    g_autoptr (PerfcExposition) page = perfc_exposition_new ();
    int64_t unreadable = 0;
    for (guint i = 0; i < paths->len; i++)
        unreadable += !export_segment (page, paths->pdata[i]);

    PerfcFamilyLines *family =
        perfc_exposition_family (page, "perfc_unreadable_segments", "gauge",
                                 "Processes left out as corrupt or of another version of perfc");
    perfc_exposition_begin_subject (page, "");
    perfc_exposition_add (page, family, "", "", unreadable, PERFC_UNIT_COUNT);
    GString *body = g_string_new (nullptr);
    perfc_exposition_append (page, body);
    return (PerfcHttpResponse){ MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", body };
}

/* Lists the segment directory alone. The lookup of the other commands also accepts files and the processes of
 * other users, which a remote client must not reach. */
static PerfcHttpResponse
route_request (struct MHD_Connection *connection, const char *path)
{
    bool is_metrics = strcmp (path, "/metrics") == 0;
    if (!is_metrics && !is_pprof_enabled)
        return perfc_http_format_error (MHD_HTTP_NOT_FOUND,
                                        "The only path is /metrics. Profiles need \"perfc serve --pprof\".");
    g_autoptr (GError) error = nullptr;
    g_autofree char *directory = perfc_folder_open (&error);
    if (!directory)
        return perfc_http_format_error (MHD_HTTP_INTERNAL_SERVER_ERROR, "%s", error->message);
    perfc_folder_prune (directory); /* This also removes the request file of a job that was killed. */
    g_autoptr (GPtrArray) segment_paths = perfc_folder_list (directory, nullptr);
    return is_metrics ? serve_metrics (segment_paths)
                      : perfc_pprof_handle_request (connection, path, segment_paths);
}

int
main ([[maybe_unused]] int argc, char **argv)
{
    setlocale (LC_CTYPE, "");
    g_autofree char *address = nullptr;
    const GOptionEntry options[] = {
        { "listen", 'l', 0, G_OPTION_ARG_FILENAME, &address,
          "Where to listen; by default " PERFC_DEFAULT_HOST ":" PERFC_DEFAULT_PORT, "HOST:PORT" },
        { "pprof", 0, 0, G_OPTION_ARG_NONE, &is_pprof_enabled,
          "Also serve CPU and allocation profiles, which reveal method names", nullptr },
        G_OPTION_ENTRY_NULL,
    };
    const PerfcCommand command = { "serve", nullptr, PERFC_SERVE_SUMMARY };
    g_auto (GStrv) none = perfc_command_parse (&command, argv, options, PERFC_OPERANDS_NONE);
    if (!none)
        return PERFC_EXIT_USAGE;

    g_autoptr (GError) error = nullptr;
    g_autofree char *folder = perfc_folder_open (&error);
    int listener =
        folder ? perfc_listener_open (address ? address : PERFC_DEFAULT_HOST ":" PERFC_DEFAULT_PORT, &error)
               : -1;
    if (listener >= 0) {
        g_autofree char *place = perfc_listener_describe (listener);
        signal (SIGPIPE, SIG_IGN);
        signal (SIGCHLD, SIG_DFL); /* An inherited SIG_IGN would discard the exit status of each job. */
        perfc_say ("serving the processes of %s at http://%s/metrics", folder, place);
        perfc_server_run (listener, route_request, is_pprof_enabled ? PERFC_MAX_PROFILE_JOBS : 0, &error);
    }
    return perfc_command_fail (error);
}
