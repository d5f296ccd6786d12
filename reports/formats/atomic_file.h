/* Writes a file so that a reader, or a crash, finds the old contents or all of the new. */
#pragma once

#include "cases/base/error.h"

/* Follows a symbolic link and keeps an existing file's permissions. A pipe or a device cannot be
 * replaced, so it is written in place. */
bool oc_atomic_file_write(const char *path, const GString *contents, GError **error);

/* Whether writing to `path` would destroy something: it is a regular file, and not empty. */
bool oc_atomic_file_has_contents(const char *path);
