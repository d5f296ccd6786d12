/* The findings of a sweep that wait to be reduced, and the share of its time that this may take.
 * Threads may share a backlog. */
#pragma once

#include "harness/replay/reduce.h"

typedef struct oc_backlog oc_backlog;

/* --no-reduce. */
extern const GOptionEntry oc_backlog_options[];
bool oc_backlog_is_off(void);

/* Without a time limit, effort alone bounds each reduction, and they all wait for the end. */
oc_backlog *oc_backlog_new(const oc_subject *subject, double time_limit_s, int jobs);
void oc_backlog_free(oc_backlog *backlog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_backlog, oc_backlog_free)

/* Keeps a copy of the best sample of each finding that is steady and not out of contract. */
void oc_backlog_add(oc_backlog *backlog, const GPtrArray *findings);

/* Reduces the cheapest finding, if one waits and its turn has come. `workers` are for the lanes
 * that do not compile and for those that do. Returns whether it tried one, and then sets
 * `*reduced` as oc_reduce returns it. */
bool oc_backlog_work(oc_backlog *backlog, oc_worker *const workers[2], bool is_sweep_done,
                     oc_finding **reduced, GError **error);
