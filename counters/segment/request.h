/* The control channel: the only data that flows from a reader to the module, and untrusted there.
 *
 * A request is the file SEGMENT.SEQUENCE.request. Its client creates it, keeps it locked, and wakes the module
 * through a futex in the segment, which needs no write access. The module answers in the same file. It keeps no
 * descriptor open, since a host may close any, and it drops a request whose lock is gone. */
#pragma once

#include "counters/base/basics.h"

#define PERFC_REQUEST_MAGIC "perfcreq"
#define PERFC_REQUEST_SUFFIX ".request"

typedef enum {
    PERFC_REQUEST_RECORD,
    PERFC_REQUEST_CENSUS,
    PERFC_REQUEST_STACKS,
    PERFC_REQUEST_DETACH,
    PERFC_N_REQUEST_COMMANDS,
} PerfcRequestCommand;

/* Written by the client. */
typedef struct {
    char magic[8];
    int64_t command;
    int64_t deadline_unix_ns; /* the module ignores a request that it first sees after this time */
    int64_t is_cancelled;     /* set later, to end the work early with a result */
    int64_t arguments[16];
} PerfcRequest;

typedef enum {
    PERFC_STATUS_NEW,
    PERFC_STATUS_RUNNING,
    PERFC_STATUS_DONE,
    PERFC_STATUS_FAILED,
} PerfcRequestStatus;

/* Written by the module, the status last. */
typedef struct {
    int64_t status;
    int64_t results[4];
    char message[256]; /* why it failed */
} PerfcResponse;

/* A payload of any size may follow. */
typedef struct {
    PerfcRequest request;
    PerfcResponse response;
} PerfcRequestFile;

/* The module's side. A pending request belongs to one thread at a time. */
typedef struct {
    char *path;
    PerfcRequest request; /* the magic, command and deadline are valid; the handler checks the arguments */
    PerfcResponse response;
} PerfcPendingRequest;

/* A handler takes ownership of @pending. It calls perfc_pending_request_accept or _finish before it returns. */
typedef void (*PerfcRequestHandler) (PerfcPendingRequest *pending);

/* Passes each new request for the segment to the handler of its command, refuses those that are malformed, and
 * removes those whose client has gone. */
void perfc_requests_dispatch (const char *segment_path,
                              const PerfcRequestHandler handlers[PERFC_N_REQUEST_COMMANDS]);

/* Tells the client that the work has begun, with self->response.results. */
void perfc_pending_request_accept (PerfcPendingRequest *self);

/* False once the client has cancelled the request or has gone. */
bool perfc_pending_request_is_wanted (const PerfcPendingRequest *self);

/* Writes the payload. Call it before perfc_pending_request_finish. */
bool perfc_pending_request_write_payload (PerfcPendingRequest *self, const GString *payload, GError **error);

/* False unless the client has written a payload of at least @size bytes. */
bool perfc_pending_request_read_payload (const PerfcPendingRequest *self, void *payload, size_t size);

/* Responds with the results, or with @failure unless that is null, and frees @self. */
void perfc_pending_request_finish (PerfcPendingRequest *self, const char *failure);
