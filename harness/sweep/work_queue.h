/* Hands out the work of a sweep in batches. Threads may share it.
 *
 * Work is a set of sources, each a numbered sequence of cases. The source that has had the least
 * time for its weight goes next, which is what spreads --time. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct oc_work_queue oc_work_queue;

enum { OC_LARGEST_BATCH = 32 };

typedef struct {
    int source;
    int64_t first; /* the index of the first case */
    int count;
    int64_t estimate_us;
} oc_batch;

/* Each source yields `cases_each` cases. `seed` orders the sources that have had equal time. */
oc_work_queue *oc_work_queue_new(int sources, int64_t cases_each, int64_t seed);
void oc_work_queue_free(oc_work_queue *work_queue);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(oc_work_queue, oc_work_queue_free)

/* These five are for before the first batch is taken. */
void oc_work_queue_limit(oc_work_queue *work_queue, int source, int64_t cases);
/* Hands out nothing below `first`. Comes after oc_work_queue_limit. */
void oc_work_queue_skip(oc_work_queue *work_queue, int source, int64_t first);
/* Gives the source `weight` times the time of others. */
void oc_work_queue_weigh(oc_work_queue *work_queue, int source, double weight);
/* Counts so many batches as had already. Comes after oc_work_queue_weigh. */
void oc_work_queue_delay(oc_work_queue *work_queue, int source, double batches);
/* Batches are otherwise sized by how long cases take. Fixed ones are all charged alike, since the
 * time of a shared graph belongs to no one source. */
void oc_work_queue_fix_batch(oc_work_queue *work_queue, int cases);

/* False once all work is handed out. */
bool oc_work_queue_take(oc_work_queue *work_queue, oc_batch *batch);
/* `price` multiplies the time that is charged. */
void oc_work_queue_charge(oc_work_queue *work_queue, const oc_batch *batch, int64_t elapsed_us,
                          double price);
/* Hands out no more of this source. */
void oc_work_queue_retire(oc_work_queue *work_queue, int source);
