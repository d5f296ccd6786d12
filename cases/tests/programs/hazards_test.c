#include "cases/generate/generator.h"
#include "cases/notation/notation.h"
#include "cases/tests/fixture.h"

#include <criterion/criterion.h>

static const char SCHEMAS[] = "head.default x:Tensor& count:SymInt\n"
                              "bump.default x:Tensor! 0\n"
                              "other.default x:Tensor";
static const char RULES[] = "namespace demo\n"
                            "rule head\n"
                            "  x in tensor(any_dtype, shape(1))\n"
                            "  count in 1..x.size[0]\n"
                            "  return out(x.dtype, [count] + x.size[1:], x.stride, x.offset)\n"
                            "rule bump\n"
                            "  x in tensor(any_dtype, shape, layout='unshared')\n"
                            "  return x\n"
                            "rule other\n"
                            "  x in tensor(any_dtype, shape)\n"
                            "  return out(x.dtype, x.size)\n";

enum { CASES = 100 };

static int count_matches(oc_flavour flavour, const char *op, const char *pattern)
{
    g_auto(fixture) demo = fixture_make(SCHEMAS, RULES);
    g_autoptr(oc_program_ops) ops = oc_program_ops_new(demo.catalog, demo.book, NULL);
    for (int part = OC_PART_OVERWRITE; part < OC_PART_OUT; part++)
        g_ptr_array_add(ops->by_part[part],
                        (void *)oc_rulebook_find(demo.book, "demo.bump.default"));
    oc_generator generator = {demo.book, 7, NULL, flavour, demo.catalog, ops};
    int count = 0;
    for (int index = 0; index < CASES; index++) {
        const char *fault = NULL;
        g_autoptr(oc_case) c =
            oc_generate(&generator, oc_catalog_find(demo.catalog, op), index, &fault);
        cr_assert(c && !fault, "%s", fault ? fault : op);
        g_autofree char *text = oc_case_print(c);
        cr_assert_neq(fixture_judge(&demo, c), OC_INVALID, "%s", text);
        count += g_regex_match_simple(pattern, text, 0, 0);
    }
    return count;
}

Test(hazards, a_view_is_written_through_and_its_base_is_returned)
{
    const char *pattern = "(v\\d+) = demo.head.default\\((x0)[^;]*; demo.bump.default\\(\\1\\); "
                          "return .*\\2";
    cr_expect_gt(count_matches(OC_FLAVOUR_HAZARDS, "demo.head.default", pattern), CASES / 2);
}

Test(hazards, an_operator_that_fits_none_still_gets_its_cases)
{
    cr_expect_eq(count_matches(OC_FLAVOUR_HAZARDS, "demo.other.default", "demo.other"), CASES);
}
