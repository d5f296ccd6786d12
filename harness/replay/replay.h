/* Runs stored findings again, each in its own lane, on any interpreter. */
#pragma once

#include "harness/run/subject.h"
#include "reports/store/store_baseline.h"

typedef struct {
    oc_replay_outcome outcome;
    /* What was observed where it shows, why it cannot run, or NULL; where it passes, any other
     * mismatch in the same case. */
    char *note;
} oc_replay;

void oc_replay_clear(oc_replay *replay);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(oc_replay, oc_replay_clear)

typedef struct {
    oc_subject *subject; /* NULL, like the version, for a build that does not import */
    const char *version;
    char *obstacle; /* why it does not */
} oc_replayer;

/* Starts `python` once for all of `findings`, with the `settings` of their run; options that were
 * given still win, but for --python and --lanes. NULL for `python` follows --python. A build that
 * does not import is no error: it cannot run any finding. */
oc_replayer *oc_replayer_start(const char *python, const json_t *settings,
                               const GPtrArray *findings, GError **error);
void oc_replayer_free(oc_replayer *replayer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_replayer, oc_replayer_free)

/* Runs one of those findings in a fresh process, several times if it is flaky. Threads may share a
 * replayer. False where the run was stopped or, with the error set, the harness failed. */
bool oc_replayer_run(oc_replayer *replayer, const oc_finding *finding, oc_replay *replay,
                     GError **error);
/* The same on a subject that has the finding's lane and operators. */
bool oc_replay_on(const oc_subject *subject, const oc_finding *finding, oc_replay *replay,
                  GError **error);

/* The one target of the subject that shows the finding, or none. */
GArray *oc_replay_targets(const oc_subject *subject, const oc_finding *finding);
/* Why a build's operators do not take the case, or NULL. */
char *oc_replay_find_misfit(const oc_catalog *catalog, const oc_case *c);
