/* Steers a timed sweep by the lines of PyTorch that its cases reach: on from those that reached new
 * ones, or towards those that a patch changes. It picks cases and judges none. Threads may share
 * it. */
#pragma once

#include "cases/generate/generator.h"
#include "harness/run/subject.h"
#include "harness/workers/worker.h"
#include "reports/store/store.h"

#include <stdio.h>

typedef struct oc_feedback oc_feedback;

typedef struct {
    const char *corpus, *changed; /* the options; one may be NULL */
    const oc_subject *subject;
    const GPtrArray *ops, *baseline; /* a case must call one of these, and none that is skipped */
    int64_t seed;
    int jobs;
} oc_feedback_spec;

oc_feedback *oc_feedback_open(oc_feedback_spec spec, GError **error);
void oc_feedback_free(oc_feedback *feedback);

/* What the workers of one thread report to. */
typedef struct {
    oc_listener listener;
    oc_feedback *feedback;
    int track; /* of the cases that are running, or -1 for reduction and triage */
    /* Since the owner cleared these, a changed line was reached, or a new one. */
    bool has_hit, has_news;
} oc_feedback_listener;

oc_feedback_listener oc_feedback_listen(oc_feedback *feedback);

typedef struct {
    GPtrArray *cases;    /* oc_case pointers */
    GPtrArray *replayed; /* the entries of the corpus among them */
    bool is_alone;       /* they take the place of the scheduler's cases */
} oc_feedback_batch;

void oc_feedback_batch_clear(oc_feedback_batch *batch);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(oc_feedback_batch, oc_feedback_batch_clear)

/* What to run in a turn of the track in which the scheduler has `count` cases; often nothing.
 * New cases get the turn's `flags`. */
oc_feedback_batch oc_feedback_draw(oc_feedback *feedback, const oc_generator *generator,
                                   oc_track track, const char *flags, int count);
/* The batch has run to its end. */
void oc_feedback_settle(oc_feedback *feedback, const oc_feedback_batch *batch);
/* Trims one new case of the corpus, if that is due. The second worker is the one that compiles. */
void oc_feedback_trim(oc_feedback *feedback, oc_worker *const workers[2]);
/* By how much the time of a turn is multiplied before it is charged to its track. */
int oc_feedback_price(oc_feedback *feedback, const oc_feedback_listener *listener);

/* The operator that the case counts for; NULL for a case that this sweep must not run. */
const oc_op *oc_feedback_op_of(const oc_feedback *feedback, const oc_case *c);

bool oc_feedback_save_corpus(oc_feedback *feedback, GError **error);
/* Takes seconds. */
bool oc_feedback_save_reach(oc_feedback *feedback, oc_store *store, int64_t run, GError **error);
/* Adds to the summary of a run. Fails where no case reached the patch. */
bool oc_feedback_conclude(const oc_feedback *feedback, FILE *out, GError **error);
