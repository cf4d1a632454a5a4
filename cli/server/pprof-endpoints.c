#include "cli/server/pprof-endpoints.h"

#include <jansson.h>
#include <string.h>

#include "cli/server/listener.h"
#include "counters/segment/liveness.h"

#define CPU_PATH "/debug/pprof/profile"
#define ALLOCATIONS_PATH "/debug/pprof/allocs"
#define TARGETS_PATH "/debug/pprof/targets"

#define DEFAULT_CPU_SECONDS "30" /* as in Go's net/http/pprof */
constexpr int MAX_SECONDS = 300;
constexpr int JOB_TIMEOUT_MARGIN_SECONDS = 30;
/* Fewer than the module accepts, so that "perfc record" still works. */
constexpr int MAX_JOBS_PER_PROCESS = 4;

/* A running process. The strings are the values that select it in a query. */
typedef struct {
    char *segment_path, *name, *pid, *start_unix_ns;
} Target;

static void
free_target (void *data)
{
    Target *target = data;
    g_free (target->segment_path);
    g_free (target->name);
    g_free (target->pid);
    g_free (target->start_unix_ns);
    g_free (target);
}

static GPtrArray *
list_targets (const GPtrArray *paths)
{
    GPtrArray *targets = g_ptr_array_new_with_free_func (free_target);
    for (guint i = 0; i < paths->len; i++) {
        PerfcProcess process;
        if (!perfc_liveness_read_process (paths->pdata[i], &process, nullptr) ||
            process.state != PERFC_STATE_RUNNING)
            continue;
        Target target = { g_strdup (paths->pdata[i]), g_utf8_make_valid (process.name, -1),
                          g_strdup_printf ("%" G_GINT64_FORMAT, process.pid),
                          g_strdup_printf ("%" G_GINT64_FORMAT, process.start_unix_ns) };
        g_ptr_array_add (targets, g_memdup2 (&target, sizeof target));
    }
    return targets;
}

