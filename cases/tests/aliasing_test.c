#include "cases/import/log.h"
#include "cases/model/resize.h"
#include "cases/notation/notation.h"
#include "cases/tests/fixture.h"

#include <criterion/criterion.h>
#include <string.h>

static void expect_text(const oc_case *c, const char *expected)
{
    g_autofree char *text = oc_case_print(c);
    cr_expect_str_eq(text, expected);
}

Test(aliasing, a_base_is_spelled_as_the_owner_of_the_storage)
{
    g_autoptr(oc_case) c =
        fixture_case("x = i8[6]; y = i8[2]{offset=4,base=x}; z = y; a.b(i8[3][2]{base=z})");
    expect_text(c, "x = i8[6]; y = i8[2]{base=x,offset=4}; z = y; a.b.default(i8[3][2]{base=x})");
}

Test(aliasing, a_bad_view_is_refused_with_its_cause)
{
    static const char *const refusals[][2] = {
        {"a.b(i8[2]{base=x})", "the name of an earlier input"},
        {"x = i8[2]{base=x}; a.b(x)", "the name of an earlier input"},
        {"y = i8[2]{base=x}; x = i8[2]; a.b(y)", "the name of an earlier input"},
        {"x = a.b(i8[2]); a.b(i8[2]{base=x})", "x is a call's result"},
        {"x = i8[2]; a.b(i8[2]{base=x,fill=1})", "the base gives the values"},
        {"x = i8[2]; a.b(i8[2]{data=[1,2],base=x})", "the base gives the values"},
        {"x = i8[2]; a.b(i8[2]{base=x,seed=1})", "the base gives the values"},
        {"x = i8[2]; a.b(u8[2]{base=x})", "the dtype of the base x, i8"},
        {"x = i8[2]{device=cpu}; a.b(i8[2]{base=x})", "device=cpu on both"},
        {"x = i8[s0]; a.b(i8[2]{base=x,offset=3}, s0:4)", "has 4 elements, but it needs 5"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(oc_case) c = oc_case_parse(refusals[i][0], &error);
        cr_expect(!c && strstr(error->message, refusals[i][1]), "%s", refusals[i][0]);
    }
}

static bool resizes(const char *text, int64_t size)
{
    g_autoptr(oc_case) c = fixture_case(text);
    g_autoptr(GArray) bindings = oc_case_symbols(c);
    g_array_index(bindings, oc_binding, 0).value = size;
    g_autoptr(oc_case) resized = oc_case_resize(c, bindings);
    return resized != NULL;
}

Test(aliasing, other_sizes_keep_views_inside_and_overlaps_as_they_are)
{
    const char *shrinking = "x = i8[s0:6]; a.b(i8[2]{base=x,offset=3})";
    cr_expect(resizes(shrinking, 5));
    cr_expect_not(resizes(shrinking, 4));
    const char *growing = "x = i8[9]; a.b(i8[s0:2]{base=x}, i8[2]{base=x,offset=3})";
    cr_expect(resizes(growing, 3));
    cr_expect_not(resizes(growing, 4));
}

static oc_ruling *rule_on(const char *text)
{
    g_auto(fixture) f = fixture_make(
        "f.default x:Tensor\ng.default x:Tensor! y:Tensor",
        "rule demo.f\n  x in tensor(i64, [2])\n  values x in 0..3\n  return out(x.dtype, x.size)\n"
        "rule demo.g\n  x in tensor(i64, [2]) | tensor(i64, [2, 2])\n  y in tensor(i64, [2])\n  "
        "return out(x.dtype, x.size)\n");
    g_autoptr(oc_case) c = fixture_case(text);
    return oc_rule_on(f.book, c, 0, "cpu");
}

Test(aliasing, rules_read_the_values_of_the_base_until_it_is_written)
{
#define X "x = i64[2,2][1,2]{data=[9,1,9,2]}; "
    g_autoptr(oc_ruling) inside = rule_on(X "demo.f(i64[2]{base=x,offset=2})");
    g_autoptr(oc_ruling) outside = rule_on(X "demo.f(i64[2]{base=x,offset=1})");
    g_autoptr(oc_ruling) written = rule_on(X "demo.g(x, i64[2]); demo.f(i64[2]{base=x})");
    cr_expect_eq(inside->validity, OC_VALID);
    cr_expect_eq(outside->validity, OC_INVALID_VALUES);
    cr_expect_eq(written->validity, OC_UNDECIDED);
}

Test(aliasing, a_write_races_only_with_an_input_that_it_overlaps)
{
    g_autoptr(oc_ruling) meeting = rule_on(X "demo.g(i64[2]{base=x}, i64[2]{base=x,offset=1})");
    g_autoptr(oc_ruling) apart = rule_on(X "demo.g(i64[2]{base=x}, i64[2]{base=x,offset=2})");
    cr_expect(meeting->has_loose_step);
    cr_expect_not(apart->has_loose_step);
}

Test(aliasing, a_seed_gets_a_storage_of_its_own)
{
    g_auto(fixture) f = fixture_make("f.default x:Tensor", "\ndef unused = 1\n");
    g_autoptr(oc_case) c = fixture_case(X "demo.f(i64[2]{base=x,offset=2})");
    oc_seeds *seeds = oc_seeds_new();
    cr_assert(oc_seeds_add(seeds, f.catalog, c, NULL));
    g_autoptr(GString) text = g_string_new(NULL);
    oc_value_print(text, oc_seeds_of(seeds, "demo.f.default")->pdata[0]);
    cr_expect_str_eq(text->str, "demo.f.default(i64[2]{offset=2,data=[1,2]})");
    oc_seeds_free(seeds);
}

Test(aliasing, logged_arguments_keep_sharing_their_storage)
{
    static const char *const calls[][2] = {
        {"T([2], f32, storage=7), T([2], f32, storage=8)", "a.b.default(f32[2], f32[2])"},
        {"T([3], f32, storage=7), T([3], f16, storage=7)", "a.b.default(f32[3], f16[3])"},
        {"T([2], f32, storage=7), [T([2], f32, storage=7)]", "x0 = f32[2]; a.b.default(x0, [x0])"},
        {"T([2], i64, (1,), 0, data=[4,5], storage=7), T([2], i64, (2,), 1, data=[5,6], storage=7)",
         "x0 = i64[4]{data=[4,5,4,6]}; a.b.default(i64[2]{base=x0}, i64[2][2]{base=x0,offset=1})"},
    };
    g_autoptr(oc_globs) ops = oc_globs_parse("*");
    g_autoptr(oc_log) log = oc_log_new(ops, 0);
    cr_assert_null(oc_log_read_line(log, "Operator: a.b", NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++) {
        g_autofree char *line = g_strdup_printf("cnt: 1, ((%s), {})", calls[i][0]);
        g_autofree char *text = oc_log_read_line(log, line, NULL);
        cr_expect_str_eq(text, calls[i][1]);
    }
}
