/* Groups the verdicts of a sweep and holds them until the next write to the store. Threads may
 * share it; one of them saves. */
#pragma once

#include "oracles/judges/trial.h"
#include "reports/store/store_baseline.h"
#include "reports/store/store_runs.h"

typedef struct oc_tally oc_tally;

typedef struct {
    int64_t cases, valid;
    int findings; /* leaving out those that are out of contract */
} oc_totals;

/* An exhaustive tally wants a confirmed sample of every variant, so that what it ends up with does
 * not depend on the order of the cases. Another spares the time where that tells little. */
oc_tally *oc_tally_new(bool is_exhaustive);
void oc_tally_free(oc_tally *tally);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_tally, oc_tally_free)

/* Lists an operator, even if no case of it gets to run. */
void oc_tally_add_op(oc_tally *tally, const oc_op *op, const char *family);
/* Takes up what the store has of a run that is resumed. */
void oc_tally_recall(oc_tally *tally, const GPtrArray *samples, const GPtrArray *op_counts);

/* Whether a variant among the findings lacks its sample, so that they are worth confirming. */
bool oc_tally_wants_samples(oc_tally *tally, const GPtrArray *findings);
/* Counts one case of `op`, and puts any `entry` in the checkpoint. Returns how many findings are
 * new. */
int oc_tally_add(oc_tally *tally, const oc_op *op, const char *case_text, const oc_verdict *verdict,
                 const GArray *conformance, bool has_samples, const oc_case_range *entry);
/* The same for a case that could not be made, or must not run. */
void oc_tally_add_skip(oc_tally *tally, const oc_op *op, const oc_skipped *skipped,
                       const oc_case_range *entry);
/* Only enters a case in the checkpoint, which a timed sweep has chosen not to run. */
void oc_tally_pass_over(oc_tally *tally, const oc_case_range *entry);

/* Keeps the reduced form of a sample, which counts as no case. */
void oc_tally_add_reduced(oc_tally *tally, const oc_finding *reduced);
/* Keeps how the replay of a baseline's row went, and the samples that it gave. */
void oc_tally_add_replay(oc_tally *tally, const oc_replay_record *replay, const GPtrArray *samples);

oc_totals oc_tally_totals(oc_tally *tally);
/* Sets aside what has come in so far, for the oc_tally_save that must follow. */
void oc_tally_seal(oc_tally *tally);
bool oc_tally_save(oc_tally *tally, oc_store *store, int64_t run, double swept_s, GError **error);
