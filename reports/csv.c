#include "reports/csv.h"

#include <csv.h>
#include <string.h>

static const char header[] = "id,op,kind,lane,device,output,exception,status,contract,variants,"
                             "case,expected,observed,dispatcher,source,detail,hits\r\n";

char *oc_csv_escape(const char *text)
{
    /* Spreadsheets may skip leading blanks, and read full-width signs as ASCII ones. */
    bool risky = *text && (strchr("=+-@'", *text) || !g_ascii_isgraph(*text));
    return g_strconcat(risky ? "'" : "", text, NULL);
}

static void append_cell(GString *out, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    g_autofree char *cell = oc_csv_escape(valid);
    size_t length = strlen(cell), start = out->len;
    size_t quoted_length = csv_write(NULL, 0, cell, length);
    g_string_set_size(out, start + quoted_length);
    csv_write(out->str + start, quoted_length, cell, length);
}

static void append_row(GString *out, const oc_finding *finding, const char *variants)
{
    g_autofree char *output =
        finding->output == OC_NO_OUTPUT ? NULL : g_strdup_printf("%d", finding->output);
    g_autofree char *hits = g_strdup_printf("%" G_GINT64_FORMAT, finding->hits);
    const char *const cells[] = {
        finding->id,
        finding->op,
        oc_kind_names[finding->kind],
        finding->lane,
        finding->device,
        output,
        finding->exception,
        oc_status_names[finding->status],
        oc_contract_names[finding->contract],
        variants,
        finding->case_text,
        finding->expected,
        finding->observed,
        finding->dispatcher,
        finding->source,
        finding->detail,
        hits,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++) {
        append_cell(out, cells[i]);
        g_string_append(out, i + 1 < G_N_ELEMENTS(cells) ? "," : "\r\n");
    }
}

static int in_row_order(const void *left, const void *right)
{
    const oc_finding *a = *(oc_finding *const *)left, *b = *(oc_finding *const *)right;
    int order = strcmp(a->op, b->op);
    if (!order)
        order = strcmp(a->lane, b->lane);
    if (!order)
        order = strcmp(a->device, b->device);
    return order ? order : strcmp(a->id, b->id);
}

GString *oc_csv_findings(const GPtrArray *findings, GHashTable *variants)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_sized_new(findings->len);
    g_ptr_array_extend(sorted, (GPtrArray *)findings, NULL, NULL);
    g_ptr_array_sort(sorted, in_row_order);
    GString *out = g_string_new(header);
    for (guint i = 0; i < sorted->len; i++) {
        const oc_finding *finding = sorted->pdata[i];
        append_row(out, finding, g_hash_table_lookup(variants, finding->id));
    }
    return out;
}
