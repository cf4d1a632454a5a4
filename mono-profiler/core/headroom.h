/* Whether the process has memory to spare. */
#pragma once

/* GLib aborts when malloc fails, whereas a program may live through a spell without memory, or be on its way
 * out with a status of its own. So work that the program did not cause, on a tick or at exit, asks first. */
bool perfc_has_headroom (void);
