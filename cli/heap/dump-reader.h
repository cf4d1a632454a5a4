#pragma once

#include "cli/heap/graph.h"

/* @dump is not trusted. @name is for the error. */
PerfcHeapGraph *perfc_heap_dump_parse (const GString *dump, const char *name, GError **error);
