#include "reports/formats/filter.h"
#include "reports/tests/fixture.h"

/* How many of three findings pass, or -1. The run also tried aten.clean, which has none. */
static int passing(oc_filter filter, GError **error)
{
    oc_op_counts clean = {.op = "aten.clean.default"};
    g_autoptr(GPtrArray) op_counts = g_ptr_array_new();
    g_ptr_array_add(op_counts, &clean);
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    g_ptr_array_add(findings, make_finding("aten.add.Tensor", OC_KIND_SIZE, "v", "c"));
    g_ptr_array_add(findings, make_finding("aten.add.Scalar", OC_KIND_STRIDE, "v", "c"));
    g_ptr_array_add(findings, make_finding("aten.addmv.default", OC_KIND_CRASH, "v", "c"));
    replace_text(&((oc_finding *)findings->pdata[2])->lane, "eager");
    replace_text(&((oc_finding *)findings->pdata[1])->device, "cuda");
    return oc_filter_findings(&filter, findings, op_counts, error) ? (int)findings->len : -1;
}

Test(filter, globs_match_names_with_or_without_their_overload)
{
    cr_expect_eq(passing((oc_filter){0}, NULL), 3);
    cr_expect_eq(passing((oc_filter){.ops = "aten.add"}, NULL), 2);
    cr_expect_eq(passing((oc_filter){.ops = "aten.add*"}, NULL), 3);
    cr_expect_eq(passing((oc_filter){.ops = " *.Tensor , *m?,"}, NULL), 2);
    cr_expect_eq(passing((oc_filter){.ops = "aten.add,aten.add.Tensor"}, NULL), 2);
    cr_expect_eq(passing((oc_filter){.ops = "aten.clean"}, NULL), 0);
}

Test(filter, kinds_and_lanes_narrow_together)
{
    cr_expect_eq(passing((oc_filter){.kinds = "size, crash"}, NULL), 2);
    cr_expect_eq(passing((oc_filter){.kinds = "size,crash", .lanes = "fake"}, NULL), 1);
    cr_expect_eq(passing((oc_filter){.lanes = "eager@cpu"}, NULL), 1);
    cr_expect_eq(passing((oc_filter){.lanes = "fake@cuda:1"}, NULL), 1);
}

Test(filter, the_colon_of_a_backend_starts_no_index)
{
    g_autoptr(GPtrArray) op_counts = g_ptr_array_new(), findings = oc_finding_list_new();
    oc_finding *finding = make_finding("aten.add.Tensor", OC_KIND_SIZE, "v", "c");
    replace_text(&finding->lane, "compile:mine");
    replace_text(&finding->device, "cuda");
    g_ptr_array_add(findings, finding);
    char *const lanes[] = {"compile:mine", "compile:mine@cuda", "compile:mine@cuda:1"};
    for (size_t i = 0; i < G_N_ELEMENTS(lanes); i++) {
        cr_assert(oc_filter_findings(&(oc_filter){.lanes = lanes[i]}, findings, op_counts, NULL));
        cr_assert_eq(findings->len, 1, "%s", lanes[i]);
    }
}

Test(filter, mistakes_are_named)
{
    const struct {
        oc_filter filter;
        const char *message;
    } mistakes[] = {
        {{.ops = "aten.add,aten.ad"}, "'aten.ad' matches no operator"},
        {{.ops = ""}, "'' matches no operator"},
        {{.kinds = "sise"}, "unknown kind 'sise'"},
        {{.kinds = ""}, "unknown kind ''"},
        {{.lanes = "meta"}, "unknown lane 'meta'"},
        {{.lanes = "fake@gpu"}, "unknown device 'gpu'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        GError *error = NULL;
        cr_expect_eq(passing(mistakes[i].filter, &error), -1);
        expect_error(&error, OC_ERROR_INPUT, mistakes[i].message);
    }
}
