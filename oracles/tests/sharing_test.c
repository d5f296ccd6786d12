#include "oracles/judges/values/sharing.h"

#include <criterion/criterion.h>

#define INTS(...) ((int64_t[]){__VA_ARGS__})
#define TENSOR(number, shape, steps, values)                                                       \
    (&(oc_output){.type = "tensor",                                                                \
                  .dtype = "i8",                                                                   \
                  .device = "cpu",                                                                 \
                  .format = "strided",                                                             \
                  .element_bytes = 1,                                                              \
                  .layout = {.rank = 2, .size = shape, .stride = steps},                           \
                  .storage_bytes = sizeof(values),                                                 \
                  .storage = number,                                                               \
                  .bytes = (const uint8_t *)values})
#define ROW(number, values) TENSOR(number, INTS(1, sizeof(values) - 1), INTS(1, 1), values)
/* A run on one input, which is "ab" in storage 0 at first. */
#define RUN(input, output)                                                                         \
    (&(oc_observation){                                                                            \
        .output_count = 1, .outputs = output, .before = {1, ROW(0, "ab")}, .inputs = {1, input}})

static void expect_findings(GPtrArray *findings, const char *expected)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const oc_finding *finding = findings->pdata[i];
        g_string_append_printf(text, "%s: %s", oc_kind_names[finding->kind], finding->observed);
    }
    cr_expect_str_eq(text->str, expected);
}

static void expect_sharing(const oc_observation *real, const oc_observation *claimed,
                           const char *expected)
{
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    oc_judge_sharing(real, claimed, findings);
    expect_findings(findings, expected);
}

Test(sharing, a_view_and_a_copy_differ_either_way)
{
    const oc_observation *view = RUN(ROW(0, "ab"), ROW(0, "ab")),
                         *copy = RUN(ROW(0, "ab"), ROW(1, "ab"));
    expect_sharing(view, view, "");
    expect_sharing(copy, RUN(ROW(0, "ab"), ROW(5, "ab")), "");
    expect_sharing(view, copy, "alias: new storage");
    expect_sharing(copy, view, "alias: the storage of input 0");
}

Test(sharing, an_empty_output_shares_nothing)
{
    expect_sharing(RUN(ROW(0, "ab"), ROW(0, "")), RUN(ROW(0, "ab"), ROW(1, "")), "");
}

Test(sharing, a_write_must_happen_on_both_sides_or_on_neither)
{
    const oc_observation *writes = RUN(ROW(0, "ax"), ROW(1, "cd")),
                         *reads = RUN(ROW(0, "ab"), ROW(1, "cd"));
    expect_sharing(writes, reads, "mutation: input 0 is unchanged");
    expect_sharing(reads, writes, "mutation: input 0 is written");
    expect_sharing(reads, RUN(ROW(0, "abc"), ROW(1, "cd")),
                   "mutation: input 0 ends as i8[1,3][1,1]");
}

Test(sharing, wrong_written_values_are_left_to_the_value_judge)
{
    expect_sharing(RUN(ROW(0, "ax"), ROW(1, "cd")), RUN(ROW(0, "ay"), ROW(1, "cd")), "");
    expect_sharing(RUN(ROW(0, "ax"), ROW(0, "ax")), RUN(ROW(0, "ab"), ROW(0, "ab")), "");
}

static bool keeps(const char *tag, int64_t *size, int64_t *real, int64_t *given)
{
    oc_op op = {.name = "a.f.default", .tags = (const char *[]){tag, NULL}};
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    cr_assert(oc_op_constrains_strides(&op));
    oc_judge_received(&op, &(oc_observation){.received = {1, TENSOR(0, size, real, "")}},
                      &(oc_observation){.received = {1, TENSOR(0, size, given, "")}}, findings);
    return findings->len == 0;
}

Test(sharing, received_strides_keep_the_promise_of_the_tag)
{
    const char *order = "needs_fixed_stride_order", *exact = "needs_exact_strides";
    cr_expect(keeps(order, INTS(2, 3), INTS(8, 1), INTS(3, 1)));
    cr_expect_not(keeps(exact, INTS(2, 3), INTS(8, 1), INTS(3, 1)));
    cr_expect_not(keeps(order, INTS(2, 3), INTS(1, 2), INTS(3, 1)));
    cr_expect(keeps(exact, INTS(1, 3), INTS(9, 1), INTS(1, 1)));
    cr_expect(keeps(exact, INTS(0, 3), INTS(1, 2), INTS(3, 1)));
}
