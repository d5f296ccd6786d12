#include "cases/learn/distance.h"
#include "cases/learn/relatives.h"
#include "cases/tests/fixture.h"

#include <criterion/criterion.h>
#include <string.h>

#define SCHEMA "f.default x:Tensor k:Scalar=1"
#define NO_RULES "\ndef unused = 1\n"

static oc_answer take(oc_kernel *kernel G_GNUC_UNUSED, const oc_case *c G_GNUC_UNUSED)
{
    return (oc_answer){OC_TAKES};
}

/* Their texts, for a kernel that takes everything. Each must read back. */
static GPtrArray *relatives_of(const char *text)
{
    g_auto(fixture) f = fixture_make(SCHEMA, NO_RULES);
    g_autoptr(oc_case) c = fixture_case(text);
    oc_listed_case example = {c};
    g_autoptr(GPtrArray) examples = g_ptr_array_new();
    g_ptr_array_add(examples, &example);
    g_autoptr(GPtrArray) relatives =
        oc_list_relatives(examples, f.catalog, f.book, &(oc_kernel){take}, true);
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < relatives->len; i++) {
        g_ptr_array_add(texts, oc_case_print(((oc_listed_case *)relatives->pdata[i])->c));
        oc_case_free(fixture_case(texts->pdata[i]));
    }
    return texts;
}

static bool has(GPtrArray *texts, const char *text)
{
    return g_ptr_array_find_with_equal_func(texts, text, g_str_equal, NULL);
}

Test(relatives, free_values_that_a_dtype_cannot_hold_give_way_to_default_ones)
{
    g_autoptr(GPtrArray) listed = relatives_of("demo.f(f32[2]{data=[1e30,1]})");
    cr_expect(has(listed, "demo.f.default(f16[2])"));
    cr_expect(has(listed, "demo.f.default(f64[2]{data=[1e+30,1]})"));
    g_autoptr(GPtrArray) filled = relatives_of("demo.f(f32[2]{fill=-1e30})");
    cr_expect(has(filled, "demo.f.default(f16[2])"));
}

Test(relatives, what_may_be_indices_gets_no_dtype_that_cannot_hold_it)
{
    g_autoptr(GPtrArray) wide = relatives_of("demo.f(i64[2]{data=[5000000000,1]})");
    for (guint i = 0; i < wide->len; i++)
        cr_expect_null(strstr(wide->pdata[i], "i32"), "%s", (char *)wide->pdata[i]);
    g_autoptr(GPtrArray) narrow = relatives_of("demo.f(i64[2]{data=[5,1]})");
    cr_expect(has(narrow, "demo.f.default(i32[2]{data=[5,1]})"));
}

Test(relatives, have_the_flags_of_their_example)
{
    g_autoptr(GPtrArray) texts = relatives_of("with inductor.a=2: demo.f(f32[2,3])");
    cr_expect(has(texts, "with inductor.a=2: demo.f.default(f32[s0:2,s1:3])"));
    cr_expect(has(texts, "with inductor.a=2: demo.f.default(f32[2,3][1,2])"));
}

Test(relatives, take_a_symbol_of_their_example_as_its_value)
{
    g_autoptr(GPtrArray) texts = relatives_of("demo.f(f32[s0:3], s0)");
    cr_expect(has(texts, "demo.f.default(f32[s0:3], s0)"));
    cr_expect(has(texts, "demo.f.default(f32[4], 3)"));
    cr_expect(has(texts, "demo.f.default(f32[s0:3], 3)"));
}

Test(distance, names_what_differs_from_the_example)
{
#define SAME "The call is one of the examples."
#define DIFFERS(what) "The call differs from the nearest example in the " what "."
    static const char *const rows[][3] = {
        {"f32[2], nan", "f32[2], nan", SAME},
        {"f32[2]{fill=1}", "f32[2]{fill=1.0}", SAME},
        {"f32[2], 1j", "f32[2], 2j", DIFFERS("value of k")},
        {"f32[2], 1", "f32[2], 1.0", DIFFERS("value of k")},
        {"f32[2]{fill=nan}", "f32[2]{fill=1.0}", DIFFERS("values of x")},
        {"c64[2]{fill=1j}", "c64[2]{fill=2j}", DIFFERS("values of x")},
        {"f32[2]{offset=1}", "f32[2]", DIFFERS("layout of x")},
        {"c64[2]{conj}", "c64[2]", DIFFERS("conj or neg bit of x")},
    };
    g_auto(fixture) f = fixture_make(SCHEMA, NO_RULES);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *text = g_strdup_printf("demo.f(%s); demo.f(%s)", rows[i][0], rows[i][1]);
        g_autoptr(oc_case) c = fixture_case(text);
        g_autoptr(GPtrArray) examples = g_ptr_array_new();
        g_ptr_array_add(examples, c->statements[1].value);
        g_autofree char *words = oc_distance_in_words(oc_catalog_find(f.catalog, "demo.f.default"),
                                                      c, c->statements[0].value, examples);
        cr_expect_str_eq(words, rows[i][2], "%s: %s", text, words);
    }
}
