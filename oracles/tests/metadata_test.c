#include "oracles/judges/metadata.h"
#include "oracles/tests/replies.h"

#include <criterion/criterion.h>

/* `expected` is "KIND@OUTPUT: EXPECTED / OBSERVED;" for each finding. */
static void expect_judgement(const char *real_tree, const char *claimed_tree, const char *expected)
{
    g_autofree char *real_reply = g_strdup_printf(RETURNS("%s"), real_tree);
    g_autofree char *claimed_reply = g_strdup_printf(RETURNS("%s"), claimed_tree);
    g_autoptr(oc_observation) real = reply_parse(real_reply);
    g_autoptr(oc_observation) claimed = reply_parse(claimed_reply);
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    oc_metadata_compare(real, claimed, findings);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const oc_finding *finding = findings->pdata[i];
        g_string_append_printf(text, "%s@%d: %s / %s;", oc_kind_names[finding->kind],
                               finding->output, finding->expected, finding->observed);
    }
    cr_expect_str_eq(text->str, expected, "got '%s', expected '%s'", text->str, expected);
}

Test(metadata, a_wrong_size_hides_the_strides)
{
    expect_judgement(F32("2,3", "3,1"), F32("3,2", "2,1"), "size@0: size [2,3] / size [3,2];");
    expect_judgement(F32("", ""), F32("1", "1"), "size@0: size [] / size [1];");
    expect_judgement(F32("0,3", "3,1"), F32("0,4", "4,1"), "size@0: size [0,3] / size [0,4];");
}

Test(metadata, placement_counts_only_where_it_addresses_memory)
{
    expect_judgement(F32("2,3", "3,1"), F32("2,3", "3,1"), "");
    expect_judgement(F32("2,3", "3,1"), F32("2,3", "1,2"),
                     "stride@0: strides [3,1] / strides [1,2];");
    expect_judgement(F32("1,3", "3,1"), F32("1,3", "99,1"), "");
    expect_judgement(F32("0,3", "3,1"), TENSOR("float32", "0,3", "1,7", 5, 0), "");
}

Test(metadata, independent_differences_are_each_reported)
{
    expect_judgement(F32("2", "1"), TENSOR("int64", "2", "2", 1, 64),
                     "dtype@0: dtype f32 / dtype i64;stride@0: strides [1] / strides [2];"
                     "offset@0: offset 0 / offset 1;");
}

Test(metadata, a_storage_must_hold_its_layout_and_may_be_larger)
{
    expect_judgement(F32("4", "1"), TENSOR("float32", "4", "1", 0, 16), "");
    expect_judgement(F32("4", "1"), TENSOR("float32", "4", "1", 0, 15),
                     "buffer_size@0: a storage of at least 4 elements / a storage of 3 elements;");
    expect_judgement(TENSOR("float32", "4", "1", 0, 0), TENSOR("float32", "4", "1", 0, 0), "");
}

Test(metadata, outputs_are_numbered_by_the_returns_of_the_schema)
{
    expect_judgement("['tuple',['int'],['list'," F32("1", "1") "," F32("2", "1") "]]",
                     "['tuple',['int'],['list'," F32("1", "1") "," F32("3", "1") "]]",
                     "size@1: size [2] / size [3];");
    expect_judgement("['list',['int']," F32("2", "1") "]", "['list',['int']," F32("3", "1") "]",
                     "size@0: size [2] / size [3];");
}

Test(metadata, structure_is_the_count_type_device_and_format)
{
    expect_judgement("['list',['int'],['int']]", "['list',['int']]",
                     "structure@-1: [int, int] / [int];");
    expect_judgement(F32("2", "1"), "['None']", "structure@-1: tensor@cpu / None;");
    expect_judgement(F32("2", "1"), "['tensor','float32','meta','strided',[2],[1],0,8]",
                     "structure@-1: tensor@cpu / tensor@meta;");
    expect_judgement(F32("2", "1"), "['tensor','float32','cpu','sparse_coo',[2]]",
                     "structure@-1: tensor@cpu / sparse_coo@cpu;");
    expect_judgement("['list',['int']]", "['tuple',['int']]", "");
}
