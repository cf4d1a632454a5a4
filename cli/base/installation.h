/* Finds perfc's other files: in the build tree, in a prefix that was moved, or where they were installed. */
#pragma once

#include "counters/base/basics.h"

/* The first of the folders that holds the file @name. @built and @moved are relative to the folder of this
 * program. */
char *perfc_installation_find_folder (const char *name, const char *built, const char *moved,
                                      const char *installed, GError **error);
