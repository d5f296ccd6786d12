/* The lines of PyTorch's Python functions that a run has reached. Files are named from the folder
 * of the package. The caller does the locking. */
#pragma once

#include "harness/workers/template.h"
#include "reports/store/store.h"

typedef struct oc_reach oc_reach;

oc_reach *oc_reach_new(void);
oc_reach *oc_reach_copy(const oc_reach *reach);
void oc_reach_free(oc_reach *reach);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_reach, oc_reach_free)

/* `has_case` says that one case is known to reach the line. Returns whether it is the first. */
bool oc_reach_add(oc_reach *reach, const char *file, int line, bool has_case);

/* Under "files", the functions of each of the array `files`, which it releases: their "name", first
 * "line", "lines", those of them that ran "at_start" and, if asked for, "operators". Under
 * "obstacle", why no line can be reported. */
json_t *oc_reach_outline(oc_template *template, json_t *files, bool with_operators, GError **error);

/* Stores each function of the files that were reached. */
bool oc_reach_save(const oc_reach *reach, oc_template *template, oc_store *store, int64_t run,
                   GError **error);
