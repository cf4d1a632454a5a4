/* The client's side of the control channel; see request.h. Errors speak of the process as "it". */
#pragma once

#include "counters/segment/request.h"

typedef struct PerfcClient PerfcClient;

/* Sends @request, of which only the command and the arguments need be set, and waits until the module has
 * accepted or answered it. A request that is not accepted within @timeout_ns lapses. */
PerfcClient *perfc_client_send (const char *segment_path, PerfcRequest request, int64_t timeout_ns,
                                GError **error);

/* Removes the request, which ends whatever the module does for it. */
void perfc_client_free (PerfcClient *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcClient, perfc_client_free)

/* Waits for PERFC_STATUS_DONE. Fails with PERFC_ERROR_TIMEOUT if the work is still running after @timeout_ns,
 * with PERFC_ERROR_NOT_FOUND if the process has ended, or with the module's message. */
bool perfc_client_wait (PerfcClient *self, int64_t timeout_ns, GError **error);

/* For a request that the module has accepted, and whose handler reads a payload once it is cancelled. */
bool perfc_client_write_payload (PerfcClient *self, const void *payload, size_t size, GError **error);

/* Asks the module to finish early. */
void perfc_client_cancel (PerfcClient *self);

/* As of the last call that waited. */
const PerfcResponse *perfc_client_get_response (const PerfcClient *self);

/* After PERFC_STATUS_DONE. A payload of more than @size_limit bytes is an error. */
GString *perfc_client_read_payload (PerfcClient *self, size_t size_limit, GError **error);
