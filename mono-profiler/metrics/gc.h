/* Where the lines of SGen's GC log come from. */
#pragma once

/* Sets Mono's log handler, unless the user has MONO_LOG_* settings. */
bool perfc_gc_take_log (void);

/* From now on, each collection's lines will be given to perfc_gc_read_log. */
void perfc_gc_expect_log (void);

/* From a log handler. Tells whether @text is about a collection. */
bool perfc_gc_read_log (const char *text);
