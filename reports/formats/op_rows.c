#include "reports/formats/op_rows.h"

static void free_row(void *item)
{
    oc_op_row *row = item;
    g_ptr_array_unref(row->skips);
    g_free(row);
}

GPtrArray *oc_op_rows(const GPtrArray *op_counts, const GPtrArray *skips, const GPtrArray *findings)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(free_row);
    g_autoptr(GHashTable) by_op = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < op_counts->len; i++) {
        oc_op_row *row = g_new(oc_op_row, 1);
        *row = (oc_op_row){.counts = op_counts->pdata[i], .skips = g_ptr_array_new()};
        g_ptr_array_add(rows, row);
        g_hash_table_insert(by_op, (char *)row->counts->op, row);
    }
    for (guint i = 0; i < skips->len; i++) {
        oc_skip *skip = skips->pdata[i];
        oc_op_row *row = g_hash_table_lookup(by_op, skip->op);
        if (row)
            g_ptr_array_add(row->skips, skip);
    }
    for (guint i = 0; i < findings->len; i++) {
        const oc_finding *finding = findings->pdata[i];
        oc_op_row *row = g_hash_table_lookup(by_op, finding->op);
        if (row)
            row->findings++;
    }
    return rows;
}

const char *oc_op_row_refusal(const oc_op_row *row)
{
    return row->counts->valid == 0 ? row->counts->refusal : NULL;
}
