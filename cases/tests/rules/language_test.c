/* Reading rule files, and what expressions come to. */
#include "cases/base/integer.h"
#include "cases/notation/notation.h"
#include "cases/tests/fixture.h"

#include <criterion/criterion.h>
#include <string.h>

Test(rule_files, errors_name_file_line_and_cause)
{
    static const char *const faults[][2] = {
        {"# nothing yet\n", " expected a rule, def or template"},
        {"rule f\n", "1: expected NAMESPACE.OPERATOR"},
        {"# note\n\nrules a.f\n", "3: expected 'rule', 'def'"},
        {"  x in 1\n", "1: expected a 'rule' or 'template' line"},
        {"rule a.f\n  x 1\n", "2: expected 'in', found '1'"},
        {"rule a.f\n  x in 1 +\n", "2: expected an expression, found the end of the line"},
        {"rule a.f\n  x in [1,\n    2 3]\n", "3: expected"},
        {"rule a.f\n  x in 'open\n", "2: expected a closed string"},
        {"rule a.f\n  x in 99999999999999999999\n", "2: expected a 64-bit integer"},
        {"rule a.f\n  x in flaots\n", "2: unknown name 'flaots'; did you mean floats"},
        {"rule a.f\n  x in y\n  y in 1\n", "2: unknown name 'y'"},
        {"rule a.f\n  values x in 1\n", "2: unknown name 'x'"},
        {"rule a.f\n  x in 1\n  require x.shape\n", "3: unknown attribute 'shape'"},
        {"rule a.f\n  x in tensor(f32)\n", "2: tensor needs its argument 'size'"},
        {"rule a.f\n  x in len(1, 2)\n", "2: too many arguments for len"},
        {"rule a.f\n  x in ranks(top=2)\n", "2: ranks has no parameter 'top'"},
        {"rule a.f\n  return None\n  x in 1\n", "3: nothing may follow 'return'"},
        {"rule a.f\n  use floats\n", "2: expected the name of a template"},
        {"template t\n  use t\nrule a.f\n  use t\n", "2: templates use each other without end"},
        {"def floats = 1\n", "1: 'floats' is already defined at "},
        {"def len(x) = 1\n", "1: 'len' is a built-in function"},
        {"def d(a=d) = a\ndef e = d\n", "1: the default of 'a' depends on itself"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_autoptr(GError) error = NULL;
        g_autoptr(oc_rulebook) book = fixture_read_rules(faults[i][0], &error);
        g_autofree char *expected = g_strconcat("/t.rules:", faults[i][1], NULL);
        cr_assert_null(book, "%s", faults[i][0]);
        cr_expect(error->code == OC_ERROR_INPUT && strstr(error->message, expected), "%s gave %s",
                  faults[i][0], error->message);
    }
}

static void expect_refusal(const GString *rules, const char *cause)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(oc_rulebook) book = fixture_read_rules(rules->str, &error);
    cr_expect(!book && strstr(error->message, cause), "%s", book ? "it loads" : error->message);
}

Test(rule_files, brackets_do_not_renew_the_allowed_depth)
{
    g_autoptr(GString) rules = g_string_new("rule a.f\n  x in (((1");
    for (int i = 1; i <= 450; i++)
        g_string_append(rules, i % 150 ? " + 1" : ")");
    expect_refusal(rules, "less deeply nested");
}

Test(rule_files, empty_templates_count_towards_the_size)
{
    g_autoptr(GString) rules = g_string_new("rule a.f\n  use t15\ntemplate t0\n");
    for (int level = 1; level <= 15; level++) {
        g_string_append_printf(rules, "template t%d\n", level);
        for (int i = 0; i < 9; i++)
            g_string_append_printf(rules, "  use t%d\n", level - 1);
    }
    expect_refusal(rules, "too large once written out");
}

