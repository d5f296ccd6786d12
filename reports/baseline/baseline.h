/* A baseline: the rows of an earlier CSV report, with what people have added to them. A row with an
 * id stands for that finding. One without is a pattern, whose `op` is a glob. */
#pragma once

#include "cases/base/error.h"
#include "oracles/findings/finding.h"

#include <jansson.h>

typedef enum { OC_MARK_NONE, OC_MARK_EXPECTED, OC_MARK_FLAKY, OC_MARK_SKIP, OC_MARK_COUNT } oc_mark;

extern const char *const oc_mark_names[OC_MARK_COUNT];

typedef struct oc_baseline_globs oc_baseline_globs;

typedef struct {
    json_t *cells; /* texts by the name of their column, those of the user's own columns too */
    oc_mark mark;
    oc_finding
        *finding;    /* as the cells describe it; a missing text is empty, or NULL if optional */
    json_t *samples; /* the case of each listed variant, or "" where the row has none */
    oc_baseline_globs *globs; /* in the first row only: an index of the patterns and skips */
} oc_baseline_row;

/* An empty array of oc_baseline_row pointers, which only oc_baseline_add may change. */
GPtrArray *oc_baseline_new(void);
/* Appends a row that takes over `cells`. */
oc_baseline_row *oc_baseline_add(GPtrArray *baseline, json_t *cells);

/* "" for a column that the row lacks. */
const char *oc_baseline_cell(const oc_baseline_row *row, const char *column);
/* Maps each id to its row. Borrows both. */
GHashTable *oc_baseline_index(const GPtrArray *baseline);
/* Whether the row is marked flaky, or is unmarked and was flaky when it was written. */
bool oc_baseline_is_flaky(const oc_baseline_row *row);

/* Notes that the file was written before there were lanes that doubt eager, or export. */
void oc_baseline_mark_as_older(GPtrArray *baseline);
/* Whether it was, and so says nothing of this lane. */
bool oc_baseline_is_older_than(const GPtrArray *baseline, const oc_lane *lane);

/* The first row that skips the operator, or NULL. */
const oc_baseline_row *oc_baseline_find_skip(const GPtrArray *baseline, const char *op);
/* The first pattern marked expected or flaky that covers the finding, or NULL. */
const oc_baseline_row *oc_baseline_find_pattern(const GPtrArray *baseline,
                                                const oc_finding *finding);
