/* Gathers the shards of one run from databases, and writes them as a whole run. */
#pragma once

#include "reports/store/store_baseline.h"

typedef struct {
    oc_run *merged;              /* as it will be written, which the caller may amend */
    struct oc_shard_part *parts; /* by number, from 0; a missing one has no snapshot */
    int count;
    const struct oc_shard_part *first; /* to be read */
} oc_shards;

/* Reads from each database its latest shard, and the other shards of that run which it holds.
 * Shards of different runs, and two attempts at one shard, are input errors. */
oc_shards *oc_shards_read(char **paths, GError **error);
void oc_shards_free(oc_shards *shards);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_shards, oc_shards_free)

/* Names the shards that are missing or unfinished, or returns NULL. */
char *oc_shards_name_gaps(const oc_shards *shards);

/* In one transaction, and in place of an earlier merge of these shards or of some of them. NULL for
 * `baseline` keeps that of the shards. */
bool oc_shards_write(oc_shards *shards, const GPtrArray *baseline, oc_store *store, GError **error);
