/* What rules allow and draw, for operators and their forms. */
#include "cases/generate/from_rule.h"
#include "cases/notation/notation.h"
#include "cases/tests/fixture.h"

#include <criterion/criterion.h>
#include <string.h>

static oc_validity judge(const fixture *f, const char *format, const char *arguments)
{
    g_autoptr(GString) text = g_string_new(format);
    g_string_replace(text, "@", arguments, 1);
    g_autoptr(oc_case) c = fixture_case(text->str);
    return fixture_judge(f, c);
}

/* Straight from the rule: the generator would drop a draw that the rule refuses. */
static char *draw(const fixture *f, const char *op, int index)
{
    g_autoptr(oc_case) c = oc_case_new();
    oc_rng rng = oc_rng_for(3, op, index);
    const oc_op_rule *fitted = oc_rulebook_find(f->book, op);
    cr_assert(fitted, "%s", op);
    oc_drawn_call drawn = oc_draw_call(c->arena, &rng, &(oc_call_spec){fitted});
    cr_assert(drawn.call, "%s: %s", op, drawn.fault ? drawn.fault : "nothing drawn");
    oc_case_append(c, NULL, drawn.call);
    return oc_case_print(c);
}

static guint count_valid_draws(const fixture *f, const char *op)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int i = 0; i < 200; i++) {
        char *text = draw(f, op, i);
        cr_assert_eq(judge(f, "@", text), OC_VALID, "%s", text);
        g_hash_table_add(texts, text);
    }
    return g_hash_table_size(texts);
}

Test(rulings, outlive_the_terms_of_a_long_evaluation)
{
    g_auto(fixture) f = fixture_make("f.default x:Tensor",
                                     "namespace demo\nrule f\n  x in tensor(f32, [1..9000])\n"
                                     "  require len(x.data) < 6000\n"
                                     "  return out(x.dtype, [len(x.data)], values='rounded')\n");
    g_autoptr(oc_case) valid = fixture_case("demo.f.default(demo.f.default(f32[5000]))"),
                       invalid = fixture_case("demo.f.default(f32[7000])");
    g_autoptr(oc_ruling) first = oc_rule_on(f.book, valid, 1, "cpu"),
                         refusal = oc_rule_on(f.book, invalid, 0, "cpu");
    const oc_term *output = oc_ruling_output(first, 0, 0);
    cr_expect_eq(output->items[OC_OUTPUT_SIZE]->items[0]->integer, 5000);
    cr_expect_str_eq(oc_output_uniqueness(output), "rounded");
    cr_expect(oc_ruling_refuses(refusal));
    cr_expect(g_str_has_prefix(refusal->reason, "t.rules:4"), "%s", refusal->reason);
}

Test(domains, allow_what_they_draw_and_refuse_the_rest)
{
    static const struct {
        const char *type, *domain, *allowed, *refused;
        guint fewest_drawn;
    } rows[] = {
        {"int", "-2..3", "-2", "4", 6},
        {"int", "1..1000", "1000", "0", 50},
        {"int?", "None | 5 | 'no int'", "None", "6", 2},
        {"int", "one_of([2, 4])", "4", "3", 2},
        {"int", "at_least(4, 3)", "600", "7", 3},
        {"int", "ranks(1, 3)", "3", "4", 3},
        {"int", "usually(0..99, draw(1..2))", "99", "100", 2},
        {"float", "reals(0, 1)", "0.3", "1.5", 5},
        {"float", "reals(100)", "1e9", "nan", 5},
        {"Scalar", "complexes() | True", "1j", "2", 2},
        {"str", "'a' | 'b'", "'b'", "'c'", 2},
        {"dtype", "floats", "torch.half", "torch.int32", 4},
        {"int[]", "list_of(0..1, 1..2)", "[1,0]", "[1,0,1]", 6},
        {"int[]", "list_of(7, 0..2) + [0..1]", "[7,7,0]", "[7]", 6},
        {"int[]", "dims(3, 2)", "[-1,0]", "[-1,2]", 12},
        {"int[]", "broadcasts_to([2, 1, 3])", "[1,3]", "[2,2,3]", 5},
        {"int[]", "broadcasts_with([2, 1, 3])", "[5,2,2,3]", "[2]", 8},
        {"Tensor", "tensor(floats, [extent, 2])", "f16[0,2]", "f16[2]", 50},
        {"Tensor", "tensor(f32, shape(), layout='contiguous')", "f32[1,2][9,1]", "f32[2][2]", 50},
        {"Tensor", "tensor(f32, shape(), layout='unshared')", "f32[2][2]", "f32[2][0]", 50},
        {"Tensor", "tensor(f32, [2], layout=[1..3])", "f32[2][3]", "f32[2][4]", 3},
        {"Tensor", "tensor(i64, [3], 0..2)", "i64[3]{fill=2}", "i64[3]{data=[0,3,0]}", 20},
        {"Tensor", "tensor(i64, shape(), 0..2)", "i64[70000]{fill=2}", "i64[70000]{fill=3}", 20},
        {"Tensor", "tensor(u8, [2], [0, 1..2])", "u8[2]{data=[0,2]}", "u8[2]{fill=1}", 2},
        {"Tensor", "tensor(f64, [3, 3], 'positive_definite')", "f64[3,3]", "f64[3,2]", 20},
        {"Tensor", "wrapped(1..2) | tensor(bool, [])", "2", "3", 3},
        {"Tensor[]", "list_of(tensor(f32, [extent]), 1..2)", "[f32[9]]", "[f32[9], i8[9]]", 50},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *schema = g_strconcat("f.default x:", rows[i].type, NULL);
        g_autofree char *rules = g_strconcat("rule demo.f\n  x in ", rows[i].domain, NULL);
        g_auto(fixture) f = fixture_make(schema, rules);
        oc_validity refusal = judge(&f, "demo.f(@)", rows[i].refused);
        cr_expect(refusal == OC_INVALID || refusal == OC_INVALID_VALUES, "%s", rules);
        cr_expect_eq(judge(&f, "demo.f(@)", rows[i].allowed), OC_VALID, "%s", rules);
        cr_expect_geq(count_valid_draws(&f, "demo.f.default"), rows[i].fewest_drawn, "%s", rules);
    }
}

