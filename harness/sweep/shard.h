/* One of N parts of a run. Each sequence of cases is dealt out to the shards in turn, a block at a
 * time; a case's place is its position among those that its shard gets. */
#pragma once

#include "cases/base/error.h"

#include <stdint.h>

enum { OC_MOST_SHARDS = 10000 };

typedef struct {
    int number, count; /* from 1; a whole run is 1 of 1 */
} oc_shard;

/* Reads "I/N". */
bool oc_shard_parse(const char *text, oc_shard *shard, GError **error);

/* Sequences with different `turn`s start with different shards, so that short ones spread too. */
typedef struct {
    oc_shard shard;
    int64_t turn;
    int block;
} oc_deal;

/* How many of the first `cases` of the sequence go to the shard. */
int64_t oc_deal_count(oc_deal deal, int64_t cases);
/* The index in the sequence of the shard's case at `place`. */
int64_t oc_deal_index(oc_deal deal, int64_t place);
