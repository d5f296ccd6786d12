#include "reports/conformance/print.h"

#include "reports/baseline/csv.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"

#define HEADER_START "\"target\",\"op\",\"core\",\"result\","
#define HEADER_END "\"findings\"\r\n"

static void add_cell(GString *out, const char *text)
{
    oc_csv_append_cell(out, text);
    g_string_append_c(out, ',');
}

static void add_row(GString *out, const oc_table *table, const oc_table_row *row, unsigned columns)
{
    g_autoptr(GString) findings = g_string_new(NULL);
    add_cell(out, table->target);
    add_cell(out, row->op->op);
    add_cell(out, row->op->core ? "yes" : "no");
    add_cell(out, oc_conformity_names[oc_table_row_state(row)]);
    for (oc_dtype dtype = 0; dtype < OC_DTYPE_COUNT; dtype++) {
        const GPtrArray *ids = row->cells ? row->cells[dtype].ids : NULL;
        if (columns & 1U << dtype)
            add_cell(out, oc_conformity_names[oc_table_cell_state(row, dtype)]);
        if (ids)
            g_string_append_printf(findings, "%s%s:", findings->len ? "; " : "",
                                   oc_dtype_describe(dtype)->name);
        for (guint i = 0; ids && i < ids->len; i++)
            g_string_append_printf(findings, " %s", (char *)ids->pdata[i]);
    }
    oc_csv_append_cell(out, findings->str);
    g_string_append(out, "\r\n");
}

static void add_share(GString *out, const oc_table *table, unsigned columns)
{
    g_autofree char *share = oc_table_print_share(table);
    const char *const cells[] = {table->target, "", "", share};
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        add_cell(out, cells[i]);
    for (; columns; columns &= columns - 1)
        g_string_append_c(out, ',');
    g_string_append(out, "\r\n");
}

GString *oc_conformance_csv(const oc_snapshot *snapshot)
{
    g_autoptr(GPtrArray) tables = oc_tables_of(snapshot);
    unsigned columns = oc_tables_columns(tables);
    GString *out = g_string_new(HEADER_START);
    for (oc_dtype dtype = 0; dtype < OC_DTYPE_COUNT; dtype++)
        if (columns & 1U << dtype)
            add_cell(out, oc_dtype_describe(dtype)->name);
    g_string_append(out, HEADER_END);
    for (guint t = 0; t < tables->len; t++) {
        const oc_table *table = tables->pdata[t];
        for (guint i = 0; i < table->row_count; i++)
            add_row(out, table, &table->rows[i], columns);
        add_share(out, table, columns);
    }
    return out;
}

bool oc_conformance_is_csv(const char *text)
{
    return g_regex_match_simple(
        "\\A" HEADER_START "(\"(bool|[a-z]+\\d\\w*)\",)+\"findings\"\\r?\\n", text, G_REGEX_RAW, 0);
}

/* 0 for a cell that was not tried; else its counts and the ids of its findings. */
static json_t *describe_cell(const oc_table_row *row, oc_dtype dtype)
{
    if (oc_table_cell_state(row, dtype) == OC_NOT_TRIED)
        return json_integer(0);
    const oc_cell *cell = &row->cells[dtype];
    json_t *counts = json_array(), *ids = json_array();
    for (oc_conformity state = 0; state < OC_NOT_TRIED; state++)
        json_array_append_new(counts, json_integer(cell->counts[state]));
    for (guint i = 0; cell->ids && i < cell->ids->len; i++)
        json_array_append_new(ids, oc_json_text(cell->ids->pdata[i]));
    return json_pack("[oo]", counts, ids);
}

static json_t *describe_table(const oc_table *table, unsigned columns)
{
    json_t *rows = json_array();
    for (const oc_table_row *row = table->rows; row < table->rows + table->row_count; row++) {
        if (!row->cells && !row->op->core)
            continue;
        json_t *cells = json_array();
        for (oc_dtype dtype = 0; dtype < OC_DTYPE_COUNT; dtype++)
            if (columns & 1U << dtype)
                json_array_append_new(cells, describe_cell(row, dtype));
        json_array_append_new(rows, json_pack("[obio]", oc_json_text(row->op->op), row->op->core,
                                              oc_table_row_state(row), cells));
    }
    g_autofree char *share = oc_table_print_share(table);
    return json_pack("{so ss so}", "target", oc_json_text(table->target), "share", share, "rows",
                     rows);
}

json_t *oc_conformance_page_data(const oc_snapshot *snapshot)
{
    g_autoptr(GPtrArray) tables = oc_tables_of(snapshot),
                         needless = oc_needless_declarations(snapshot);
    unsigned columns = oc_tables_columns(tables);
    json_t *states = json_array(), *dtypes = json_array(), *described = json_array(),
           *notes = json_array();
    for (oc_conformity state = 0; state <= OC_NOT_TRIED; state++)
        json_array_append_new(states, json_string(oc_conformity_names[state]));
    for (oc_dtype dtype = 0; dtype < OC_DTYPE_COUNT; dtype++)
        if (columns & 1U << dtype)
            json_array_append_new(dtypes, json_string(oc_dtype_describe(dtype)->name));
    for (guint i = 0; i < tables->len; i++)
        json_array_append_new(described, describe_table(tables->pdata[i], columns));
    for (guint i = 0; i < needless->len; i++)
        json_array_append_new(notes, oc_json_text(needless->pdata[i]));
    return json_pack("{so so so so}", "states", states, "dtypes", dtypes, "tables", described,
                     "notes", notes);
}

void oc_conformance_print_summary(FILE *stream, const oc_snapshot *snapshot)
{
    g_autoptr(GPtrArray) tables = oc_tables_of(snapshot),
                         needless = oc_needless_declarations(snapshot);
    g_autoptr(GString) shares = g_string_new(NULL), notes = g_string_new(NULL);
    for (guint i = 0; i < tables->len; i++) {
        const oc_table *table = tables->pdata[i];
        g_autofree char *share = oc_table_print_share(table);
        if (table->is_vendors && table->core > 0)
            g_string_append_printf(shares, "%s: %s\n", table->target, share);
    }
    for (guint i = 0; i < needless->len; i++)
        g_string_append_printf(notes, "%s\n", (char *)needless->pdata[i]);
    oc_terminal_print_field(stream, "table", shares->str);
    oc_terminal_print_field(stream, "declared", notes->str);
}
