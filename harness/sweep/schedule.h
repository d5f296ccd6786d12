/* Hands out the work of a sweep in batches. Threads may share it.
 *
 * Work is a set of sources, each a numbered sequence of cases. The source that has had the least
 * time goes next, which is what spreads --time fairly. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct oc_schedule oc_schedule;

enum { OC_LARGEST_BATCH = 16 };

typedef struct {
    int source;
    int64_t first; /* the index of the first case */
    int count;
    int64_t estimate_us;
} oc_batch;

/* Each source yields `cases_each` cases. `seed` orders the sources that have had equal time. */
oc_schedule *oc_schedule_new(int sources, int64_t cases_each, int64_t seed);
void oc_schedule_free(oc_schedule *schedule);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_schedule, oc_schedule_free)

/* These four are for before the first batch is taken. */
void oc_schedule_limit(oc_schedule *schedule, int source, int64_t cases);
/* Hands out nothing below `first`. Comes after oc_schedule_limit. */
void oc_schedule_skip(oc_schedule *schedule, int source, int64_t first);
/* Puts the source behind those with a lower rank in the first round. */
void oc_schedule_delay(oc_schedule *schedule, int source, int rank);
/* Batches are otherwise sized by how long cases take. */
void oc_schedule_fix_batch(oc_schedule *schedule, int cases);

/* False once all work is handed out. */
bool oc_schedule_take(oc_schedule *schedule, oc_batch *batch);
void oc_schedule_charge(oc_schedule *schedule, const oc_batch *batch, int64_t elapsed_us);
/* Hands out no more of this source. */
void oc_schedule_retire(oc_schedule *schedule, int source);
