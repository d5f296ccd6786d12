/* The lines that --changed watches, and the cases that lead to each. The caller does the locking.
 */
#pragma once

#include "cases/base/rng.h"
#include "harness/workers/template.h"

#include <stdio.h>

typedef struct oc_patch oc_patch;

/* `source` is that of oc_diff_read. Fails if it changes no line of a Python function. */
oc_patch *oc_patch_read(const char *source, oc_template *template, GError **error);
void oc_patch_free(oc_patch *patch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_patch, oc_patch_free)

/* An array of line numbers for each file. */
const json_t *oc_patch_watched(const oc_patch *patch);
/* For each changed function, as "FILE:FUNCTION", the operators that it is registered for. */
const json_t *oc_patch_operators(const oc_patch *patch);

/* The case is likely to run that function. Returns whether the patch changes it. */
bool oc_patch_add_lead(oc_patch *patch, const char *place, const char *case_text);
/* `text` is NULL where no one case is known. Returns whether the line is watched. */
bool oc_patch_add_hit(oc_patch *patch, const char *file, int line, const char *text, oc_rng *rng);
/* A case that reaches one of the lines, or else comes near it; or NULL. */
const char *oc_patch_draw(const oc_patch *patch, oc_rng *rng);

bool oc_patch_is_reached(const oc_patch *patch, bool wholly);
/* Lists what no case reached, and what could not be watched. */
void oc_patch_print(const oc_patch *patch, FILE *out);
