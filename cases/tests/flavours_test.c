/* What the generator adds for the dynamic and compiled lanes: symbols, programs and edge values. */
#include "cases/generate/edge_values.h"
#include "cases/generate/symbols.h"
#include "cases/model/resize.h"
#include "cases/notation/notation.h"
#include "cases/tests/fixture.h"

#include <criterion/criterion.h>

static const char SCHEMAS[] = "mm.default a:Tensor b:Tensor\n"
                              "head.default x:Tensor count:SymInt dim:int\n"
                              "twice.default x:Tensor\n"
                              "pick.default x:Tensor mask:Tensor\n"
                              "bump.default x:Tensor! 0\n"
                              "neg.default x:Tensor\n"
                              "flat.default x:Tensor\n"
                              "total.default x:Tensor\n"
                              "keep.default x:Tensor\n"
                              "rows.default x:Tensor\n"
                              "square.default x:Tensor";
static const char RULES[] = "namespace demo\n"
                            "rule mm\n"
                            "  a in tensor(f32, [extent, extent])\n"
                            "  b in tensor(f32, [a.size[1], extent])\n"
                            "  return out(f32, [a.size[0], b.size[1]])\n"
                            "rule head\n"
                            "  x in tensor(f32, [4])\n"
                            "  count, dim in 0..9\n"
                            "  return out(f32, [count])\n"
                            "rule twice, neg\n"
                            "  x in tensor(f32, shape)\n"
                            "  return out(f32, x.size)\n"
                            "rule keep\n"
                            "  x in tensor(bool | i64 | f32, shape)\n"
                            "  return out(x.dtype, x.size)\n"
                            "rule rows\n"
                            "  x in tensor(f32, [extent])\n"
                            "  return [out(f32, [sum(range(9))]) for i in range(x.numel)]\n"
                            "rule pick\n"
                            "  x in tensor(f32, shape)\n"
                            "  mask in tensor(bool, x.size)\n"
                            "  return out(f32, [unknown])\n"
                            "rule bump\n"
                            "  x in tensor(f32, shape, layout='unshared')\n"
                            "  return None\n"
                            "rule flat\n"
                            "  x in tensor(f32, shape)\n"
                            "  return out(f32, [x.numel])\n"
                            "rule total\n"
                            "  x in tensor(f32, shape)\n"
                            "  return out(f32, [])\n"
                            "rule square\n"
                            "  x in tensor(f32, [extent])\n"
                            "  return out(f32, [x.numel, x.numel])\n";

static fixture demo;
static oc_program_ops *program_ops;

static void set_up(void)
{
    demo = fixture_make(SCHEMAS, RULES);
    program_ops = oc_program_ops_new(demo.catalog, demo.book, NULL);
    const struct {
        oc_part part;
        const char *op;
    } parts[] = {{OC_PART_REARRANGING, "demo.flat.default"},
                 {OC_PART_POINTWISE, "demo.neg.default"},
                 {OC_PART_REDUCTION, "demo.total.default"},
                 {OC_PART_LAYER, "demo.mm.default"}};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        g_ptr_array_add(program_ops->by_part[parts[i].part],
                        (void *)oc_rulebook_find(demo.book, parts[i].op));
}

static void tear_down(void)
{
    oc_program_ops_free(program_ops);
    fixture_clear(&demo);
}

TestSuite(flavours, .init = set_up, .fini = tear_down);

static oc_case *generate(oc_flavour flavour, const char *op, int index)
{
    const char *fault = NULL;
    oc_generator generator = {demo.book, 7, NULL, flavour, demo.catalog, program_ops};
    oc_case *c = oc_generate(&generator, oc_catalog_find(demo.catalog, op), index, &fault);
    cr_assert(c && !fault, "%s", fault ? fault : op);
    return c;
}

static char *print_and_read_back(const oc_case *c)
{
    char *text = oc_case_print(c);
    g_autoptr(oc_case) read = fixture_case(text);
    g_autofree char *again = oc_case_print(read);
    cr_assert_str_eq(again, text);
    return text;
}

