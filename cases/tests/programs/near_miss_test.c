#include "cases/generate/programs/near_miss.h"

#include "cases/notation/notation.h"
#include "cases/tests/fixture.h"

#include <criterion/criterion.h>

static const char SCHEMAS[] = "scale.default x:Tensor by:float *alpha:int=1\n"
                              "fold.default x:Tensor dim:int\n"
                              "other.default x:Tensor";
static const char RULES[] = "namespace demo\n"
                            "rule scale\n"
                            "  x in tensor(floats, shape())\n"
                            "  by in reals()\n"
                            "  alpha in ints\n"
                            "  return same_as(x)\n"
                            "rule fold\n"
                            "  x in tensor(floats, shape(1))\n"
                            "  dim in -x.rank..x.rank - 1\n";
static const char PROGRAM[] = "x = f32[2,3]; a = demo.scale.default(x, 4.0); "
                              "b = demo.fold.default(a, 1); return b";
static fixture demo;
static oc_program_pool *pool;

static void set_up(void)
{
    demo = fixture_make(SCHEMAS, RULES);
}

static void tear_down(void)
{
    g_clear_pointer(&pool, oc_program_pool_free);
    fixture_clear(&demo);
}

TestSuite(near_miss, .init = set_up, .fini = tear_down);

static void add(const char *text)
{
    g_autoptr(oc_case) c = fixture_case(text);
    oc_program_pool_add(pool, demo.catalog, c);
}

/* How many of 400 draws for a turn of `op` match the regular expression. */
static int count_draws(const char *op, const char *expression)
{
    oc_generator generator = {demo.book, .catalog = demo.catalog, .pool = pool};
    int count = 0;
    for (int index = 0; index < 400; index++) {
        oc_rng rng = oc_rng_for(0, op, index);
        const oc_case *program = oc_program_pool_draw(pool, op, &rng);
        g_autoptr(oc_case) c = program ? oc_near_miss_of(&generator, program, &rng) : NULL;
        g_autofree char *text = c ? oc_case_print(c) : NULL;
        count += text && g_regex_match_simple(expression, text, 0, 0);
    }
    return count;
}

Test(near_miss, one_thing_changes_and_the_rules_allow_it)
{
    pool = oc_program_pool_new(false);
    add(PROGRAM);
    const char *op = "demo.fold.default";
    const char *const changes[] = {"\\(a, 0\\)", "\\(x, -1.0\\)", "alpha=2",     "f64\\[2,3\\]",
                                   "\\[1,3\\]",  "\\]\\[1,2\\]",  "return b, a$"};
    for (size_t i = 0; i < G_N_ELEMENTS(changes); i++)
        cr_expect_gt(count_draws(op, changes[i]), 0, "%s", changes[i]);
    cr_expect_eq(count_draws(op, "\\(a, [23]\\)"), 0);
    cr_expect_eq(count_draws(op, "(f64|alpha).*\\(a, 0\\)"), 0);
    int unchanged = count_draws(op, "f32\\[2,3\\];.*4.0\\).*\\(a, 1\\); return b$");
    cr_expect(unchanged > 5 && unchanged < 60, "%d", unchanged);
}

Test(near_miss, only_an_open_pool_serves_an_operator_that_it_lacks)
{
    for (int is_open = 0; is_open < 2; is_open++) {
        g_clear_pointer(&pool, oc_program_pool_free);
        pool = oc_program_pool_new(is_open);
        add(PROGRAM);
        cr_expect_eq(count_draws("demo.other.default", "fold"), is_open ? 400 : 0);
    }
}

Test(near_miss, variants_do_not_crowd_out_another_kind)
{
    pool = oc_program_pool_new(true);
    for (int variant = 0; variant < 30; variant++)
        add(PROGRAM);
    add("demo.other.default(demo.scale.default(f32[2], 1.0))");
    cr_expect_gt(count_draws("demo.scale.default", "other"), 150);
}

Test(near_miss, a_large_program_is_scaled_down)
{
    pool = oc_program_pool_new(true);
    add("x = f32[512,768]; a = demo.scale.default(x, 4.0); demo.fold.default(a, 1)");
    cr_expect_eq(count_draws("demo.fold.default", "\\[\\d(,\\d)?\\]"), 400);
}

Test(near_miss, its_flavour_takes_the_turn_of_any_operator)
{
    pool = oc_program_pool_new(true);
    add(PROGRAM);
    g_autoptr(oc_program_ops) ops = oc_program_ops_new(demo.catalog, demo.book, NULL);
    oc_generator generator = {demo.book, 7, NULL, OC_FLAVOUR_NEAR_MISSES, demo.catalog, ops, pool};
    int count = 0;
    for (int index = 0; index < 600; index++) {
        const char *fault;
        g_autoptr(oc_case) c = oc_generate(
            &generator, oc_catalog_find(demo.catalog, "demo.other.default"), index, &fault);
        g_autofree char *text = oc_case_print(c);
        count += g_str_has_prefix(text, "x = ");
    }
    cr_expect(count > 500, "%d", count);
}
