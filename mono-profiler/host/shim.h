/* Shared by the files of the library that "perfc run" preloads. Every process of the command gets that library,
 * so it depends on libc alone. */
#pragma once

#define EXPORTED [[gnu::visibility ("default")]]

/* The dlsym that the shim's own overrides. RTLD_NEXT is relative to the shim. */
void *perfc_shim_find_symbol (void *handle, const char *name);

/* Each returns the shim's replacement for @address, which dlsym found for @name; or null if there is none. */
void *perfc_shim_wrap_runtime_function (const char *name, void *address);
void *perfc_shim_wrap_termination_function (const char *name, const void *address);

bool perfc_shim_is_runtime_function (const char *name);

/* False until the module is loaded. */
bool perfc_shim_is_termination_function (const char *name);

/* Mono's own definition of @name, as visible from the code at @caller; null if no Mono is loaded. */
void *perfc_shim_find_in_runtime (const char *name, const void *caller);
