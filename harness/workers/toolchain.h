/* What the compiled lanes need around them: a compiler that works, and a cache that stays small. */
#pragma once

#include "harness/workers/template.h"
#include "oracles/trial.h"

/* Runs a control case in a lane. Sets `*breakdown` to what went wrong, or to NULL; a broken
 * toolchain would otherwise look like a finding in every case. */
bool oc_toolchain_check(oc_template *template, oc_target target, char **breakdown, GError **error);

/* The folder for compiled kernels, under the user's cache folder; NULL if it cannot be made. */
char *oc_compiler_cache_path(void);
/* Removes the oldest kernels while the cache is over its bound. */
void oc_compiler_cache_prune(const char *path, int64_t most_bytes);

#define OC_COMPILER_CACHE_BYTES ((int64_t)1 << 30)
