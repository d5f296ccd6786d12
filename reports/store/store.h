/* The SQLite database of runs, findings and counts. One thread uses a store at a time; other
 * processes may read or write the same file meanwhile. */
#pragma once

#include "cases/base/error.h"
#include "oracles/findings/finding.h"

#include <jansson.h>

typedef struct oc_store oc_store;

typedef enum { OC_STORE_EXISTING, OC_STORE_CREATE } oc_store_mode;

/* Migrates an older database. A newer or foreign one is refused, untouched. */
oc_store *oc_store_open(const char *path, oc_store_mode mode, GError **error);
void oc_store_close(oc_store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_store, oc_store_close)

typedef struct {
    int64_t id;
    char *started, *finished; /* ISO 8601 in UTC; `finished` is NULL until the run ends */
    char *state;              /* "running", "finished", "interrupted" or "failed" */
    int64_t seed;
    json_t *options;  /* what was run: operators, lanes, count, time */
    json_t *settings; /* what a verdict may depend on, which a replay restores */
    char *torch_version, *torch_revision, *python, *host;
    int64_t swept_ms; /* of --time, over all its starts */
} oc_run;

void oc_run_free(oc_run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_run, oc_run_free)
/* Whether the run has finished, and is not a shard. */
bool oc_run_is_whole(const oc_run *run);

typedef struct {
    const char *op;
    bool core;
    int64_t cases;
    int64_t valid;       /* eager ran them */
    int64_t compared;    /* at least one lane was judged */
    int64_t skipped;     /* at least one lane could not run */
    const char *refusal; /* optional: eager's error for one case, which says why none is valid */
    const char *family;  /* optional: of the operator's rule */
    int64_t allowed, allowed_valid;  /* by the rule; and of those, how many eager ran */
    int64_t predicted, mispredicted; /* the rule gave outputs; and they were not eager's */
} oc_op_counts;

/* The lane of the skips that count faults of a rule. */
#define OC_RULE_LANE "rule"

typedef struct {
    const char *op, *lane, *device;
    const char *reason;  /* from a small fixed vocabulary, such as "no meta kernel" */
    const char *example; /* optional: the message or stderr of one such case */
    int64_t count;
} oc_skip;

/* Writing. Sets the run's `id`, `started` and `state`. */
bool oc_store_start_run(oc_store *store, oc_run *run, GError **error);
bool oc_store_finish_run(oc_store *store, int64_t run, const char *state, GError **error);

/* The calls between these two land together or not at all: one that fails undoes the others. */
bool oc_store_begin(oc_store *store, GError **error);
bool oc_store_commit(oc_store *store, GError **error);

/* Keeps the finding as the sample of its variant, unless a better one is there. The same goes for
 * its triage. Ignores `hits`. */
bool oc_store_add_sample(oc_store *store, int64_t run, const oc_finding *finding, GError **error);
bool oc_store_set_bisection(oc_store *store, int64_t run, const char *id, const char *first_bad,
                            const char *last_good, GError **error);
/* These three add to what is stored, and keep the first refusal or example. */
bool oc_store_add_hits(oc_store *store, int64_t run, const char *id, int64_t hits, GError **error);
bool oc_store_add_counts(oc_store *store, int64_t run, const oc_op_counts *counts, GError **error);
bool oc_store_add_skip(oc_store *store, int64_t run, const oc_skip *skip, GError **error);

/* Reading. A run that is not there is an input error. */
enum { OC_LATEST_RUN = 0 };

oc_run *oc_store_run(oc_store *store, int64_t run, GError **error);
/* The best sample of each finding, in listing order; `all` includes those out of contract. */
GPtrArray *oc_store_findings(oc_store *store, int64_t run, bool all, GError **error);
/* The sample of each variant, by id and then best first. */
GPtrArray *oc_store_every_sample(oc_store *store, int64_t run, bool all, GError **error);
/* Maps each finding's id to its variants, sorted and separated by spaces. */
GHashTable *oc_store_variants(oc_store *store, int64_t run, bool all, GError **error);
/* Every sample of one finding, best first. With OC_LATEST_RUN in `*run`, looks in the latest run
 * that has the finding, and sets `*run` to it. An unknown id is an input error. */
GPtrArray *oc_store_samples(oc_store *store, int64_t *run, const char *id, GError **error);
/* Arrays of oc_op_counts and oc_skip pointers, sorted by operator, that own their strings. */
GPtrArray *oc_store_op_counts(oc_store *store, int64_t run, GError **error);
GPtrArray *oc_store_skips(oc_store *store, int64_t run, GError **error);
