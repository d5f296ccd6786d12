#include "reports/formats/json.h"
#include "reports/store/snapshot.h"
#include "reports/tests/fixture.h"

static oc_store *store;
static int64_t run;

static void open_store(void)
{
    enter_scratch_folder();
    store = oc_store_open("db", OC_STORE_CREATE, NULL);
    run = start_run(store);
}

static void close_store(void)
{
    oc_store_close(store);
    leave_scratch_folder();
}

TestSuite(store, .init = open_store, .fini = close_store);

static const oc_finding *nth(const GPtrArray *findings, guint index)
{
    cr_assert_lt(index, findings->len);
    return findings->pdata[index];
}

Test(store, a_run_comes_back)
{
    g_autoptr(oc_run) going = oc_store_run(store, OC_LATEST_RUN, NULL);
    cr_expect_str_eq(going->state, "running");
    cr_expect_null(going->finished);
    cr_expect_eq(going->seed, INT64_MAX);
    cr_expect_eq(json_integer_value(json_object_get(going->settings, "threads")), 2);
    cr_assert(oc_store_finish_run(store, run, "interrupted", NULL));
    g_autoptr(oc_run) ended = oc_store_run(store, run, NULL);
    cr_expect_str_eq(ended->state, "interrupted");
    cr_expect_not_null(ended->finished);

    GError *error = NULL;
    cr_expect_null(oc_store_findings(store, 7, false, &error));
    expect_error(&error, OC_ERROR_INPUT, "no run 7; the latest is 1");
}

Test(store, every_field_of_a_sample_comes_back)
{
    g_autoptr(oc_finding) sent = make_finding("a.b.c", OC_KIND_CRASH, "v", "'); DROP TABLE runs");
    sent->output = OC_NO_OUTPUT;
    sent->status = OC_FLAKY;
    sent->hits = 5;
    replace_text(&sent->cause, sent->id); /* a listing makes a lone finding its own cause */
    replace_text(&sent->exception, "Error");
    replace_text(&sent->dispatcher, "both");
    replace_text(&sent->detail, "one\n\xff two");
    replace_text(&sent->source, "torch/a.py:1");
    cr_assert(oc_store_add_hits(store, run, sent->id, 2, NULL));
    cr_assert(oc_store_add_sample(store, run, sent, NULL));
    cr_assert(oc_store_add_hits(store, run, sent->id, 3, NULL));

    g_autoptr(GPtrArray) findings = oc_store_findings(store, run, false, NULL);
    json_t *expected = oc_json_finding(sent), *observed = oc_json_finding(nth(findings, 0));
    cr_expect(json_equal(expected, observed));
    cr_expect_str_eq(nth(findings, 0)->detail, sent->detail);
    json_decref(expected);
    json_decref(observed);
}

Test(store, each_variant_keeps_its_best_sample_and_its_kind)
{
    add_sample(store, run, make_finding("a.b.c", OC_KIND_SIZE, "one", "longest"));
    add_sample(store, run, make_finding("a.b.c", OC_KIND_SIZE, "one", "short"));
    add_sample(store, run, make_finding("a.b.c", OC_KIND_SIZE, "one", "longer"));
    add_sample(store, run, make_finding("a.b.c", OC_KIND_BUFFER_SIZE, "two", "tiny"));

    g_autoptr(oc_snapshot) snapshot = oc_snapshot_load("db", run, false, NULL);
    cr_assert_eq(snapshot->findings->len, 1);
    const oc_finding *best = nth(snapshot->findings, 0);
    cr_expect_eq(best->kind, OC_KIND_BUFFER_SIZE);
    cr_expect_str_eq(g_hash_table_lookup(snapshot->variants, best->id), "one two");
    g_autoptr(GPtrArray) samples = oc_store_samples(store, &run, best->id, NULL);
    cr_expect_eq(samples->len, 2);
    cr_expect_str_eq(nth(samples, 0)->case_text, "tiny");
    cr_expect_str_eq(nth(samples, 1)->case_text, "short");
    cr_expect_eq(nth(samples, 1)->kind, OC_KIND_SIZE);
}

Test(store, listings_go_by_kind_and_leave_out_what_is_out_of_contract)
{
    oc_finding *outside = make_finding("a.out.c", OC_KIND_VALUE, "v", "c");
    outside->contract = OC_CONTRACT_OUT;
    add_sample(store, run, outside);
    add_sample(store, run, make_finding("a.a.c", OC_KIND_REJECTS, "v", "c"));
    add_sample(store, run, make_finding("a.z.c", OC_KIND_SIZE, "v", "c"));
    g_autoptr(GPtrArray) usual = oc_store_findings(store, run, false, NULL);
    g_autoptr(GPtrArray) all = oc_store_findings(store, run, true, NULL);
    cr_expect_eq(usual->len, 2);
    cr_expect_str_eq(nth(usual, 0)->op, "a.z.c");
    cr_expect_str_eq(nth(all, 0)->op, "a.out.c");
}

