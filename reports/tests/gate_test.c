/* The cells `failing` and `compared`, and how a run is held to them. */
#include "reports/baseline/baseline_file.h"
#include "reports/baseline/coverage.h"
#include "reports/baseline/failures.h"
#include "reports/baseline/standing.h"
#include "reports/tests/fixture.h"

#include <string.h>

TestSuite(gate, .init = enter_scratch_folder, .fini = leave_scratch_folder);

static GPtrArray *read_text(const char *text, GError **error)
{
    cr_assert(g_file_set_contents("b.csv", text, -1, NULL));
    return oc_baseline_read("b.csv", error);
}

static oc_failure_standing match(oc_kind kind, const char *before, const char *now)
{
    g_autoptr(GPtrArray) failures = oc_finding_list_new();
    oc_finding *failure = make_finding("a.b", kind, "v", "a.b(f32[2])");
    g_ptr_array_add(failures, failure);
    replace_text(&failure->observed, before);
    g_autofree char *cell = oc_failures_print(failures, "");
    g_autofree char *text = g_strdup_printf(
        "id,op,variants,samples,failing\n%s,a.b,v,v a.b(f32[2]),%s\n", failure->id, cell);
    g_autoptr(GPtrArray) rows = read_text(text, NULL);
    replace_text(&failure->observed, now);
    return oc_failure_match(rows->pdata[0], failure);
}

Test(gate, rounding_and_the_numbers_of_a_message_are_no_change)
{
    cr_expect_eq(match(OC_KIND_VALUE, "1.2345 at [1]", "1.2346 at [1]"), OC_FAILURE_KNOWN);
    cr_expect_eq(match(OC_KIND_VALUE, "1e-07 at [1]", "-3.1e-08 at [1]"), OC_FAILURE_KNOWN);
    cr_expect_eq(match(OC_KIND_VALUE, "1.2345 at [1]", "2.469 at [1]"), OC_FAILURE_CHANGED);
    cr_expect_eq(match(OC_KIND_VALUE, "1.2345 at [1]", "1.2345 at [0]"), OC_FAILURE_CHANGED);
    cr_expect_eq(match(OC_KIND_STRIDE, "strides [100,1]", "strides [101,1]"), OC_FAILURE_CHANGED);
    cr_expect_eq(match(OC_KIND_REJECTS, "E: line 12", "E: line 13"), OC_FAILURE_KNOWN);
    cr_expect_eq(match(OC_KIND_REJECTS, "E: too long", "E: bad dim"), OC_FAILURE_CHANGED);
}

/* The run is of a.*, and has compared a.b in `fake`. */
static oc_standings *judge(const char *baseline, oc_lane_counts now, oc_finding *sample)
{
    g_autoptr(oc_store) store = oc_store_open("t.db", OC_STORE_CREATE, NULL);
    int64_t id = start_run(store);
    now.op = "a.b", now.lane = "fake", now.device = "cpu";
    cr_assert(oc_store_add_lane_counts(store, id, &now, NULL) &&
              oc_store_add_counts(store, id, &(oc_op_counts){"a.b"}, NULL) &&
              oc_store_finish_run(store, id, "finished", NULL));
    if (sample)
        add_sample(store, id, sample);
    g_autoptr(oc_run) run = oc_store_run(store, id, NULL);
    json_object_set_new(run->options, "ops", json_string("a.*"));
    g_autoptr(GPtrArray) op_counts = g_ptr_array_new();
    g_autofree char *text = g_strconcat("id,op,mark,compared\n", baseline, NULL);
    return oc_standings_load(store, run, op_counts, read_text(text, NULL), false, NULL);
}

static bool fails(const char *baseline, oc_lane_counts now)
{
    g_autoptr(oc_standings) standings = judge(baseline, now, NULL);
    return oc_standings_fail(standings, OC_EVERY_IMPACT);
}

Test(gate, with_the_same_cases_one_comparison_less_fails_unless_a_timeout_took_it)
{
    const char *row = ",,,a.b fake 80/88 #00000a\n";
    cr_expect_not(fails(row, (oc_lane_counts){.tried = 88, .compared = 80, .digest = 10}));
    cr_expect(fails(row, (oc_lane_counts){.tried = 88, .compared = 79, .digest = 10}));
    cr_expect_not(
        fails(row, (oc_lane_counts){.tried = 88, .compared = 78, .cut_short = 2, .digest = 10}));
}

Test(gate, with_other_cases_only_a_total_loss_beyond_chance_fails)
{
    const char *row = ",,,a.b fake 80/88 #00000a\n";
    cr_expect_not(fails(row, (oc_lane_counts){.tried = 88, .compared = 30}));
    cr_expect_not(fails(row, (oc_lane_counts){.tried = 4}));
    cr_expect(fails(row, (oc_lane_counts){.tried = 88}));
    cr_expect_not(fails(",,,a.b fake 2/88 #00000a\n", (oc_lane_counts){.tried = 88}));
    cr_expect_not(fails(",a.*,flaky\n,,,a.b fake 80/88 #00000a\n", (oc_lane_counts){.tried = 88}));
}

Test(gate, an_operator_that_is_gone_fails_only_if_the_run_asked_for_it)
{
    cr_expect(fails(",,,a.gone fake 8/8 #00000a\n", (oc_lane_counts){0}));
    cr_expect_not(fails(",,,other.op fake 8/8 #00000a\n", (oc_lane_counts){0}));
}

Test(gate, an_unlisted_death_fails_unless_it_is_flaky)
{
    for (oc_status status = 0; status < OC_STATUS_COUNT; status++) {
        oc_finding *hang = make_finding("a.b", OC_KIND_HANG, "v", "a.b(f32[2])");
        hang->status = status;
        g_autoptr(oc_standings) standings = judge("", (oc_lane_counts){0}, hang);
        cr_expect_eq(oc_standings_fail(standings, OC_EVERY_IMPACT), status != OC_FLAKY);
        cr_expect_eq(standings->counts[OC_STANDING_FLAKY], status == OC_FLAKY);
    }
}

Test(gate, a_damaged_cell_is_an_error_that_names_its_line)
{
    GError *error = NULL;
    cr_expect_null(read_text("id,op,compared\n,,a.b fake 9/8 #00000a\n", &error));
    expect_error(&error, OC_ERROR_INPUT, "b.csv:2: expected in 'compared'");
    cr_expect_null(read_text("id,op,failing\noc-0123456789,a.b,c12\n", &error));
    expect_error(&error, OC_ERROR_INPUT, "b.csv:2: 'c12' in the column 'failing'");
}
