/* The table of threads. When it is full, the threads that have used most have the rows, and the rest are summed
 * in "(other)". Each function is called with the thread registry locked. */
#pragma once

#include "counters/model/table.h"

/* The first columns, which are a thread's own sums. */
constexpr int PERFC_THREAD_SUM_COUNT = PERFC_THREAD_LIVE + 1;

/* A live thread's part of the table. Its address must not change until perfc_thread_rows_remove. */
typedef struct {
    int index;  /* of its row, which may be "(other)" */
    char *name; /* kept here only while the row is "(other)" */
    int64_t id;
    int64_t sums[PERFC_THREAD_SUM_COUNT];
} PerfcThreadRow;

void perfc_thread_rows_install (void);
void perfc_thread_rows_add (PerfcThreadRow *row, const char *name, int64_t id);
void perfc_thread_rows_rename (PerfcThreadRow *row, const char *name);
void perfc_thread_rows_add_value (PerfcThreadRow *row, int column, int64_t delta);

/* The thread has ended. Its values stay in the table. */
void perfc_thread_rows_remove (PerfcThreadRow *row);

/* Gives rows to the live threads in "(other)" that have outgrown the smallest rows. */
void perfc_thread_rows_promote (void);

/* Sets each live thread's CPU use over the last one to two seconds, from its sums. */
void perfc_thread_rows_update_recent_cpu (void);
