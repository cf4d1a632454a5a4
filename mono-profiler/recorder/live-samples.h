/* The allocation samples whose objects have not been collected. Each has a weak handle, and counts in the live
 * profile from the first collection that it survives. For the recorder thread alone, except where noted. */
#pragma once

#include "counters/segment/store-writer.h"

typedef struct {
    uint32_t handle; /* 0 for a sample that is not tracked */
    int collection_count;
} PerfcLiveObject;

/* On the allocating thread. @object is a MonoObject. */
PerfcLiveObject perfc_live_object_track (void *object);

/* Takes the handle of a sample that has just been added to row @row_index of the store. */
void perfc_live_samples_add (PerfcStoreWriter *writer, PerfcLiveObject object, uint32_t row_index,
                             PerfcAmount amount);

/* The three are recorder tasks, and ignore @data. The last leaves the profile as it is. */
void perfc_live_samples_start (PerfcStoreWriter *writer, void *data);
void perfc_live_samples_update (PerfcStoreWriter *writer, void *data);
void perfc_live_samples_stop (PerfcStoreWriter *writer, void *data);

/* On any thread. From now until perfc_live_samples_stop, perfc_live_object_track creates handles. */
void perfc_live_samples_begin_tracking (void);