Test(rule_files, a_rule_must_fit_though_another_serves_the_operator)
{
    g_auto(fixture) f =
        fixture_make("f.default a:int b:int", "rule demo.f\n  a, b in 1\nrule demo.f\n  a in 2\n");
    const char *file = oc_rulebook_find(f.book, "demo.f.default")->rule->place.file;
    g_autofree char *folder = g_path_get_dirname(file), *above = g_path_get_dirname(folder);
    g_autoptr(GError) error = NULL;
    cr_assert_not(oc_rulebook_check_file(f.book, f.catalog, file, &error));
    cr_expect(strstr(error->message, "t.rules:3: the rule leaves out a required parameter"));
    cr_expect_not(oc_rulebook_check_file(f.book, f.catalog, folder, NULL));
    cr_expect(oc_rulebook_check_file(f.book, f.catalog, above, NULL));
}

Test(rule_files, an_operand_fits_from_the_least_integer_to_the_greatest)
{
    g_auto(fixture) f = fixture_make("f.default", "def none = 0\n");
    g_autoptr(oc_rulebook) book = oc_rulebook_read_shipped(
        (const char *[]){NULL},
        "rule demo.f\n"
        "  require [n for n in [-129, -128, 127, 128] if operand_fits(n, i8)] == [-128, 127]\n"
        "  require [n for n in [-1, 0, 255, 256] if operand_fits(n, u8)] == [0, 255]\n",
        NULL);
    cr_assert(book);
    oc_rulebook_fit(book, f.catalog);
    g_autoptr(oc_case) c = fixture_case("demo.f()");
    g_autoptr(oc_ruling) ruling = oc_rule_on(book, c, 0, "cpu");
    cr_expect_eq(ruling->validity, OC_VALID, "%s", ruling->reason);
}

Test(rule_files, the_shipped_families_load)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(oc_rulebook) book = oc_rulebook_read(
        (const char *[]){OC_SOURCE_DIR "/cases/families", OC_SOURCE_DIR "/docs/examples", NULL},
        &error);
    cr_assert(book, "%s", error ? error->message : "");
}

Test(rule_files, an_argument_does_not_see_the_parameters_of_its_template)
{
    g_auto(fixture) f =
        fixture_make("f.default a:int b:int", "template ordered(a, b)\n  require a < b\n"
                                              "rule demo.f\n  a, b in 0..9\n  use ordered(b, a)\n");
    g_autoptr(oc_case) falling = fixture_case("demo.f(2, 1)"),
                       rising = fixture_case("demo.f(1, 2)");
    cr_expect_eq(fixture_judge(&f, falling), OC_VALID);
    cr_expect_eq(fixture_judge(&f, rising), OC_INVALID);
}

static const char SAMPLE[] =
    "namespace demo\n"
    "def half(n, by=2) = n // by if n > 0 else [1, 2][n % 2] ** 2\n"
    "template pair(t)\n"
    "  x/self in tensor(t, batch_dims + [at_least(2, 2)], layout='unshared')\n"
    "  y in usually(like(x), tensor(x.dtype, broadcasts_to(x.size), reals(0, 1.5)))\n"
    "rule f\n"
    "  use pair(floats | i64)\n"
    "  values x in one_of(sorted(range(1, 4)))\n"
    "  n in None | dims(x.rank, 0..1) | list_of(-1..1, ranks(0, 2))\n"
    "  require not any([s < 0 for s in x.size[1:] if s]) and sum(x.stride) >= 0\n"
    "  return out(result_type([x, y]), replaced(broadcast([x, y]), -1, half(x.size[-1])))\n";

