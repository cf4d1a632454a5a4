#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "counters/base/futex.h"
#include "counters/base/ordering.h"
#include "counters/base/random.h"
#include "counters/segment/client.h"
#include "counters/segment/segment.h"
#include "tests/unit/suite.h"

constexpr int64_t TIMEOUT_NS = 60 * PERFC_SECOND;

/* The values of arguments[0] for the test's handler. */
enum {
    ECHO,
    REFUSE,
    HOLD,
};

static char *directory, *segment_path;
static PerfcSegment *segment;
static GThread *server;
static bool is_stopping;
static PerfcPendingRequest *held;
static int handled_count, released_count;

static void
handle_request (PerfcPendingRequest *pending)
{
    perfc_add (&handled_count, 1);
    pending->response.results[0] = pending->request.arguments[1];
    if (pending->request.arguments[0] == HOLD && !held) {
        perfc_pending_request_accept (held = pending);
        return;
    }
    perfc_pending_request_write_payload (pending, &(GString){ (char[]){ "payload" }, 7 }, nullptr);
    perfc_pending_request_finish (pending, pending->request.arguments[0] == ECHO ? nullptr : "refused");
}

static const PerfcRequestHandler handlers[PERFC_N_REQUEST_COMMANDS] = { [PERFC_REQUEST_RECORD] =
                                                                            handle_request };

static void *
serve_requests ([[maybe_unused]] void *data)
{
    while (!perfc_load (&is_stopping)) {
        if (perfc_futex_wait (&segment->wake_sequence, 0, perfc_now_ns () + 20 * PERFC_MS))
            perfc_requests_dispatch (segment_path, handlers);
        if (held && !perfc_pending_request_is_wanted (held)) {
            perfc_pending_request_finish (g_steal_pointer (&held), nullptr);
            perfc_add (&released_count, 1);
        }
    }
    return nullptr;
}

static void
set_up (bool starts_server)
{
    g_autoptr (GBytes) command = g_bytes_new_static ("", 0);
    directory = g_dir_make_tmp (nullptr, nullptr);
    segment_path = g_build_filename (directory, "1.seg", nullptr);
    segment = perfc_segment_create (segment_path, &(PerfcProcess){ .pid = 1 }, command, nullptr);
    server = starts_server ? g_thread_new ("server", serve_requests, nullptr) : nullptr;
}

/* The directory can be removed only if no request is left in it. */
static void
tear_down (void)
{
    perfc_store (&is_stopping, true);
    if (server)
        g_thread_join (server);
    ck_assert (g_remove (segment_path) == 0 && g_remove (directory) == 0);
}

static PerfcClient *
send_request (int64_t action, int64_t value, int64_t timeout_ns, GError **error)
{
    return perfc_client_send (segment_path, (PerfcRequest){ .arguments = { action, value } }, timeout_ns,
                              error);
}

static void *
send_echoes (void *first_value)
{
    for (int64_t value = (intptr_t) first_value; value < (intptr_t) first_value + 50; value++) {
        g_autoptr (PerfcClient) client = send_request (ECHO, value, TIMEOUT_NS, nullptr);
        if (!client || !perfc_client_wait (client, TIMEOUT_NS, nullptr) ||
            perfc_client_get_response (client)->results[0] != value)
            return nullptr;
        g_autoptr (GString) payload = perfc_client_read_payload (client, 100, nullptr);
        if (!payload || strcmp (payload->str, "payload") != 0)
            return nullptr;
    }
    return first_value;
}

START_TEST (concurrent_clients_each_get_their_own_response_once)
{
    set_up (true);
    GThread *clients[4];
    for (intptr_t i = 0; i < 4; i++)
        clients[i] = g_thread_new ("client", send_echoes, (void *) (1000 * (i + 1)));
    for (int i = 0; i < 4; i++)
        ck_assert_ptr_nonnull (g_thread_join (clients[i]));
    tear_down ();
    ck_assert_int_eq (handled_count, 200);
}
END_TEST

