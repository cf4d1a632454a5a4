#include "counters/model/collection.h"

void
perfc_collection_set_major_used (PerfcCollection *self, int64_t bytes)
{
    self->major_used_bytes = bytes;
    self->heap_used_bytes = perfc_sum (bytes, self->los_used_bytes);
}

const char *
perfc_kind_name (PerfcKind kind)
{
    static const char *const names[] = { "any", "ephemeral", "full_blocking", "background", "other" };
    return names[MIN (kind, PERFC_KIND_OTHER)];
}

const char *
perfc_kind_label (PerfcKind kind)
{
    static const char *const labels[] = { "all", "ephemeral", "full-blocking", "background",
                                          "not a collection" };
    return labels[MIN (kind, PERFC_KIND_OTHER)];
}
