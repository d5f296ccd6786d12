#include "harness/sweep/schedule.h"

enum { BATCH_US = 20000, FIRST_BATCH = 2 };

typedef struct {
    int64_t next_index, end_index;
    double weight;
    double spent_us; /* over the weight, with the estimates of batches that are still running */
    int64_t case_us; /* as last measured, or 0 */
    guint32 tie_break;
    GSequenceIter *place; /* NULL once the source has no more cases */
} source;

struct oc_schedule {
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

oc_schedule *oc_schedule_new(int sources, int64_t cases_each, int64_t seed)
{
    oc_schedule *schedule = g_new0(oc_schedule, 1);
    g_mutex_init(&schedule->lock);
    schedule->sources = g_new0(source, sources);
    schedule->queue = g_sequence_new(NULL);
    g_autoptr(GRand) order = g_rand_new_with_seed((guint32)seed);
    for (source *s = schedule->sources; s < schedule->sources + sources; s++) {
        s->weight = 1;
        s->end_index = cases_each;
        s->tie_break = g_rand_int(order);
        s->place = g_sequence_insert_sorted(schedule->queue, s, compare_sources, NULL);
    }
    return schedule;
}

void oc_schedule_free(oc_schedule *schedule)
{
    if (!schedule)
        return;
    g_sequence_free(schedule->queue);
    g_free(schedule->sources);
    g_mutex_clear(&schedule->lock);
    g_free(schedule);
}

static void add_time(source *s, double microseconds)
{
    s->spent_us += microseconds / s->weight;
    if (s->place)
        g_sequence_sort_changed(s->place, compare_sources, NULL);
}

void oc_schedule_limit(oc_schedule *schedule, int source_index, int64_t cases)
{
    schedule->sources[source_index].end_index = cases;
    if (cases == 0)
        oc_schedule_retire(schedule, source_index);
}

void oc_schedule_skip(oc_schedule *schedule, int source_index, int64_t first)
{
    schedule->sources[source_index].next_index = first;
    if (first >= schedule->sources[source_index].end_index)
        oc_schedule_retire(schedule, source_index);
}

void oc_schedule_weigh(oc_schedule *schedule, int source_index, double weight)
{
    schedule->sources[source_index].weight = weight;
}

void oc_schedule_delay(oc_schedule *schedule, int source_index, double batches)
{
    add_time(&schedule->sources[source_index], batches * BATCH_US);
}

void oc_schedule_fix_batch(oc_schedule *schedule, int cases)
{
    schedule->fixed_batch = cases;
}

bool oc_schedule_take(oc_schedule *schedule, oc_batch *batch)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&schedule->lock);
    if (g_sequence_is_empty(schedule->queue))
        return false;
    source *s = g_sequence_get(g_sequence_get_begin_iter(schedule->queue));
    int64_t count = s->case_us ? CLAMP(BATCH_US / s->case_us, 1, OC_LARGEST_BATCH) : FIRST_BATCH;
    count =
        MIN(schedule->fixed_batch ? schedule->fixed_batch : count, s->end_index - s->next_index);
    *batch = (oc_batch){(int)(s - schedule->sources), s->next_index, (int)count,
                        s->case_us ? s->case_us * count : BATCH_US};
    s->next_index += count;
    if (s->next_index == s->end_index)
        g_clear_pointer(&s->place, g_sequence_remove);
    add_time(s, (double)batch->estimate_us);
    return true;
}

void oc_schedule_charge(oc_schedule *schedule, const oc_batch *batch, int64_t elapsed_us,
                        double price)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&schedule->lock);
    source *s = &schedule->sources[batch->source];
    if (!schedule->fixed_batch)
        s->case_us = MAX(elapsed_us / batch->count, 1);
    int64_t charged_us = schedule->fixed_batch ? BATCH_US : elapsed_us;
    add_time(s, price * (double)charged_us - (double)batch->estimate_us);
}

void oc_schedule_retire(oc_schedule *schedule, int source_index)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&schedule->lock);
    g_clear_pointer(&schedule->sources[source_index].place, g_sequence_remove);
}
