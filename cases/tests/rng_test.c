#include "cases/base/rng.h"

#include <criterion/criterion.h>

static int64_t first_roll(int64_t seed, const char *op, int64_t index)
{
    oc_rng rng = oc_rng_for(seed, op, index);
    return oc_rng_between(&rng, INT64_MIN, INT64_MAX);
}

Test(rng, rolls_depend_on_seed_operator_and_index_alone)
{
    int64_t roll = first_roll(1, "a.f", 2);
    cr_expect_neq(first_roll(2, "a.f", 2), roll);
    cr_expect_neq(first_roll(1, "a.g", 2), roll);
    cr_expect_neq(first_roll(1, "a.f", 3), roll);
    cr_expect_eq(first_roll(1, "a.f", 2), roll);
}

Test(rng, a_range_includes_both_ends)
{
    oc_rng rng = oc_rng_for(0, "a.f", 0);
    int seen = 0;
    for (int i = 0; i < 200; i++) {
        int64_t roll = oc_rng_between(&rng, -2, 2);
        cr_assert(roll >= -2 && roll <= 2);
        seen |= 1 << (roll + 2);
    }
    cr_expect_eq(seen, 0x1f);
}

static int count_pairs(int a, int a_levels, int b, int b_levels)
{
    bool seen[OC_FEATURE_LEVELS][OC_FEATURE_LEVELS] = {{false}};
    int count = 0;
    for (int index = 0; index < OC_SYSTEMATIC_CASES; index++) {
        oc_rng rng = oc_rng_for(a, "a.f", index);
        int row = oc_rng_feature(&rng, a, a_levels), column = oc_rng_feature(&rng, b, b_levels);
        count += !seen[row][column];
        seen[row][column] = true;
    }
    return count;
}

Test(rng, the_first_cases_cover_every_pair_of_levels_of_any_two_features)
{
    for (int a = 0; a < 64; a++)
        for (int b = 0; b < a; b++) {
            cr_assert_eq(count_pairs(a, 7, b, 7), 49, "features %d and %d", a, b);
            cr_assert_eq(count_pairs(a, 2, b, 5), 10, "features %d and %d", a, b);
        }
}

Test(rng, a_feature_with_many_levels_stays_in_range)
{
    for (int levels = 1; levels < 30; levels++)
        for (int index = 0; index < 2 * OC_SYSTEMATIC_CASES; index++) {
            oc_rng rng = oc_rng_for(0, "a.f", index);
            int level = oc_rng_feature(&rng, 3, levels);
            cr_assert(level >= 0 && level < levels);
        }
}
