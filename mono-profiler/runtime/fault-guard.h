/* Keeps two kinds of memory fault from ending the program. A guard goes in front of the handler that is
 * installed, and passes every other fault on to it. */
#pragma once

#include <stddef.h>

/* If the file behind this shared mapping is truncated, the mapping becomes zeroed private memory. */
void perfc_fault_guard_watch_mapping (void *start, size_t size);

/* Call it once the runtime is up. It does nothing unless the handler for SIGBUS is Mono's own. */
void perfc_fault_guard_install_for_mappings (void);

/* Calls @function, and returns false if that was abandoned on an invalid memory access. For one thread alone.
 */
bool perfc_fault_guard_call (void (*function) (void *data), void *data);

/* On the same thread. False if @size bytes at @address cannot be read. Until perfc_fault_guard_call has
 * installed its guard, this makes a system call instead, so that it changes no signal handler. */
bool perfc_fault_guard_read (const void *address, void *buffer, size_t size);
