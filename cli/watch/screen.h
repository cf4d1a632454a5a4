/* The terminal that "perfc top" takes over. */
#pragma once

#include "counters/base/basics.h"

typedef enum {
    PERFC_KEY_NONE, /* the time is up, the size has changed, or the key means nothing */
    PERFC_KEY_QUIT, /* also when the terminal is gone */
    PERFC_KEY_UP,
    PERFC_KEY_DOWN,
    PERFC_KEY_OPEN,
    PERFC_KEY_BACK,
    PERFC_KEY_WHOLE_RUN,
} PerfcKey;

bool perfc_screen_open (GError **error);
void perfc_screen_close (void);

/* The room for text, without the line of hints. */
int perfc_screen_width (void);
int perfc_screen_height (void);

/* Shows the first line of @text as a title, and @hints at the foot. Of the lines between, the one numbered
 * @chosen, from 0, is marked and kept in view; if that is negative, headings are marked instead. */
void perfc_screen_show (const char *text, int chosen, const char *hints);

PerfcKey perfc_screen_wait (int64_t until_ns);
