/* Cycles in a wait-for graph, in which each thread waits for at most one other. */
#pragma once

#include "counters/base/basics.h"

/* @owner_indexes[i] is the index of the thread that thread i waits for, or -1. Returns each cycle as a GArray
 * of int indexes, in which each thread waits for the next. Linear in @thread_count. */
GPtrArray *perfc_deadlock_find_cycles (const int *owner_indexes, int thread_count);
