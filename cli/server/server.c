#include "cli/server/server.h"

#include <poll.h>
#include <string.h>

#include "counters/base/file.h"
#include "counters/base/text.h"

constexpr int POLL_INTERVAL_MS = 50;

typedef struct {
    struct MHD_Connection *connection;
    int fd;
    int64_t deadline_ns;
    PerfcHttpResponse response; /* the connection is suspended while this has a job */
} Client;

PerfcHttpResponse
perfc_http_format_error (unsigned status, const char *format, ...)
{
    va_list arguments;
    va_start (arguments, format);
    g_autofree char *message = g_strdup_vprintf (format, arguments);
    va_end (arguments);
    GString *body = g_string_new (nullptr);
    perfc_text_line (body, "%s", message);
    return (PerfcHttpResponse){ status, "text/plain; charset=utf-8", body };
}

static enum MHD_Result
queue_response (Client *client)
{
    GString *body = g_steal_pointer (&client->response.body);
    size_t length = body->len;
    struct MHD_Response *response =
        MHD_create_response_from_buffer_with_free_callback (length, g_string_free (body, FALSE), g_free);
    MHD_add_response_header (response, MHD_HTTP_HEADER_CONTENT_TYPE, client->response.content_type);
    MHD_add_response_header (response, MHD_HTTP_HEADER_X_CONTENT_TYPE_OPTIONS, "nosniff");
    MHD_add_response_header (response, MHD_HTTP_HEADER_ALLOW, MHD_HTTP_METHOD_GET);
    MHD_add_response_header (response, MHD_HTTP_HEADER_CONNECTION, "close");
    /* Without this header, "go tool pprof" does not print the body of an error. */
    if (client->response.status != MHD_HTTP_OK)
        MHD_add_response_header (response, "X-Go-Pprof", "1");
    enum MHD_Result result = MHD_queue_response (client->connection, client->response.status, response);
    MHD_destroy_response (response);
    return result;
}

/* Called as soon as the headers are in, so a request's body is never read; and again after a resume. */
static enum MHD_Result
on_request (void *handler, struct MHD_Connection *connection, const char *path, const char *method,
            [[maybe_unused]] const char *version, [[maybe_unused]] const char *upload,
            [[maybe_unused]] size_t *upload_size, [[maybe_unused]] void **state)
{
    Client *client = MHD_get_connection_info (connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!client->response.body)
        client->response = strcmp (method, MHD_HTTP_METHOD_GET) == 0
                               ? ((PerfcHttpHandler) handler) (connection, path)
                               : perfc_http_format_error (MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET is allowed.");
    if (!client->response.job)
        return queue_response (client);
    client->deadline_ns = perfc_now_ns () + client->response.job_timeout_seconds * PERFC_SECOND;
    MHD_suspend_connection (connection);
    return MHD_YES;
}

static void
free_client (void *data)
{
    Client *client = data;
    g_clear_pointer (&client->response.job, perfc_profile_job_free);
    if (client->response.body)
        g_string_free (client->response.body, TRUE);
    g_free (client);
}

static void
on_connection (void *clients, struct MHD_Connection *connection, void **client,
               enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_CLOSED) {
        g_ptr_array_remove_fast (clients, *client);
        return;
    }
    Client accepted = { connection,
                        MHD_get_connection_info (connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
                        perfc_now_ns () + PERFC_CONNECTION_SECONDS * PERFC_SECOND };
    *client = g_memdup2 (&accepted, sizeof accepted);
    g_ptr_array_add (clients, *client);
}

/* Resumes the connection if its job has finished or timed out, or if the client has disconnected. The library
 * does not watch the socket of a suspended connection. */
static void
poll_job (Client *client)
{
    PerfcProfileJob *job = client->response.job;
    if (perfc_profile_job_is_finished (job)) {
        g_autoptr (GError) error = nullptr;
        GString *profile = perfc_profile_job_read_profile (job, &error);
        client->response = profile
                               ? (PerfcHttpResponse){ MHD_HTTP_OK, "application/octet-stream", profile }
                               : perfc_http_format_error (MHD_HTTP_INTERNAL_SERVER_ERROR, "%s", error->message);
    } else if (poll (&(struct pollfd){ client->fd, POLLRDHUP }, 1, 0) > 0) {
        client->response = perfc_http_format_error (MHD_HTTP_BAD_REQUEST, "The client closed the connection.");
    } else if (perfc_now_ns () > client->deadline_ns) {
        client->response =
            perfc_http_format_error (MHD_HTTP_GATEWAY_TIMEOUT, "The recording timed out after %d s.",
                                     client->response.job_timeout_seconds);
    } else {
        return;
    }
    perfc_profile_job_free (job);
    client->deadline_ns = perfc_now_ns () + PERFC_CONNECTION_SECONDS * PERFC_SECOND;
    MHD_resume_connection (client->connection);
}

/* The library's own timeout restarts with every byte, so a slow client could hold a connection for hours. */
static void
poll_clients (const GPtrArray *clients)
{
    for (guint i = 0; i < clients->len; i++) {
        Client *client = clients->pdata[i];
        if (client->response.job)
            poll_job (client);
        else if (perfc_now_ns () > client->deadline_ns)
            shutdown (client->fd, SHUT_RDWR);
    }
}

void
perfc_server_run (int listener, PerfcHttpHandler handler, int max_job_count, GError **error)
{
    g_autoptr (GPtrArray) clients = g_ptr_array_new_with_free_func (free_client);
    /* clang-format off */
    struct MHD_Daemon *daemon = MHD_start_daemon (MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, nullptr, nullptr,
                                                  on_request, (void *) handler,
                                                  MHD_OPTION_LISTEN_SOCKET, listener,
                                                  MHD_OPTION_CONNECTION_LIMIT, (unsigned) (PERFC_MAX_CONNECTIONS + max_job_count),
                                                  MHD_OPTION_NOTIFY_CONNECTION, on_connection, clients,
                                                  MHD_OPTION_END);
    /* clang-format on */
    while (daemon && MHD_run_wait (daemon, clients->len > 0 ? POLL_INTERVAL_MS : -1) == MHD_YES)
        poll_clients (clients);
    perfc_fail (error, PERFC_ERROR_FAILED, "the HTTP server %s", daemon ? "has failed" : "cannot start");
    /* The library aborts if it is stopped with a suspended connection. */
    if (daemon && perfc_profile_job_count (nullptr) == 0)
        MHD_stop_daemon (daemon);
}
