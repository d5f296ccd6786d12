#include "reports/conformance/table.h"

#include "oracles/findings/vendor.h"

#include <stdlib.h>
#include <string.h>

static void free_table(void *item)
{
    oc_table *table = item;
    for (oc_table_row *row = table->rows; row < table->rows + table->row_count; row++) {
        for (int dtype = 0; row->cells && dtype < OC_DTYPE_COUNT; dtype++)
            g_clear_pointer(&row->cells[dtype].ids, g_ptr_array_unref);
        g_free(row->cells);
    }
    g_free(table->rows);
    g_free(table->target);
    g_free(table);
}

static int by_name(const void *name, const void *row)
{
    return strcmp(name, ((const oc_table_row *)row)->op->op);
}

const oc_table_row *oc_table_find_row(const oc_table *table, const char *op)
{
    return table->row_count
               ? bsearch(op, table->rows, table->row_count, sizeof *table->rows, by_name)
               : NULL;
}

oc_conformity oc_table_cell_state(const oc_table_row *row, oc_dtype dtype)
{
    oc_conformity state = row && row->cells ? OC_FAILS : OC_NOT_TRIED;
    while (state < OC_NOT_TRIED && row->cells[dtype].counts[state] == 0)
        state++;
    return state;
}

oc_conformity oc_table_row_state(const oc_table_row *row)
{
    oc_conformity worst = OC_NOT_TRIED;
    bool has_gap = false;
    for (oc_dtype dtype = 0; dtype < OC_DTYPE_COUNT; dtype++) {
        oc_conformity state = oc_table_cell_state(row, dtype);
        has_gap |= state == OC_DECLARED;
        worst = state == OC_DECLARED ? worst : MIN(worst, state);
    }
    return worst == OC_NOT_TRIED && has_gap ? OC_DECLARED : worst;
}

static void enter(oc_table *table, const oc_snapshot *snapshot, const oc_conformance_count *count)
{
    oc_table_row *row = (oc_table_row *)oc_table_find_row(table, count->op);
    bool is_listed =
        count->conformity != OC_FAILS || g_hash_table_contains(snapshot->variants, count->subject);
    oc_dtype dtype;
    if (!row || !is_listed || count->conformity >= OC_NOT_TRIED ||
        !oc_dtype_from_name(count->dtype, &dtype))
        return;
    row->cells = row->cells ? row->cells : g_new0(oc_cell, OC_DTYPE_COUNT);
    oc_cell *cell = &row->cells[dtype];
    cell->counts[count->conformity] += count->count;
    if (count->conformity != OC_FAILS)
        return;
    cell->ids = cell->ids ? cell->ids : g_ptr_array_new();
    g_ptr_array_add(cell->ids, (char *)count->subject);
}

static oc_table *make_table(const oc_snapshot *snapshot, oc_target target)
{
    const GPtrArray *ops = snapshot->op_counts;
    oc_table *table = g_new(oc_table, 1);
    *table = (oc_table){g_strconcat(target.lane->name, "@", target.device, NULL),
                        oc_target_is_vendors(target), ops->len, g_new0(oc_table_row, ops->len)};
    for (guint i = 0; i < ops->len; i++)
        table->rows[i].op = ops->pdata[i];
    for (guint i = 0; i < snapshot->conformance->len; i++) {
        const oc_conformance_count *count =
            &g_array_index(snapshot->conformance, oc_conformance_count, i);
        if (g_str_equal(count->lane, target.lane->name) && count->device == target.device)
            enter(table, snapshot, count);
    }
    for (const oc_table_row *row = table->rows; row < table->rows + ops->len; row++) {
        table->core += row->op->core;
        table->passing_core += row->op->core && oc_table_row_state(row) == OC_PASSES;
    }
    return table;
}

GPtrArray *oc_tables_of(const oc_snapshot *snapshot)
{
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(oc_target));
    for (guint i = 0; i < snapshot->conformance->len; i++) {
        const oc_conformance_count *count =
            &g_array_index(snapshot->conformance, oc_conformance_count, i);
        oc_target target = {oc_lane_find(count->lane), count->device};
        if (target.lane && oc_target_has_table(target))
            oc_targets_add(targets, target);
    }
    GPtrArray *tables = g_ptr_array_new_with_free_func(free_table);
    for (int vendors = 0, i = 0; i < (int)targets->len; i++) {
        oc_table *table = make_table(snapshot, g_array_index(targets, oc_target, i));
        g_ptr_array_insert(tables, table->is_vendors ? vendors++ : -1, table);
    }
    return tables;
}

char *oc_table_print_share(const oc_table *table)
{
    if (table->core == 0)
        return g_strdup("the run chose no core overload");
    return g_strdup_printf("%d of %d core overloads pass (%d%%)", table->passing_core, table->core,
                           100 * table->passing_core / table->core);
}

unsigned oc_tables_columns(const GPtrArray *tables)
{
    unsigned columns = (1U << OC_COMMON_DTYPE_COUNT) - 1;
    for (guint t = 0; t < tables->len; t++) {
        const oc_table *table = tables->pdata[t];
        for (guint i = 0; i < table->row_count; i++)
            for (oc_dtype dtype = OC_COMMON_DTYPE_COUNT; dtype < OC_DTYPE_COUNT; dtype++)
                columns |=
                    oc_table_cell_state(&table->rows[i], dtype) == OC_NOT_TRIED ? 0 : 1U << dtype;
    }
    return columns;
}

GPtrArray *oc_needless_declarations(const oc_snapshot *snapshot)
{
    g_autoptr(GHashTable) needless = g_hash_table_new(g_str_hash, g_str_equal);
    for (oc_conformity pass = OC_LINE_APPLIED; pass >= OC_LINE_NEEDED; pass--)
        for (guint i = 0; i < snapshot->conformance->len; i++) {
            const oc_conformance_count *count =
                &g_array_index(snapshot->conformance, oc_conformance_count, i);
            if (count->conformity == pass && pass == OC_LINE_APPLIED)
                g_hash_table_add(needless, (char *)count->subject);
            else if (count->conformity == pass)
                g_hash_table_remove(needless, count->subject);
        }
    GPtrArray *sentences = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) declarations =
        oc_declarations_from_json(json_object_get(snapshot->run->settings, "vendor"));
    for (guint i = 0; i < declarations->len; i++) {
        const oc_declaration *declared = &g_array_index(declarations, oc_declaration, i);
        g_autofree char *line = g_strdup_printf("%d", declared->line);
        if (g_hash_table_remove(needless, line))
            g_ptr_array_add(sentences,
                            g_strdup_printf("line %s of the vendor's file is no longer needed for "
                                            "any case of this run (%s: %s)",
                                            line, declared->glob, declared->reason));
    }
    return sentences;
}
