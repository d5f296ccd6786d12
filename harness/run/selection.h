/* What --ops picks, among the cases of files or the operators of a build. A glob that matches
 * nothing is an input error. `globs` is NULL without the option. */
#pragma once

#include "cases/generate/seeds.h"

/* oc_listed_case pointers; never none. */
GPtrArray *oc_select_cases(char **files, const char *globs, GError **error);
/* Borrowed oc_op pointers. By default those of `seeds`, or of aten if that is NULL. */
GPtrArray *oc_select_ops(const oc_catalog *catalog, const oc_seeds *seeds, const char *globs,
                         GError **error);
