/* What the reports for people say about a run: what changed, against its baseline or else against
 * the run before it, and what a reader must be warned of. */
#pragma once

#include "reports/store/history.h"
#include "reports/store/snapshot.h"

typedef struct {
    const oc_finding *finding;
    oc_standing_kind standing;        /* says nothing where the digest has no reference */
    bool fails;                       /* it is why `run` exited with 1 */
    const char *note, *reason, *link; /* optional, as in oc_standing */
} oc_entry;

typedef struct {
    oc_snapshot *snapshot;
    oc_snapshot *previous; /* optional: the run compared with, where there is no baseline */
    bool has_reference;
    oc_impacts impacts;
    GPtrArray *findings; /* those of the snapshot that have one of the impacts */
    GArray *entries; /* of oc_entry, gravest standing first; includes what is fixed or unchecked */
    guint counts[OC_STANDING_COUNT];
    char *headline;     /* "3 new findings, 5 fixed" */
    char *comparison;   /* a sentence that names the reference */
    GPtrArray *alerts;  /* of oc_alert */
    GPtrArray *history; /* of oc_run_totals */
} oc_digest;

typedef struct {
    char *text;
    bool fails; /* the job should be red for it */
} oc_alert;

/* The other arguments are those of oc_snapshot_load. What is fixed stays, whatever its impact. */
oc_digest *oc_digest_load(const char *path, int64_t run, bool all, oc_impacts impacts,
                          GError **error);
void oc_digest_free(oc_digest *digest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_digest, oc_digest_free)

const oc_entry *oc_digest_entry(const oc_digest *digest, guint index);
/* Whether the run has the finding, and not only its reference. */
bool oc_entry_is_present(const oc_entry *entry);
bool oc_entry_is_new(const oc_entry *entry);
/* The name of its standing, or NULL where that says nothing. */
const char *oc_digest_label(const oc_digest *digest, const oc_entry *entry);