static void mutate_text(GString *text, oc_rng *rng)
{
    static const char *const pieces[] = {
        "(",  ")", "[",    "]",  ",",   "\n",      " ", "'",   ".",  "|",
        "-1", "0", "None", "[]", "f32", "unknown", "x", "nan", "1j", "9223372036854775807"};
    int at = oc_rng_below(rng, (int)text->len), end = at + 1;
    /* A whole word in place of another often still parses, and so reaches the evaluator. */
    while (at > 0 && g_ascii_isalnum(text->str[at]) && g_ascii_isalnum(text->str[at - 1]))
        at--;
    while (g_ascii_isalnum(text->str[at]) && g_ascii_isalnum(text->str[end]))
        end++;
    bool is_word = g_ascii_isalnum(text->str[at]);
    g_string_erase(text, at, end - at);
    g_string_insert(text, at, pieces[oc_rng_below(rng, 10) + (is_word ? 10 : 0)]);
}

Test(rule_files, mutated_text_is_refused_or_runs)
{
    g_auto(fixture) f = fixture_make("f.default x:Tensor y:Tensor n:int[]?", SAMPLE);
    const oc_op *op = oc_catalog_find(f.catalog, "demo.f.default");
    int loaded = 0;
    for (int i = 0; i < 1500; i++) {
        oc_rng rng = oc_rng_for(0, "mutation", i);
        g_autoptr(GString) text = g_string_new(SAMPLE);
        mutate_text(text, &rng);
        g_autoptr(GError) error = NULL;
        g_autoptr(oc_rulebook) book = fixture_read_rules(text->str, &error);
        cr_assert(book || strstr(error->message, ".rules:"), "%s", text->str);
        if (!book)
            continue;
        loaded++;
        oc_rulebook_fit(book, f.catalog);
        const char *fault;
        g_autoptr(oc_case) c = oc_generate(&(oc_generator){.rules = book}, op, i, &fault);
        g_autofree char *printed = oc_case_print(c);
        g_autoptr(oc_case) reread = fixture_case(printed);
        oc_ruling_free(oc_rule_on(book, reread, 0, "cpu"));
    }
    cr_expect_gt(loaded, 100);
}

static void expect_condition(const char *condition, oc_validity expected, const char *reason)
{
    g_autofree char *rules = g_strdup_printf("def forever(n) = forever(n + 1)\n"
                                             "def factorial(n) = n * factorial(n - 1) if n else 1\n"
                                             "rule demo.f\n  x in unknown\n  require %s\n",
                                             condition);
    g_auto(fixture) f = fixture_make("f.default x:Tensor", rules);
    g_autoptr(oc_case) c = fixture_case("demo.f(i64[2,3][1,2]{offset=4, data=[5,1,2,3,4,0]})");
    g_autoptr(oc_ruling) ruling = oc_rule_on(f.book, c, 0, "cpu");
    const char *given = ruling->reason ? ruling->reason : "";
    cr_expect(ruling->validity == expected && strstr(given, reason), "%s: %d %s", condition,
              ruling->validity, given);
}

Test(expressions, are_pythons)
{
    static const char *const truths[] = {
        "1 + 2 * 3 == 7 and 2 ** 3 ** 2 == 512 and -2 ** 2 == -4 and 7 - 2 - 1 == 4",
        "-7 // 2 == -4 and -7 % 2 == 1 and 7 / 2 == 3.5 and floor(-0.5) == -1",
        "(0 or 5) == 5 and (2 and 3) == 3 and not [] and (1 if None else 2) == 2",
        "True\xc2\xa0or 1 // 0",
        "[1, 2, 3][-1] == 3 and [1, 2, 3][1:] == [2, 3] and [1, 2][:-5] == [] and [0] * 2 == [0, "
        "0]",
        "[n * n for n in range(5) if n % 2] == [1, 9] and factorial(5) == 120",
        "sum([1, 2, 0.5, 3]) == 6.5 and sum([True, True], 3) == 5 and prod([2, 3, 0.5]) == 3",
        "sum([[1], [2]], []) == [1, 2] and prod([]) == 1 and min([4, 2]) == 2 and max(1, 3) == 3",
        "3 in 1..1 + 2 | 9 and not 4 in 1..3 and nan != nan and inf > 1e308",
        "0j == 0 and 0.0 == 0j and 1j != 0 and 1j != 1",
        "x.size == [2, 3] and x.stride == [1, 2] and x.offset == 4 and x.numel == 6",
        "x.dtype.itemsize == 8 and not x.is_contiguous and not x.may_overlap",
        "x.data[0] == 5 and distinct(x.data) and sorted(x.data) == range(6)",
        "kind(x) == 'tensor' and kind(1.0) == 'float' and device_type == 'cpu'",
        "broadcast([x, [4, 1, 1], 2, None]) == [4, 2, 3]",
        "inserted([1, 2], -1, 3) == [1, 2, 3] and removed([1, 2], 0) == [2] and ceil_div(7, 2) == "
        "4",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(truths); i++)
        expect_condition(truths[i], OC_VALID, "");
}

