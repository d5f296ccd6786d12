#include "oracles/findings/causes.h"

#include <criterion/criterion.h>

static void add(GPtrArray *findings, const char *op, oc_kind kind, const char *source,
                const char *observed)
{
    oc_finding *finding = oc_findings_add(
        findings, 0, (oc_claim){OC_CHECK_REJECTS, g_strdup(""), g_strdup(observed)});
    finding->kind = kind;
    finding->id = g_strdup(op);
    finding->op = g_strdup(op);
    finding->lane = g_strdup("fake");
    finding->source = g_strdup(source);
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

Test(causes, forms_of_one_operator_and_one_kind_go_together)
{
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    add(findings, "n._foreach_f.x", OC_KIND_SIZE, NULL, "");
    add(findings, "n.e.x", OC_KIND_SIZE, NULL, "");
    add(findings, "n.f_.y", OC_KIND_SIZE, NULL, "");
    add(findings, "n.f.out", OC_KIND_STRIDE, NULL, "");
    expect_groups(findings, "n._foreach_f.x<n._foreach_f.x n.f_.y<n._foreach_f.x n.e.x<n.e.x "
                            "n.f.out<n.f.out ");
}

Test(causes, one_line_is_one_cause_only_with_the_same_words)
{
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    add(findings, "n.a.x", OC_KIND_REJECTS, "t.py:1", "bad size [2, s0] at dim 1");
    add(findings, "n.b.x", OC_KIND_REJECTS, "t.py:1", "bad dtype");
    add(findings, "n.c.x", OC_KIND_REJECTS, "t.py:1", "bad size [] at dim 0");
    expect_groups(findings, "n.a.x<n.a.x n.c.x<n.a.x n.b.x<n.b.x ");
}
