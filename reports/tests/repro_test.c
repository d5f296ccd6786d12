#include "reports/repro/repro.h"

#include "reports/repro/checks.h"
#include "reports/tests/fixture.h"

#include <string.h>

static const oc_run run = {.torch_version = "2.1\nimport os"};

static oc_finding *size_finding(const char *op, const char *case_text)
{
    return make_finding(op, OC_KIND_SIZE, "float/sized/contiguous", case_text);
}

Test(repro, spells_names_that_python_reserves)
{
    g_autoptr(oc_finding) finding =
        size_finding("aten.random.from", "aten.random.from(f32[2], from=1, to=None)");
    g_autofree char *script = oc_repro_script(finding, &run, NULL);
    cr_assert(strstr(script, "getattr(aten.random, \"from\")(x0, **{\"from\": 1}, to=None)"));
}

Test(repro, calls_nothing_but_operators)
{
    static const char *const cases[] = {"aten.neg(load_library.__self__.load_library('x.so'))",
                                        "aten.neg(import_module.__self__.import_module('x'))",
                                        "aten.neg(aten.__getattribute__.__call__('x'))"};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(oc_finding) finding = size_finding("aten.neg.default", cases[i]);
        g_autoptr(GError) error = NULL;
        cr_assert_null(oc_repro_script(finding, &run, &error));
        cr_assert(strstr(error->message, "does not hold"), "%s", error->message);
    }
    g_autoptr(oc_finding) sound =
        size_finding("aten.__and__.Tensor", "aten.__and__.Tensor(i64[2], i64[2])");
    g_autofree char *script = oc_repro_script(sound, &run, NULL);
    cr_assert_not_null(script);
}

Test(repro, keeps_the_version_inside_its_comment)
{
    g_autoptr(oc_finding) finding = size_finding("aten.neg.default", "aten.neg(f32[2])");
    g_autofree char *script = oc_repro_script(finding, &run, NULL);
    cr_assert(strstr(script, "PyTorch 2.1?import?os.\n"));
}

Test(repro, holds_eager_on_a_device_against_the_cpu)
{
    g_autoptr(oc_finding) finding =
        size_finding("aten.add.Tensor", "aten.add.Tensor(f32[0], aten.ones([1]))");
    replace_text(&finding->lane, "eager");
    replace_text(&finding->device, "cuda");
    g_autofree char *script = oc_repro_script(finding, &run, NULL);
    cr_assert(strstr(script, "run_eager(f), run_on_device(f)"));
    cr_assert(strstr(script, "aten.ones.default([1], device=place)"));
    cr_assert(strstr(script, ".to(\"cuda\")") > strstr(script, "def device_inputs"));
}

Test(repro, names_a_finding_that_it_cannot_use)
{
    static const char *const cases[][2] = {{"aten.neg(f32[2", "cannot be read"},
                                           {"aten.abs(f32[2])", "does not hold"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(oc_finding) finding = size_finding("aten.neg.default", cases[i][0]);
        GError *error = NULL;
        cr_assert_null(oc_repro_markdown(finding, &run, &error));
        cr_assert(strstr(error->message, finding->id));
        expect_error(&error, OC_ERROR_INPUT, cases[i][1]);
    }
}

/* Spelled out, since databases hold these texts whatever the judges come to print. */
Test(repro, tells_claims_apart_by_their_stored_texts)
{
    static const struct {
        oc_kind kind;
        const char *expected, *check;
        oc_status status;
        const char *observed, *detail;
    } claims[] = {
        {OC_KIND_VALUE, "3", "check numbers"},
        {OC_KIND_VALUE, "1.5 at [0]", "check output values"},
        {OC_KIND_VALUE, "1.5 at [0] of input 1", "check input values"},
        {OC_KIND_VALUE, "1.5 at [0] of gradient 0", "check gradients"},
        {OC_KIND_ALIAS, "new storage", "check alias"},
        {OC_KIND_ALIAS, "new storage, as the schema says", "check schema alias"},
        {OC_KIND_MUTATION, "'self' is unchanged, as the schema says", "check schema writes"},
        {OC_KIND_MUTATION, "input 0 is unchanged", "check writes"},
        {OC_KIND_MUTATION, "input 0 ends as f32[2]", "check input metadata"},
        {OC_KIND_STRIDE, "my.op.default receives f32[2]", "check received"},
        {OC_KIND_STRIDE, "exit() receives f32[2]", "check traced metadata"},
        {OC_KIND_BUFFER_SIZE, "a storage of at least 6 elements", "check storage"},
        {OC_KIND_PATH, "the same values", "check path values"},
        {OC_KIND_PATH, "aten.mm.default", "check kernels"},
        {OC_KIND_SIZE, "size [2]", "check prediction", OC_PREDICTED, "size []"},
        {OC_KIND_SIZE, "size [exit()]", NULL, OC_PREDICTED, "size []"},
        {OC_KIND_DTYPE, "dtype f32", "check prediction", OC_PREDICTED, "dtype i64"},
        {OC_KIND_STRUCTURE, "a tensor as output 1", "check predicted tensor", OC_PREDICTED},
        {OC_KIND_STRUCTURE, "None as output 1", "check predicted tensor", OC_PREDICTED},
        {OC_KIND_STRUCTURE, "1 item", "check predicted count", OC_PREDICTED},
        {OC_KIND_SIZE, "f32[4]", "check promises",
         .observed = "the range u0' <= 2, which does not hold"},
        {OC_KIND_GUARD_LEAK, "", "check traced guard leak", .detail = "f32[3], just as traced."},
        {OC_KIND_GUARD_LEAK, "", "check traced pin",
         .detail = "f32[3]; one formula fits eager's sizes there and at 4 more values."},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(claims); i++) {
        g_autoptr(oc_finding) finding = size_finding("aten.neg.default", "aten.neg(f32[2])");
        finding->kind = claims[i].kind;
        finding->status = claims[i].status;
        replace_text(&finding->expected, claims[i].expected);
        replace_text(&finding->observed, claims[i].observed ? claims[i].observed : "");
        replace_text(&finding->detail, claims[i].detail);
        replace_text(&finding->witness, "aten.neg(f32[3])");
        g_autoptr(oc_parts) parts = oc_parts_new();
        oc_parts_set(parts, "values", "{}");
        const char *check = oc_repro_choose_check(parts, finding, oc_lane_find("symbolic"), &run);
        cr_expect(g_strcmp0(check, claims[i].check) == 0, "'%s' gets %s", claims[i].expected,
                  check ? check : "no check");
    }
}

Test(repro, compares_values_as_the_judge_did)
{
    static const char *const comparisons[][2] = {
        {"1.5 at place 2 once sorted", "in_order(a), in_order(b)"},
        {"1.5 in magnitude at [0]", "a.abs(), b.abs()"}};
    for (size_t i = 0; i < G_N_ELEMENTS(comparisons); i++) {
        g_autoptr(oc_finding) finding = size_finding("aten.neg.default", "aten.neg(f32[2])");
        finding->kind = OC_KIND_VALUE;
        replace_text(&finding->lane, "decomp");
        replace_text(&finding->expected, comparisons[i][0]);
        g_autofree char *script = oc_repro_script(finding, &run, NULL);
        cr_expect(strstr(script, comparisons[i][1]), "%s", comparisons[i][0]);
    }
}