static void expect_no_verdict(const char *condition, const char *reason)
{
    g_autofree char *rules =
        g_strdup_printf("def twice(x, n) = twice([x, x], n - 1) if n else x\n"
                        "def either(x, n) = either(x | x, n - 1) if n else x\n"
                        "rule demo.f\n  let long = [1] * 50000\n  require %s\n",
                        condition);
    g_auto(fixture) f = fixture_make("f.default", rules);
    g_autoptr(oc_case) c = fixture_case("demo.f()");
    g_autoptr(oc_ruling) ruling = oc_rule_on(f.book, c, 0, "cpu");
    cr_expect(ruling->validity == OC_UNDECIDED && strstr(ruling->reason, reason), "%s", condition);
}

Test(expressions, give_up_on_terms_that_are_too_large_to_walk)
{
    expect_no_verdict("twice(1, 60) == twice(1, 60)", "too large");
    expect_no_verdict("2 in either(1, 60)", "too large");
    expect_no_verdict("[] in sum([list_of(1, 0)] * 90000, [])", "too large");
}

Test(expressions, give_up_on_too_many_walks)
{
    expect_no_verdict("[2 in long for i in range(20000)]", "too many steps");
    expect_no_verdict("[len(long[1:]) for i in range(20000)]", "too many steps");
    expect_no_verdict("[max(long) for i in range(20000)]", "too many steps");
    expect_no_verdict("[1] * 40 in sum([list_of(1, unknown)] * 40, [2])", "too many steps");
}

Test(expressions, a_draw_with_too_many_walks_is_a_fault)
{
    g_auto(fixture) f = fixture_make("f.default", "rule demo.f\n  let long = [1] * 50000\n"
                                                  "  require [2 in long for i in range(20000)]\n");
    const char *fault;
    g_autoptr(oc_case) c = oc_generate(&(oc_generator){.rules = f.book},
                                       oc_catalog_find(f.catalog, "demo.f.default"), 0, &fault);
    cr_expect_str_eq(fault, "t.rules:3: the rule takes too many steps");
}

Test(expressions, halt_with_place_and_cause)
{
    expect_condition("x.rank == 3", OC_INVALID, "t.rules:5: require x.rank == 3");
    expect_condition("broadcast([x, [4]])", OC_INVALID, "do not broadcast");
    expect_condition("max(x.data) < 5", OC_INVALID_VALUES, "t.rules:5");
    expect_condition("unknown + 1 > 0", OC_UNDECIDED, "unknown");
    expect_condition("2 ** 64", OC_UNDECIDED, "64-bit");
    expect_condition("range(2 ** 40)", OC_UNDECIDED, "too long");
    expect_condition("1 // 0", OC_RULE_FAULT, "t.rules:5: division by zero");
    expect_condition("x.size[2]", OC_RULE_FAULT, "index 2 of a list of 2");
    expect_condition("x + 1", OC_RULE_FAULT, "cannot apply '+' to tensor and int");
    expect_condition("forever(0)", OC_RULE_FAULT, "t.rules:1: calls are nested too deeply");
    expect_condition("draw(1..2)", OC_RULE_FAULT, "usually");
    expect_condition("out(f32, [], values='exakt')", OC_RULE_FAULT, "unknown values 'exakt'");
    expect_condition("out(f32, [], 'dense')", OC_RULE_FAULT, "unknown strides 'dense'");
    expect_condition("x in tensor(i64, shape, layout='dense')", OC_RULE_FAULT,
                     "t.rules:5: unknown layout 'dense'; expected one of contiguous, unshared");
}

