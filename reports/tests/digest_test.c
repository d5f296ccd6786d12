#include "reports/formats/digest.h"
#include "reports/formats/html.h"
#include "reports/formats/junit.h"
#include "reports/formats/markdown.h"
#include "reports/tests/fixture.h"

#include <string.h>

TestSuite(digest, .init = enter_scratch_folder, .fini = leave_scratch_folder);

#define OP "aten.add.Tensor"
#define CASE OP "(f32[2], f32[2])"
#define VARIANT "float/sized/contiguous"

/* What a run differs in from a finished --count run of ten valid cases that found nothing. */
typedef struct {
    int64_t seed, invalid, skipped, skipped_on_cuda;
    bool is_timed, is_interrupted;
    oc_finding *sample;
} recipe;

static void add_run(recipe made)
{
    g_autoptr(oc_store) store = oc_store_open("test.db", OC_STORE_CREATE, NULL);
    g_autoptr(oc_run) run = g_new0(oc_run, 1);
    run->seed = made.seed;
    run->options = json_pack("{si}", "time_s", made.is_timed ? 60 : 0);
    run->settings = json_object();
    cr_assert(oc_store_start_run(store, run, NULL));
    oc_op_counts counts = {.op = OP, .cases = 10, .valid = 10 - made.invalid, .compared = 1};
    oc_skip skip = {OP, "fake", "cpu", "no meta kernel", .count = made.skipped};
    oc_skip on_cuda = {OP, "fake", "cuda:0", "no meta kernel", .count = made.skipped_on_cuda};
    cr_assert(!made.skipped_on_cuda || oc_store_add_skip(store, run->id, &on_cuda, NULL));
    cr_assert(oc_store_add_counts(store, run->id, &counts, NULL));
    cr_assert(!made.skipped || oc_store_add_skip(store, run->id, &skip, NULL));
    if (made.sample)
        add_sample(store, run->id, made.sample);
    cr_assert(oc_store_finish_run(store, run->id, made.is_interrupted ? "interrupted" : "finished",
                                  NULL));
}

static oc_finding *stride_finding(void)
{
    return make_finding(OP, OC_KIND_STRIDE, VARIANT, CASE);
}

static oc_digest *load(void)
{
    oc_digest *digest = oc_digest_load("test.db", OC_LATEST_RUN, false, OC_EVERY_IMPACT, NULL);
    cr_assert_not_null(digest);
    return digest;
}

Test(digest, a_first_run_calls_nothing_new)
{
    add_run((recipe){.sample = stride_finding()});
    g_autoptr(oc_digest) digest = load();
    cr_expect_str_eq(digest->headline, "1 finding");
    cr_expect_null(oc_digest_label(digest, oc_digest_entry(digest, 0)));
}

Test(digest, a_repeat_without_the_finding_shows_a_fix_across_an_unfinished_run)
{
    add_run((recipe){.sample = stride_finding()});
    add_run((recipe){.is_interrupted = true});
    add_run((recipe){0});
    g_autoptr(oc_digest) digest = load();
    cr_expect_str_eq(digest->headline, "Nothing new, 1 fixed");
    cr_expect_eq(digest->history->len, 3);
}

Test(digest, nothing_is_fixed_whose_case_may_not_have_passed)
{
    oc_finding *flaky = stride_finding(), *out_of_contract = stride_finding();
    flaky->status = OC_FLAKY;
    out_of_contract->contract = OC_CONTRACT_OUT;
    const recipe pairs[][2] = {
        {{.sample = stride_finding()}, {.seed = 1}},
        {{.sample = stride_finding(), .is_timed = true}, {.is_timed = true}},
        {{.sample = stride_finding()}, {.is_interrupted = true}},
        {{.sample = stride_finding()}, {.invalid = 1}},
        {{.sample = stride_finding()}, {.skipped = 1}},
        {{.sample = stride_finding(), .skipped_on_cuda = 1}, {.skipped = 1}},
        {{.sample = stride_finding()}, {.sample = make_finding(OP, OC_KIND_SIZE, VARIANT, CASE)}},
        {{.sample = stride_finding()}, {.sample = out_of_contract}},
        {{.sample = flaky}, {0}},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        add_run(pairs[i][0]);
        add_run(pairs[i][1]);
        g_autoptr(oc_digest) digest = load();
        cr_expect_eq(digest->counts[OC_STANDING_FIXED], 0, "pair %zu", i);
        cr_expect_eq(digest->counts[OC_STANDING_UNCHECKED], 1, "pair %zu", i);
    }
}

Test(digest, a_known_finding_is_new_only_in_another_variant)
{
    add_run((recipe){.sample = stride_finding()});
    add_run((recipe){.sample = stride_finding()});
    g_autoptr(oc_digest) same = load();
    cr_expect_str_eq(same->headline, "Nothing new");
    add_run((recipe){.sample = make_finding(OP, OC_KIND_STRIDE, "int/sized/contiguous", CASE)});
    g_autoptr(oc_digest) other = load();
    cr_expect_str_eq(other->headline, "1 new finding");
}

Test(digest, every_format_is_utf8_whatever_the_run_holds)
{
    oc_finding *sample = stride_finding();
    replace_text(&sample->observed, "bad \xff\xc3 bytes \xef\xbf\xbf");
    replace_text(&sample->case_text, "not a case \xff");
    add_run((recipe){.sample = sample});
    g_autoptr(oc_digest) digest = load();
    GString *reports[] = {oc_junit_report(digest), oc_markdown_report(digest),
                          oc_html_report(digest, OC_SOURCE_DIR "/reports/formats/page", NULL)};
    cr_expect(strstr(reports[0]->str, "bytes \\uffff"));
    cr_expect(strstr(reports[2]->str, "\"no_repro\":"));
    for (size_t i = 0; i < G_N_ELEMENTS(reports); i++) {
        cr_expect(g_utf8_validate(reports[i]->str, -1, NULL) && strstr(reports[i]->str, " bytes "));
        g_string_free(reports[i], true);
    }
}

Test(digest, the_page_is_told_when_the_observed_answer_is_eagers)
{
    oc_finding *sample = stride_finding();
    oc_finding_blame_eager(sample);
    add_run((recipe){.sample = sample});
    g_autoptr(oc_digest) digest = load();
    json_auto_t *data = oc_html_data(digest);
    const json_t *finding = json_array_get(json_object_get(data, "findings"), 0);
    cr_expect(json_is_true(json_object_get(finding, "blames_eager")));
}