Test(store, an_id_is_looked_up_in_the_latest_run_that_has_it)
{
    g_autoptr(oc_finding) finding = make_finding("a.b.c", OC_KIND_SIZE, "v", "c");
    int64_t second = start_run(store), third = start_run(store), asked = OC_LATEST_RUN;
    cr_assert(oc_store_add_sample(store, run, finding, NULL));
    cr_assert(oc_store_add_sample(store, second, finding, NULL));
    g_autoptr(GPtrArray) samples = oc_store_samples(store, &asked, finding->id, NULL);
    cr_expect_eq(asked, second);
    cr_expect_eq(samples->len, 1);

    GError *error = NULL;
    cr_expect_null(oc_store_samples(store, &third, finding->id, &error));
    expect_error(&error, OC_ERROR_INPUT, "run 3 of db has no finding");
}

Test(store, counts_add_up_and_keep_the_first_text)
{
    const char *const texts[] = {NULL, "first", "second"};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        oc_op_counts counts = {"a.b.c", true, 4, 3, 2, 1, texts[i]};
        oc_skip skip = {"a.b.c", "fake", "cpu", "no meta kernel", texts[i], 2};
        cr_assert(oc_store_add_counts(store, run, &counts, NULL));
        cr_assert(oc_store_add_skip(store, run, &skip, NULL));
    }
    g_autoptr(oc_snapshot) snapshot = oc_snapshot_load("db", run, false, NULL);
    cr_assert(snapshot->op_counts->len == 1 && snapshot->skips->len == 1);
    const oc_op_counts *counts = snapshot->op_counts->pdata[0];
    const oc_skip *skip = snapshot->skips->pdata[0];
    cr_expect(counts->core && counts->cases == 12 && counts->valid == 9);
    cr_expect(counts->compared == 6 && counts->skipped == 3 && skip->count == 6);
    cr_expect_str_eq(counts->refusal, "first");
    cr_expect_str_eq(skip->example, "first");
}

Test(store, a_reader_sees_only_what_is_committed)
{
    cr_assert(oc_store_begin(store, NULL));
    add_sample(store, run, make_finding("a.b.c", OC_KIND_SIZE, "v", "c"));
    g_autoptr(oc_snapshot) during = oc_snapshot_load("db", run, false, NULL);
    cr_assert(oc_store_commit(store, NULL));
    g_autoptr(oc_snapshot) after = oc_snapshot_load("db", run, false, NULL);
    cr_expect_eq(during->findings->len, 0);
    cr_expect_eq(after->findings->len, 1);
    cr_expect_not_null(oc_snapshot_caveat(after));
}

Test(store, holds_ten_thousand_findings_of_five_variants)
{
    const char *const variants[] = {"a", "b", "c", "d", "e"};
    cr_assert(oc_store_begin(store, NULL));
    bool stored = true;
    for (int i = 0; i < 50000; i++) {
        g_autofree char *op = g_strdup_printf("aten.op%d.default", i / 5);
        g_autoptr(oc_finding) sample = make_finding(op, OC_KIND_SIZE, variants[i % 5], op);
        stored &= oc_store_add_sample(store, run, sample, NULL);
    }
    cr_assert(stored && oc_store_commit(store, NULL));
    g_autoptr(oc_snapshot) snapshot = oc_snapshot_load("db", run, false, NULL);
    cr_expect_eq(snapshot->findings->len, 10000);
    cr_expect_str_eq(g_hash_table_lookup(snapshot->variants, nth(snapshot->findings, 9999)->id),
                     "a b c d e");
}

Test(store, the_worst_triage_of_any_sample_stands_for_the_finding)
{
    static const oc_impact impacts[] = {OC_IMPACT_LATENT, OC_IMPACT_ERROR, OC_IMPACT_LOST_CHECK,
                                        OC_IMPACT_UNTRIAGED};
    for (size_t i = 0; i < G_N_ELEMENTS(impacts); i++) {
        oc_finding *sample = make_finding("a.b.c", OC_KIND_SIZE, oc_impact_names[impacts[i]], "x");
        sample->triage = (oc_triage){impacts[i], .note = g_strdup(sample->variant)};
        add_sample(store, run, sample);
    }
    g_autoptr(GPtrArray) findings = oc_store_findings(store, run, false, NULL);
    cr_expect_eq(nth(findings, 0)->triage.impact, OC_IMPACT_ERROR);
    cr_expect_str_eq(nth(findings, 0)->triage.note, "error");
}
