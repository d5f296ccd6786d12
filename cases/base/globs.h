/* The patterns of --ops. `*` and `?` are the wildcards, and a pattern that names no overload, such
 * as aten.add, matches every overload. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct oc_globs oc_globs;

/* NULL gives globs that match every operator. Text without any pattern matches none. */
oc_globs *oc_globs_parse(const char *comma_separated);
void oc_globs_free(oc_globs *globs);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_globs, oc_globs_free)

/* Whether any pattern matches `op`. Remembers every pattern that does. */
bool oc_globs_match(oc_globs *globs, const char *op);
/* The first pattern that has matched nothing so far, or NULL. */
const char *oc_globs_first_unmatched(const oc_globs *globs);
