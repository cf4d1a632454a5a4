/* A page in Prometheus's text format, version 0.0.4. The format wants each family's lines together, so they are
 * gathered family by family, whatever the order in which they come. */
#pragma once

#include "counters/model/metrics.h"

typedef struct PerfcExposition PerfcExposition;
typedef struct PerfcFamilyLines PerfcFamilyLines;

PerfcExposition *perfc_exposition_new (void);
void perfc_exposition_free (PerfcExposition *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (PerfcExposition, perfc_exposition_free)

/* The family of this name, made on first use. @type is "counter", "gauge", "histogram" or "untyped". */
PerfcFamilyLines *perfc_exposition_family (PerfcExposition *self, const char *name, const char *type,
                                           const char *help);

/* Sets the labels that all further samples carry. False if it has had the same ones before. */
bool perfc_exposition_begin_subject (PerfcExposition *self, const char *labels);

/* Adds a sample, in seconds or as a ratio if @unit calls for it. An unknown @value adds none. @suffix, such as
 * "_bucket", and @labels may be empty. */
void perfc_exposition_add (PerfcExposition *self, PerfcFamilyLines *family, const char *suffix,
                           const char *labels, int64_t value, PerfcUnit unit);

/* Leaves out the families that have no sample. */
void perfc_exposition_append (const PerfcExposition *self, GString *out);

/* Adds key="value" to a list of labels, escaped. */
void perfc_labels_add (GString *labels, const char *key, const char *value);

/* The same for a number, written as a sample's value is. Unknown gives an empty value, which means no label. */
void perfc_labels_add_figure (GString *labels, const char *key, int64_t value, PerfcUnit unit);
