/* What makes two runs parts of one: shards to merge, or a start and its resumption. Paths and hosts
 * do not count for shards, since those differ between the machines of a cluster. */
#pragma once

#include "harness/sweep/sweep.h"

/* Adds to a run's options its shard, a token of its own, and digests of its work, code and
 * baseline. */
void oc_identity_stamp(json_t *options, const oc_sweep *sweep, const GPtrArray *seed_cases,
                       bool is_shard);

/* The first thing that sets the runs apart, such as "--seed (1 and 2)", or NULL. */
char *oc_identity_compare(const oc_run *a, const oc_run *b);
/* The same for a resumption, which must also have the very same interpreter and code. */
char *oc_identity_compare_resumed(const oc_run *earlier, const oc_run *now);

/* Its number is 0 for a run that is no shard. */
oc_shard oc_run_shard(const oc_run *run);
bool oc_run_is_finished(const oc_run *run);
