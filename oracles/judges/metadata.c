#include "oracles/judges/metadata.h"

#include <string.h>

bool oc_metadata_same_size(const oc_output *a, const oc_output *b)
{
    size_t bytes = sizeof(int64_t) * (size_t)a->layout.rank;
    return !a->dtype == !b->dtype && a->layout.rank == b->layout.rank &&
           (!bytes || memcmp(a->layout.size, b->layout.size, bytes) == 0);
}

bool oc_metadata_same_sizes(const oc_observation *a, const oc_observation *b)
{
    bool are_same = a->outcome == OC_RETURNED && b->outcome == OC_RETURNED &&
                    a->output_count == b->output_count;
    for (int i = 0; are_same && i < a->output_count; i++)
        are_same = oc_metadata_same_size(&a->outputs[i], &b->outputs[i]);
    return are_same;
}

void oc_findings_drop_placement(GPtrArray *findings)
{
    for (guint i = findings->len; i-- > 0;) {
        oc_kind kind = ((const oc_finding *)findings->pdata[i])->kind;
        if (kind == OC_KIND_STRIDE || kind == OC_KIND_OFFSET)
            g_ptr_array_remove_index(findings, i);
    }
}

void oc_findings_drop_lost_aliases(GPtrArray *findings)
{
    for (guint i = findings->len; i-- > 0;) {
        const oc_claim *claim = &((const oc_finding *)findings->pdata[i])->claim;
        if (claim->check == OC_CHECK_ALIAS && !claim->observed)
            g_ptr_array_remove_index(findings, i);
    }
}

bool oc_metadata_same_addressing(const oc_layout *a, const oc_layout *b)
{
    for (int d = 0; d < a->rank; d++)
        if (a->size[d] != 1 && a->stride[d] != b->stride[d])
            return false;
    return true;
}

static bool storage_is_too_small(const oc_output *output)
{
    return output->element_bytes > 0 &&
           oc_layout_span(&output->layout) > output->storage_bytes / output->element_bytes;
}

static void compare_placement(const oc_output *real, const oc_output *claimed, GPtrArray *findings)
{
    const oc_layout *a = &real->layout, *b = &claimed->layout;
    if (!oc_metadata_same_addressing(a, b))
        oc_findings_add(findings, real->slot,
                        (oc_claim){OC_CHECK_STRIDES, oc_claim_integers(a->stride, a->rank),
                                   oc_claim_integers(b->stride, b->rank)});
    if (a->offset != b->offset)
        oc_findings_add(
            findings, real->slot,
            (oc_claim){OC_CHECK_OFFSET, oc_claim_integer(a->offset), oc_claim_integer(b->offset)});
    if (storage_is_too_small(claimed) && !storage_is_too_small(real))
        oc_findings_add(
            findings, real->slot,
            (oc_claim){OC_CHECK_STORAGE, oc_claim_integer(oc_layout_span(b)),
                       oc_claim_integer(claimed->storage_bytes / claimed->element_bytes)});
}

void oc_metadata_compare_tensors(const oc_output *real, const oc_output *claimed,
                                 GPtrArray *findings)
{
    const oc_layout *a = &real->layout, *b = &claimed->layout;
    if (!g_str_equal(real->dtype, claimed->dtype))
        oc_findings_add(
            findings, real->slot,
            (oc_claim){OC_CHECK_DTYPE, g_strdup(real->dtype), g_strdup(claimed->dtype)});
    if (!oc_metadata_same_size(real, claimed))
        oc_findings_add(findings, real->slot,
                        (oc_claim){OC_CHECK_SIZE, oc_claim_integers(a->size, a->rank),
                                   oc_claim_integers(b->size, b->rank)});
    else if (a->stride && b->stride && !oc_layout_is_empty(a))
        compare_placement(real, claimed, findings);
}

void oc_metadata_compare(const oc_observation *real, const oc_observation *claimed,
                         GPtrArray *findings)
{
    if (real->output_count != claimed->output_count ||
        !g_str_equal(real->structure, claimed->structure)) {
        oc_findings_add(findings, OC_NO_OUTPUT,
                        (oc_claim){OC_CHECK_STRUCTURE, g_strdup(real->structure),
                                   g_strdup(claimed->structure)});
        return;
    }
    for (int i = 0; i < real->output_count; i++)
        if (real->outputs[i].dtype && claimed->outputs[i].dtype)
            oc_metadata_compare_tensors(&real->outputs[i], &claimed->outputs[i], findings);
}
