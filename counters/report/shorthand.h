/* For code that writes about one snapshot, which it calls "snapshot": a metric's value, and that as text. */
#pragma once

#include "counters/base/units.h"
#include "counters/segment/snapshot.h"

#define VALUE(id) (snapshot->metrics[PERFC_METRIC_##id])
#define SHOW(id) (perfc_label (VALUE (id), perfc_metrics[PERFC_METRIC_##id].unit).text)
