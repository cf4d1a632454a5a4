/* Every kind of profile, once: PERFC_PROFILE_KIND (id, members of PerfcProfileKindInfo). Names and keys are
 * part of the report format. No include guard: each user defines PERFC_PROFILE_KIND. */

/* clang-format off */
PERFC_PROFILE_KIND (CPU,
    .name = "cpu", .title = "CPU time", .heading = "CPU", .unit = PERFC_UNIT_NS, .max_recording_level = PERFC_MAX_HZ,
    .report_key = "cpu", .keys = { "ns", "samples" }, .pprof_keys = { "cpu", "samples" },
    .instructions = "\"perfc record\", \"perfc run --cpu\" or the module's option cpu")
PERFC_PROFILE_KIND (ALLOC,
    .name = "alloc", .title = "allocated bytes", .heading = "Allocations", .unit = PERFC_UNIT_BYTES, .type_prefix = "new ", .max_recording_level = PERFC_ALLOC_SAMPLED,
    .report_key = "allocations", .keys = { "bytes", "count" }, .pprof_keys = { "alloc_space", "alloc_objects" },
    .instructions = "\"perfc record --alloc\", \"perfc run --alloc\" or the module's option alloc")
PERFC_PROFILE_KIND (WALL,
    .name = "wall", .title = "elapsed time", .heading = "Wall clock", .unit = PERFC_UNIT_NS, .max_recording_level = PERFC_MAX_HZ,
    .report_key = "wall", .keys = { "ns", "samples" }, .pprof_keys = { "wall", "samples" }, .summary_label = "Wall clock",
    .instructions = "\"perfc record --wall\", \"perfc run --wall\" or the module's option wall")
PERFC_PROFILE_KIND (EXCEPTION,
    .name = "exception", .title = "exceptions thrown", .heading = "Throw sites", .unit = PERFC_UNIT_COUNT, .type_prefix = "throw ",
    .max_recording_level = PERFC_SITES_ON, .is_default = true,
    .report_key = "exceptions", .keys = { "count", "samples" }, .pprof_keys = { "exceptions", "samples" }, .summary_label = "Throw sites",
    .instructions = "the default options, under which it begins with the first exception")
PERFC_PROFILE_KIND (LOCK,
    .name = "lock", .title = "monitor wait time", .heading = "Lock sites", .unit = PERFC_UNIT_NS, .type_prefix = "lock ",
    .max_recording_level = PERFC_SITES_ON, .is_default = true,
    .report_key = "locks", .keys = { "ns", "count" }, .pprof_keys = { "delay", "contentions" }, .summary_label = "Lock sites",
    .instructions = "the default options, under which it begins with the first wait for a monitor")
PERFC_PROFILE_KIND (LIVE,
    .name = "live", .title = "live bytes", .heading = "Live objects", .unit = PERFC_UNIT_BYTES, .type_prefix = "new ",
    .report_key = "live", .keys = { "bytes", "count" }, .pprof_keys = { "inuse_space", "inuse_objects" },
    .instructions = "\"perfc record --alloc\", \"perfc run --alloc\" or the module's option alloc")
PERFC_PROFILE_KIND (CALLS,
    .name = "calls", .title = "calls", .unit = PERFC_UNIT_COUNT,
    .report_key = "calls", .keys = { "count", "count" }, .pprof_keys = { "calls", "count" },
    .instructions = "\"perfc run --calls\" or the module's option calls")
/* clang-format on */
