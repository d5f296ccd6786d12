/* Reads a baseline that people may have edited, in a text editor or a spreadsheet. */
#pragma once

#include "reports/baseline.h"

/* Errors name the line and the cause. `is_baseline`, which may be NULL, is set to whether the file
 * has the header of one, even if it has an error. */
GPtrArray *oc_baseline_read(const char *path, bool *is_baseline, GError **error);
