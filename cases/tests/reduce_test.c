#include "cases/notation/notation.h"
#include "cases/reduce/steps.h"
#include "cases/tests/fixture.h"

#include <criterion/criterion.h>

typedef struct {
    oc_step_judge judge;
    GPtrArray *texts;
} collector;

static bool collect(oc_step_judge *judge, const oc_candidate *candidate)
{
    g_ptr_array_add(((collector *)judge)->texts, g_strdup(candidate->text));
    return false;
}

static oc_value *result_of(oc_step_judge *judge G_GNUC_UNUSED, const oc_case *c G_GNUC_UNUSED,
                           int call G_GNUC_UNUSED, int item G_GNUC_UNUSED, oc_arena *arena)
{
    return oc_value_tensor(arena, OC_I8, 1, (const int64_t[]){7});
}

static GPtrArray *candidates(oc_step_family family, const char *text)
{
    g_auto(fixture) f = fixture_make("f.default x:Tensor y:Tensor?=None n:int=1 l:int[]?=None",
                                     "\ndef unused = 1\n");
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(oc_case) c = fixture_case(text);
    collector all = {{f.catalog, .tried = tried, .offer = collect, .result_of = result_of},
                     g_ptr_array_new_with_free_func(g_free)};
    cr_assert_not(oc_steps_offer(family, c, &all.judge));
    return all.texts;
}

static void expect_step(oc_step_family family, const char *from, const char *to)
{
    g_autoptr(GPtrArray) texts = candidates(family, from);
    g_autoptr(oc_case) wanted = fixture_case(to);
    g_autofree char *canonical = oc_case_print(wanted);
    cr_expect(g_ptr_array_find_with_equal_func(texts, canonical, g_str_equal, NULL),
              "no step from %s to %s", from, to);
}

Test(reduce, calls_are_cut_bypassed_and_turned_into_inputs)
{
    const char *chain = "a = demo.f(f32[2]); b = demo.f(a, n=2); demo.f(b, n=3)";
    expect_step(OC_STEPS_CALLS, chain, "demo.f(f32[2])");
    expect_step(OC_STEPS_CALLS, chain, "demo.f(i8[7], n=3)");
    expect_step(OC_STEPS_CALLS, chain, "a = demo.f(f32[2]); demo.f(a, n=3)");
}

Test(reduce, a_tensor_keeps_its_values_when_its_position_changes)
{
    expect_step(OC_STEPS_CALLS, "demo.f(f32[2]); demo.f(f32[3])", "demo.f(f32[3]{seed=1})");
}

Test(reduce, a_view_keeps_its_base_or_else_its_values)
{
    const char *chain = "x = i8[3]{data=[4,5,6]}; y = i8[2]{base=x,offset=1}; demo.f(x); demo.f(y)";
    expect_step(OC_STEPS_CALLS, chain, "x = i8[3]{data=[4,5,6]}; demo.f(i8[2]{base=x,offset=1})");
    expect_step(OC_STEPS_CALLS, chain,
                "demo.f(i8[3]{data=[4,5,6]}); demo.f(i8[2]{offset=1,data=[5,6]})");
    expect_step(OC_STEPS_SIZES, "x = i8[9]{fill=1}; demo.f(i8[5]{base=x})",
                "x = i8[2]{fill=1}; demo.f(i8[2]{base=x})");
}

Test(reduce, a_smaller_tensor_keeps_its_corner_of_the_values)
{
    expect_step(OC_STEPS_SIZES, "demo.f(i32[2,3]{data=[1,2,3,4,5,6]})",
                "demo.f(i32[2,2]{data=[1,2,4,5]})");
    expect_step(OC_STEPS_SIZES, "demo.f(i32[2,3])", "demo.f(i32[2,2]{data=[7,1,-9,-9]})");
}

Test(reduce, a_smaller_tensor_keeps_its_kind_of_layout)
{
    expect_step(OC_STEPS_SIZES, "demo.f(f32[5,6][1,5]{fill=1})", "demo.f(f32[2,2][1,2]{fill=1})");
    expect_step(OC_STEPS_SIZES, "demo.f(f32[5,6][9,1]{fill=1})", "demo.f(f32[2,2][3,1]{fill=1})");
    expect_step(OC_STEPS_SIZES, "demo.f(f32[5,6][0,1]{fill=1})", "demo.f(f32[2,2][0,1]{fill=1})");
}

Test(reduce, tied_sizes_shrink_together)
{
    expect_step(OC_STEPS_SIZES, "demo.f(f32[5,6]{fill=1}, l=[30])",
                "demo.f(f32[5,1]{fill=1}, l=[5])");
    expect_step(OC_STEPS_SIZES, "demo.f(f32[s0:9], n=s0)", "demo.f(f32[s0:2], n=s0)");
}

Test(reduce, a_dropped_dim_takes_its_arguments_along)
{
    expect_step(OC_STEPS_DIMS, "demo.f(f32[1,3,4], n=2, l=[2,0,1])",
                "demo.f(f32[3,4], n=1, l=[1,0])");
}

Test(reduce, arguments_dtypes_and_scalars_get_simpler)
{
    expect_step(OC_STEPS_ARGUMENTS, "demo.f(f32[2], f32[2], 4)", "demo.f(f32[2], n=4)");
    expect_step(OC_STEPS_DTYPES, "demo.f(c64[2]{conj}, c64[2])", "demo.f(f32[2], f32[2])");
    expect_step(OC_STEPS_SCALARS, "demo.f(f32[2], n=-9223372036854775808)", "demo.f(f32[2], n=-1)");
}

Test(reduce, no_step_makes_or_unmakes_an_empty_or_a_0_dim_tensor)
{
    for (oc_step_family family = 0; family < OC_STEPS_COUNT; family++) {
        g_autoptr(GPtrArray) texts =
            candidates(family, "demo.f(f16[3,1,2][1,7,3], i8[4,0], 9223372036854775807, [2,3])");
        for (guint i = 0; i < texts->len; i++) {
            g_autoptr(oc_case) c = fixture_case(texts->pdata[i]);
            g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
            for (guint t = 0; t < tensors->len; t++) {
                const oc_layout *layout = &((oc_value *)tensors->pdata[t])->tensor->layout;
                cr_assert(layout->rank > 0 && oc_layout_is_empty(layout) == (t == 1), "%s",
                          (char *)texts->pdata[i]);
            }
        }
    }
}
