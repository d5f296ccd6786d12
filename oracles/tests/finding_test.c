#include "cases/notation/notation.h"
#include "oracles/findings/finding.h"

#include <criterion/criterion.h>

/* Users store ids, so this literal must never change. */
static const char PINNED_ID[] = "oc-4d9a4397c4";
static const oc_finding PINNED = {
    .op = "aten.add.Tensor", .kind = OC_KIND_SIZE, .lane = "fake", .device = "cpu"};

static bool has_pinned_id(oc_finding finding)
{
    oc_finding_identify(&finding);
    g_autofree char *id = finding.id;
    cr_expect(oc_is_finding_id(id));
    return g_str_equal(id, PINNED_ID);
}

Test(finding, the_id_ignores_the_sample_and_whether_a_size_is_auxiliary)
{
    oc_finding other = PINNED;
    cr_expect(has_pinned_id(other));
    other.kind = OC_KIND_BUFFER_SIZE;
    other.observed = other.case_text = other.variant = other.dispatcher = other.source = "other";
    other.status = OC_FLAKY;
    other.contract = OC_CONTRACT_OUT;
    cr_expect(has_pinned_id(other));
}

Test(finding, each_part_of_the_defect_changes_the_id)
{
    oc_finding others[] = {PINNED, PINNED, PINNED, PINNED, PINNED, PINNED};
    others[0].op = "aten.add.Scalar";
    others[1].kind = OC_KIND_STRIDE;
    others[2].lane = "eager";
    others[3].device = "cuda";
    others[4].output = 1;
    others[5].exception = "TypeError";
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        cr_expect_not(has_pinned_id(others[i]), "part %zu", i);
}

Test(finding, samples_rank_by_contract_then_status_then_length)
{
    static const oc_finding best_first[] = {
        {.contract = OC_CONTRACT_IN, .status = OC_FLAKY, .case_text = "long case"},
        {.contract = OC_CONTRACT_UNKNOWN, .status = OC_CONFIRMED, .case_text = "z"},
        {.contract = OC_CONTRACT_UNKNOWN, .status = OC_CONFIRMED, .case_text = "aa"},
        {.contract = OC_CONTRACT_UNKNOWN, .status = OC_CONFIRMED, .case_text = "ab"},
        {.contract = OC_CONTRACT_UNKNOWN, .status = OC_FLAKY, .case_text = "a"},
        {.contract = OC_CONTRACT_OUT, .status = OC_CONFIRMED, .case_text = "a"},
    };
    for (size_t i = 1; i < G_N_ELEMENTS(best_first); i++) {
        cr_expect_lt(oc_finding_compare_samples(&best_first[i - 1], &best_first[i]), 0);
        cr_expect_gt(oc_finding_compare_samples(&best_first[i], &best_first[i - 1]), 0);
    }
}

Test(finding, a_variant_is_the_first_dtype_class_and_the_oddest_extent_and_layout)
{
    static const char *const rows[][2] = {
        {"a.f(3)", "none/sized/contiguous"},
        {"a.f(f16[2], i64[2])", "float/sized/contiguous"},
        {"a.f(i64[2], f32[])", "int/0-dim/contiguous"},
        {"a.f(bool[], [f32[0,2]])", "bool/empty/contiguous"},
        {"a.f(c64[2], f32[2,3][1,2])", "complex/sized/strided"},
        {"a.f(f32[1,3][7,1]{offset=2})", "float/sized/contiguous"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autoptr(oc_case) c = oc_case_parse(rows[i][0], NULL);
        g_autofree char *variant = oc_case_variant(c);
        cr_expect_str_eq(variant, rows[i][1], "%s is %s", rows[i][0], variant);
    }
}
