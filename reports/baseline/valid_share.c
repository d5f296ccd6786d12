#include "reports/baseline/valid_share.h"

#include <stdlib.h>
#include <string.h>

#define INFIX "% valid in "

static const double SHARP_DROP = 0.2, STANDARD_ERRORS = 3;

const char *oc_valid_share_parse(const char *cell, int *percent)
{
    char *end;
    long number = strtol(cell, &end, 10);
    if (end == cell || number < 0 || number > 100 ||
        g_ascii_strncasecmp(end, INFIX, strlen(INFIX)) != 0)
        return NULL;
    *percent = (int)number;
    return end + strlen(INFIX);
}

static const char *scope_of(const oc_run *run)
{
    const char *ops = json_string_value(json_object_get(run->options, "ops"));
    if (json_array_size(json_object_get(run->options, "files")) > 0)
        return "files";
    if (ops)
        return ops;
    return json_object_get(run->options, "seeds") ? "seeds" : "aten.*";
}

static const char *find_cell(const GPtrArray *baseline)
{
    for (guint i = 0; i < baseline->len; i++)
        if (*oc_baseline_cell(baseline->pdata[i], "sweep"))
            return oc_baseline_cell(baseline->pdata[i], "sweep");
    return "";
}

static int measure(const GPtrArray *op_counts, int64_t *cases)
{
    double shares = 0;
    int reached = 0;
    *cases = 0;
    for (guint i = 0; i < op_counts->len; i++) {
        const oc_op_counts *counts = op_counts->pdata[i];
        if (counts->cases == 0)
            continue;
        shares += (double)counts->valid / (double)counts->cases;
        *cases += counts->cases;
        reached++;
    }
    return reached ? (int)((200 * shares / reached + 1) / 2) : -1;
}

oc_valid_share oc_valid_share_judge(const oc_run *run, const GPtrArray *op_counts,
                                    const GPtrArray *baseline)
{
    int64_t cases;
    oc_valid_share share = {measure(op_counts, &cases), -1};
    const char *scope = oc_valid_share_parse(find_cell(baseline), &share.baseline_percent);
    share.is_comparable = share.percent >= 0 && scope && oc_run_is_whole(run) &&
                          g_ascii_strcasecmp(scope, scope_of(run)) == 0;
    double before = share.baseline_percent / 100.0, drop = before - share.percent / 100.0;
    share.has_dropped =
        share.is_comparable && drop > SHARP_DROP * before &&
        drop * drop * (double)cases > STANDARD_ERRORS * STANDARD_ERRORS * before * (1 - before);
    return share;
}

static bool covers_rows(const GPtrArray *op_counts, const GPtrArray *baseline)
{
    g_autoptr(GHashTable) ops = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < op_counts->len; i++)
        g_hash_table_add(ops, (char *)((const oc_op_counts *)op_counts->pdata[i])->op);
    for (guint i = 0; i < baseline->len; i++) {
        const oc_finding *listed = ((const oc_baseline_row *)baseline->pdata[i])->finding;
        if (*listed->id && !g_hash_table_contains(ops, listed->op))
            return false;
    }
    return true;
}

char *oc_valid_share_print(const oc_run *run, const GPtrArray *op_counts, const GPtrArray *baseline)
{
    oc_valid_share share = oc_valid_share_judge(run, op_counts, baseline);
    /* A run of a part of the baseline must not replace the figure of the whole. */
    bool is_part = !oc_run_is_whole(run) || !covers_rows(op_counts, baseline);
    if (share.percent < 0 || (*find_cell(baseline) && is_part && !share.is_comparable))
        return g_strdup(find_cell(baseline));
    return g_strdup_printf("%d%s%s", share.percent, INFIX, scope_of(run));
}
