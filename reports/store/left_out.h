/* The findings that only --all lists. Their count is always given, since one may be a segfault. */
#pragma once

#include "reports/store/store.h"

/* The findings of a run, in the database at `path`, that are out of contract in every
 * sample; none if `all`. */
GPtrArray *oc_left_out_load(const char *path, int64_t run, bool all, GError **error);
/* "2 out of contract (1 size, 1 crash); --all shows them", or NULL for no findings. */
char *oc_left_out_print(const GPtrArray *findings);
/* "1 size, 2 crash": each count that is not 0, before its name. */
char *oc_counts_print(const guint *counts, const char *const *names, int count);
