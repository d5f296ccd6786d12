/* Reads a unified diff, and finds its changes in the sources of the build under test. */
#pragma once

#include "cases/base/error.h"

typedef struct {
    const char *file; /* interned: from the package's folder, or else as the diff names it */
    int line;         /* in the build; 0 for a file that is no Python source of the package */
    bool is_gap;      /* nothing was added, but lines were removed before this one */
} oc_change;

/* `source` is a file, or else a range for `git diff` in the current folder. Returns oc_change
 * values, without blank lines and comments. Fails if a hunk is not in the files under `folders`. */
GArray *oc_diff_read(const char *source, char **folders, GError **error);
