#include "reports/baseline/coverage.h"

#include "cases/base/globs.h"
#include "reports/baseline/csv.h"
#include "reports/baseline/sheet.h"
#include "reports/formats/json.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { DIGEST_MASK = 0xffffff };

/* A sweep has some 20,000 lanes of operators to be unlucky in. */
static const double BEYOND_CHANCE = 1e-6;

static const oc_lane_counts *counts_at(const GArray *list, guint index)
{
    return &g_array_index(list, oc_lane_counts, index);
}

static int by_op_and_lane(const void *left, const void *right)
{
    const oc_lane_counts *a = left, *b = right;
    int order = strcmp(a->op, b->op);
    order = order ? order : strcmp(a->lane, b->lane);
    return order ? order : strcmp(a->device, b->device);
}

static const oc_lane_counts *find(const GArray *list, const oc_lane_counts *key)
{
    guint at;
    return g_array_binary_search((GArray *)list, key, by_op_and_lane, &at) ? counts_at(list, at)
                                                                           : NULL;
}

static bool parse_lane(const char *op, const char *text, GArray *counts)
{
    g_auto(GStrv) parts = g_strsplit_set(text, " /#", -1);
    guint64 compared, tried, digest;
    if (g_strv_length(parts) != 5 || *parts[3] ||
        !g_ascii_string_to_unsigned(parts[2], 10, 0, G_MAXINT64, &tried, NULL) ||
        !g_ascii_string_to_unsigned(parts[1], 10, 0, tried, &compared, NULL) ||
        !g_ascii_string_to_unsigned(parts[4], 16, 0, DIGEST_MASK, &digest, NULL))
        return false;
    g_autofree char *lane = oc_sheet_lane(parts[0]);
    char *at = strchr(lane, '@');
    const char *device = g_intern_string(at ? at + 1 : "cpu");
    lane[strcspn(lane, "@")] = '\0';
    g_array_append_vals(counts,
                        &(oc_lane_counts){op, g_intern_string(lane), device, (int64_t)tried,
                                          (int64_t)compared, .digest = (int64_t)digest},
                        1);
    return true;
}

char *oc_coverage_op(const char *cell)
{
    return g_strndup(cell, strcspn(cell, " "));
}

bool oc_coverage_parse(const char *cell, GArray *counts, GError **error)
{
    g_autofree char *op = oc_coverage_op(cell);
    g_auto(GStrv) lanes = g_strsplit(cell + strlen(op), ",", -1);
    bool sound = !*cell || *lanes;
    for (char **lane = lanes; sound && *lane; lane++)
        sound = parse_lane(g_intern_string(op), g_strstrip(*lane), counts);
    return sound || oc_fail(error, OC_ERROR_INPUT,
                            "expected in 'compared' a text such as 'aten.t.default fake 80/88 "
                            "#09f3a1', found '%s'; restore or delete the row",
                            cell);
}

static GArray *read_rows(const GPtrArray *baseline)
{
    GArray *counts = g_array_new(false, false, sizeof(oc_lane_counts));
    for (guint i = 0; i < baseline->len; i++)
        oc_coverage_parse(oc_baseline_cell(baseline->pdata[i], "compared"), counts, NULL);
    g_array_sort(counts, by_op_and_lane);
    return counts;
}

static bool have_same_cases(const oc_lane_counts *now, const oc_lane_counts *before)
{
    return now && before && (now->digest & DIGEST_MASK) == before->digest;
}

/* With other cases only a total loss tells, and only where chance does not explain it. The two
 * comparisons that a case may make are not independent. */
static bool has_dropped(const oc_lane_counts *now, const oc_lane_counts *before)
{
    if (have_same_cases(now, before))
        return now->compared + now->cut_short < before->compared;
    double misses = (double)(before->tried - before->compared + 1) / (double)(before->tried + 2);
    return before->compared > 0 && now->compared == 0 &&
           pow(misses, (double)(now->tried - now->cut_short) / 2) < BEYOND_CHANCE;
}

