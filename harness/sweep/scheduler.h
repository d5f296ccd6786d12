/* Shares a sweep among tracks, and each track among operators. A track is one flavour of case with
 * the lanes that it is made for. Threads may share a scheduler. */
#pragma once

#include "cases/generate/generator.h"
#include "harness/sweep/steering.h"
#include "harness/sweep/sweep.h"
#include "harness/sweep/work_queue.h"

typedef struct oc_scheduler oc_scheduler;

enum { OC_CASES_PER_GRAPH = 8 };

typedef struct {
    int track;
    oc_flavour flavour;
    bool compiles, is_floor, builds_kernels;
    const char *flags; /* optional: for its cases */
    int count;
    oc_batch batches[OC_LARGEST_BATCH];        /* at most OC_LARGEST_BATCH cases in all */
    oc_batch_result results[OC_LARGEST_BATCH]; /* of each batch, once it has run */
} oc_assignment;

/* Hands out the places of the sweep's shard, from about where the checkpoint `done` ends. */
oc_scheduler *oc_scheduler_new(const oc_sweep *sweep, const GArray *done);
void oc_scheduler_free(oc_scheduler *scheduler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_scheduler, oc_scheduler_free)

/* The cases of the shard, or 0 where there is no end to them. */
int64_t oc_scheduler_total(const oc_scheduler *scheduler);
/* The index of the case at a batch's place. */
int64_t oc_scheduler_index(const oc_scheduler *scheduler, int track, int source, int64_t place);

/* False once all work is handed out. */
bool oc_scheduler_take(oc_scheduler *scheduler, oc_assignment *assignment);
void oc_scheduler_charge(oc_scheduler *scheduler, const oc_assignment *assignment,
                         int64_t elapsed_us);
void oc_scheduler_retire(oc_scheduler *scheduler, int source);
