#include "cases/import/log.h"
#include "cases/notation/notation.h"

#include <criterion/criterion.h>
#include <string.h>

#define CALL(arguments) "cnt: 1, ((" arguments "), {})\n"

/* The cases and errors of a log, one a line. An error starts with its line number. */
static char *read_log(const char *text, const char *globs, int most_alike)
{
    g_autoptr(oc_globs) ops = oc_globs_parse(globs);
    g_autoptr(oc_log) log = oc_log_new(ops, most_alike);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GString *out = g_string_new(NULL);
    for (int i = 0; lines[i]; i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *found = oc_log_read_line(log, lines[i], &error);
        g_autoptr(oc_case) c = found ? oc_case_parse(found, NULL) : NULL;
        cr_assert(!found || (c && !error), "%s", lines[i]);
        if (found)
            g_string_append_printf(out, "%s\n", found);
        if (error)
            g_string_append_printf(out, "%d:%s\n", i + 1, error->message);
    }
    return g_string_free(out, false);
}

static void expect_log(const char *text, const char *globs, int most_alike, const char *expected)
{
    g_autofree char *got = read_log(text, globs, most_alike);
    cr_expect_str_eq(got, expected);
}

static const char *const SPELLINGS[][2] = {
    {"((T([2, 3], f16),), {})", "f16[2,3]"},
    {"((T([], b8), T([0], i64)), {})", "bool[], i64[0]"},
    {"((T([2, 3], f32, stride=(1, 2)),), {})", "f32[2,3][1,2]"},
    {"((T([3], bf16, (2,), 5),), {})", "bf16[3][2]{offset=5}"},
    {"((T(torch.Size([3]), torch.float, storage_offset=1, stride=None),), {})", "f32[3]{offset=1}"},
    {"((T([4], i64), T([4], i32), T([4], u8)), {})", "i64[4]{fill=0}, i32[4]{fill=0}, u8[4]"},
    {"((T([2], i64, data=[4, 1]), T([999], i64, first=7)), {})",
     "i64[2]{data=[4,1]}, i64[999]{fill=7}"},
    {"((T([2], c64, conj=True, neg=False),), {})", "c64[2]{conj}"},
    {"(([T([1], f64), None], (1,), [], -inf, 1e-05, (1+2j), 'tanh'), {})",
     "[f64[1], None], [1], [], -inf, 1e-05, (1+2j), 'tanh'"},
    {"((), {'dtype': f16, 'layout': torch.strided, 'device': 'cuda', 'pin_memory': False})",
     "dtype=torch.float16, layout=torch.strided, device='cpu', pin_memory=False"},
    {"((i64, th.long, device(type='cuda', index=0)), {'memory_format': torch.channels_last})",
     "torch.int64, torch.int64, 'cpu', memory_format=torch.channels_last"},
};

Test(log, spells_each_kind_of_argument)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS); i++) {
        g_autofree char *text = g_strconcat("Operator: a.f\ncnt: 12, ", SPELLINGS[i][0], NULL);
        g_autofree char *expected = g_strdup_printf("a.f.default(%s)\n", SPELLINGS[i][1]);
        expect_log(text, NULL, 0, expected);
    }
}

