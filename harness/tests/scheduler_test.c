#include "harness/sweep/scheduler.h"

#include <criterion/criterion.h>

enum { OPS = 200, STATIC_FLOOR = 6, FLOORS = STATIC_FLOOR + 3 + 2 };

static const char *no_tags[] = {NULL};
static oc_op ops[OPS];
static oc_subject subject;
static oc_sweep sweep = {.subject = &subject, .shard = {1, 1}};
static GArray *done;

static void set_up(void)
{
    GPtrArray *listed = g_ptr_array_new();
    for (int i = 0; i < OPS; i++) {
        g_autofree char *name = g_strdup_printf("demo.f%d.default", i);
        ops[i] = (oc_op){.name = g_intern_string(name), .tags = no_tags};
        g_ptr_array_add(listed, &ops[i]);
    }
    sweep.ops = listed;
    done = g_array_new(false, false, sizeof(oc_case_range));
    subject.rules = oc_rulebook_read((const char *[]){NULL}, NULL);
}

TestSuite(scheduler, .init = set_up);

static oc_scheduler *scheduler_for(const char *lanes, int64_t count)
{
    g_clear_pointer(&subject.targets, g_array_unref);
    subject.targets = oc_targets_parse(lanes, NULL, NULL);
    sweep.count = count;
    return oc_scheduler_new(&sweep, done);
}

enum { LANES = 32 };

#define ROW(name) (oc_lane_find(name) - oc_lanes)

static bool judges(const char *lane, const oc_assignment *assignment)
{
    return lane && oc_lane_find(lane)->tracks & 1U << assignment->track;
}

static void count_by_lane(const char *lanes, int64_t count, int64_t by_lane[LANES])
{
    g_autoptr(oc_scheduler) scheduler = scheduler_for(lanes, count);
    int64_t by_op[OPS] = {0};
    for (oc_assignment next; oc_scheduler_take(scheduler, &next);
         oc_scheduler_charge(scheduler, &next, 100))
        for (int i = 0; i < next.count; i++) {
            by_op[next.batches[i].source] += next.batches[i].count;
            for (int lane = 0; oc_lanes[lane].name; lane++)
                by_lane[lane] +=
                    oc_lanes[lane].tracks & 1U << next.track ? next.batches[i].count : 0;
        }
    for (int i = 0; i < OPS; i++)
        cr_assert_eq(by_op[i], MAX(count, FLOORS));
}

Test(scheduler, count_is_divided_by_the_shares)
{
    int64_t given[LANES] = {0};
    count_by_lane(NULL, 200, given);
    cr_expect_eq(given[ROW("decomp")], 129 * OPS);
    cr_expect_eq(given[ROW("equiv")], (20 + STATIC_FLOOR) * OPS);
    cr_expect_eq(given[ROW("grad")], (10 + STATIC_FLOOR) * OPS);
    cr_expect_eq(given[ROW("symbolic")], 20 * OPS);
    cr_expect_eq(given[ROW("unbacked")], 10 * OPS);
    cr_expect_eq(given[ROW("aot")], (6 + STATIC_FLOOR) * OPS);
    cr_expect_eq(given[ROW("inductor")], (5 + STATIC_FLOOR) * OPS);
}

Test(scheduler, the_smallest_count_gives_each_operator_its_floor_in_every_lane)
{
    int64_t given[LANES] = {0};
    count_by_lane(NULL, 1, given);
    for (int lane = 0; oc_lanes[lane].name; lane++)
        cr_expect_geq(given[lane], 2 * OPS);
    cr_expect_eq(given[ROW("inductor")], STATIC_FLOOR * OPS);
}

Test(scheduler, the_named_lanes_get_the_whole_count)
{
    int64_t given[LANES] = {0};
    count_by_lane("aot,inductor", 22, given);
    cr_expect(given[ROW("aot")] == 12 * OPS && given[ROW("inductor")] == (10 + STATIC_FLOOR) * OPS);
}

/* Each assignment of the `productive` lane brings a new finding. */
static int percent_of_time(const char *lane, const char *productive)
{
    g_autoptr(oc_scheduler) scheduler = scheduler_for(NULL, 0);
    int64_t total = 0, own = 0;
    for (oc_assignment next;
         total < 20000LL * G_USEC_PER_SEC && oc_scheduler_take(scheduler, &next);) {
        int64_t cost = next.compiles ? 900000 : 50000;
        next.results[0].new_findings = judges(productive, &next);
        oc_scheduler_charge(scheduler, &next, cost);
        total += cost;
        own += judges(lane, &next) ? cost : 0;
    }
    return (int)((100 * own + total / 2) / total);
}

Test(scheduler, time_is_shared_whatever_a_case_costs)
{
    cr_expect_eq(percent_of_time("fake", NULL), 7);
    cr_expect_eq(percent_of_time("equiv", NULL), 12);
    cr_expect_eq(percent_of_time("inductor", NULL), 59);
    cr_expect_eq(percent_of_time("export", NULL), 6);
}

