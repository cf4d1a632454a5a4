/* Reads memory that may be unmapped, or freed meanwhile, without a fault. */
#pragma once

#include <sys/uio.h>
#include <unistd.h>

#include "counters/base/basics.h"

/* Returns the number of bytes before the first unreadable page. */
static inline size_t
perfc_read_memory (const void *address, void *buffer, size_t size)
{
    ssize_t read_size = process_vm_readv (getpid (), &(struct iovec) { buffer, size }, 1,
                                          &(struct iovec) { (void *) address, size }, 1, 0);
    return read_size > 0 ? (size_t) read_size : 0;
}

/* Whether all of *@value could be read from @address. */
#define perfc_read_value(address, value)                                                                       \
    (perfc_read_memory (address, value, sizeof *(value)) == sizeof *(value))

/* Null if @base + @offset cannot be read. */
static inline char *
perfc_read_pointer (const void *base, ptrdiff_t offset)
{
    char *pointer;
    return base && perfc_read_value ((const char *) base + offset, &pointer) ? pointer : nullptr;
}
