/* From the names in metadata to those in the source code. String logic alone: no lock, no allocation. */
#pragma once

#include "counters/base/basics.h"

typedef struct {
    char text[512];
} PerfcName;

constexpr int PERFC_MAX_NESTING = 8;
constexpr int PERFC_MAX_TYPE_PARAMETERS = 24;

/* The lists end in null. */
typedef struct {
    const char *name_space;
    const char *classes[PERFC_MAX_NESTING + 1]; /* the outermost first */
    /* Of the innermost class, which repeats those of the classes around it. */
    const char *type_parameters[PERFC_MAX_TYPE_PARAMETERS + 1];
} PerfcMetadataClass;

typedef struct {
    PerfcMetadataClass klass;
    const char *name;
    const char *type_parameters[PERFC_MAX_TYPE_PARAMETERS + 1];
    const char *parameters; /* as mono_signature_get_desc gives them */
    /* For a member of a state machine: */
    bool is_async;
    const char *kickoff_name; /* the source name of the method that creates it; null if unknown */
} PerfcMetadataMethod;

/* "Space.Outer<T>+Inner". A class that the compiler generated keeps its name. */
PerfcName perfc_format_class_name (const PerfcMetadataClass *klass);

/* docs/lines.md lists the forms. */
PerfcName perfc_format_method_name (const PerfcMetadataMethod *method);

/* Whether mcs or Roslyn generated a class with this name for an async method or an iterator. */
bool perfc_is_state_machine_name (const char *class_name);
