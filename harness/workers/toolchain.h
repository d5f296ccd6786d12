/* The folder in which the compiled lanes keep their kernels, and its bound. */
#pragma once

#include <stdint.h>

/* The folder for compiled kernels, under the user's cache folder; NULL if it cannot be made. */
char *oc_compiler_cache_path(void);
/* Removes the oldest kernels while the cache is over its bound. */
void oc_compiler_cache_prune(const char *path, int64_t most_bytes);

#define OC_COMPILER_CACHE_BYTES ((int64_t)1 << 30)
