#include "cases/model/resize.h"
#include "cases/notation/notation.h"
#include "cases/tests/fixture.h"

#include <criterion/criterion.h>

/* NULL where the case cannot be resized. */
static char *at(const char *text, int64_t s0)
{
    g_autoptr(oc_case) c = fixture_case(text);
    g_autoptr(GArray) bindings = g_array_new(false, false, sizeof(oc_binding));
    g_array_append_vals(bindings, &(oc_binding){oc_symbol_name(1), s0}, 1);
    g_autoptr(oc_case) resized = oc_case_resize(c, bindings);
    return resized ? oc_case_print(resized) : NULL;
}

static void expect_resized(const char *arguments, int64_t s0, const char *expected)
{
    g_autofree char *text = g_strdup_printf("a.f.x(%s)", arguments), *actual = at(text, s0);
    g_autofree char *wanted = g_strdup_printf("a.f.x(%s)", expected);
    cr_expect_str_eq(actual ? actual : "refused", expected ? wanted : "refused");
}

Test(resize, symbols_are_listed_once_with_sizes_before_integers)
{
    g_autoptr(oc_case) c = fixture_case("a.f([s2:-3], f32[s1:4,u0:5], f32[s1])");
    g_autoptr(GArray) symbols = oc_case_symbols(c);
    const oc_binding expected[] = {{"s1", 4}, {"u0", 5}, {"s2", -3}};
    cr_assert_eq(symbols->len, G_N_ELEMENTS(expected));
    for (guint i = 0; i < symbols->len; i++) {
        cr_expect_str_eq(g_array_index(symbols, oc_binding, i).name, expected[i].name);
        cr_expect_eq(g_array_index(symbols, oc_binding, i).value, expected[i].value);
    }
    g_autoptr(oc_case) dynamic = fixture_case("a.f(f32[s0:2])");
    cr_expect(oc_case_has_symbols(dynamic, 's') && !oc_case_has_symbols(dynamic, 'u'));
}

Test(resize, every_use_of_the_symbol_moves_and_nothing_else)
{
    expect_resized("f32[s0:5,5], i8[s1:5,s0], [s0,5]", 9, "f32[s0:9,5], i8[s1:5,s0], [s0,5]");
}

Test(resize, a_layout_keeps_its_order_and_its_gaps)
{
    expect_resized("f32[s0:3,4][1,3]", 7, "f32[s0:7,4][1,7]");
    expect_resized("f32[2,s0:3,4,5][60,1,15,3]", 2, "f32[2,s0:2,4,5][40,1,10,2]");
    expect_resized("f32[2,s0:3][6,2]{offset=4}", 5, "f32[2,s0:5][10,2]{offset=4}");
    expect_resized("f32[2,s0:3][5,1]", 10, "f32[2,s0:10][12,1]");
    expect_resized("f32[2,s0:3][6,1]", 10, "f32[2,s0:10][20,1]");
}

Test(resize, expanded_overlapping_and_idle_strides_stay)
{
    expect_resized("f32[2,s0:3,4][4,0,1]", 6, "f32[2,s0:6,4][4,0,1]");
    expect_resized("f32[2,s0:3][2,1]", 6, "f32[2,s0:6][2,1]");
    expect_resized("f32[1,s0:3][99,1]", 6, "f32[1,s0:6][99,1]");
}

Test(resize, a_contiguous_tensor_stays_contiguous)
{
    expect_resized("f32[2,1,s0:3,1,4]", 6, "f32[2,1,s0:6,1,4]");
    expect_resized("f32[2,s0:3,4]", 0, "f32[2,s0:0,4]");
    expect_resized("f32[2,s0:1,4]", 5, "f32[2,s0:5,4]");
    expect_resized("f32[2,s0:0,4]", 5, "f32[2,s0:5,4]");
    expect_resized("f32[2,0,s0:3]", 5, "f32[2,0,s0:5]");
}

Test(resize, the_recipe_gives_back_the_strides_that_it_was_read_from)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 2000; round++) {
        int n[6];
        for (int i = 0; i < 6; i++)
            n[i] = g_rand_int_range(random, 0, i < 3 ? 5 : 30);
        g_autofree char *text = g_strdup_printf("a.f.x(f32[%d,s0:%d,%d][%d,%d,%d])", n[0], n[1],
                                                n[2], n[3], n[4], n[5]);
        g_autoptr(oc_case) c = fixture_case(text);
        g_autofree char *canonical = oc_case_print(c), *same = at(text, n[1]);
        cr_assert_str_eq(same, canonical);
    }
}

Test(resize, listed_values_repeat_along_the_dim_that_grows)
{
    expect_resized("i8[2,s0:2]{data=[1,2,3,4]}", 3, "i8[2,s0:3]{data=[1,2,1,3,4,3]}");
    expect_resized("i8[s0:2,2]{data=[1,2,3,4]}", 1, "i8[s0:1,2]{data=[1,2]}");
    expect_resized("i8[s0:0]{data=[]}", 2, "i8[s0:2]");
}

Test(resize, negative_and_huge_sizes_are_refused)
{
    expect_resized("f32[s0:3]", -1, NULL);
    expect_resized("f32[s0:3]", INT64_MAX, NULL);
    expect_resized("f32[s0:3,s0,s0,s0]", 1 << 20, NULL);
    expect_resized("f32[s0:3,s0,s0,s0][0,0,0,0]", 1 << 20, NULL);
    expect_resized("s0:3", -1, "s0:-1");
}
