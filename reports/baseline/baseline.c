#include "reports/baseline/baseline.h"

#include "reports/baseline/baseline_globs.h"

#include <stdlib.h>
#include <string.h>

static const char NOT_RECORDED[] = "not recorded";

const char *const oc_mark_names[OC_MARK_COUNT] = {"", "expected", "flaky", "skip"};

static void free_row(void *item)
{
    oc_baseline_row *row = item;
    json_decref(row->cells);
    json_decref(row->samples);
    oc_finding_free(row->finding);
    oc_baseline_globs_free(row->globs);
    g_free(row);
}

GPtrArray *oc_baseline_new(void)
{
    return g_ptr_array_new_with_free_func(free_row);
}

const char *oc_baseline_cell(const oc_baseline_row *row, const char *column)
{
    const char *text = json_string_value(json_object_get(row->cells, column));
    return text ? text : "";
}

static char *copy_cell(const oc_baseline_row *row, const char *column)
{
    return g_strdup(oc_baseline_cell(row, column));
}

static char *copy_optional_cell(const oc_baseline_row *row, const char *column)
{
    return *oc_baseline_cell(row, column) ? copy_cell(row, column) : NULL;
}

static int read_name(const oc_baseline_row *row, const char *column, const char *const *names,
                     int count, int otherwise)
{
    int index = oc_name_index(names, count, oc_baseline_cell(row, column));
    return index < 0 ? otherwise : index;
}

static oc_finding *describe_finding(const oc_baseline_row *row)
{
    const char *output = oc_baseline_cell(row, "output");
    oc_finding *finding = g_new(oc_finding, 1);
    *finding = (oc_finding){
        .id = copy_cell(row, "id"),
        .op = copy_cell(row, "op"),
        .kind = read_name(row, "kind", oc_kind_names, OC_KIND_COUNT, OC_KIND_VALUE),
        .lane = copy_cell(row, "lane"),
        .device = copy_cell(row, "device"),
        .output = *output ? (int)strtol(output, NULL, 10) : OC_NO_OUTPUT,
        .exception = copy_optional_cell(row, "exception"),
        .variant = copy_cell(row, "variants"),
        .case_text = copy_cell(row, "case"),
        .status = read_name(row, "status", oc_status_names, OC_STATUS_COUNT, OC_CONFIRMED),
        .contract =
            read_name(row, "contract", oc_contract_names, OC_CONTRACT_COUNT, OC_CONTRACT_UNKNOWN),
        .expected = copy_cell(row, "expected"),
        .observed = copy_cell(row, "observed"),
        .at_fault = copy_optional_cell(row, "at_fault"),
        .dispatcher = copy_optional_cell(row, "dispatcher"),
        .detail = copy_optional_cell(row, "detail"),
        .source = copy_optional_cell(row, "source"),
    };
    return finding;
}

/* `variants` says what is listed; `samples` adds a line "VARIANT CASE" for each. */
static json_t *list_samples(const oc_baseline_row *row)
{
    json_t *samples = json_object();
    g_auto(GStrv) variants = g_strsplit_set(oc_baseline_cell(row, "variants"), " ,;\t\r\n", -1);
    for (char **variant = variants; *variant; variant++)
        if (**variant)
            json_object_set_new(samples, *variant, json_string(""));
    g_auto(GStrv) lines = g_strsplit_set(oc_baseline_cell(row, "samples"), "\r\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(g_strstrip(*line), " ", 2);
        g_autofree char *variant = parts[0] && parts[1] ? g_ascii_strdown(parts[0], -1) : NULL;
        if (variant && json_object_get(samples, variant))
            json_object_set_new(samples, variant, json_string(g_strstrip(parts[1])));
    }
    return samples;
}

oc_baseline_row *oc_baseline_add(GPtrArray *baseline, json_t *cells)
{
    oc_baseline_row *row = g_new0(oc_baseline_row, 1);
    row->cells = cells;
    row->mark = read_name(row, "mark", oc_mark_names, OC_MARK_COUNT, OC_MARK_NONE);
    row->finding = describe_finding(row);
    row->samples = list_samples(row);
    row->globs = baseline->len ? NULL : oc_baseline_globs_new();
    g_ptr_array_add(baseline, row);
    if (row->mark == OC_MARK_SKIP || (row->mark != OC_MARK_NONE && !*row->finding->id))
        oc_baseline_globs_add(((oc_baseline_row *)baseline->pdata[0])->globs, row);
    return row;
}

GHashTable *oc_baseline_index(const GPtrArray *baseline)
{
    GHashTable *rows = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < baseline->len; i++) {
        oc_baseline_row *row = baseline->pdata[i];
        if (*row->finding->id)
            g_hash_table_insert(rows, row->finding->id, row);
    }
    return rows;
}

bool oc_baseline_is_flaky(const oc_baseline_row *row)
{
    return row->mark == OC_MARK_FLAKY ||
           (row->mark == OC_MARK_NONE && row->finding->status == OC_FLAKY);
}

static const oc_baseline_row *find_row(const GPtrArray *baseline, const char *op, oc_row_test *test,
                                       const void *data)
{
    const oc_baseline_row *first = baseline->len ? baseline->pdata[0] : NULL;
    return first ? oc_baseline_globs_find(first->globs, op, test, data) : NULL;
}

static bool is_skip(const oc_baseline_row *row, const void *data G_GNUC_UNUSED)
{
    return row->mark == OC_MARK_SKIP;
}

const oc_baseline_row *oc_baseline_find_skip(const GPtrArray *baseline, const char *op)
{
    return find_row(baseline, op, is_skip, NULL);
}

static bool allows(const oc_baseline_row *row, const char *column, const char *value)
{
    const char *cell = oc_baseline_cell(row, column);
    return !*cell || g_str_equal(cell, value);
}

static bool covers_finding(const oc_baseline_row *row, const void *data)
{
    const oc_finding *finding = data;
    return row->mark != OC_MARK_SKIP && allows(row, "kind", oc_kind_names[finding->kind]) &&
           allows(row, "lane", finding->lane) && allows(row, "device", finding->device);
}

const oc_baseline_row *oc_baseline_find_pattern(const GPtrArray *baseline,
                                                const oc_finding *finding)
{
    return find_row(baseline, finding->op, covers_finding, finding);
}

/* A last row, so that the store keeps it. Nobody has edited it, so no report does. */
void oc_baseline_mark_as_older(GPtrArray *baseline)
{
    oc_baseline_add(baseline, json_pack("{ss}", "at_fault", NOT_RECORDED));
}

bool oc_baseline_is_older_than(const GPtrArray *baseline, const oc_lane *lane)
{
    return (oc_lane_doubts_eager(lane) || oc_lane_has(lane, OC_LANE_EXPORTS)) &&
           baseline->len > 0 &&
           g_str_equal(oc_baseline_cell(baseline->pdata[baseline->len - 1], "at_fault"),
                       NOT_RECORDED);
}
