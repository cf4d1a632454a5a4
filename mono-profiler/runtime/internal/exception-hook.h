/* Mono has one hook for unhandled exceptions, with a setter and no getter. */
#pragma once

/* True only if it is certain that no hook is installed, so that installing one cannot replace the host's. */
bool perfc_exception_hook_is_unset (void);
