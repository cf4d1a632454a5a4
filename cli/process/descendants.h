/* Finds and ends all the processes that a command started. A process group would miss those that leave it, and
 * would cut the command off from the terminal's signals. */
#pragma once

#include "counters/base/basics.h"

/* From now on, orphaned descendants become children of this process. Returns the set of its present children.
 */
GHashTable *perfc_descendants_adopt (void);

/* Whether any descendant is left that is not one of the children in @spared, or theirs. It reaps those that
 * have ended. */
bool perfc_descendants_remain (GHashTable *spared);

/* Kills and reaps every descendant, but for the children in @spared and theirs. */
void perfc_descendants_kill (GHashTable *spared);
