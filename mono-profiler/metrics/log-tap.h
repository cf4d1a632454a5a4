/* Takes SGen's GC log from the runtime. Only for the launcher, or for a host that asks. */
#pragma once

/* Whether the line was an entry of the GC log. */
typedef bool (*PerfcLogReader) (const char *line);

/* False, with nothing changed, if the log belongs to the user's MONO_LOG_* settings. */
bool perfc_log_tap_install (PerfcLogReader reader);
