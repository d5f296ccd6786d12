#include "reports/repro.h"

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