static const char FORMS[] = "add.Tensor self:Tensor other:Tensor\n"
                            "add.Scalar self:Tensor other:Scalar\n"
                            "add.out self:Tensor other:Tensor *out:Tensor!\n"
                            "add_.Tensor self:Tensor! other:Tensor\n"
                            "add_copy.default self:Tensor other:Tensor\n"
                            "_foreach_add.List self:Tensor[] other:Tensor[]\n"
                            "_foreach_add_.ScalarList self:Tensor[]! scalars:Scalar[] 0\n"
                            "add.odd self:Tensor required:int";
static const char ADD[] =
    "rule demo.add\n"
    "  self in tensor(numbers, shape())\n"
    "  other in tensor(numbers, broadcasts_with(self.size)) | wrapped(real_scalars)\n"
    "  return out(result_type([self, other]), broadcast([self, other]), 'contiguous')\n";

Test(forms, add_their_own_constraints_to_the_base)
{
    static const struct {
        const char *text;
        oc_validity validity;
    } rows[] = {
        {"add.Tensor(i64[3], f32[2,3])", OC_VALID},
        {"add_.Tensor(f16[2,3], f64[3])", OC_VALID},
        {"add_.Tensor(f32[3], f32[2,3])", OC_INVALID},
        {"add_.Tensor(i64[3], f32[3])", OC_INVALID},
        {"add_.Tensor(f32[3][0], f32[3])", OC_INVALID},
        {"add.out(f32[3], f32[3], out=f32[0])", OC_VALID},
        {"add.out(f32[3], f32[3], out=f32[4])", OC_INVALID},
        {"add.out(f32[3], f32[3], out=f32[3][0])", OC_INVALID},
        {"add.out(f32[3], f32[3], out=f64[3])", OC_UNDECIDED},
        {"_foreach_add.List([f32[3], f32[2]], [f32[3], f32[2]])", OC_VALID},
        {"_foreach_add.List([f32[3], f32[2]], [f32[3]])", OC_INVALID},
        {"_foreach_add.List([f32[3]], [f32[1]])", OC_INVALID},
        {"_foreach_add_.ScalarList([i64[3]], [0.5])", OC_INVALID},
        {"add.odd(f32[3], 1)", OC_UNDECIDED},
        {"add.Tensor(demo.add.Tensor(f32[2,1], f32[3]), f32[2,3])", OC_VALID},
        {"add.Tensor(demo.add.Tensor(f32[2,1], f32[3]), f32[2,4])", OC_INVALID},
    };
    g_auto(fixture) f = fixture_make(FORMS, ADD);
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++)
        cr_expect_eq(judge(&f, "demo.@", rows[i].text), rows[i].validity, "%s", rows[i].text);
}

