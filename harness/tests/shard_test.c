#include "harness/sweep/checkpoint.h"
#include "harness/sweep/shard.h"

#include <criterion/criterion.h>

static void expect_partition(int shards, int block, int64_t turn, int64_t cases)
{
    g_autofree int *owners = g_new0(int, cases + 1);
    for (int number = 1; number <= shards; number++) {
        oc_deal deal = {{number, shards}, turn, block};
        for (int64_t place = 0; place < oc_deal_count(deal, cases); place++) {
            int64_t index = oc_deal_index(deal, place);
            cr_assert(index < cases && !owners[index] && index % block == place % block);
            owners[index] = number;
        }
    }
    for (int64_t index = 0; index < cases; index++)
        cr_assert(owners[index] && owners[index] == owners[index - index % block]);
}

Test(shard, every_case_goes_to_one_shard_and_blocks_stay_whole)
{
    for (int shards = 1; shards <= 5; shards++)
        for (int64_t cases = 0; cases < 90; cases++) {
            expect_partition(shards, 1, cases % 7, cases);
            expect_partition(shards, 8, cases % 7, cases);
        }
}

Test(shard, short_sequences_spread_over_the_shards)
{
    int64_t cases = 0;
    for (int turn = 0; turn < 40; turn++)
        cases += oc_deal_count((oc_deal){{3, 4}, turn, 8}, 1);
    cr_expect_eq(cases, 10);
}

Test(shard, only_one_to_n_of_n_is_read)
{
    oc_shard shard;
    cr_assert(oc_shard_parse("2/4", &shard, NULL));
    cr_expect(shard.number == 2 && shard.count == 4);
    const char *const bad[] = {"", "2", "0/4", "5/4", "1/0", "-1/4", "1/4/2", "/4", "1/4x"};
    for (size_t i = 0; i < G_N_ELEMENTS(bad); i++)
        cr_expect_not(oc_shard_parse(bad[i], &shard, NULL), "%s", bad[i]);
}

Test(checkpoint, knows_cases_that_ended_out_of_order)
{
    const oc_case_range ended[] = {
        {0, "a", 2, 4}, {1, "a", 4, 5}, {0, "a", 6, 7}, {0, "a", 0, 2}, {0, "b", 7, 8}};
    g_autoptr(GArray) done = g_array_new(false, false, sizeof(oc_case_range));
    g_array_append_vals(done, ended, G_N_ELEMENTS(ended));
    oc_checkpoint_tidy(done);
    for (int64_t i = 0; i < 9; i++)
        cr_expect_eq(oc_checkpoint_has(done, &(oc_case_range){0, "a", i, i + 1}), i < 4 || i == 6);
    cr_expect_eq(oc_checkpoint_lead(done, 0, "a"), 4);
    cr_expect_eq(oc_checkpoint_lead(done, 1, "a"), 0);
}
