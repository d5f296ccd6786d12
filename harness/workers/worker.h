/* Runs requests in a forked process for each device, or plays eager back from a recording. One
 * thread uses a worker. It keeps what it prefetched until it is told to forget, and the rest until
 * the next trial. */
#pragma once

#include "harness/workers/process.h"
#include "oracles/judges/trial.h"

typedef struct oc_worker oc_worker;

/* The process is forked at the first request. `patience` multiplies the timeout. */
oc_worker *oc_worker_new(oc_template *template, double patience);
/* For a verdict that must stand alone: it has more patience, and takes no kernel from the cache. */
oc_worker *oc_worker_new_independent(oc_template *template);
/* The same for control cases: eager runs even where there is a recording, and a short --timeout
 * does not count. */
oc_worker *oc_worker_new_control(oc_template *template);
void oc_worker_free(oc_worker *worker);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_worker, oc_worker_free)

/* Before the first request. */
void oc_worker_report_to(oc_worker *worker, oc_listener *listener);
oc_template *oc_worker_template(const oc_worker *worker);
/* False, with the error set, once the harness or its surroundings have failed under this worker. */
bool oc_worker_is_sound(const oc_worker *worker, GError **error);
oc_observer *oc_worker_observer(oc_worker *worker);
/* Runs, in batches, what the trials of these cases are sure to ask for. Compiled cases share a
 * graph. */
void oc_worker_prefetch(oc_worker *worker, const oc_plan *plan, const oc_case *const *cases,
                        int count);
/* NULL with no error set where the run was stopped. */
oc_verdict *oc_worker_judge(oc_worker *worker, const oc_plan *plan, const oc_case *c,
                            GError **error);
void oc_worker_forget(oc_worker *worker);
/* Frees what the last trial observed beyond the prefetched requests. The next trial does so too. */
void oc_worker_forget_follow_ups(oc_worker *worker);
