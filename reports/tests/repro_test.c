#include "reports/repro/repro.h"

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

Test(repro, writes_a_case_of_nothing_but_a_return)
{
    g_autoptr(oc_finding) finding =
        size_finding("aten.max.dim", "return aten.max.dim(f32[2], 0)[1]");
    g_autofree char *script = oc_repro_script(finding, &run, NULL);
    cr_assert(script && strstr(script, "return y0[1]"), "%s", script);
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
    cr_assert(strstr(script, "args, place = device_inputs(), \"cuda\""));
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

static char *script_for(oc_claim claim, oc_status status)
{
    oc_finding finding = {"oc-0",
                          "aten.neg.default",
                          oc_checks[claim.check].kind,
                          "fake",
                          "cpu",
                          .case_text = "aten.neg(f32[2])",
                          .status = status,
                          .claim = claim};
    return oc_repro_script(&finding, &run, NULL);
}

Test(repro, writes_no_script_for_a_claim_that_is_missing_or_ill_formed)
{
    static const oc_claim claims[] = {
        {OC_CHECK_NONE},      {OC_CHECK_RECEIVED, .subject = "exit()"},
        {OC_CHECK_RECEIVED},  {OC_CHECK_INVARIANT, .subject = "product(exit())"},
        {OC_CHECK_INVARIANT}, {OC_CHECK_SIZE, "[exit()]", "[]"},
        {OC_CHECK_DTYPE},     {OC_CHECK_LENGTH, "exit()", "1"},
        {OC_CHECK_PATH}, /* without a witness */
    };
    for (size_t i = 0; i < G_N_ELEMENTS(claims); i++) {
        g_autofree char *script = script_for(claims[i], OC_PREDICTED);
        cr_expect_null(script, "claim %zu", i);
    }
}

Test(repro, compares_values_as_the_judge_did)
{
    g_autofree char *sorted =
                        script_for((oc_claim){OC_CHECK_SORTED_VALUES, "1.5", "2.5"}, OC_CONFIRMED),
                    *magnitudes =
                        script_for((oc_claim){OC_CHECK_MAGNITUDES, "1.5", "nan"}, OC_CONFIRMED);
    cr_expect(strstr(sorted, "map(in_order, output(result, 0)), most=0.5"));
    cr_expect(strstr(magnitudes, "map(torch.abs, output(result, 0)))"));
}

Test(repro, a_path_loses_its_folders_and_a_web_address_stays_whole)
{
    g_autofree char *bare =
        oc_without_folders("/a/b/c.py: see https://pytorch.org/docs/x.html or file:///a/b/d");
    cr_expect_str_eq(bare, "c.py: see https://pytorch.org/docs/x.html or file://d");
}
