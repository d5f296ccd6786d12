/* Makes the next baseline from a run and the rows that came before it. */
#include "reports/baseline/baseline_file.h"
#include "reports/baseline/csv.h"
#include "reports/baseline/failures.h"
#include "reports/formats/json.h"

#include <string.h>
#include <sys/stat.h>

static void set_cell(json_t *cells, const char *column, const char *text)
{
    json_object_set_new(cells, column, oc_json_text(text ? text : ""));
}

static void describe(json_t *cells, const oc_finding *finding)
{
    g_autofree char *output =
        finding->output == OC_NO_OUTPUT ? NULL : g_strdup_printf("%d", finding->output);
    g_autofree char *hits = g_strdup_printf("%" G_GINT64_FORMAT, finding->hits);
    set_cell(cells, "id", finding->id);
    set_cell(cells, "op", finding->op);
    set_cell(cells, "kind", oc_kind_names[finding->kind]);
    set_cell(cells, "lane", finding->lane);
    set_cell(cells, "device", finding->device);
    set_cell(cells, "output", output);
    set_cell(cells, "exception", finding->exception);
    set_cell(cells, "status", oc_status_names[finding->status]);
    set_cell(cells, "contract", oc_contract_names[finding->contract]);
    set_cell(cells, "case", finding->case_text);
    set_cell(cells, "expected", finding->expected);
    set_cell(cells, "observed", finding->observed);
    set_cell(cells, "dispatcher", finding->dispatcher);
    set_cell(cells, "source", finding->source);
    set_cell(cells, "detail", finding->detail);
    set_cell(cells, "hits", hits);
    set_cell(cells, "at_fault", finding->at_fault);
    set_cell(cells, "impact", oc_impact_names[finding->triage.impact]);
    set_cell(cells, "public", finding->triage.public_name);
    set_cell(cells, "cause", finding->cause);
}

/* A variant leaves the row only where its own case was replayed, and passed. */
static void keep_unproven_variants(GHashTable *cases, const oc_snapshot *snapshot,
                                   const oc_baseline_row *row)
{
    const oc_replay_record *replay =
        oc_replays_find(snapshot->standings->replays, row->finding->id, OC_WHOLE_ROW);
    bool is_proof =
        replay && !replay->note && !oc_baseline_is_flaky(row) && oc_run_is_whole(snapshot->run);
    const char *variant;
    json_t *text;
    json_object_foreach (row->samples, variant, text)
        if (!is_proof || json_string_length(text) == 0)
            g_hash_table_insert(cases, (char *)variant, (char *)json_string_value(text));
}

static void set_variants(json_t *cells, GHashTable *cases)
{
    g_autoptr(GString) variants = g_string_new(NULL);
    g_autoptr(GString) samples = g_string_new(NULL);
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(cases), (GCompareFunc)strcmp);
    for (const GList *each = sorted; each; each = each->next) {
        const char *variant = each->data, *text = g_hash_table_lookup(cases, variant);
        g_string_append_printf(variants, "%s%s", variants->len ? " " : "", variant);
        if (*text)
            g_string_append_printf(samples, "%s%s %s", samples->len ? "\n" : "", variant, text);
    }
    set_cell(cells, "variants", variants->str);
    set_cell(cells, "samples", samples->str);
}

static void group_by_id(GHashTable *groups, const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        oc_finding *finding = findings->pdata[i];
        if (!g_hash_table_contains(groups, finding->id))
            g_hash_table_insert(groups, finding->id, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(groups, finding->id), finding);
    }
}

/* The list of cases goes with the counts in `compared`, so both are renewed or both are kept. */
static void set_failures(GPtrArray *next, const oc_snapshot *snapshot, bool keeps_cases)
{
    const oc_standings *standings = snapshot->standings;
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    group_by_id(groups, standings->samples);
    group_by_id(groups, standings->replayed_failures);
    group_by_id(groups, standings->swept_failures);
    for (guint i = 0; i < next->len; i++) {
        const oc_baseline_row *row = next->pdata[i];
        bool keeps =
            keeps_cases && !oc_coverage_renews(&standings->coverage, snapshot->run, row->finding);
        g_autofree char *cell = oc_failures_print(g_hash_table_lookup(groups, row->finding->id),
                                                  keeps ? oc_baseline_cell(row, "failing") : "");
        set_cell(row->cells, "failing", cell);
    }
}

/* Takes the samples of one finding, which start at `*next`. */
static json_t *update_row(const oc_snapshot *snapshot, GHashTable *rows, bool keeps_variants,
                          guint *next)
{
    const GPtrArray *samples = snapshot->standings->samples;
    const oc_finding *best = samples->pdata[*next];
    const oc_baseline_row *row = g_hash_table_lookup(rows, best->id);
    g_autoptr(GHashTable) cases = g_hash_table_new(g_str_hash, g_str_equal);
    if (row && keeps_variants)
        keep_unproven_variants(cases, snapshot, row);
    for (; *next < samples->len; ++*next) {
        const oc_finding *sample = samples->pdata[*next];
        if (!g_str_equal(sample->id, best->id))
            break;
        g_hash_table_insert(cases, sample->variant, sample->case_text);
    }
    json_t *cells = row ? json_copy(row->cells) : json_object();
    describe(cells, best);
    /* An empty cell allows every variant, and is someone's edit. */
    bool is_emptied = row && json_object_size(row->samples) == 0 &&
                      (keeps_variants || *oc_baseline_cell(row, "samples"));
    if (!is_emptied)
        set_variants(cells, cases);
    return cells;
}

