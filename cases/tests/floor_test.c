#include "cases/generate/floor.h"
#include "cases/model/call.h"
#include "cases/notation/notation.h"
#include "cases/tests/fixture.h"

#include <criterion/criterion.h>

static const char SCHEMAS[] = "f.default x:Tensor bias:Tensor?=None alpha:float=1 flip:bool=False\n"
                              "guessed.default x:Tensor y:Tensor";
static const char RULES[] = "namespace demo\n"
                            "rule f\n"
                            "  x in tensor(bool | i64 | f16 | f32, shape)\n"
                            "  bias in None | tensor(x.dtype, x.size)\n"
                            "  alpha in 0.0 | 1.0 | 2.5\n"
                            "  flip in False | True\n"
                            "  return out(x.dtype, x.size)\n";

static bool takes_matrices(const oc_case *c, void *asked)
{
    ++*(int *)asked;
    return fixture_argument(c, 0)->tensor->layout.rank == 2;
}

static oc_floor floor_of(const fixture *demo, const char *op, int64_t seed, oc_flavour flavour,
                         int *asked)
{
    oc_generator generator = {demo->book, seed, .flavour = flavour, .catalog = demo->catalog};
    return oc_floor_generate(&generator, oc_catalog_find(demo->catalog, op), takes_matrices, asked);
}

Test(floor, each_optional_argument_is_used_and_left_out_on_values_that_show_errors)
{
    g_auto(fixture) demo = fixture_make(SCHEMAS, RULES);
    const oc_op *op = oc_catalog_find(demo.catalog, "demo.f.default");
    for (int seed = 0, asked = 0; seed < 20; seed++) {
        g_auto(oc_floor) floor = floor_of(&demo, op->name, seed, OC_FLAVOUR_STATIC, &asked);
        bool seen[4][2] = {0};
        for (int i = 0; i < oc_floor_size(op, OC_FLAVOUR_STATIC); i++) {
            oc_value *bound[4];
            cr_assert(oc_call_bind(op, floor.cases[i]->statements[0].value, bound, NULL));
            const oc_tensor *x = bound[0]->tensor;
            bool is_clear =
                (x->dtype == OC_F32 || x->dtype == OC_I64) && oc_layout_numel(&x->layout) >= 4;
            for (int p = 1; is_clear && p < 4; p++)
                seen[p][bound[p] && (p != 2 || bound[p]->real > 1)] = true;
        }
        for (int p = 1; p < 4; p++)
            cr_expect(seen[p][0] && seen[p][1], "seed %d, parameter %d", seed, p);
        cr_expect_eq(asked, 0);
    }
}

Test(floor, without_a_rule_the_filter_picks_valid_cases)
{
    g_auto(fixture) demo = fixture_make(SCHEMAS, RULES);
    int asked = 0;
    g_auto(oc_floor) floor = floor_of(&demo, "demo.guessed.default", 1, OC_FLAVOUR_STATIC, &asked);
    for (int i = 0; i < 6; i++)
        cr_expect_eq(fixture_argument(floor.cases[i], 0)->tensor->layout.rank, 2);
}

Test(floor, the_dynamic_lanes_get_their_kind_of_symbol)
{
    g_auto(fixture) demo = fixture_make(SCHEMAS, RULES);
    int asked = 0;
    g_auto(oc_floor) dynamic = floor_of(&demo, "demo.f.default", 1, OC_FLAVOUR_DYNAMIC, &asked);
    g_auto(oc_floor) unbacked = floor_of(&demo, "demo.f.default", 1, OC_FLAVOUR_UNBACKED, &asked);
    g_autofree char *first = oc_case_print(dynamic.cases[0]);
    g_autofree char *second = oc_case_print(unbacked.cases[0]);
    cr_expect(strstr(first, "s0:") && strstr(second, "u0:"), "%s %s", first, second);
}
