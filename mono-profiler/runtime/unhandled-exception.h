/* Captures the exception that terminates the process. */
#pragma once

#include "counters/model/ending.h"

/* Runs on the throwing thread, just before it calls exit. @exception is null for all threads but the first. */
typedef void (*PerfcUnhandledCallback) (const PerfcException *exception);

/* Does nothing if the host has its own hook for unhandled exceptions. A hook that the host installs later
 * replaces this one. */
void perfc_unhandled_exception_install (PerfcUnhandledCallback callback);
