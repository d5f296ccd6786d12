#include "cases/model/limits.h"
#include "cases/notation/notation.h"

#include <criterion/criterion.h>

static void expect_canonical(const char *text, const char *canonical)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(oc_case) c = oc_case_parse(text, &error);
    cr_assert_not_null(c, "%.200s: %s", text, error->message);
    g_autofree char *printed = oc_case_print(c);
    cr_expect_str_eq(printed, canonical, "%.200s printed as %.200s", text, printed);
}

static void expect_refusal(const char *text, const char *opening)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(oc_case) c = oc_case_parse(text, &error);
    cr_assert_null(c, "%.200s was accepted", text);
    cr_expect(g_error_matches(error, OC_ERROR, OC_ERROR_INPUT));
    cr_expect(g_str_has_prefix(error->message, opening), "%.200s: %s", text, error->message);
}

Test(notation, canonical_cases_print_as_written)
{
    static const char *const cases[] = {
        "aten.sum.dim_IntList(i32[2,3]{offset=4}, [0], dtype=torch.float64)",
        "aten.copysign.Tensor(f32[2,3][1,2], f32[])",
        "aten.select.int(f32[s0:5,s0], 0, u0:-2)",
        "aten.cat.default([u8[u8:3], u8[u8]], u8)",
        "aten.abs.default(c64[2][0]{offset=1,data=[1j,(-0-0j)],seed=3,grad,conj,neg,device=cpu})",
        "p = aten.split.Tensor(i64[4], 2); aten.cat.default([p[1], p[0]])",
        "x = f32[2]{fill=nan}; demo.bump.default(x); return x, aten.sort.default(x)[1]",
        "demo.f.default([[1,2],[]], [None, aten.t.default(f32[1,1])], 'it\\'s # é\\n')",
        "with inductor.cpp.threads=-1, inductor.a=True: aten.abs.default(f32[2])",
        "with inductor.ab=1, inductor.a.b=1, inductor.a=1: aten.abs.default(f32[2])",
        "with = f32[2]; aten.abs.default(with)",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        expect_canonical(cases[i], cases[i]);
}

Test(notation, other_spellings_become_canonical)
{
    static const char *const pairs[][2] = {
        {" torch.ops.aten.abs( b8[ 2, 3, ][3, 1]{}, ) ; # why", "aten.abs.default(bool[2,3])"},
        {"a.b(f32[2,s0][5,1],\xc2\xa0s0:5, s0:5)", "a.b.default(f32[2,s0:5], s0, s0)"},
        {"a.b(torch.long, to = torch.qint8)", "a.b.default(torch.int64, to=torch.qint8)"},
        {"a.b(torch.device('cpu'), torch.device(\"xpu\", 1))", "a.b.default('cpu', 'xpu:1')"},
        {"a.b(i8[2,2]{data=[[1,2.0],(3,True)]})", "a.b.default(i8[2,2]{data=[1,2,3,True]})"},
        {"with inductor.a = 0x10 ,inductor.b=False :a.b()",
         "with inductor.a=16, inductor.b=False: a.b.default()"},
        {"x = a.b(); return (x, x[0]);", "x = a.b.default(); return x, x[0]"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        expect_canonical(pairs[i][0], pairs[i][1]);
}

Test(notation, literals_are_spelled_as_in_python)
{
    static const char *const pairs[][2] = {
        {"(1, (2), (3,), ())", "[1,2,[3],[]]"},
        {"[1_000, +5, 0xff, -9223372036854775808]", "[1000,5,255,-9223372036854775808]"},
        {"[.1, 2., -0.0, 1E3, 1e-4, 1e-5]", "[0.1,2.0,-0.0,1000.0,0.0001,1e-05]"},
        {"[1e15, 1e16, 5e-324, -inf, -nan]", "[1000000000000000.0,1e+16,5e-324,-inf,nan]"},
        {"[0.30000000000000004, 12.5]", "[0.30000000000000004,12.5]"},
        {"[1 + 2.5j, -1j, (-0-0j), (nan-infj), nanj]", "[(1+2.5j),-1j,(-0-0j),(nan-infj),nanj]"},
        {"\"\\x41\\101\\u00e9\\U0001f600\\\"\\a\\u2028\"", "'AAé😀\"\\x07\\u2028'"},
    };
    g_autoptr(oc_arena) arena = oc_arena_new();
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        const oc_value *value = oc_value_parse(arena, pairs[i][0], NULL);
        cr_assert_not_null(value, "%s", pairs[i][0]);
        g_autoptr(GString) printed = g_string_new(NULL);
        oc_value_print(printed, value);
        cr_expect_str_eq(printed->str, pairs[i][1], "%s", printed->str);
    }
    cr_expect_null(oc_value_parse(arena, "[a.b()]", NULL));
    cr_expect_null(oc_value_parse(arena, "x", NULL));
    cr_expect_null(oc_value_parse(arena, "1 2", NULL));
}

Test(notation, a_later_symbol_value_reaches_sizes_and_strides)
{
    g_autoptr(oc_case) c = oc_case_parse("a.b(f16[2,u1], u1:7)", NULL);
    cr_assert_not_null(c);
    const oc_tensor *tensor = c->statements[0].value->items[0]->tensor;
    cr_expect_eq(tensor->dtype, OC_F16);
    cr_expect_eq(tensor->symbol[1], -2);
    cr_expect_eq(tensor->layout.size[1], 7);
    cr_expect_eq(tensor->layout.stride[0], 7);
    cr_expect_eq(tensor->seed, OC_SEED_BY_POSITION);
}

Test(notation, errors_give_the_column_and_what_was_expected)
{
    static const char *const pairs[][2] = {
        {"", "1: expected at least one call"},
        {"x = f32[2]", "1: expected at least one call"},
        {"with os.a=1: a.b()", "6: expected a flag"},
        {"with inductor.cpp.cxx='rm': a.b()", "23: expected True, False or an integer"},
        {"with inductor.a=1 a.b()", "19: expected ',' or ':'"},
        {"with inductor.a=1, inductor.a=2: a.b()", "20: expected inductor.a only once"},
        {"add(1)", "1: expected an operator"},
        {"torch.add(1)", "1: expected an operator"},
        {"a.b", "4: expected '('"},
        {"a.b(1", "6: expected ',' or ')', found the end of the line"},
        {"a.b('é' 1)", "9: expected ',' or ')', found '1'"},
        {"a.b(\x1b)", "5: expected a value, found U+001B"},
        {"a.b('\xff')", "6: expected UTF-8"},
        {"a.b() a.b()", "7: expected ';'"},
        {"a.b(f33[2])", "5: expected a dtype"},
        {"a.b(f32)", "8: expected '['"},
        {"a.b(f32[-1])", "9: expected a size"},
        {"a.b(f32[2,3][1])", "13: expected as many strides as sizes (2), found 1"},
        {"a.b(f32[2][-1])", "12: expected a stride"},
        {"a.b(f32[2]{ofset=1})", "12: expected an attribute"},
        {"a.b(f32[2]{neg,neg})", "16: expected neg only once"},
        {"a.b(f32[1]{fill=1,data=[1]})", "19: expected fill or data"},
        {"a.b(f32[2]{data=[1]})", "17: expected as many values as elements (2), found 1"},
        {"a.b(f32[2]{device=cuda})", "19: expected cpu"},
        {"a.b(i32[2]{grad})", "12: expected a float or complex dtype"},
        {"a.b(f32[2]{conj})", "12: expected a complex dtype"},
        {"a.b(u8[2]{fill=256})", "16: expected an integer that fits u8, from 0 to 255"},
        {"a.b(i8[2]{fill=0.5})", "16: expected an integer that fits i8, from -128 to 127"},
        {"a.b(b8[2]{fill=2})", "16: expected an integer that fits bool, from 0 to 1"},
        {"a.b(f16[2]{fill=1e5})", "17: expected a number that fits f16"},
        {"a.b(f8e4m3fn[2]{fill=inf})", "22: expected a number that fits f8e4m3fn"},
        {"a.b(f32[2]{fill=1j})", "17: expected a real number"},
        {"a.b(u8)", "5: expected a value at one use"},
        {"a.b(s0:1, s0:2)", "11: expected s0 to keep its value 1, found 2"},
        {"a.b(f32[u0], u0:-2)", "9: expected a size of 0 or more, but u0 is -2"},
        {"a.b(9223372036854775808)", "5: expected an integer from"},
        {"a.b(1.2.3)", "5: expected a number"},
        {"a.b(1+2)", "6: expected an imaginary part"},
        {"a.b('x)", "5: expected a closing '"},
        {"a.b('\\0')", "6: expected an escape"},
        {"a.b('\\ud800')", "6: expected an escape"},
        {"a.b(torch.flaot)", "5: expected a dtype, memory format or layout"},
        {"a.b(k=1, k=2)", "10: expected a keyword that"},
        {"a.b(k=1, 2)", "10: expected a keyword, since"},
        {"x = a.b(x)", "9: expected a value, or a name bound earlier"},
        {"x = a.b(); x = a.b()", "12: expected a name that is not bound yet"},
        {"s0 = a.b()", "1: expected a name that is not a dtype"},
        {"n = 3; a.b(n)", "5: expected a call, a tensor or a name"},
        {"a.b()[-1]", "7: expected an index"},
        {"x = a.b(); return x; a.b()", "22: expected the end of the line"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        expect_refusal(pairs[i][0], pairs[i][1]);
}

static char *repeated(const char *before, const char *piece, int count, const char *after)
{
    GString *text = g_string_new(before);
    for (int i = 0; i < count; i++)
        g_string_append(text, piece);
    return g_string_free(g_string_append(text, after), false);
}

Test(limits, the_largest_cases_are_accepted)
{
    g_autofree char *rank = repeated("a.b.c(f32[1", ",1", OC_MAX_RANK - 1, "])");
    g_autofree char *closers = repeated("(1+2j)", ")", OC_MAX_NESTING, "");
    g_autofree char *nested = repeated("", "a.b.c(", OC_MAX_NESTING, closers);
    g_autofree char *wide = repeated("a.b.c(s0:1", ", f32[s0]", 100000, ")");
    expect_canonical(rank, rank);
    expect_canonical(nested, nested);
    expect_canonical(wide, wide);
    expect_canonical("a.b.c(f32[268435456])", "a.b.c(f32[268435456])");
}

Test(limits, larger_cases_are_refused)
{
    static const struct {
        const char *before, *piece;
        int count;
        const char *after, *error;
    } cases[] = {
        {"a.b(f32[", "1,", OC_MAX_RANK + 1, "])", "137: expected at most 64 dims"},
        {"a.b(", "[", 500000, "", "70: expected at most 64 levels"},
        {"a.b(f32[1]{data=", "(", 500000, "", "81: expected at most 64 levels"},
        {"a.b()", "[0]", OC_MAX_NESTING + 1, "", "1: expected at most 64 levels"},
        {"a.b()", "[0]", 300000, "", "1: expected at most 64 levels"},
        {"p = a.b()[0][0]; q = p; r = q", "[0]", OC_MAX_NESTING - 1, "",
         "1: expected at most 64 levels of indices"},
        {"a.b()", " ", OC_MAX_CASE_TEXT_BYTES, "", "1: expected a line of at most 1 MiB"},
        {"a.b(", "1e15,", 60000, ")", "1: expected a case of at most 1 MiB"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *text =
            repeated(cases[i].before, cases[i].piece, cases[i].count, cases[i].after);
        expect_refusal(text, cases[i].error);
    }
}

Test(limits, bytes_count_elements_and_storage_over_the_whole_case)
{
    expect_refusal("a.b(f32[268435456], u8[1])", "21: expected at most 1 GiB");
    expect_refusal("a.b(f32[268435457][0])", "5: expected at most 1 GiB");
    expect_refusal("a.b(f32[2][268435456])", "5: expected at most 1 GiB");
    expect_refusal("a.b(f32[0]{offset=268435457})", "5: expected at most 1 GiB");
    expect_refusal("a.b(f32[s0:4611686018427387904,s0])", "5: expected at most 1 GiB");

    g_autoptr(oc_case) c = oc_case_parse("a.b(f32[2])", NULL);
    cr_expect(oc_case_check_limits(c, NULL));
    c->statements[0].value->items[0]->tensor->layout.size[0] = INT64_MAX;
    cr_expect_not(oc_case_check_limits(c, NULL));
}

Test(notation, a_chain_has_at_most_256_calls)
{
    g_autoptr(GString) text = g_string_new("a0 = aten.neg.default(f32[1])");
    for (int i = 1; i < 256; i++)
        g_string_append_printf(text, "; a%d = aten.neg.default(a%d)", i, i - 1);
    g_autoptr(oc_case) longest = oc_case_parse(text->str, NULL);
    cr_expect_not_null(longest);
    g_string_append(text, "; aten.neg.default(a255)");
    g_autoptr(GError) error = NULL;
    cr_assert_null(oc_case_parse(text->str, &error));
    cr_expect_not_null(strstr(error->message, "at most 256 statements"));
}
