/* The findings of a sweep that wait to be reduced and then triaged, and the shares of its time that
 * this may take. Threads may share a backlog. */
#pragma once

#include "harness/replay/reduce.h"

typedef struct oc_backlog oc_backlog;

/* --no-reduce and --no-triage. */
extern const GOptionEntry oc_backlog_options[], oc_no_triage_option[];
bool oc_backlog_reduces(void);
bool oc_backlog_triages(void);

/* Without a time limit, effort alone bounds the work on each finding, and all wait for the end. */
oc_backlog *oc_backlog_new(const oc_subject *subject, double time_limit_s, int jobs);
void oc_backlog_free(oc_backlog *backlog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_backlog, oc_backlog_free)

/* Keeps a copy of the best sample of each finding that is steady and not out of contract. */
void oc_backlog_add(oc_backlog *backlog, const GPtrArray *findings);

/* The workers of one thread. */
enum { OC_WORKER_FOR_LANES, OC_WORKER_FOR_COMPILING, OC_WORKER_FOR_TRIAGE, OC_WORKER_COUNT };

/* Takes one finding a step further, if one waits and its turn has come. Returns whether it tried,
 * and then sets `*advanced` to the finding, or to NULL where nothing came of it. */
bool oc_backlog_work(oc_backlog *backlog, oc_worker *workers[OC_WORKER_COUNT], bool is_sweep_done,
                     oc_finding **advanced, GError **error);
