/* The report: a snapshot as JSON. docs/report.md describes the format.
 *
 * Keys may be added freely, and a reader takes a missing figure as unknown. Any other change raises the version
 * and needs a migration here, because users keep their reports. */
#pragma once

#include "counters/report/json-writer.h"
#include "counters/segment/snapshot.h"

#define PERFC_REPORT_FORMAT "perfc-report"
constexpr int PERFC_REPORT_VERSION = 1;
constexpr size_t PERFC_REPORT_SIZE_LIMIT = (size_t) 64 << 20;
constexpr int PERFC_REPORT_VALUE_LIMIT = 8'000'000;

void perfc_report_append (GString *out, const PerfcSnapshot *snapshot);
void perfc_report_append_compact (GString *out, const PerfcSnapshot *snapshot);

/* In these, @path names the source in errors, which tell truncated, corrupt, foreign and too new apart. */
json_t *perfc_json_parse (const GString *text, const char *path, GError **error);
bool perfc_json_check_format (const json_t *json, const char *format, int version, const char *path,
                              GError **error);
/* The snapshot keeps no reference into @json. */
PerfcSnapshot *perfc_report_from_json (const json_t *json, const char *path, GError **error);

json_t *perfc_json_load (const char *path, GError **error);

/* It replaces Jansson's allocator while it runs, so no other thread may use Jansson then. */
PerfcSnapshot *perfc_report_load (const char *path, GError **error);