static bool outlives_run(const oc_standings *standings, const oc_baseline_row *row, bool is_of_run)
{
    const oc_standing *standing = oc_standings_find(standings, row->finding->id);
    if (standing)
        return standing->kind == OC_STANDING_UNCHECKED;
    if (*row->finding->id)
        return is_of_run || oc_csv_is_edited(row);
    return oc_csv_is_edited(row) && (*row->finding->op || !*oc_baseline_cell(row, "compared"));
}

/* In every row up to the first with counts, so that it survives sorting and deleting; in one of its
 * own if there is no other. */
static void set_valid_share(GPtrArray *next, const oc_snapshot *snapshot)
{
    g_autofree char *share =
        oc_valid_share_print(snapshot->run, snapshot->op_counts, snapshot->standings->baseline);
    if (next->len == 0 && *share)
        oc_baseline_add(next, json_object());
    for (guint i = 0, counts = 0; i < next->len; i++) {
        const oc_baseline_row *row = next->pdata[i];
        counts += *oc_baseline_cell(row, "compared") != '\0';
        set_cell(row->cells, "sweep", counts > 1 ? "" : share);
    }
}

/* Of rows that the run was not held against, only the edits are carried over. */
static GString *print_updated(const oc_snapshot *snapshot, oc_impacts impacts,
                              const GPtrArray *earlier, bool is_of_run)
{
    g_autoptr(GPtrArray) next = oc_baseline_new();
    g_autoptr(GHashTable) rows = oc_baseline_index(earlier);
    for (guint i = 0; i < snapshot->standings->samples->len;) {
        const oc_finding *best = snapshot->standings->samples->pdata[i];
        json_auto_t *cells = update_row(snapshot, rows, is_of_run, &i);
        if (oc_impacts_have(impacts, best->triage.impact))
            oc_baseline_add(next, json_incref(cells));
    }
    set_failures(next, snapshot, is_of_run);
    for (guint i = 0; i < earlier->len; i++) {
        const oc_baseline_row *row = earlier->pdata[i];
        if (outlives_run(snapshot->standings, row, is_of_run))
            oc_baseline_add(next, json_copy(row->cells));
    }
    oc_coverage_add_rows(next, &snapshot->standings->coverage, snapshot->run, snapshot->op_counts,
                         earlier, is_of_run);
    set_valid_share(next, snapshot);
    return oc_csv_print(next);
}

static bool is_path_of(const char *stored, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autofree char *text = g_utf8_make_valid(absolute, -1);
    struct stat a, b;
    return g_str_equal(stored, text) || (stat(stored, &a) == 0 && stat(path, &b) == 0 &&
                                         a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

/* What makes rows of two files the same row: the id, or all that a pattern covers and does. */
static char *row_key(const oc_baseline_row *row)
{
    const oc_finding *of = row->finding;
    g_autofree char *compared = oc_coverage_op(oc_baseline_cell(row, "compared"));
    return *of->id ? g_strdup(of->id)
                   : g_strjoin("\n", of->op, of->lane, of->device, oc_baseline_cell(row, "kind"),
                               oc_baseline_cell(row, "mark"), compared, NULL);
}

static void copy_edits(const oc_baseline_row *row, json_t *cells)
{
    static const char *const editable[] = {"mark", "reason", "link", NULL};
    const char *column;
    json_t *text;
    json_object_foreach (row->cells, column, text)
        if ((g_strv_contains(editable, column) || !g_strv_contains(oc_csv_columns, column)) &&
            (json_string_length(text) > 0 || !json_object_get(cells, column)))
            json_object_set(cells, column, text);
}

/* Where both have a cell, that of `edited` wins, since its file is the one that gets replaced. */
static GPtrArray *with_edits(const GPtrArray *baseline, const GPtrArray *edited)
{
    json_auto_t *rows = json_array(), *by_key = json_object();
    for (guint i = 0; i < baseline->len; i++) {
        const oc_baseline_row *row = baseline->pdata[i];
        g_autofree char *key = row_key(row);
        json_t *cells = json_copy(row->cells);
        json_array_append_new(rows, cells);
        json_object_set(by_key, key, cells);
    }
    for (guint i = 0; i < edited->len; i++) {
        const oc_baseline_row *row = edited->pdata[i];
        g_autofree char *key = row_key(row);
        if (json_object_get(by_key, key))
            copy_edits(row, json_object_get(by_key, key));
        else if (oc_csv_is_edited(row))
            json_array_append(rows, row->cells);
        json_object_del(by_key, key);
    }
    GPtrArray *joined = oc_baseline_new();
    for (size_t i = 0; i < json_array_size(rows); i++)
        oc_baseline_add(joined, json_incref(json_array_get(rows, i)));
    return joined;
}

GString *oc_csv_report(const oc_snapshot *snapshot, oc_impacts impacts, const char *replaced,
                       GError **error)
{
    if (!replaced)
        return print_updated(snapshot, impacts, snapshot->standings->baseline, true);
    g_autoptr(GPtrArray) edited = oc_baseline_read(replaced, error);
    if (!edited)
        return NULL;
    const char *own = json_string_value(json_object_get(snapshot->run->options, "baseline"));
    if (!own || is_path_of(own, replaced))
        return print_updated(snapshot, impacts, edited, own != NULL);
    g_autoptr(GPtrArray) joined = with_edits(snapshot->standings->baseline, edited);
    return print_updated(snapshot, impacts, joined, true);
}