static bool is_marked_flaky(const GPtrArray *baseline, const oc_lane_counts *counts)
{
    oc_finding any = {.op = (char *)counts->op,
                      .lane = (char *)counts->lane,
                      .device = (char *)counts->device,
                      .kind = OC_KIND_VALUE};
    const oc_baseline_row *pattern = oc_baseline_find_pattern(baseline, &any);
    return pattern && pattern->mark == OC_MARK_FLAKY;
}

/* `skips` is sorted as the counts are, and `*next` is where the last search ended. */
static char *describe_drop(const oc_lane_counts *now, const oc_lane_counts *before,
                           const GPtrArray *skips, guint *next)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text,
                    "%s in %s@%s: %" PRId64 " of %" PRId64 " comparisons made, against %" PRId64
                    " of %" PRId64,
                    now->op, now->lane, now->device, now->compared, now->tried, before->compared,
                    before->tried);
    while (*next < skips->len && strcmp(((oc_skip *)skips->pdata[*next])->op, now->op) < 0)
        ++*next;
    for (guint i = *next; i < skips->len; i++) {
        const oc_skip *skip = skips->pdata[i];
        if (!g_str_equal(skip->op, now->op))
            break;
        if (g_str_equal(skip->lane, now->lane) && oc_device_type(skip->device) == now->device)
            g_string_append_printf(text, "; %" PRId64 " skipped: %s", skip->count, skip->reason);
    }
    return g_string_free(text, false);
}

/* The operators of `before` that the run asked for and the build no longer has. */
static GHashTable *list_lost_ops(const GArray *before, const oc_run *run,
                                 const GPtrArray *op_counts)
{
    GHashTable *lost = g_hash_table_new(g_str_hash, g_str_equal);
    const char *globs = json_string_value(json_object_get(run->options, "ops"));
    if (!oc_run_is_whole(run) || json_array_size(json_object_get(run->options, "files")) > 0 ||
        json_object_get(run->settings, "against") ||
        (!globs && json_object_get(run->options, "seeds")))
        return lost;
    g_autoptr(oc_globs) asked = oc_globs_parse(globs ? globs : "aten.*");
    for (guint i = 0; i < before->len; i++)
        if (oc_globs_match(asked, counts_at(before, i)->op))
            g_hash_table_add(lost, (char *)counts_at(before, i)->op);
    for (guint i = 0; i < op_counts->len; i++)
        g_hash_table_remove(lost, ((const oc_op_counts *)op_counts->pdata[i])->op);
    return lost;
}

static void judge(oc_coverage *coverage, const GPtrArray *baseline, const GPtrArray *skips,
                  GHashTable *lost)
{
    for (guint i = 0, next_skip = 0; i < coverage->before->len; i++) {
        const oc_lane_counts *before = counts_at(coverage->before, i);
        const oc_lane_counts *now = find(coverage->now, before);
        if (before->compared > 0 && g_hash_table_remove(lost, before->op) &&
            !oc_baseline_find_skip(baseline, before->op))
            g_ptr_array_add(coverage->drops,
                            g_strdup_printf("%s: the build has no such operator", before->op));
        if (!now)
            continue;
        ++*(have_same_cases(now, before) ? &coverage->alike : &coverage->unlike);
        if (has_dropped(now, before) && !is_marked_flaky(baseline, now))
            g_ptr_array_add(coverage->drops, describe_drop(now, before, skips, &next_skip));
    }
}

bool oc_coverage_load(oc_coverage *coverage, oc_store *store, const oc_run *run,
                      const GPtrArray *baseline, GError **error)
{
    *coverage = (oc_coverage){oc_store_lane_counts(store, run->id, error), read_rows(baseline),
                              .drops = g_ptr_array_new_with_free_func(g_free)};
    if (!coverage->now || coverage->before->len == 0 || !oc_run_is_whole(run))
        return coverage->now != NULL;
    g_autoptr(GPtrArray) skips = oc_store_skips(store, run->id, error);
    g_autoptr(GPtrArray) op_counts = skips ? oc_store_op_counts(store, run->id, error) : NULL;
    if (!op_counts)
        return false;
    g_autoptr(GHashTable) lost = list_lost_ops(coverage->before, run, op_counts);
    judge(coverage, baseline, skips, lost);
    return true;
}