Test(forms, draw_valid_calls)
{
    g_auto(fixture) f = fixture_make(FORMS, ADD);
    const GPtrArray *ops = oc_catalog_ops(f.catalog);
    for (guint i = 0; i < ops->len; i++) {
        const char *name = ((const oc_op *)ops->pdata[i])->name;
        if (!g_str_has_suffix(name, ".odd"))
            cr_expect_gt(count_valid_draws(&f, name), 150, "%s", name);
    }
}

Test(forms, a_copy_promises_no_strides_and_a_later_rule_wins)
{
    g_autofree char *rules = g_strconcat(ADD, "rule demo.add.Scalar\n  self, other in 1\n", NULL);
    g_auto(fixture) f = fixture_make(FORMS, rules);
    g_autoptr(oc_case) c = fixture_case("demo.add_copy(demo.add.Tensor(f32[3], 1), 1)");
    g_autoptr(oc_ruling) base = oc_rule_on(f.book, c, 1, "cpu");
    g_autoptr(oc_ruling) copy = oc_rule_on(f.book, c, 2, "cpu");
    cr_expect(
        oc_term_is_text(oc_ruling_output(base, 0, 0)->items[OC_OUTPUT_STRIDES], "contiguous"));
    cr_expect_eq(oc_ruling_output(copy, 0, 0)->items[OC_OUTPUT_STRIDES]->kind, OC_TERM_NONE);
    cr_expect_eq(oc_rulebook_find(f.book, "demo.add.Scalar")->rule->place.line, 5);
}

Test(generation, covers_every_pair_of_choices_early)
{
    enum { PARAMETERS = 5, LEVELS = 7 };
    g_auto(fixture) f = fixture_make("f.default a:int b:int c:int d:int e:int",
                                     "rule demo.f\n  a, b, c, d, e in 0..6\n");
    bool seen[PARAMETERS][PARAMETERS][LEVELS][LEVELS] = {{{{false}}}};
    int pairs = 0;
    for (int index = 0; index < 108; index++) {
        g_autoptr(oc_case) c = fixture_generate(&f, NULL, "demo.f.default", index);
        for (int p = 0; p < PARAMETERS && fixture_judge(&f, c) == OC_VALID; p++)
            for (int q = 0; q < p; q++) {
                bool *pair =
                    &seen[p][q][fixture_argument(c, p)->integer][fixture_argument(c, q)->integer];
                pairs += !*pair;
                *pair = true;
            }
    }
    cr_expect_eq(pairs, PARAMETERS * (PARAMETERS - 1) / 2 * LEVELS * LEVELS);
}

Test(generation, breaks_every_tenth_case)
{
    g_auto(fixture) f = fixture_make("f.default a:Tensor b:Tensor",
                                     "rule demo.f\n  a in tensor(f32, [extent])\n  b in like(a)\n");
    for (int index = 0; index < 300; index++) {
        g_autoptr(oc_case) c = fixture_generate(&f, NULL, "demo.f.default", index);
        cr_assert_eq(fixture_judge(&f, c), index % 10 == 9 ? OC_INVALID : OC_VALID, "%d", index);
    }
}

Test(generation, prefers_without_forbidding)
{
    g_auto(fixture) f =
        fixture_make("f.default n:int", "rule demo.f\n  n in 0..3\n  prefer n % 2\n");
    cr_expect_eq(count_valid_draws(&f, "demo.f.default"), 2);
    cr_expect_eq(judge(&f, "demo.f(@)", "2"), OC_VALID);
}

Test(generation, falls_back_on_the_schema_and_says_why)
{
    g_auto(fixture) f =
        fixture_make("f.default n:int", "rule demo.f\n  n in 0..3\n  require n > 9");
    const char *fault = NULL;
    g_autoptr(oc_case) c = oc_generate(&(oc_generator){.rules = f.book},
                                       oc_catalog_find(f.catalog, "demo.f.default"), 0, &fault);
    cr_assert(c && fault);
    cr_expect_str_eq(fault, "t.rules:1: no valid arguments could be drawn");
}

Test(generation, names_the_limit_that_every_draw_breaks)
{
    g_auto(fixture) f = fixture_make("f.default x:Tensor",
                                     "rule demo.f\n  x in tensor(f32, [2], layout=[2 ** 40])");
    const char *fault = NULL;
    g_autoptr(oc_case) c = oc_generate(&(oc_generator){.rules = f.book},
                                       oc_catalog_find(f.catalog, "demo.f.default"), 0, &fault);
    cr_expect(g_str_has_prefix(fault, "t.rules:1: draws too large a case: "), "%s", fault);
}
