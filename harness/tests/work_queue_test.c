/* The times here are made up and charged by hand; no clock is read. */
#include "harness/sweep/work_queue.h"

#include <criterion/criterion.h>

enum { SOURCES = 4 };

static const int64_t case_us[SOURCES] = {10, 1000, 30000, 400000};

Test(work_queue, time_is_spread_evenly_whatever_a_case_costs)
{
    g_autoptr(oc_work_queue) work_queue = oc_work_queue_new(SOURCES, INT64_MAX, 0);
    int64_t spent_us[SOURCES] = {0};
    for (int64_t total_us = 0; total_us < SOURCES * 10000000LL;) {
        oc_batch batch;
        cr_assert(oc_work_queue_take(work_queue, &batch));
        int64_t elapsed_us = batch.count * case_us[batch.source];
        oc_work_queue_charge(work_queue, &batch, elapsed_us, 1);
        spent_us[batch.source] += elapsed_us;
        total_us += elapsed_us;
    }
    for (int i = 1; i < SOURCES; i++)
        cr_expect_leq(ABS(spent_us[i] - spent_us[0]), case_us[SOURCES - 1], "source %d", i);
}

Test(work_queue, every_index_is_handed_out_once)
{
    g_autoptr(oc_work_queue) work_queue = oc_work_queue_new(SOURCES, 101, 3);
    int64_t next[SOURCES] = {0};
    for (oc_batch batch; oc_work_queue_take(work_queue, &batch);) {
        cr_assert_eq(batch.first, next[batch.source]);
        cr_assert(batch.count >= 1 && batch.count <= OC_LARGEST_BATCH);
        next[batch.source] += batch.count;
        oc_work_queue_charge(work_queue, &batch, batch.count * case_us[batch.source], 1);
    }
    for (int i = 0; i < SOURCES; i++)
        cr_expect_eq(next[i], 101);
}

Test(work_queue, workers_that_start_together_get_different_sources)
{
    g_autoptr(oc_work_queue) work_queue = oc_work_queue_new(SOURCES, INT64_MAX, 0);
    bool taken[SOURCES] = {false};
    for (int i = 0; i < SOURCES; i++) {
        oc_batch batch;
        cr_assert(oc_work_queue_take(work_queue, &batch));
        cr_expect_not(taken[batch.source]);
        taken[batch.source] = true;
    }
}

Test(work_queue, a_retired_source_yields_nothing_more)
{
    g_autoptr(oc_work_queue) work_queue = oc_work_queue_new(1, INT64_MAX, 0);
    oc_batch batch;
    cr_assert(oc_work_queue_take(work_queue, &batch));
    oc_work_queue_retire(work_queue, 0);
    oc_work_queue_retire(work_queue, 0);
    oc_work_queue_charge(work_queue, &batch, 0, 1);
    cr_expect_not(oc_work_queue_take(work_queue, &batch));
}

Test(work_queue, turns_follow_the_weight_and_fall_with_the_price)
{
    static const double weights[] = {1, 4, 4}, prices[] = {1, 1, 2};
    g_autoptr(oc_work_queue) work_queue = oc_work_queue_new(3, INT64_MAX, 0);
    oc_work_queue_fix_batch(work_queue, 1);
    for (int i = 0; i < 3; i++)
        oc_work_queue_weigh(work_queue, i, weights[i]);
    int turns[3] = {0};
    for (int i = 0; i < 700; i++) {
        oc_batch batch;
        cr_assert(oc_work_queue_take(work_queue, &batch));
        turns[batch.source]++;
        oc_work_queue_charge(work_queue, &batch, case_us[batch.source], prices[batch.source]);
    }
    cr_expect(turns[0] == 100 && turns[1] == 400 && turns[2] == 200);
}