static oc_case *with_symbols(const char *text, char letter, int index)
{
    oc_case *c = fixture_case(text);
    oc_rng rng = oc_rng_for(0, "symbols", index);
    cr_assert(oc_add_symbols(c, letter, false, demo.book, "cpu", demo.catalog, &rng));
    return c;
}

Test(flavours, dims_share_a_symbol_where_the_rule_ties_them_and_mostly_not_elsewhere)
{
    int inner = 0, apart = 0, joined = 0;
    for (int index = 0; index < 200; index++) {
        g_autoptr(oc_case) c = with_symbols("demo.mm(f32[3,3], f32[3,3])", 's', index);
        const oc_symbol *a = fixture_argument(c, 0)->tensor->symbol,
                        *b = fixture_argument(c, 1)->tensor->symbol;
        cr_assert_eq(a[1], b[0]);
        inner += a[1] != 0;
        apart += a[0] && b[1] && a[0] != b[1];
        joined += a[0] && (a[0] == b[1] || a[0] == a[1]);
    }
    cr_expect(inner > 50 && apart > 20, "%d inner, %d apart", inner, apart);
    cr_expect(joined > 0 && joined < 40, "%d joined", joined);
}

Test(flavours, only_integers_that_the_schema_calls_symbolic_get_a_symbol)
{
    for (int index = 0; index < 20; index++) {
        g_autoptr(oc_case) c = with_symbols("demo.head(f32[4], 3, 2)", 'u', index);
        g_autofree char *text = oc_case_print(c);
        cr_assert_str_eq(text, "demo.head.default(f32[4], u0:3, 2)");
    }
}

Test(flavours, sizes_0_and_1_get_no_symbol)
{
    g_autoptr(oc_case) c = fixture_case("demo.mm(f32[0,1], f32[1,1])");
    oc_rng rng = oc_rng_for(0, "symbols", 0);
    cr_expect_not(oc_add_symbols(c, 's', false, demo.book, "cpu", demo.catalog, &rng));
    cr_expect_not(oc_case_has_symbols(c, 's'));
}

Test(flavours, each_flavour_has_its_own_kind_of_symbol)
{
    enum { FLAVOURS = OC_FLAVOUR_COMPILED_DYNAMIC + 1 };
    int dynamic[FLAVOURS] = {0}, unbacked[FLAVOURS] = {0};
    for (oc_flavour flavour = 0; flavour <= OC_FLAVOUR_COMPILED_DYNAMIC; flavour++)
        for (int index = 0; index < 100; index++) {
            g_autoptr(oc_case) c = generate(flavour, "demo.mm.default", index);
            g_free(print_and_read_back(c));
            dynamic[flavour] += oc_case_has_symbols(c, 's');
            unbacked[flavour] += oc_case_has_symbols(c, 'u');
        }
    cr_expect(!dynamic[OC_FLAVOUR_STATIC] && !unbacked[OC_FLAVOUR_STATIC]);
    cr_expect(dynamic[OC_FLAVOUR_DYNAMIC] > 60 && !unbacked[OC_FLAVOUR_DYNAMIC]);
    cr_expect(unbacked[OC_FLAVOUR_UNBACKED] > 60 && !dynamic[OC_FLAVOUR_UNBACKED]);
    cr_expect(dynamic[OC_FLAVOUR_COMPILED] > 0 && !unbacked[OC_FLAVOUR_COMPILED]);
    cr_expect(!dynamic[OC_FLAVOUR_COMPILED_STATIC] && dynamic[OC_FLAVOUR_COMPILED_DYNAMIC] > 60);
}

static int count_gradient_cases(oc_flavour flavour)
{
    int count = 0;
    for (int index = 0; index < 100; index++) {
        g_autoptr(oc_case) c = generate(flavour, "demo.keep.default", index);
        g_autofree char *text = print_and_read_back(c);
        count += strstr(text, "grad") != NULL;
    }
    return count;
}

