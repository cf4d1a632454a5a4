/* The profile kind "exception": throws by type and stack, and a sample of their messages on request. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

/* From the hook for a throw. @klass is the class of @exception. */
void perfc_exception_sites_record (MonoObject *exception, MonoClass *klass);
