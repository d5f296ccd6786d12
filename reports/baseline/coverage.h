/* What a run compared, by operator and lane. A baseline has it in the column `compared`, a row for
 * each operator, and a later run that compares less fails. */
#pragma once

#include "reports/baseline/baseline.h"
#include "reports/store/store_gate.h"

typedef struct {
    GArray *now, *before; /* oc_lane_counts values of the run and of its baseline, sorted */
    guint alike, unlike;  /* lanes of an operator that both have, with the same cases or others */
    GPtrArray *drops;     /* a sentence for each lane of an operator that is compared less */
} oc_coverage;

bool oc_coverage_load(oc_coverage *coverage, oc_store *store, const oc_run *run,
                      const GPtrArray *baseline, GError **error);
void oc_coverage_clear(oc_coverage *coverage);

/* Whether the run gave the finding's operator and lane the very cases that the baseline's did. */
bool oc_coverage_is_alike(const oc_coverage *coverage, const oc_finding *finding);

/* Whether the next baseline takes its counts for the finding's operator and lane from the run. */
bool oc_coverage_renews(const oc_coverage *coverage, const oc_run *run, const oc_finding *finding);

/* Appends the rows of the next baseline, which keep the other cells of those in `earlier`, and with
 * `keeps_counts` their counts for what the run does not renew. */
void oc_coverage_add_rows(GPtrArray *next, const oc_coverage *coverage, const oc_run *run,
                          const GPtrArray *op_counts, const GPtrArray *earlier, bool keeps_counts);

/* The operator whose counts the cell has, or "". */
char *oc_coverage_op(const char *cell);

/* Appends the oc_lane_counts values of a cell such as "aten.t.default fake 80/88 #09f3a1, aot 9/9
 * #77c0de". */
bool oc_coverage_parse(const char *cell, GArray *counts, GError **error);
