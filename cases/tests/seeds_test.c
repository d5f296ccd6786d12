#include "cases/generate/scale.h"
#include "cases/model/call.h"
#include "cases/notation/notation.h"
#include "cases/tests/fixture.h"

#include <criterion/criterion.h>
#include <string.h>

static const char SCHEMAS[] = "view.default x:Tensor size:int[]\n"
                              "pick.default x:Tensor dim:int end:int\n"
                              "take.default x:Tensor index:Tensor\n"
                              "pool_backward.default grad:Tensor x:Tensor mode:str\n"
                              "free.default x:Tensor y:Tensor";
static const char RULES[] = "namespace demo\n"
                            "rule view\n"
                            "  x in tensor(floats, shape())\n"
                            "  size in usually(list_of(extent, ranks()), [x.numel])\n"
                            "  require prod(size) == x.numel\n"
                            "rule take\n"
                            "  x in tensor(floats, [positive])\n"
                            "  index in tensor(i64, shape())\n"
                            "  values index in 0..x.numel - 1\n"
                            "rule pool_backward\n"
                            "  x in tensor(floats, [extent, at_least(3)])\n"
                            "  mode in usually('drawn' | 'real', 'drawn')\n"
                            "  grad in tensor(x.dtype, [x.size[0], (x.size[1] - 3) // 2 + 1])\n";
static fixture demo;

static void set_up(void)
{
    demo = fixture_make(SCHEMAS, RULES);
}

static void tear_down(void)
{
    fixture_clear(&demo);
}

TestSuite(seeds, .init = set_up, .fini = tear_down);

static oc_case *scaled(const char *text, oc_size_edge edge, int index)
{
    oc_case *c = fixture_case(text);
    const oc_op *op = oc_catalog_find(demo.catalog, oc_case_op(c));
    oc_value *bound[3];
    oc_rng rng = oc_rng_for(0, op->name, index);
    cr_assert(oc_call_bind(op, c->statements[0].value, bound, NULL));
    oc_scale_arguments(c->arena, op, bound, edge, &rng);
    return c;
}

static const oc_layout *layout_of(const oc_case *c, int position)
{
    return &fixture_argument(c, position)->tensor->layout;
}

static oc_seeds *seeds_from(const char *text)
{
    oc_seeds *seeds = oc_seeds_new();
    g_autoptr(oc_case) c = fixture_case(text);
    cr_assert(oc_seeds_add(seeds, demo.catalog, c, NULL));
    return seeds;
}

Test(seeds, scaling_keeps_ties_order_and_small_sizes)
{
    for (int i = 0; i < 50; i++) {
        g_autoptr(oc_case) c =
            scaled("demo.free(f32[1,3,97,701], f32[701,53])", (oc_size_edge){0}, i);
        const int64_t *x = layout_of(c, 0)->size, *y = layout_of(c, 1)->size;
        cr_assert(x[0] == 1 && x[1] == 3 && x[3] == y[0]);
        cr_assert(x[1] < y[1] && y[1] < x[2] && x[2] < x[3] && x[3] < 12);
        cr_assert(oc_layout_has_default_strides(layout_of(c, 0)));
    }
}

Test(seeds, scaling_keeps_dim_order_gaps_broadcasts_and_offsets)
{
    g_autoptr(oc_case) c = scaled("demo.free(f32[11,64,23,23][33856,1,1472,64], "
                                  "f32[11,64,23][0,100,1]{offset=5000})",
                                  (oc_size_edge){0}, 0);
    const oc_layout *x = layout_of(c, 0), *y = layout_of(c, 1);
    cr_expect(x->stride[1] == 1 && x->stride[3] == x->size[1] && x->stride[2] < x->stride[0]);
    cr_expect_eq(oc_layout_span(x), oc_layout_numel(x));
    cr_expect(y->stride[0] == 0 && y->stride[1] > y->size[2] && y->stride[2] == 1);
    cr_expect(y->offset > 0 && oc_layout_span(y) < 200);
}

