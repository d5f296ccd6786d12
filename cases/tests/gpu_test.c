/* Cases that are drawn for a GPU. */
#include "cases/notation/notation.h"
#include "cases/tests/fixture.h"

#include <criterion/criterion.h>

static const char SCHEMAS[] = "packed.default x:Tensor counts:Tensor\n"
                              "fused.default x:Tensor\n"
                              "typed.default x:Tensor";
static const char RULES[] = "namespace demo\n"
                            "rule packed\n"
                            "  x in tensor(f32, [extent])\n"
                            "  counts in tensor(i64, [2], on_host=True)\n"
                            "rule fused\n"
                            "  require device_type == 'cuda'\n"
                            "  x in tensor(f16, [8])\n"
                            "rule typed\n"
                            "  x in tensor(f32 if device_type == 'cpu' else f16, [extent])\n"
                            "  return x\n";

static fixture demo;

static void set_up(void)
{
    demo = fixture_make(SCHEMAS, RULES);
}

static void tear_down(void)
{
    fixture_clear(&demo);
}

TestSuite(gpu, .init = set_up, .fini = tear_down);

/* How many of 300 cases have `text` in them. */
static int count_with(const char *op, const char *gpu, const char *text)
{
    g_autoptr(GPtrArray) devices = g_ptr_array_new();
    g_ptr_array_add(devices, "cpu");
    if (gpu)
        g_ptr_array_add(devices, (char *)gpu);
    oc_generator generator = {demo.book, .flavour = OC_FLAVOUR_PLAIN, .catalog = demo.catalog,
                              .devices = devices};
    int count = 0;
    for (int i = 0; i < 300; i++) {
        const char *fault;
        g_autoptr(oc_case) c =
            oc_generate(&generator, oc_catalog_find(demo.catalog, op), i, &fault);
        g_autofree char *printed = oc_case_print(c);
        cr_assert_null(fault, "%s", fault);
        count += g_regex_match_simple(text, printed, 0, 0);
    }
    return count;
}

Test(gpu, devices_take_turns_and_get_sizes_of_their_own)
{
    const char *block = "\\[(255|256|257|511|512|513)\\]";
    cr_expect_eq(count_with("demo.typed.default", NULL, "f16"), 0);
    cr_expect_eq(count_with("demo.typed.default", NULL, block), 0);
    cr_expect_gt(count_with("demo.typed.default", "cuda", "f16"), 100);
    cr_expect_gt(count_with("demo.typed.default", "cuda", "f32"), 100);
    cr_expect_gt(count_with("demo.typed.default", "cuda", block), 0);
}

Test(gpu, an_operator_of_gpus_alone_is_drawn_for_one_in_any_run)
{
    cr_expect_eq(count_with("demo.fused.default", NULL, "f16\\[8\\]"), 300);
}

Test(gpu, what_a_kernel_reads_on_the_host_stays_there)
{
    cr_expect_eq(count_with("demo.packed.default", "cuda", "i64.*device=cpu"), 300);
    g_autoptr(oc_case) c = oc_case_parse("demo.packed.default(f32[2], i64[2])", NULL);
    g_autoptr(oc_ruling) on_cpu = oc_rule_on(demo.book, c, 0, "cpu"),
                         on_gpu = oc_rule_on(demo.book, c, 0, "cuda");
    cr_expect_eq(on_cpu->validity, OC_VALID);
    cr_expect_eq(on_gpu->validity, OC_INVALID);
}
