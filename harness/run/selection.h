/* What --seeds names, and what --ops picks among the cases of files or the operators of a build. A
 * glob that matches nothing is an input error. `globs` is NULL without the option. */
#pragma once

#include "cases/generate/seeds.h"

/* oc_listed_case pointers; never none. */
GPtrArray *oc_select_cases(char **files, const char *globs, GError **error);
/* Borrowed oc_op pointers. By default those of `seeds`, or of aten if that is NULL. */
GPtrArray *oc_select_ops(const oc_catalog *catalog, const oc_seeds *seeds, const char *globs,
                         GError **error);

/* Sets `*cases` to the oc_listed_case pointers of the --seeds files, or to NULL if `paths` is. */
bool oc_seed_files_read(char **paths, GPtrArray **cases, GError **error);
/* Names on stderr the seeds that this build cannot take, and fails if it can take none. */
oc_seeds *oc_seed_files_fit(const GPtrArray *cases, const oc_catalog *catalog, GError **error);
