/* What makes two runs parts of one: shards to merge, or a start and its resumption. Paths and hosts
 * do not count, since those differ between the machines of a cluster. */
#pragma once

#include "harness/sweep/sweep.h"

/* Adds to a run's options its shard, a token of its own, and digests of its work and baseline. */
void oc_identity_stamp(json_t *options, const oc_sweep *sweep, const GPtrArray *seed_cases,
                       bool is_shard);

/* The first thing that sets the runs apart, such as "--seed (1 and 2)", or NULL. */
char *oc_identity_compare(const oc_run *a, const oc_run *b);

/* Its number is 0 for a run that is no shard. */
oc_shard oc_run_shard(const oc_run *run);
bool oc_run_is_finished(const oc_run *run);
