/* Lookups in the metadata tables of an image. They take no lock, allocate nothing and load no class. A dynamic
 * image has no tables, so nothing is found in it. */
#pragma once

#include "mono-profiler/runtime/mono-api.h"

/* Stores the names of the type parameters of the TypeDef or MethodDef @token, at most @capacity of them. */
void perfc_metadata_get_type_parameters (MonoImage *image, uint32_t token, const char **names, size_t capacity);

bool perfc_metadata_has_method (MonoClass *klass, const char *name);

/* The token of the method whose StateMachine attribute names @state_machine. mcs gives an iterator no such
 * attribute, so failing that, of the only method that has the name in the class's. Otherwise 0. */
uint32_t perfc_metadata_find_kickoff_method (MonoClass *state_machine);