Test(log, names_a_bad_line_and_keeps_the_next)
{
    static const char *const refusals[][2] = {
        {CALL("ST([9, 9], f16, torch.sparse_coo, False, 3),"), "2:11: cases cannot spell a sparse"},
        {CALL("Opaque('Stream'),"), "2:11: cases cannot spell a Stream"},
        {CALL("Opaque('\\x1b[2J'),"), "2:11: cases cannot spell a \\033[2J"},
        {CALL("T([65536, 65536], f32),"), "2:9: expected at most 1 GiB"},
        {CALL("__import__('os').system('true'),"), "2:11: expected a literal or a tensor"},
        {CALL("T([2], f99),"), "2:18: expected a value, dtype"},
        {CALL("T([2]),"), "2:11: expected this tensor to have a dtype"},
        {CALL("T([-2], f32),"), "2:11: expected this tensor to have a list"},
        {CALL("T([2], f32, stride=(1, 1)),"), "2:11: expected this tensor to have one stride"},
        {CALL("T([2], f32, colour=1),"), "2:11: unexpected argument colour"},
        {CALL("'caf\xe9',"), "2:15: expected UTF-8"},
        {"cnt: 1, ((), {'a=1, b': 2})\n", "2:15: expected the name of a parameter"},
        {"cnt: 1, ((T([2], f32\n", "2:21: expected ',' or ')'"},
        {"cnt: 1, ((), {}) more\n", "2:18: expected the end of the line"},
        {"Epoch 3\n", "2:1: expected 'Operator:' or 'cnt:'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(refusals); i++) {
        g_autofree char *text = g_strconcat("Operator: a.f.g\n", refusals[i][0], CALL("1,"), NULL);
        g_autofree char *got = read_log(text, NULL, 0);
        cr_expect(g_str_has_prefix(got, refusals[i][1]), "%s", got);
        cr_expect(g_str_has_suffix(got, "\na.f.g(1)\n"), "%s", got);
    }
}

Test(log, calls_below_a_bad_heading_go_to_no_operator)
{
    static const char *const headings[] = {"Operator: 7", "Operator aten.g", "Opertor: b.g"};
    for (size_t i = 0; i < G_N_ELEMENTS(headings); i++) {
        g_autofree char *text = g_strconcat("Operator: a.f\n", headings[i], "\n", CALL("1,"), NULL);
        g_autofree char *got = read_log(text, NULL, 0);
        cr_expect(g_str_has_suffix(got, "3:1: expected a readable 'Operator:' line above\n"));
    }
}

Test(log, keeps_distinct_calls_of_the_chosen_operators)
{
    expect_log("Operator: a.f\n" CALL("T([1], i64, data=[3]),")
                   CALL("T([1], i64, data=[4]),") "\n# note\nOperator: b.f\n" CALL(
                       "1,") "Operator: a.g\n" CALL("1,") CALL("1,"),
               "a.*", 0, "a.f.default(i64[1]{data=[3]})\na.g.default(1)\n");
}

Test(log, renames_the_old_overload_of_sum_in_aten_alone)
{
    expect_log("Operator: aten.sum.SymInt\n" CALL("1,") "Operator: a.sum.SymInt\n" CALL("1,"), NULL,
               0, "aten.sum.dim_IntList(1)\na.sum.SymInt(1)\n");
}

Test(log, limits_calls_that_differ_in_floats_alone)
{
    expect_log("Operator: a.f\n" CALL("0.1,") CALL("0.2,") CALL("0.3,") CALL("3,"), NULL, 2,
               "a.f.default(0.1)\na.f.default(0.2)\na.f.default(3)\n");
}

Test(log, damaged_lines_give_a_case_or_an_error)
{
    static const char marks[] = "()[]{},:='.-0T\xff";
    for (size_t i = 0; i < G_N_ELEMENTS(SPELLINGS); i++) {
        g_autofree char *text = g_strconcat("Operator: a.f\ncnt: 1, ", SPELLINGS[i][0], NULL);
        for (char *at = strchr(text, ',') + 1; *at; at++) {
            char kept = *at;
            for (size_t m = 0; m < sizeof marks; m++) {
                *at = marks[m];
                g_autofree char *got = read_log(text, NULL, 0);
                cr_assert(*got, "passed over in silence: %s", text);
            }
            *at = kept;
        }
    }
    g_autofree char *brackets = g_strnfill(100000, '[');
    g_autofree char *deep = g_strconcat("Operator: a.f\ncnt: 1, ((", brackets, NULL);
    g_autofree char *got = read_log(deep, NULL, 0);
    cr_expect(strstr(got, "nesting"));
}
