#include "oracles/findings/grouping.h"

#include <criterion/criterion.h>

static oc_finding *add(GPtrArray *findings, const char *op, oc_kind kind, const char *source,
                       const char *observed)
{
    oc_finding *finding = oc_findings_add(
        findings, 0, (oc_claim){OC_CHECK_REJECTS, g_strdup(""), g_strdup(observed)});
    finding->kind = kind;
    finding->id = g_strdup(op);
    finding->op = g_strdup(op);
    finding->lane = g_strdup("fake");
    finding->device = g_strdup("cpu");
    finding->case_text = g_strdup(op);
    finding->source = g_strdup(source);
    return finding;
}

/* `expected` has each finding as "ID<CAUSE ". */
static void expect_groups(GPtrArray *findings, const char *expected)
{
    oc_findings_group(findings);
    g_autoptr(GString) listed = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const oc_finding *finding = findings->pdata[i];
        g_string_append_printf(listed, "%s<%s ", finding->id, finding->cause);
    }
    cr_assert_str_eq(listed->str, expected);
}

Test(grouping, forms_of_one_operator_and_one_kind_go_together)
{
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    add(findings, "n._foreach_f.x", OC_KIND_SIZE, NULL, "");
    add(findings, "n.e.x", OC_KIND_SIZE, NULL, "");
    add(findings, "n.f_.y", OC_KIND_SIZE, NULL, "");
    add(findings, "n.f.out", OC_KIND_STRIDE, NULL, "");
    expect_groups(findings, "n._foreach_f.x<n._foreach_f.x n.f_.y<n._foreach_f.x n.e.x<n.e.x "
                            "n.f.out<n.f.out ");
}

Test(grouping, one_line_is_one_cause_only_with_the_same_words)
{
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    add(findings, "n.a.x", OC_KIND_REJECTS, "t.py:1", "bad size [2, s0] at dim 1");
    add(findings, "n.b.x", OC_KIND_REJECTS, "t.py:1", "bad dtype");
    add(findings, "n.c.x", OC_KIND_REJECTS, "t.py:1", "bad size [] at dim 0");
    expect_groups(findings, "n.a.x<n.a.x n.c.x<n.a.x n.b.x<n.b.x ");
}

Test(grouping, two_errors_of_one_operator_stay_apart)
{
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    add(findings, "n.f.x", OC_KIND_REJECTS, NULL, "bad size");
    add(findings, "n.f.y", OC_KIND_REJECTS, NULL, "bad dtype");
    expect_groups(findings, "n.f.x<n.f.x n.f.y<n.f.y ");
}

Test(grouping, one_line_of_one_operator_is_one_cause_whatever_its_words)
{
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    add(findings, "n.f.x", OC_KIND_REJECTS, NULL, "not for Long")->triage.site = g_strdup("t.py:1");
    add(findings, "n.f_.x", OC_KIND_REJECTS, NULL, "not for Int")->triage.site = g_strdup("t.py:1");
    expect_groups(findings, "n.f.x<n.f.x n.f_.x<n.f.x ");
}

Test(grouping, kernels_that_overwrite_what_they_read_go_together)
{
    static const char *const cases[][2] = {
        {"n.a.x", "x = f32[2]; aten.copy_(x, aten.flip(x, [0]))"},
        {"n.b.x", "x = f32[2]; aten.copy_(x, aten.flip(f32[2], [0]))"},
        {"n.c.x", "x = f32[2]; y = aten.roll(x, [1]); aten.sub_.Tensor(f32[2]{base=x}, y)"},
        {"n.d.x", "x = i64[2]; aten.__and__.Tensor(x, aten.flip(x, [0]))"},
        {"n.e.x", "x = i64[2]; aten.__iand__.Tensor(x, aten.flip(x, [0]))"}};
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        oc_finding *finding = add(findings, cases[i][0], OC_KIND_VALUE, NULL, "");
        g_free(finding->lane);
        g_free(finding->case_text);
        finding->lane = g_strdup("inductor");
        finding->case_text = g_strdup(cases[i][1]);
    }
    expect_groups(findings, "n.a.x<n.a.x n.c.x<n.a.x n.e.x<n.a.x n.b.x<n.b.x n.d.x<n.b.x ");
}

Test(grouping, a_shared_helper_that_raises_joins_nothing)
{
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    add(findings, "n.a.x", OC_KIND_REJECTS, "gather.py:1", "bad")->triage.site = g_strdup("t.py:1");
    add(findings, "n.b.x", OC_KIND_REJECTS, "gather.py:1", "bad")->triage.site = g_strdup("t.py:2");
    add(findings, "n.c.x", OC_KIND_REJECTS, "gather.py:1", "bad")->triage.site = g_strdup("t.py:1");
    expect_groups(findings, "n.a.x<n.a.x n.c.x<n.a.x n.b.x<n.b.x ");
}

Test(grouping, a_resized_out_goes_with_its_functional_form_or_else_with_the_resize)
{
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    static const char *const outs[] = {"n.a.out", "n.b.out", "n.c.out"};
    for (size_t i = 0; i < G_N_ELEMENTS(outs); i++)
        add(findings, outs[i], OC_KIND_STRIDE, NULL, "")->triage.site = g_strdup("t.py (resize)");
    add(findings, "n.b.x", OC_KIND_STRIDE, NULL, "");
    expect_groups(findings, "n.a.out<n.a.out n.c.out<n.a.out n.b.out<n.b.out n.b.x<n.b.out ");
}

Test(grouping, one_assertion_of_export_about_a_symbol_is_one_cause_from_any_line)
{
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    add(findings, "n.a.x", OC_KIND_REJECTS, "t.py:1", "AssertionError: no range for s27");
    add(findings, "n.b.x", OC_KIND_REJECTS, "t.py:2", "AssertionError: bad dtype");
    add(findings, "n.c.x", OC_KIND_REJECTS, "t.py:3", "AssertionError: no range for s4");
    add(findings, "n.d.x", OC_KIND_REJECTS, "t.py:4", "AssertionError: bad dtype");
    for (guint i = 0; i < findings->len; i++) {
        oc_finding *finding = findings->pdata[i];
        g_free(finding->lane);
        finding->lane = g_strdup("export");
    }
    expect_groups(findings, "n.a.x<n.a.x n.c.x<n.a.x n.b.x<n.b.x n.d.x<n.d.x ");
}