Test(scheduler, a_productive_track_gains_time_and_none_is_starved)
{
    cr_expect_gt(percent_of_time("symbolic", "symbolic"), 5);
    cr_expect_geq(percent_of_time("unbacked", "symbolic"), 1);
    cr_expect_geq(percent_of_time("inductor", "symbolic"), 59);
}

Test(scheduler, an_operator_that_repeats_a_finding_yields_to_one_with_new_ones)
{
    g_autoptr(oc_scheduler) scheduler = scheduler_for("fake", 0);
    int turns[OPS] = {0};
    for (int i = 0; i < 40 * OPS; i++) {
        oc_assignment next;
        cr_assert(oc_scheduler_take(scheduler, &next));
        int op = next.batches[0].source;
        turns[op]++;
        next.results[0] = (oc_batch_result){2, .barren = op == 0 ? 2 : 0, .new_findings = op == 1};
        oc_scheduler_charge(scheduler, &next, 20000);
    }
    cr_expect(turns[0] > 0 && turns[0] < turns[2] / 3);
    cr_expect_gt(turns[1], turns[2] * 3);
}

Test(scheduler, confirmations_cost_an_operator_no_turns)
{
    g_autoptr(oc_scheduler) scheduler = scheduler_for("fake", 0);
    int turns[OPS] = {0};
    for (int i = 0; i < 10 * OPS; i++) {
        oc_assignment next;
        cr_assert(oc_scheduler_take(scheduler, &next));
        int op = next.batches[0].source;
        turns[op]++;
        next.results[0] = (oc_batch_result){8, .confirming_us = op == 0 ? 900000 : 0};
        oc_scheduler_charge(scheduler, &next, 20000 + next.results[0].confirming_us);
    }
    cr_expect_eq(turns[0], 10);
}

Test(scheduler, graphs_grow_to_the_largest_batch)
{
    g_autoptr(oc_scheduler) scheduler = scheduler_for("aot", 0);
    oc_assignment next;
    cr_expect(oc_scheduler_take(scheduler, &next) && next.count == OC_CASES_PER_GRAPH);
    int largest = 0;
    for (int i = 0; i < 20 && oc_scheduler_take(scheduler, &next); i++)
        largest = MAX(largest, next.count);
    cr_expect_eq(largest, OC_LARGEST_BATCH);
}

Test(scheduler, first_turns_get_most_of_the_time_until_every_operator_has_had_one)
{
    g_autoptr(oc_scheduler) scheduler = scheduler_for(NULL, 0);
    int first_turns = 0, others = 0;
    for (oc_assignment next; first_turns < OPS && oc_scheduler_take(scheduler, &next);) {
        *(next.track == 0 ? &first_turns : &others) += 1;
        cr_assert(next.track > 0 || next.batches[0].first == 0);
        oc_scheduler_charge(scheduler, &next, 20000);
    }
    cr_expect(others > 0 && others < OPS);
}

/* Adds a line for each graph, and for each case that is not compiled. */
static void list_work(GHashTable *work)
{
    g_autoptr(oc_scheduler) scheduler = scheduler_for("fake,aot,inductor", 300);
    for (oc_assignment next; oc_scheduler_take(scheduler, &next);
         oc_scheduler_charge(scheduler, &next, 100)) {
        const oc_batch *batch = next.batches;
        int together = next.compiles ? batch->count : 1;
        for (int i = 0; i < batch->count; i += together) {
            int64_t index =
                oc_scheduler_index(scheduler, next.track, batch->source, batch->first + i);
            cr_assert(g_hash_table_add(work, g_strdup_printf("%d %d %d+%d", next.track,
                                                             batch->source, (int)index, together)));
        }
    }
}

Test(scheduler, shards_share_out_the_cases_and_graphs_of_the_whole_run)
{
    g_autoptr(GHashTable) whole = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) parts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    list_work(whole);
    for (sweep.shard = (oc_shard){1, 4}; sweep.shard.number <= 4; sweep.shard.number++)
        list_work(parts);
    cr_expect_eq(g_hash_table_size(parts), g_hash_table_size(whole));
    g_autoptr(GList) lines = g_hash_table_get_keys(whole);
    for (const GList *line = lines; line; line = line->next)
        cr_assert(g_hash_table_contains(parts, line->data));
}

Test(scheduler, a_resumed_run_goes_back_to_the_start_of_a_graph)
{
    g_ptr_array_set_size((GPtrArray *)sweep.ops, 1);
    oc_assignment next;
    g_autoptr(oc_scheduler) fresh = scheduler_for("aot", 26);
    cr_assert(oc_scheduler_take(fresh, &next));
    g_array_append_vals(done, &(oc_case_range){next.track, ops[0].name, 0, 11}, 1);
    g_autoptr(oc_scheduler) resumed = scheduler_for("aot", 26);
    cr_assert(oc_scheduler_take(resumed, &next));
    cr_expect(next.batches[0].first == 8 && next.batches[0].count == 8);
}