Test(flavours, cases_with_gradients_are_a_flavour_of_their_own)
{
    cr_expect_gt(count_gradient_cases(OC_FLAVOUR_COMPILED_GRADIENTS), 85);
    cr_expect_eq(count_gradient_cases(OC_FLAVOUR_COMPILED_STATIC), 0);
}

static int count_long_cases(const char *op)
{
    int count = 0;
    for (int index = 0; index < 1000; index++) {
        g_autoptr(oc_case) c = generate(OC_FLAVOUR_COMPILED_STATIC, op, index);
        g_autofree char *text = oc_case_print(c);
        count += strstr(text, "32771") != NULL;
    }
    return count;
}

Test(flavours, a_long_size_is_not_drawn_where_the_output_would_be_its_square)
{
    cr_expect_gt(count_long_cases("demo.total.default"), 0);
    cr_expect_eq(count_long_cases("demo.square.default"), 0);
}

Test(flavours, a_long_size_is_not_drawn_where_it_would_be_the_number_of_outputs)
{
    cr_expect_eq(count_long_cases("demo.rows.default"), 0);
}

/* One case a line. */
static char *list_compiled_cases(const char *op)
{
    GString *all = g_string_new(NULL);
    for (int index = 0; index < 400; index++) {
        g_autoptr(oc_case) c = generate(OC_FLAVOUR_COMPILED, op, index);
        g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
        g_autofree char *text = print_and_read_back(c);
        cr_assert(calls->len <= 20 && strstr(text, op), "%s", text);
        cr_assert(calls->len >= 3 || c->count == 1, "%s", text);
        cr_assert_neq(fixture_judge(&demo, c), OC_INVALID, "%s", text);
        g_string_append_printf(all, "%s\n", text);
    }
    return g_string_free(all, false);
}

static void expect_match(const char *cases, const char *pattern)
{
    cr_expect(g_regex_match_simple(pattern, cases, G_REGEX_MULTILINE, 0), "no %s", pattern);
}

Test(flavours, programs_feed_an_operator_and_give_values_several_users)
{
    g_autofree char *cases = list_compiled_cases("demo.twice.default");
    expect_match(cases, "(v\\d+) = demo.neg.*twice.default\\(\\1\\)");
    expect_match(cases, "(v\\d+) = demo.twice.*total.default\\(\\1\\)");
    expect_match(cases, "default\\((v\\d+)\\).*default\\(\\1\\).*return v\\d+, v\\d+");
    expect_match(cases, "grad");
}

Test(flavours, programs_have_distinct_whole_values)
{
    for (int index = 0, seen = 0; seen < 20; index++) {
        g_autoptr(oc_case) c = generate(OC_FLAVOUR_PROGRAMS, "demo.twice.default", index);
        const oc_tensor *first = c->statements[0].value->tensor;
        g_autoptr(GHashTable) values = g_hash_table_new(g_int64_hash, g_int64_equal);
        bool is_distinct = first && first->data;
        for (int i = 0; is_distinct && i < first->data->count; i++)
            is_distinct = first->data->items[i]->kind == OC_VALUE_INT &&
                          g_hash_table_add(values, &first->data->items[i]->integer);
        seen += is_distinct;
        cr_assert_lt(index, 40);
    }
}

Test(flavours, programs_write_into_a_value_that_is_used_afterwards)
{
    g_autofree char *cases = list_compiled_cases("demo.bump.default");
    expect_match(cases, "bump.default\\((\\w+)\\);.*default\\(\\1\\)");
    cr_expect_null(strstr(cases, "grad"), "a leaf that requires grad cannot be written");
}

