/* Groups the verdicts of a sweep and holds them until the next write to the store. Threads may
 * share it; one of them saves. */
#pragma once

#include "oracles/trial.h"
#include "reports/store.h"

typedef struct oc_tally oc_tally;

typedef struct {
    int64_t cases, valid, compared;
    int findings; /* leaving out those that are out of contract */
} oc_totals;

oc_tally *oc_tally_new(void);
void oc_tally_free(oc_tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_tally, oc_tally_free)

/* Lists an operator, even if no case of it gets to run. */
void oc_tally_add_op(oc_tally *tally, const oc_op *op, const char *family);
/* Counts and removes the findings whose variant has its sample, leaving those worth confirming. */
void oc_tally_sift(oc_tally *tally, oc_verdict *verdict);
/* Counts one case of `op`, and keeps its findings as samples. */
void oc_tally_add(oc_tally *tally, const oc_op *op, const oc_verdict *verdict);
/* Keeps the reduced form of a sample, which counts as no case. */
void oc_tally_add_reduced(oc_tally *tally, const oc_finding *reduced);
/* Counts a skip that stands for no case. */
void oc_tally_add_skip(oc_tally *tally, const oc_op *op, const oc_skipped *skipped);

oc_totals oc_tally_totals(oc_tally *tally);
bool oc_tally_save(oc_tally *tally, oc_store *store, int64_t run, GError **error);