void oc_coverage_clear(oc_coverage *coverage)
{
    g_clear_pointer(&coverage->now, g_array_unref);
    g_clear_pointer(&coverage->before, g_array_unref);
    g_clear_pointer(&coverage->drops, g_ptr_array_unref);
}

bool oc_coverage_is_alike(const oc_coverage *coverage, const oc_finding *finding)
{
    oc_lane_counts key = {finding->op, finding->lane, finding->device};
    return have_same_cases(find(coverage->now, &key), find(coverage->before, &key));
}

/* No later run has the cases of a timed or unfinished one. */
static bool can_be_repeated(const oc_run *run)
{
    return oc_run_is_whole(run) && json_number_value(json_object_get(run->options, "time_s")) == 0;
}

bool oc_coverage_renews(const oc_coverage *coverage, const oc_run *run, const oc_finding *finding)
{
    return can_be_repeated(run) &&
           find(coverage->now, &(oc_lane_counts){finding->op, finding->lane, finding->device});
}

static GArray *list_next_counts(const oc_coverage *coverage, const oc_run *run,
                                const GPtrArray *op_counts, const GPtrArray *earlier,
                                bool keeps_counts)
{
    g_autoptr(GArray) before = read_rows(earlier);
    g_array_set_size(before, keeps_counts ? before->len : 0);
    if (!can_be_repeated(run))
        return g_steal_pointer(&before);
    g_autoptr(GHashTable) lost = list_lost_ops(before, run, op_counts);
    GArray *next = g_array_copy(coverage->now);
    for (guint i = 0; i < before->len; i++)
        if (!find(coverage->now, counts_at(before, i)) &&
            !g_hash_table_contains(lost, counts_at(before, i)->op))
            g_array_append_vals(next, counts_at(before, i), 1);
    g_array_sort(next, by_op_and_lane);
    return next;
}

/* Prints the lanes of one operator, which start at `*next`. */
static char *print_cell(const GArray *list, guint *next)
{
    const char *op = counts_at(list, *next)->op;
    GString *cell = g_string_new(op);
    for (guint first = *next; *next < list->len && counts_at(list, *next)->op == op; ++*next) {
        const oc_lane_counts *counts = counts_at(list, *next);
        bool is_cpu = g_str_equal(counts->device, "cpu");
        g_string_append_printf(cell, "%s %s%s%s %" PRId64 "/%" PRId64 " #%06" PRIx64,
                               *next > first ? "," : "", counts->lane, is_cpu ? "" : "@",
                               is_cpu ? "" : counts->device, counts->compared, counts->tried,
                               counts->digest & DIGEST_MASK);
    }
    return g_string_free(cell, false);
}

void oc_coverage_add_rows(GPtrArray *next, const oc_coverage *coverage, const oc_run *run,
                          const GPtrArray *op_counts, const GPtrArray *earlier, bool keeps_counts)
{
    g_autoptr(GHashTable) rows = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < earlier->len; i++)
        if (!*oc_baseline_cell(earlier->pdata[i], "id") &&
            !*oc_baseline_cell(earlier->pdata[i], "op"))
            g_hash_table_insert(rows,
                                oc_coverage_op(oc_baseline_cell(earlier->pdata[i], "compared")),
                                earlier->pdata[i]);
    g_hash_table_remove(rows, "");
    g_autoptr(GArray) list = list_next_counts(coverage, run, op_counts, earlier, keeps_counts);
    for (guint i = 0; i < list->len;) {
        const oc_baseline_row *row = g_hash_table_lookup(rows, counts_at(list, i)->op);
        json_t *cells = row ? json_copy(row->cells) : json_object();
        g_hash_table_remove(rows, counts_at(list, i)->op);
        g_autofree char *cell = print_cell(list, &i);
        json_object_set_new(cells, "compared", oc_json_text(cell));
        oc_baseline_add(next, cells);
    }
    /* What people wrote outlives the counts beside it. */
    for (guint i = 0; i < earlier->len; i++) {
        const oc_baseline_row *row = earlier->pdata[i];
        g_autofree char *op = oc_coverage_op(oc_baseline_cell(row, "compared"));
        if (g_hash_table_lookup(rows, op) == row && oc_csv_is_edited(row))
            json_object_del(oc_baseline_add(next, json_copy(row->cells))->cells, "compared");
    }
}
