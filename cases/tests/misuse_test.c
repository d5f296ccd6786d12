/* Cases with one mistake, and cases on other values. */
#include "cases/model/other_values.h"
#include "cases/notation/notation.h"
#include "cases/tests/fixture.h"

#include <criterion/criterion.h>

Test(misuse, makes_the_mistakes_that_metadata_does_not_show)
{
    g_auto(fixture) f = fixture_make("cap.default x:Tensor most:Scalar?=None",
                                     "namespace demo\nrule cap\n  x in tensor(f32, [4])\n"
                                     "  return out(f32, x.size)\n");
    oc_generator generator = {f.book, .flavour = OC_FLAVOUR_MISUSED, .catalog = f.catalog};
    g_autoptr(GString) all = g_string_new(NULL);
    for (int index = 0; index < 200; index++) {
        const char *fault;
        g_autoptr(oc_case) c =
            oc_generate(&generator, oc_catalog_find(f.catalog, "demo.cap.default"), index, &fault);
        g_autofree char *text = oc_case_print(c);
        g_autoptr(oc_case) parsed = oc_case_parse(text, NULL);
        cr_assert_not_null(parsed, "%s", text);
        g_string_append_printf(all, "%s\n", text);
    }
    static const char *const wanted[] = {"\\(i8\\[.*, 1000\\)", "\\(bool\\[", "fill=1\\.5"};
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
        cr_expect(g_regex_match_simple(wanted[i], all->str, 0, 0), "no %s", wanted[i]);
}

static void expect_values(const char *arguments, oc_value_set set, const char *expected)
{
    g_autofree char *text = g_strdup_printf("demo.f.default(%s)", arguments),
                    *wanted = g_strdup_printf("demo.f.default(%s)", expected);
    g_autoptr(oc_case) c = fixture_case(text);
    bool has_changed = false;
    g_autoptr(oc_case) other = oc_case_with_values(c, set, &has_changed);
    g_autofree char *got = oc_case_print(other);
    cr_expect_str_eq(got, wanted, "got %s", got);
    cr_expect_eq(has_changed, !g_str_equal(text, wanted));
}

Test(other_values, only_free_values_change)
{
    expect_values("f32[2], f32[2]{fill=1}", OC_VALUES_ROTATED, "f32[2]{seed=50}, f32[2]{fill=1}");
    expect_values("i64[3]{data=[1,2,3]}", OC_VALUES_REVERSED, "i64[3]{data=[3,2,1]}");
    expect_values("i64[3]{data=[1,2,3]}", OC_VALUES_RESEEDED, "i64[3]{data=[1,2,3]}");
    expect_values("i64[3]{data=[1,1,3]}", OC_VALUES_REVERSED, "i64[3]{data=[1,1,3]}");
    expect_values("f32[2]", OC_VALUES_SAME, "f32[2]");
}