START_TEST (a_refusal_reaches_the_client)
{
    set_up (true);
    g_autoptr (GError) error = nullptr;
    ck_assert_ptr_null (send_request (REFUSE, 0, TIMEOUT_NS, &error));
    ck_assert_str_eq (error->message, "refused");
    tear_down ();
}
END_TEST

START_TEST (work_ends_when_its_client_cancels_or_goes)
{
    set_up (true);
    g_autoptr (GError) error = nullptr;
    PerfcClient *client = send_request (HOLD, 0, TIMEOUT_NS, nullptr);
    ck_assert (!perfc_client_wait (client, 50 * PERFC_MS, &error) && error->code == PERFC_ERROR_TIMEOUT);
    perfc_client_cancel (client);
    ck_assert (perfc_client_wait (client, TIMEOUT_NS, nullptr));
    perfc_client_free (client);

    perfc_client_free (send_request (HOLD, 0, TIMEOUT_NS, nullptr));
    while (perfc_load (&released_count) < 2)
        g_usleep (1000);
    tear_down ();
}
END_TEST

START_TEST (a_request_that_nobody_takes_lapses)
{
    set_up (false);
    g_autoptr (GError) error = nullptr;
    ck_assert (!send_request (ECHO, 0, 20 * PERFC_MS, &error) && error->code == PERFC_ERROR_TIMEOUT);
    perfc_requests_dispatch (segment_path, handlers);
    ck_assert_int_eq (handled_count, 0);
    tear_down ();
}
END_TEST

static int
create_locked_file (const char *path, const void *content, size_t size)
{
    int fd = open (path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    ck_assert (fd >= 0 && flock (fd, LOCK_EX) == 0 && write (fd, content, size) == (ssize_t) size);
    return fd;
}

START_TEST (only_a_valid_request_reaches_a_handler)
{
    set_up (false);
    g_autofree char *path = g_strconcat (segment_path, ".1" PERFC_REQUEST_SUFFIX, nullptr);
    uint64_t random_state = 1;
    for (int round = 0; round < 2000; round++) {
        PerfcRequestFile file = { .request.deadline_unix_ns = INT64_MAX };
        memcpy (file.request.magic, PERFC_REQUEST_MAGIC, sizeof file.request.magic);
        ((uint8_t *) &file)[perfc_random_below (&random_state, offsetof (PerfcRequest, deadline_unix_ns))] ^=
            (uint8_t) (1 + perfc_random_below (&random_state, 255));
        size_t size = round % 2 ? sizeof file : (size_t) perfc_random_below (&random_state, sizeof file);
        int fd = create_locked_file (path, &file, size);
        perfc_requests_dispatch (segment_path, handlers);
        ck_assert (pread (fd, &file, sizeof file, 0) == (ssize_t) size);
        ck_assert (size < sizeof file || file.response.status == PERFC_STATUS_FAILED);
        close (fd);
    }
    perfc_requests_dispatch (segment_path, handlers); /* removes the last, whose lock is gone */
    ck_assert_int_eq (handled_count, 0);
    tear_down ();
}
END_TEST

START_TEST (a_link_is_never_written_through)
{
    set_up (false);
    g_autofree char *victim = g_build_filename (directory, "victim", nullptr);
    g_autofree char *path = g_strconcat (segment_path, ".1" PERFC_REQUEST_SUFFIX, nullptr);
    PerfcRequestFile file = {};
    int fd = create_locked_file (victim, &file, sizeof file);
    for (int is_hard = 0; is_hard < 2; is_hard++) {
        ck_assert_int_eq ((is_hard ? link : symlink) (victim, path), 0);
        perfc_requests_dispatch (segment_path, handlers);
        ck_assert (pread (fd, &file, sizeof file, 0) == sizeof file &&
                   file.response.status == PERFC_STATUS_NEW);
        ck_assert_int_eq (g_remove (path), 0);
    }
    close (fd);
    g_remove (victim);
    tear_down ();
}
END_TEST

PERFC_SUITE ("control channel", concurrent_clients_each_get_their_own_response_once,
             a_refusal_reaches_the_client, work_ends_when_its_client_cancels_or_goes,
             a_request_that_nobody_takes_lapses, only_a_valid_request_reaches_a_handler,
             a_link_is_never_written_through)
