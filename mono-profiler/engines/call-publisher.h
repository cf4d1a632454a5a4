/* Sums the call trees of all threads into the call table, the metrics and the store. */
#pragma once

/* Before the first call is traced. */
void perfc_call_publisher_start (bool is_timed);

/* One caller at a time. The table and the metrics are current on return, and the store after a flush. */
void perfc_call_publisher_publish (void);
