/* What lets a reader find the file of a loaded image, and tell whether it has been rebuilt since. */
#pragma once

#include <link.h>

/* As perfc_module_encode gives it; null for an image with no file, or one that cannot be identified. */
char *perfc_identify_native_image (const struct dl_phdr_info *image);
