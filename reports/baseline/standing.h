/* How each finding of a run stands against the run's baseline. It follows from what the store
 * holds, so it is also right for a run that is merged, resumed or still going. */
#pragma once

#include "reports/baseline/coverage.h"
#include "reports/baseline/valid_share.h"

typedef enum {
    OC_STANDING_REGRESSION, /* unlisted, and the old build does not show it */
    OC_STANDING_NEW,        /* unlisted, or listed without one of its variants */
    OC_STANDING_CHANGED, /* listed, but a case that passed now fails, or one fails in another form
                          */
    OC_STANDING_NEWLY_FOUND, /* unlisted, but the old build shows it too, or its lane is new */
    OC_STANDING_FIXED,       /* listed, and neither its cases nor the sweep show it */
    OC_STANDING_FLAKY,       /* listed as flaky and seen, or a crash or hang that did not repeat */
    OC_STANDING_EXPECTED,    /* listed, and seen */
    OC_STANDING_UNCHECKED,   /* listed and not seen, but nothing proves a fix */
    OC_STANDING_COUNT,
} oc_standing_kind;

extern const char *const oc_standing_names[OC_STANDING_COUNT];

typedef struct {
    oc_standing_kind kind;
    /* A sample of the run, of an unlisted variant if there is one; for one that is changed, the
     * case that says so; for one that is fixed or unchecked, what the baseline says of it. */
    oc_finding *finding;
    bool is_listed;            /* by id or by a pattern, even if some variants are not */
    GPtrArray *unlisted;       /* the samples of the variants that the baseline lacks, best first */
    char *note;                /* optional, for people: which variants are new, or why unchecked */
    const char *reason, *link; /* optional: from the baseline, so any text at all */
} oc_standing;

typedef struct {
    /* Without --baseline and --baseline-python every finding is new, which is not worth saying. */
    bool has_baseline;
    bool is_strict;
    GPtrArray *list; /* of oc_standing: by kind, then in listing order; includes the fixed */
    guint counts[OC_STANDING_COUNT];
    oc_valid_share valid_share;
    oc_coverage coverage;

    GHashTable *by_id;
    GPtrArray *baseline;                           /* as from oc_store_baseline */
    GHashTable *replays;                           /* as from oc_store_replays */
    GPtrArray *samples;                            /* as from oc_store_every_sample */
    GPtrArray *swept_failures, *replayed_failures; /* as from oc_store_failures */
} oc_standings;

/* Takes over `baseline`, or reads the run's own for NULL. `all` includes findings out of contract.
 */
oc_standings *oc_standings_load(oc_store *store, const oc_run *run, const GPtrArray *op_counts,
                                GPtrArray *baseline, bool all, GError **error);
void oc_standings_free(oc_standings *standings);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_standings, oc_standings_free)

/* Never NULL for a finding of the run. */
const oc_standing *oc_standings_find(const oc_standings *standings, const char *id);
/* Whether a finding of this standing fails the job. */
bool oc_standing_fails(const oc_standings *standings, oc_standing_kind kind);
/* Whether any with one of these impacts does, or the valid cases or the comparisons dropped. */
bool oc_standings_fail(const oc_standings *standings, oc_impacts impacts);
