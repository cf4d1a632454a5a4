/* The heap that the last major collection left: gc.heap.live_bytes. */
#pragma once

/* Call this with the GC lock held, after each update of the GC statistics. */
void perfc_live_heap_update_metric (void);
