#include "harness/sweep/work_queue.h"

enum { BATCH_US = 20000, FIRST_BATCH = 2 };

typedef struct {
    int64_t next_index, end_index;
    double weight;
    double spent_us; /* over the weight, with the estimates of batches that are still running */
    int64_t case_us; /* as last measured, or 0 */
    guint32 tie_break;
    GSequenceIter *place; /* NULL once the source has no more cases */
} source;

struct oc_work_queue {
    GMutex lock;
    source *sources;
    int fixed_batch;
    GSequence *queue;
};

static int compare_sources(const void *left, const void *right, void *unused)
{
    (void)unused;
    const source *a = left, *b = right;
    if (a->spent_us != b->spent_us)
        return a->spent_us < b->spent_us ? -1 : 1;
    return (a->tie_break > b->tie_break) - (a->tie_break < b->tie_break);
}

oc_work_queue *oc_work_queue_new(int sources, int64_t cases_each, int64_t seed)
{
    oc_work_queue *work_queue = g_new0(oc_work_queue, 1);
    g_mutex_init(&work_queue->lock);
    work_queue->sources = g_new0(source, sources);
    work_queue->queue = g_sequence_new(NULL);
    g_autoptr(GRand) order = g_rand_new_with_seed((guint32)seed);
    for (source *s = work_queue->sources; s < work_queue->sources + sources; s++) {
        s->weight = 1;
        s->end_index = cases_each;
        s->tie_break = g_rand_int(order);
        s->place = g_sequence_insert_sorted(work_queue->queue, s, compare_sources, NULL);
    }
    return work_queue;
}

void oc_work_queue_free(oc_work_queue *work_queue)
{
    if (!work_queue)
        return;
    g_sequence_free(work_queue->queue);
    g_free(work_queue->sources);
    g_mutex_clear(&work_queue->lock);
    g_free(work_queue);
}

static void add_time(source *s, double microseconds)
{
    s->spent_us += microseconds / s->weight;
    if (s->place)
        g_sequence_sort_changed(s->place, compare_sources, NULL);
}

void oc_work_queue_limit(oc_work_queue *work_queue, int source_index, int64_t cases)
{
    work_queue->sources[source_index].end_index = cases;
    if (cases == 0)
        oc_work_queue_retire(work_queue, source_index);
}

void oc_work_queue_skip(oc_work_queue *work_queue, int source_index, int64_t first)
{
    work_queue->sources[source_index].next_index = first;
    if (first >= work_queue->sources[source_index].end_index)
        oc_work_queue_retire(work_queue, source_index);
}

void oc_work_queue_weigh(oc_work_queue *work_queue, int source_index, double weight)
{
    work_queue->sources[source_index].weight = weight;
}

void oc_work_queue_delay(oc_work_queue *work_queue, int source_index, double batches)
{
    add_time(&work_queue->sources[source_index], batches * BATCH_US);
}

void oc_work_queue_fix_batch(oc_work_queue *work_queue, int cases)
{
    work_queue->fixed_batch = cases;
}

bool oc_work_queue_take(oc_work_queue *work_queue, oc_batch *batch)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&work_queue->lock);
    if (g_sequence_is_empty(work_queue->queue))
        return false;
    source *s = g_sequence_get(g_sequence_get_begin_iter(work_queue->queue));
    int64_t count = s->case_us ? CLAMP(BATCH_US / s->case_us, 1, OC_LARGEST_BATCH) : FIRST_BATCH;
    count = MIN(work_queue->fixed_batch ? work_queue->fixed_batch : count,
                s->end_index - s->next_index);
    *batch = (oc_batch){(int)(s - work_queue->sources), s->next_index, (int)count,
                        s->case_us ? s->case_us * count : BATCH_US};
    s->next_index += count;
    if (s->next_index == s->end_index)
        g_clear_pointer(&s->place, g_sequence_remove);
    add_time(s, (double)batch->estimate_us);
    return true;
}

void oc_work_queue_charge(oc_work_queue *work_queue, const oc_batch *batch, int64_t elapsed_us,
                          double price)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&work_queue->lock);
    source *s = &work_queue->sources[batch->source];
    if (!work_queue->fixed_batch)
        s->case_us = MAX(elapsed_us / batch->count, 1);
    int64_t charged_us = work_queue->fixed_batch ? BATCH_US : elapsed_us;
    add_time(s, price * (double)charged_us - (double)batch->estimate_us);
}

void oc_work_queue_retire(oc_work_queue *work_queue, int source_index)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&work_queue->lock);
    g_clear_pointer(&work_queue->sources[source_index].place, g_sequence_remove);
}
