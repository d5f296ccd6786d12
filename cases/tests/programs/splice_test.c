#include "cases/generate/programs/splice.h"

#include "cases/notation/notation.h"
#include "cases/tests/fixture.h"

#include <criterion/criterion.h>
#include <string.h>

static const char SCHEMAS[] = "scale.default x:Tensor by:float\n"
                              "fold.default x:Tensor dim:int";
static const char RULES[] = "namespace demo\n"
                            "rule scale\n"
                            "  x in tensor(floats, shape())\n"
                            "  by in reals()\n"
                            "  return same_as(x)\n"
                            "rule fold\n"
                            "  x in tensor(floats, shape(1))\n"
                            "  dim in -x.rank..x.rank - 1\n"
                            "  return same_as(x)\n";

static char *splice_texts(const char *first_text, const char *second_text)
{
    g_auto(fixture) demo = fixture_make(SCHEMAS, RULES);
    g_autoptr(oc_case) first = fixture_case(first_text), second = fixture_case(second_text);
    oc_generator generator = {demo.book, .catalog = demo.catalog};
    oc_rng rng = oc_rng_for(0, "splice", 0);
    g_autoptr(oc_case) c = oc_splice(&generator, first, second, &rng);
    return c ? oc_case_print(c) : NULL;
}

Test(splice, the_second_case_works_on_the_result_of_the_first)
{
    g_autofree char *text = splice_texts("demo.scale(f32[2,3], 4.0)",
                                         "x = f64[5,5]; a = demo.fold(x, 1); demo.scale(a, 2.0)");
    cr_assert_not_null(text);
    cr_expect(strstr(text, "v1 = demo.scale.default(x0, 4.0); v2 = demo.fold.default(v1, 1); "
                           "v3 = demo.scale.default(v2, 2.0); return v3"),
              "%s", text);
}

Test(splice, a_call_that_the_rules_refuse_there_makes_no_program)
{
    cr_expect_null(splice_texts("demo.scale(f32[2], 4.0)", "demo.fold(f32[2,2,2], 2)"));
}
