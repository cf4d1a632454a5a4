/* A single-threaded HTTP server. It passes each GET request to a handler and refuses other methods. */
#pragma once

#include <microhttpd.h>

#include "cli/server/profile-job.h"

constexpr int PERFC_MAX_CONNECTIONS = 16;   /* besides those that wait for a job; further ones are queued */
constexpr int PERFC_CONNECTION_SECONDS = 5; /* to send the request and receive the response */

/* Either a complete response, or a job whose profile is sent when it finishes. The server takes ownership. */
typedef struct {
    unsigned status;
    const char *content_type;
    GString *body;
    PerfcProfileJob *job;
    int job_timeout_seconds;
} PerfcHttpResponse;

typedef PerfcHttpResponse (*PerfcHttpHandler) (struct MHD_Connection *connection, const char *path);

/* A response whose body is one line of plain text. */
PerfcHttpResponse perfc_http_format_error (unsigned status, const char *format, ...) G_GNUC_PRINTF (2, 3);

/* Takes the listening socket, and serves on the calling thread. Returns only if that fails. @handler must keep
 * at most @max_job_count jobs running. */
void perfc_server_run (int listener, PerfcHttpHandler handler, int max_job_count, GError **error);