/* The expected dtypes are those of torch.result_type and torch.can_cast. */
Test(expressions, promote_as_pytorch_does)
{
    static const char *const promotions[][2] = {
        {"u8[1], i8[1]", "i16"},    {"bool[1], u8[1]", "u8"},   {"i64[1], f16[1]", "f16"},
        {"f16[1], bf16[1]", "f32"}, {"f64[1], c64[1]", "c128"}, {"i32[1], i64[]", "i32"},
        {"i32[1], f64[]", "f64"},   {"f16[1], f64[]", "f16"},   {"f32[1], c128[]", "c64"},
        {"i8[], i64[]", "i64"},     {"i8[1], 1000", "i8"},      {"bool[1], 1", "i64"},
        {"bool[1], True", "bool"},  {"i64[1], 0.5", "f32"},     {"f64[1], 1j", "c128"},
        {"i64[1], 1j", "c64"},      {"f16[], 0.5", "f16"}};
    for (size_t i = 0; i < G_N_ELEMENTS(promotions); i++) {
        g_autofree char *rules = g_strdup_printf(
            "rule demo.f\n  a, b in unknown\n  require result_type([a, None, b]) == %s\n"
            "  require result_type([b, a]) == %s\n",
            promotions[i][1], promotions[i][1]);
        g_autofree char *text = g_strdup_printf("demo.f(%s)", promotions[i][0]);
        g_auto(fixture) f = fixture_make("f.default a:Tensor b:Tensor", rules);
        g_autoptr(oc_case) c = fixture_case(text);
        cr_expect_eq(fixture_judge(&f, c), OC_VALID, "%s", text);
    }
    expect_condition("kind(result_type([u32, i32])) == kind(result_type([i32, u32])) == 'unknown'",
                     OC_VALID, "");
    expect_condition("can_cast(f64, f16) and can_cast(i64, u8) and can_cast(bool, c64) and not "
                     "(can_cast(f16, i64) or can_cast(c64, f64) or can_cast(u8, bool))",
                     OC_VALID, "");
}

Test(integers, round_down_and_refuse_what_does_not_fit)
{
    static const struct {
        oc_int_operator operation;
        int64_t a, b;
        bool fits;
        int64_t result;
    } rows[] = {{OC_INT_FLOOR_DIVIDE, 7, -2, true, -4},
                {OC_INT_FLOOR_DIVIDE, -6, 2, true, -3},
                {OC_INT_MODULO, 7, -2, true, -1},
                {OC_INT_MODULO, INT64_MIN, -1, true, 0},
                {OC_INT_POWER, -2, 63, true, INT64_MIN},
                {OC_INT_POWER, 0, 0, true, 1},
                {OC_INT_POWER, -1, INT64_MAX, true, -1},
                {OC_INT_POWER, 2, 63, false},
                {OC_INT_POWER, 2, -1, false},
                {OC_INT_FLOOR_DIVIDE, INT64_MIN, -1, false},
                {OC_INT_FLOOR_DIVIDE, 1, 0, false},
                {OC_INT_MODULO, 1, 0, false},
                {OC_INT_ADD, INT64_MAX, 1, false},
                {OC_INT_SUBTRACT, INT64_MIN, 1, false},
                {OC_INT_MULTIPLY, INT64_MAX, 2, false}};
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        int64_t result = 0;
        bool fits = oc_int_apply(rows[i].operation, rows[i].a, rows[i].b, &result);
        cr_expect(fits == rows[i].fits && (!fits || result == rows[i].result), "row %zu", i);
    }
}