Test(flavours, about_one_case_in_ten_reaches_a_vector_tail_and_one_in_a_hundred_is_large)
{
    enum { CASES = 2000 };
    int tails = 0, large = 0;
    for (int index = 0; index < CASES; index++) {
        g_autoptr(oc_case) c = generate(OC_FLAVOUR_STATIC, "demo.twice.default", index);
        const oc_tensor *x = fixture_argument(c, 0)->tensor;
        bool has_tail = false;
        for (int d = 0; x && d < x->layout.rank; d++)
            has_tail |= x->layout.size[d] >= 15 && x->layout.size[d] <= 129;
        tails += has_tail;
        large += x && oc_layout_numel(&x->layout) > 32768;
    }
    cr_expect(tails > CASES / 15 && tails < CASES / 7, "%d tails", tails);
    cr_expect(large > CASES / 200 && large < CASES / 50, "%d large", large);
}

static char *list_edge_cases(const char *text)
{
    GString *all = g_string_new(NULL);
    for (int index = 0; index < 60; index++) {
        g_autoptr(oc_case) c = fixture_case(text);
        oc_rng rng = oc_rng_for(0, "edges", index);
        oc_add_edge_values(c, &rng);
        g_autofree char *printed = print_and_read_back(c);
        g_string_append_printf(all, "%s\n", printed);
    }
    return g_string_free(all, false);
}

Test(flavours, edge_values_fit_every_dtype_and_reach_its_extremes)
{
    static const char *const wanted[OC_DTYPE_COUNT][5] = {
        [OC_F16] = {"nan", ",inf", "-inf", "-0\\.0", "(,-?\\d)\\1,"},
        [OC_U8] = {"255"},
        [OC_I8] = {"-128", "127"},
        [OC_I64] = {"-9223372036854775808", "9223372036854775807"},
        [OC_BOOL] = {"True", "False"},
    };
    for (oc_dtype dtype = 0; dtype < OC_DTYPE_COUNT; dtype++) {
        g_autofree char *text = g_strdup_printf("a.f(%s[3,4])", oc_dtype_describe(dtype)->name);
        g_autofree char *cases = list_edge_cases(text);
        for (int i = 0; i < 5 && wanted[dtype][i]; i++)
            expect_match(cases, wanted[dtype][i]);
    }
}

Test(flavours, edge_values_spare_chosen_values_and_list_none_for_overlapping_elements)
{
    g_autofree char *cases =
        list_edge_cases("a.f.x(f32[3][0], i64[2]{data=[0,1]}, f32[2]{fill=3})");
    g_auto(GStrv) lines = g_strsplit(g_strchomp(cases), "\n", -1);
    for (char **line = lines; *line; line++) {
        cr_assert(g_str_has_prefix(*line, "a.f.x(f32[3][0]{fill="), "%s", *line);
        cr_assert(g_str_has_suffix(*line, "i64[2]{data=[0,1]}, f32[2]{fill=3})"), "%s", *line);
    }
}

static oc_validity judge_text(const fixture *f, const char *text)
{
    g_autoptr(oc_case) c = fixture_case(text);
    return fixture_judge(f, c);
}

Test(flavours, a_rule_does_not_judge_a_tensor_by_what_it_was_before_a_write)
{
    g_auto(fixture) f =
        fixture_make("fill.default x:Tensor!\nunruled.default x:Tensor!\n"
                     "make.out *out:Tensor!\nuse.default x:Tensor",
                     "namespace demo\n"
                     "rule fill\n  x in tensor(i64, shape)\n  return x\n"
                     "rule make\n  return out(i64, [2])\n"
                     "rule use\n  x in tensor(i64, [2])\n  values x in 0..1\n  return x\n");
    cr_expect_eq(judge_text(&f, "x = i64[2]{fill=5}; demo.use(x); demo.fill(x)"),
                 OC_INVALID_VALUES);
    cr_expect_neq(judge_text(&f, "x = i64[2]{fill=5}; demo.fill(x); demo.use(x)"),
                  OC_INVALID_VALUES);
    cr_expect_eq(judge_text(&f, "x = i64[2]{fill=5}; demo.unruled(x); demo.use(x)"), OC_UNDECIDED);
    cr_expect_eq(judge_text(&f, "x = i64[0]; demo.make.out(out=x); demo.use(x)"), OC_UNDECIDED);
}