/* The Host header comes first, since the socket's address may be behind NAT or a proxy. */
static char *
get_server_address (struct MHD_Connection *connection)
{
    const char *host = MHD_lookup_connection_value (connection, MHD_HEADER_KIND, MHD_HTTP_HEADER_HOST);
    if (host && *host)
        return g_utf8_make_valid (host, -1);
    return perfc_listener_describe (
        MHD_get_connection_info (connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
}

/* Prometheus's http_sd format. Pyroscope groups profiles by service_name. */
static PerfcHttpResponse
serve_targets (struct MHD_Connection *connection, const GPtrArray *targets)
{
    g_autofree char *address = get_server_address (connection);
    json_auto_t *groups = json_array ();
    for (guint i = 0; i < targets->len; i++) {
        const Target *target = targets->pdata[i];
        json_array_append_new (groups, json_pack ("{s:[s], s:{ss, ss, ss, ss}}", "targets", address, "labels",
                                                  "__param_target", target->pid, "__param_start_unix_ns",
                                                  target->start_unix_ns, "service_name", target->name, "pid",
                                                  target->pid));
    }
    g_autofree char *text = json_dumps (groups, JSON_INDENT (2));
    return (PerfcHttpResponse){ MHD_HTTP_OK, "application/json",
                                g_string_append_c (g_string_new (text), '\n') };
}

/* The first value of the query parameter @key, or null. Alloy and Parca may repeat "seconds". */
static const char *
get_parameter (struct MHD_Connection *connection, const char *key)
{
    return MHD_lookup_connection_value (connection, MHD_GET_ARGUMENT_KIND, key);
}

/* A null @pid_or_name or @start_unix_ns matches every process. */
static bool
matches_target (const Target *target, const char *pid_or_name, const char *start_unix_ns)
{
    g_autofree char *assembly_name = g_strconcat (target->name, ".exe", nullptr);
    const char *const identifiers[] = { target->pid, target->name, assembly_name, nullptr };
    return (!pid_or_name || g_strv_contains (identifiers, pid_or_name)) &&
           (!start_unix_ns || strcmp (start_unix_ns, target->start_unix_ns) == 0);
}

static PerfcHttpResponse
start_job (const Target *target, const char *kind_option, int duration_seconds)
{
    if (perfc_profile_job_count (target->segment_path) >= MAX_JOBS_PER_PROCESS)
        return perfc_http_format_error (MHD_HTTP_TOO_MANY_REQUESTS,
                                        "Process %s has %d recordings in progress, which is the limit.",
                                        target->pid, MAX_JOBS_PER_PROCESS);
    if (perfc_profile_job_count (nullptr) >= PERFC_MAX_PROFILE_JOBS)
        return perfc_http_format_error (MHD_HTTP_TOO_MANY_REQUESTS,
                                        "The server has %d recordings in progress, which is the limit.",
                                        PERFC_MAX_PROFILE_JOBS);
    g_autoptr (GError) error = nullptr;
    PerfcProfileJob *job =
        perfc_profile_job_start (target->segment_path, kind_option, duration_seconds, &error);
    if (!job)
        return perfc_http_format_error (MHD_HTTP_INTERNAL_SERVER_ERROR, "%s", error->message);
    return (PerfcHttpResponse){ .job = job,
                                .job_timeout_seconds = duration_seconds + JOB_TIMEOUT_MARGIN_SECONDS };
}

static PerfcHttpResponse
serve_profile (struct MHD_Connection *connection, const GPtrArray *targets, bool is_cpu)
{
    const char *seconds = get_parameter (connection, "seconds");
    /* A scraper that omits "seconds" expects totals since the process started, and subtracts each response from
     * the next. An interval would give it wrong values with no error. */
    if (!seconds && !is_cpu)
        return perfc_http_format_error (MHD_HTTP_BAD_REQUEST, ALLOCATIONS_PATH
                                        " needs seconds=N: it covers an interval and is not "
                                        "cumulative. Configure a delta profile; see docs/fleets.md.");
    gint64 duration_seconds;
    if (!g_ascii_string_to_signed (seconds ? seconds : DEFAULT_CPU_SECONDS, 10, 1, MAX_SECONDS,
                                   &duration_seconds, nullptr))
        return perfc_http_format_error (
            MHD_HTTP_BAD_REQUEST, "seconds is \"%s\"; expected an integer from 1 to %d.", seconds, MAX_SECONDS);

    const char *pid_or_name = get_parameter (connection, "target");
    const char *start_unix_ns = get_parameter (connection, "start_unix_ns");
    const Target *match = nullptr;
    int match_count = 0;
    for (guint i = 0; i < targets->len; i++) {
        if (matches_target (targets->pdata[i], pid_or_name, start_unix_ns)) {
            match = targets->pdata[i];
            match_count++;
        }
    }
    if (match_count != 1)
        return perfc_http_format_error (
            match_count == 0 ? MHD_HTTP_NOT_FOUND : MHD_HTTP_CONFLICT,
            "target=%s matches %d running processes that have the perfc module; expected 1. See " TARGETS_PATH
            ".",
            pid_or_name ? pid_or_name : "", match_count);
    return start_job (match, is_cpu ? "--cpu" : "--alloc", (int) duration_seconds);
}

PerfcHttpResponse
perfc_pprof_handle_request (struct MHD_Connection *connection, const char *path, const GPtrArray *segment_paths)
{
    if (!g_strv_contains ((const char *const[]){ CPU_PATH, ALLOCATIONS_PATH, TARGETS_PATH, nullptr }, path))
        return perfc_http_format_error (MHD_HTTP_NOT_FOUND, "The paths are /metrics, " CPU_PATH
                                                            ", " ALLOCATIONS_PATH " and " TARGETS_PATH ".");
    g_autoptr (GPtrArray) targets = list_targets (segment_paths);
    return strcmp (path, TARGETS_PATH) == 0 ? serve_targets (connection, targets)
                                            : serve_profile (connection, targets, strcmp (path, CPU_PATH) == 0);
}
