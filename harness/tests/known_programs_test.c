#include "harness/sweep/known_programs.h"

#include "cases/notation/notation.h"

#include <criterion/criterion.h>

static json_t *describe(const char *name, const char *tag)
{
    return json_pack("{ss ss s[] s[] s[s]}", "name", name, "schema", name, "parameters", "returns",
                     "tags", tag);
}

static oc_catalog *make_catalog(void)
{
    json_auto_t *ops = json_pack("[oooo]", describe("aten.neg.default", "pointwise"),
                                 describe("aten.sin.default", "pointwise"),
                                 describe("aten.sum.default", "reduction"),
                                 describe("aten.argmax.default", "reduction"));
    oc_catalog *catalog = oc_catalog_parse(ops, NULL);
    cr_assert(catalog);
    return catalog;
}

/* With argmax after neg known, whether another program with wrong values is reduced. */
static bool is_wanted(const char *text)
{
    g_autoptr(oc_catalog) catalog = make_catalog();
    oc_known_programs *known = oc_known_programs_new(catalog);
    oc_finding finding = {
        .lane = "inductor", .device = "cpu", .kind = OC_KIND_VALUE, .case_text = (char *)text};
    g_autoptr(oc_case) reduced = oc_case_parse("aten.argmax(aten.neg(f32[2]))", NULL);
    oc_known_programs_add(known, reduced, &finding);
    bool wants = oc_known_programs_want(known, &finding);
    oc_known_programs_free(known);
    return wants;
}

Test(known_programs, a_plain_call_stands_for_a_pointwise_one_and_not_for_a_reduction)
{
    cr_expect_not(is_wanted("aten.argmax(aten.sin(f32[2]))"));
    cr_expect(is_wanted("aten.argmax(aten.sum(f32[2]))"));
}

Test(known_programs, a_longer_program_may_hold_another_defect)
{
    cr_expect(is_wanted("aten.sum(aten.sum(aten.argmax(aten.sin(f32[2]))))"));
}

/* How many of 80 programs with the same calls are left out, if one in `period` of them fails. */
static int count_left_out(oc_kind kind, int period)
{
    g_autoptr(oc_catalog) catalog = make_catalog();
    g_autoptr(oc_known_programs) known = oc_known_programs_new(catalog);
    oc_finding finding = {.lane = "inductor", .device = "cpu", .kind = kind};
    g_autoptr(oc_case) program = oc_case_parse("aten.argmax(aten.neg(f32[2]))", NULL);
    int tried = 0, left_out = 0;
    oc_known_programs_add(known, program, &finding);
    while (tried + left_out < 80)
        if (oc_known_programs_rule_out(known, program))
            left_out++;
        else if (++tried % period == 0)
            oc_known_programs_add(known, program, &finding);
    return left_out;
}

Test(known_programs, calls_that_raise_only_at_times_still_run)
{
    cr_expect_eq(count_left_out(OC_KIND_REJECTS, 2), 0);
    cr_expect_gt(count_left_out(OC_KIND_REJECTS, 1), 60);
    cr_expect_gt(count_left_out(OC_KIND_VALUE, 2), 60);
}