Test(seeds, integers_follow_sizes_but_dims_and_open_ends_stay)
{
    g_autoptr(oc_case) tied = scaled("demo.pick(f32[s0:5,311], 5, 311)", (oc_size_edge){5, 0}, 0);
    cr_expect_eq(layout_of(tied, 0)->size[0], 0);
    cr_expect_eq(fixture_argument(tied, 1)->integer, 5);
    cr_expect_eq(fixture_argument(tied, 2)->integer, layout_of(tied, 0)->size[1]);
    g_autoptr(oc_case) open =
        scaled("demo.pick(f32[311], 0, 9223372036854775807)", (oc_size_edge){0}, 0);
    cr_expect_eq(fixture_argument(open, 2)->integer, INT64_MAX);
}

/* Every seeded case is valid, small and the same each time, and `mark` shows where it came from. */
static void expect_offspring(const char *seed, bool (*has_mark)(const oc_case *c))
{
    g_autoptr(oc_seeds) seeds = seeds_from(seed);
    g_autoptr(oc_case) parent = fixture_case(seed);
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (int index = 0; index < 200; index += 2) {
        g_autoptr(oc_case) c = fixture_generate(&demo, seeds, oc_case_op(parent), index);
        g_autoptr(oc_case) again = fixture_generate(&demo, seeds, oc_case_op(parent), index);
        g_autofree char *text = oc_case_print(c), *repeated = oc_case_print(again);
        g_autoptr(oc_case) reread = fixture_case(text);
        cr_assert_str_eq(text, repeated);
        cr_assert(fixture_judge(&demo, reread) == OC_VALID && has_mark(c), "%s", text);
        cr_assert_lt(oc_layout_numel(layout_of(c, 0)), 20000, "%s", text);
        g_hash_table_add(texts, g_steal_pointer(&text));
    }
    cr_expect_gt(g_hash_table_size(texts), 25, "%s", seed);
}

static bool splits_heads(const oc_case *c)
{
    return layout_of(c, 0)->rank == 2 && fixture_argument(c, 1)->count == 4;
}

static bool has_three_dims_of_indices(const oc_case *c)
{
    return layout_of(c, 1)->rank == 3;
}

static bool is_real(const oc_case *c)
{
    return g_str_equal(fixture_argument(c, 2)->text, "real");
}

Test(seeds, products_survive)
{
    expect_offspring("demo.view(f32[1400,768], [7,200,12,64])", splits_heads);
}

Test(seeds, indices_stay_in_range)
{
    expect_offspring("demo.take(f32[30522], i64[8,2,128]{fill=30000})", has_three_dims_of_indices);
}

Test(seeds, the_rule_recomputes_a_size_that_follows_from_a_formula)
{
    expect_offspring("demo.pool_backward(f32[32,56], f32[32,113], 'real')", is_real);
}

Test(seeds, odd_indices_are_the_cases_of_a_run_without_seeds)
{
    g_autoptr(oc_seeds) seeds = seeds_from("demo.view(f32[6], [2,3])");
    for (int i = 0; i < 30; i++) {
        g_autoptr(oc_case) with = fixture_generate(&demo, seeds, "demo.view.default", 2 * i + 1);
        g_autoptr(oc_case) without = fixture_generate(&demo, NULL, "demo.view.default", i);
        g_autofree char *a = oc_case_print(with), *b = oc_case_print(without);
        cr_assert_str_eq(a, b);
    }
}

Test(seeds, a_chain_gives_the_calls_that_take_no_result)
{
    g_autoptr(oc_seeds) seeds = seeds_from("x = f32[6]; demo.free(demo.view(x, [2,3]), x)");
    const oc_value *call = oc_seeds_of(seeds, "demo.view.default")->pdata[0];
    cr_expect_eq(call->items[0]->kind, OC_VALUE_TENSOR);
    cr_expect_null(oc_seeds_of(seeds, "demo.free.default"));

    g_autoptr(oc_case) misfit = fixture_case("demo.view(f32[6])");
    g_autoptr(GError) error = NULL;
    cr_assert_not(oc_seeds_add(seeds, demo.catalog, misfit, &error));
    cr_expect(strstr(error->message, "missing argument 'size'"));
}
