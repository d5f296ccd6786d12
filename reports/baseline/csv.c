#include "reports/baseline/csv.h"

#include <csv.h>
#include <string.h>

const char *const oc_csv_columns[] = {
    "id",         "op",        "mark",   "reason",   "link",     "kind",  "lane",     "device",
    "output",     "exception", "status", "contract", "variants", "case",  "expected", "observed",
    "dispatcher", "source",    "detail", "hits",     "samples",  "sweep", "failing",  "compared",
    "at_fault",   "impact",    "public", "cause",    NULL};

/* Spreadsheets may skip leading blanks, and read full-width signs as ASCII ones. */
static bool is_risky(const char *text)
{
    return *text && (strchr("=+-@'", *text) || !g_ascii_isgraph(*text));
}

char *oc_csv_escape(const char *text)
{
    return g_strconcat(is_risky(text) ? "'" : "", text, NULL);
}

char *oc_csv_unescape(const char *cell)
{
    return g_strdup(*cell == '\'' && is_risky(cell + 1) ? cell + 1 : cell);
}

void oc_csv_append_cell(GString *out, const char *text)
{
    g_autofree char *cell = oc_csv_escape(text);
    size_t length = strlen(cell), start = out->len;
    size_t quoted_length = csv_write(NULL, 0, cell, length);
    g_string_set_size(out, start + quoted_length);
    csv_write(out->str + start, quoted_length, cell, length);
}

static GPtrArray *list_columns(const GPtrArray *baseline)
{
    GPtrArray *columns = g_ptr_array_new();
    g_autoptr(GHashTable) listed = g_hash_table_new(g_str_hash, g_str_equal);
    for (const char *const *column = oc_csv_columns; *column; column++) {
        g_hash_table_add(listed, (char *)*column);
        g_ptr_array_add(columns, (char *)*column);
    }
    for (guint i = 0; i < baseline->len; i++) {
        const char *column;
        json_t *text;
        json_object_foreach (((const oc_baseline_row *)baseline->pdata[i])->cells, column, text)
            if (g_hash_table_add(listed, (char *)column))
                g_ptr_array_add(columns, (char *)column);
    }
    return columns;
}

static int section_of(const oc_baseline_row *row)
{
    if (*row->finding->id)
        return 1;
    return *oc_baseline_cell(row, "compared") ? 2 : 0;
}

static int in_row_order(const void *left, const void *right)
{
    static const char *const keys[] = {"op", "lane", "device", "id", "kind", "mark", "compared"};
    const oc_baseline_row *a = *(oc_baseline_row *const *)left;
    const oc_baseline_row *b = *(oc_baseline_row *const *)right;
    int order = section_of(a) - section_of(b);
    for (size_t i = 0; !order && i < G_N_ELEMENTS(keys); i++)
        order = strcmp(oc_baseline_cell(a, keys[i]), oc_baseline_cell(b, keys[i]));
    return order;
}

GString *oc_csv_print(const GPtrArray *baseline)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(baseline->len);
    g_ptr_array_extend(sorted, (GPtrArray *)baseline, NULL, NULL);
    g_ptr_array_sort(sorted, in_row_order);
    g_autoptr(GPtrArray) columns = list_columns(baseline);
    g_autofree char *header = g_strjoinv(",", (char **)oc_csv_columns);
    GString *out = g_string_new(header);
    for (guint k = G_N_ELEMENTS(oc_csv_columns) - 1; k < columns->len; k++)
        oc_csv_append_cell(g_string_append_c(out, ','), columns->pdata[k]);
    g_string_append(out, "\r\n");
    for (guint i = 0; i < sorted->len; i++)
        for (guint k = 0; k < columns->len; k++) {
            oc_csv_append_cell(out, oc_baseline_cell(sorted->pdata[i], columns->pdata[k]));
            g_string_append(out, k + 1 < columns->len ? "," : "\r\n");
        }
    return out;
}

bool oc_csv_is_edited(const oc_baseline_row *row)
{
    const char *column;
    json_t *text;
    json_object_foreach (row->cells, column, text)
        if (json_string_length(text) > 0 && !g_strv_contains(oc_csv_columns, column))
            return true;
    return row->mark != OC_MARK_NONE || *oc_baseline_cell(row, "reason") ||
           *oc_baseline_cell(row, "link");
}
