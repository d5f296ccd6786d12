#include "harness/sweep/agenda.h"

#include <criterion/criterion.h>

enum { OPS = 200 };

static oc_op ops[OPS];
static oc_subject subject;
static oc_sweep sweep = {.subject = &subject};

static void set_up(void)
{
    GPtrArray *listed = g_ptr_array_new();
    for (int i = 0; i < OPS; i++) {
        g_autofree char *name = g_strdup_printf("demo.f%d.default", i);
        ops[i].name = g_intern_string(name);
        g_ptr_array_add(listed, &ops[i]);
    }
    sweep.ops = listed;
    subject.rules = oc_rulebook_read((const char *[]){NULL}, NULL);
}

TestSuite(agenda, .init = set_up);

static oc_agenda *agenda_for(const char *lanes, int64_t count)
{
    g_clear_pointer(&subject.targets, g_array_unref);
    subject.targets = oc_targets_parse(lanes, NULL, NULL);
    sweep.count = count;
    return oc_agenda_new(&sweep);
}

/* The last lane of a track stands for it. */
static oc_lane lane_of(const oc_assignment *assignment)
{
    return (oc_lane)g_bit_nth_msf(assignment->leading_lanes, -1);
}

static void count_by_lane(const char *lanes, int64_t count, int64_t by_lane[OC_LANE_COUNT])
{
    g_autoptr(oc_agenda) agenda = agenda_for(lanes, count);
    int64_t by_op[OPS] = {0};
    for (oc_assignment next; oc_agenda_take(agenda, &next); oc_agenda_charge(agenda, &next, 100))
        for (int i = 0; i < next.count; i++) {
            by_op[next.batches[i].source] += next.batches[i].count;
            by_lane[lane_of(&next)] += next.batches[i].count;
        }
    for (int i = 0; i < OPS; i++)
        cr_assert_eq(by_op[i], count);
}

Test(agenda, count_is_divided_by_the_shares)
{
    int64_t given[OC_LANE_COUNT] = {0};
    count_by_lane(NULL, 100, given);
    cr_expect_eq(given[OC_LANE_DECOMP], 80 * OPS);
    cr_expect_eq(given[OC_LANE_SYMBOLIC], 10 * OPS);
    cr_expect_eq(given[OC_LANE_UNBACKED], 6 * OPS);
    cr_expect_eq(given[OC_LANE_AOT], 3 * OPS);
    cr_expect_eq(given[OC_LANE_INDUCTOR], OPS);
}

Test(agenda, a_small_count_still_reaches_the_slow_lanes_over_many_operators)
{
    int64_t given[OC_LANE_COUNT] = {0};
    count_by_lane(NULL, 7, given);
    cr_expect(given[OC_LANE_INDUCTOR] > 3 && given[OC_LANE_INDUCTOR] < 30);
}

Test(agenda, the_named_lanes_get_the_whole_count)
{
    int64_t given[OC_LANE_COUNT] = {0};
    count_by_lane("aot,inductor", 20, given);
    cr_expect(given[OC_LANE_AOT] == 15 * OPS && given[OC_LANE_INDUCTOR] == 5 * OPS);
}

static int percent_of_time(oc_lane lane)
{
    g_autoptr(oc_agenda) agenda = agenda_for(NULL, 0);
    int64_t total = 0, own = 0;
    for (oc_assignment next; total < 1000 * G_USEC_PER_SEC && oc_agenda_take(agenda, &next);) {
        int64_t cost = next.compiles ? 900000 : 50000;
        cr_assert_eq(next.count, next.compiles ? OC_CASES_PER_GRAPH : 1);
        oc_agenda_charge(agenda, &next, cost);
        total += cost;
        own += next.leading_lanes & 1U << lane ? cost : 0;
    }
    return (int)((100 * own + total / 2) / total);
}

Test(agenda, time_is_shared_whatever_a_case_costs)
{
    cr_expect_eq(percent_of_time(OC_LANE_FAKE), 40);
    cr_expect_eq(percent_of_time(OC_LANE_SYMBOLIC), 17);
    cr_expect_eq(percent_of_time(OC_LANE_INDUCTOR), 28);
}

Test(agenda, a_broken_compiler_leaves_its_time_to_the_other_lanes)
{
    subject.plan.breakdowns[OC_LANE_INDUCTOR] = "no compiler";
    cr_expect_eq(percent_of_time(OC_LANE_INDUCTOR), 0);
}
