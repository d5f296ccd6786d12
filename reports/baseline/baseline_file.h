/* Reads a baseline that people may have edited, in a text editor or a spreadsheet. */
#pragma once

#include "reports/baseline/baseline.h"

/* Errors name the line and the cause. */
GPtrArray *oc_baseline_read(const char *path, GError **error);
