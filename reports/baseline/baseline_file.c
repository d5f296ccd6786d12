#include "reports/baseline/baseline_file.h"

#include "cases/notation/notation.h"
#include "oracles/lanes/target.h"
#include "reports/baseline/coverage.h"
#include "reports/baseline/csv.h"
#include "reports/baseline/failures.h"
#include "reports/baseline/sheet.h"
#include "reports/baseline/valid_share.h"

#include <string.h>

static const char *const required_columns[] = {"id", "op", NULL};
static const char *const keyword_columns[] = {"id",       "mark",     "kind",    "device", "status",
                                              "contract", "variants", "failing", NULL};
static const char *const trimmed_columns[] = {"op", "case", "sweep", "compared", NULL};

/* These came with `at_fault`. In a file without that, such a column holds someone's notes. */
static const char *const triage_columns[] = {"impact", "public", "cause", NULL};

static bool has_column(const oc_sheet_row *header, const char *column)
{
    bool is_there = false;
    for (guint i = 0; i < header->cells->len; i++) {
        g_autofree char *keyword = oc_sheet_keyword(header->cells->pdata[i]);
        is_there |= g_str_equal(keyword, column);
    }
    return is_there;
}

static char *name_column(const oc_sheet_row *header, guint position)
{
    g_autofree char *text = oc_csv_unescape(header->cells->pdata[position]);
    g_autofree char *keyword = oc_sheet_keyword(text);
    if (g_strv_contains(triage_columns, keyword) && !has_column(header, "at_fault"))
        return g_strconcat("our ", text, NULL);
    if (g_strv_contains(oc_csv_columns, keyword))
        return g_steal_pointer(&keyword);
    return *keyword ? g_steal_pointer(&text) : g_strdup_printf("column %u", position + 1);
}

static GPtrArray *name_columns(const oc_sheet_row *header, GError **error)
{
    if (header->damage) {
        oc_fail(error, OC_ERROR_INPUT, "%s", header->damage);
        return NULL;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) taken = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < header->cells->len; i++) {
        g_autofree char *name = name_column(header, i);
        if (!g_hash_table_add(taken, name)) {
            oc_fail(error, OC_ERROR_INPUT, "two columns are named '%s'", name);
            return NULL;
        }
        g_ptr_array_add(names, g_steal_pointer(&name));
    }
    return g_steal_pointer(&names);
}

static char *clean_cell(const char *column, const char *cell)
{
    g_autofree char *text = oc_csv_unescape(cell);
    if (g_str_equal(column, "lane"))
        return oc_sheet_lane(text);
    if (g_strv_contains(keyword_columns, column))
        return oc_sheet_keyword(text);
    return g_strv_contains(trimmed_columns, column) ? oc_sheet_trim(text) : g_steal_pointer(&text);
}

static json_t *name_cells(const GPtrArray *names, const oc_sheet_row *header,
                          const oc_sheet_row *row, GError **error)
{
    if (!oc_sheet_check_width(header, row, error))
        return NULL;
    json_auto_t *cells = json_object();
    for (guint i = 0; i < names->len; i++) {
        const char *cell = i < row->cells->len ? row->cells->pdata[i] : "";
        /* A named column of the user's is kept even while it is empty. */
        if (!*cell && !*(const char *)header->cells->pdata[i])
            continue;
        g_autofree char *text = clean_cell(names->pdata[i], cell);
        if (*text || !g_strv_contains(oc_csv_columns, names->pdata[i]))
            json_object_set_new(cells, names->pdata[i], json_string(text));
    }
    return json_incref(cells);
}

static bool check_name(const oc_baseline_row *row, const char *column, const char *const *names,
                       int count, GError **error)
{
    const char *cell = oc_baseline_cell(row, column);
    if (!*cell || oc_name_index(names, count, cell) >= 0)
        return true;
    g_autoptr(GString) known = g_string_new(NULL);
    for (int i = 0; i < count; i++)
        g_string_append_printf(known, "%s%s", known->len ? ", " : "", names[i]);
    bool is_misplaced = oc_name_index(oc_mark_names, OC_MARK_COUNT, cell) >= 0;
    return oc_fail(error, OC_ERROR_INPUT, "unknown %s '%s'; expected one of %s%s", column, cell,
                   known->str, is_misplaced ? " (marks go in the column 'mark')" : "");
}

static bool check_lane(const oc_baseline_row *row, GError **error)
{
    if (oc_finding_lane(row->finding))
        return true;
    g_autofree char *known = oc_lane_join_names(" ", 0);
    g_auto(GStrv) names = g_strsplit(known, " ", -1);
    return check_name(row, "lane", (const char *const *)names, (int)g_strv_length(names), error);
}

static bool check_case(const char *text, GError **error)
{
    g_autoptr(oc_case) c = *text ? oc_case_parse(text, error) : NULL;
    if (*text && !c)
        g_prefix_error(error, "the case '%s' is damaged at column ", text);
    return c || !*text;
}

static bool check_finding(const oc_baseline_row *row, GError **error)
{
    const char *id = row->finding->id, *variant;
    if (!g_regex_match_simple("^oc-[0-9a-f]{10}$", id, G_REGEX_DOLLAR_ENDONLY, 0))
        return oc_fail(error, OC_ERROR_INPUT,
                       "expected an id of oc- and ten hex digits, found '%s'", id);
    json_t *text;
    json_object_foreach (row->samples, variant, text)
        if (!check_case(json_string_value(text), error))
            return false;
    return check_case(row->finding->case_text, error);
}

static bool check_pattern(const oc_baseline_row *row, GError **error)
{
    const oc_finding *pattern = row->finding;
    if (row->mark == OC_MARK_NONE)
        return (!*pattern->op &&
                (*oc_baseline_cell(row, "sweep") || *oc_baseline_cell(row, "compared"))) ||
               oc_fail(error, OC_ERROR_INPUT,
                       "a row needs an id, or a glob in 'op' and a mark: expected, flaky or skip");
    if (row->mark == OC_MARK_SKIP &&
        (*pattern->lane || *pattern->device || *oc_baseline_cell(row, "kind")))
        return oc_fail(error, OC_ERROR_INPUT,
                       "skip leaves out whole operators; clear kind, lane and device, or mark the "
                       "row expected");
    return true;
}

static bool check_row(const oc_baseline_row *row, GError **error)
{
    const char *sweep = oc_baseline_cell(row, "sweep");
    int percent;
    if (!check_name(row, "mark", oc_mark_names, OC_MARK_COUNT, error) ||
        !(*row->finding->id ? check_finding : check_pattern)(row, error))
        return false;
    if (!*row->finding->op && row->mark != OC_MARK_NONE &&
        (row->mark == OC_MARK_SKIP || !*row->finding->id))
        return oc_fail(error, OC_ERROR_INPUT, "the mark '%s' needs an operator or a glob in 'op'",
                       oc_mark_names[row->mark]);
    if (*sweep && !oc_valid_share_parse(sweep, &percent))
        return oc_fail(error, OC_ERROR_INPUT,
                       "expected a sweep such as '87%% valid in aten.*', found '%s'", sweep);
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(oc_lane_counts));
    return oc_coverage_parse(oc_baseline_cell(row, "compared"), counts, error) &&
           oc_failures_check(oc_baseline_cell(row, "failing"), error) &&
           check_name(row, "kind", oc_kind_names, OC_KIND_COUNT, error) && check_lane(row, error) &&
           check_name(row, "status", oc_status_names, OC_STATUS_COUNT, error) &&
           check_name(row, "contract", oc_contract_names, OC_CONTRACT_COUNT, error);
}

typedef struct {
    const oc_sheet_row *header;
    GPtrArray *names, *baseline;
    GHashTable *rows, *lines; /* an id to its row, and a row to its oc_sheet_row */
} reader;

static bool cell_matches(const reader *from, const oc_sheet_row *row, const char *column,
                         const char *pattern)
{
    guint i;
    bool has_cell = g_ptr_array_find_with_equal_func(from->names, column, g_str_equal, &i) &&
                    i < row->cells->len;
    g_autofree char *text = oc_sheet_keyword(has_cell ? row->cells->pdata[i] : "");
    return g_regex_match_simple(pattern, text, 0, 0);
}

/* Sorting a sheet can put data above the header. The signs are loose, so that a damaged row there
 * is an error, as it is below. */
static bool is_title(const reader *from, const oc_sheet_row *row)
{
    if (cell_matches(from, row, "id", "^'?oc-\\w*\\d|^oc-\\w{10}$") ||
        cell_matches(from, row, "mark", "^(expected|flaky|skip)$") ||
        cell_matches(from, row, "sweep", "% valid") ||
        cell_matches(from, row, "compared", "\\d/\\d+ #"))
        return false;
    bool names_operator =
        cell_matches(from, row, "op", "^(?=.*[.*])[a-z_*?][\\w.*?]*(, *[\\w.*?]+)*$");
    bool is_pattern = cell_matches(from, row, "id", "^$") && cell_matches(from, row, "mark", ".");
    return !names_operator || !(is_pattern || cell_matches(from, row, "case", "\\(") ||
                                cell_matches(from, row, "op", "^aten\\."));
}

static bool add_row(reader *from, const oc_sheet_row *source, GError **error)
{
    if (source->line < from->header->line && is_title(from, source))
        return true;
    if (source->damage)
        return oc_fail(error, OC_ERROR_INPUT, "%s", source->damage);
    json_auto_t *cells = name_cells(from->names, from->header, source, error);
    if (!cells)
        return false;
    const char *id = json_string_value(json_object_get(cells, "id"));
    const oc_baseline_row *earlier = id ? g_hash_table_lookup(from->rows, id) : NULL;
    /* Files joined with cat repeat the header, and maybe rows. */
    if (g_strcmp0(id, "id") == 0 || (earlier && json_equal(earlier->cells, cells)))
        return true;
    if (earlier)
        return oc_fail(error, OC_ERROR_INPUT, "%s is also on line %d, with other cells", id,
                       ((const oc_sheet_row *)g_hash_table_lookup(from->lines, earlier))->line);
    oc_baseline_row *row = oc_baseline_add(from->baseline, json_incref(cells));
    g_hash_table_insert(from->rows, row->finding->id, row);
    g_hash_table_insert(from->lines, row, (void *)source);
    return check_row(row, error);
}

/* Only a run can tell a type without a driver from a typo, so some row of a run must name it. */
static bool check_device(const GPtrArray *baseline, const oc_finding *of, GError **error)
{
    bool is_known =
        !*of->device || (oc_device_kind_of(of->device).has_driver && !strchr(of->device, ':'));
    g_autofree char *counted = g_strconcat("@", of->device, " ", NULL);
    for (guint i = 0; !is_known && i < baseline->len; i++) {
        const oc_baseline_row *row = baseline->pdata[i];
        is_known = (*row->finding->id && g_str_equal(row->finding->device, of->device)) ||
                   strstr(oc_baseline_cell(row, "compared"), counted);
    }
    g_autofree char *names = oc_device_kind_join_names(", ");
    return is_known || oc_fail(error, OC_ERROR_INPUT, "unknown device '%s'; expected one of %s",
                               of->device, names);
}

static bool knows_every_lane(GPtrArray *columns, const GPtrArray *baseline)
{
    bool knows = g_ptr_array_find_with_equal_func(columns, "at_fault", g_str_equal, NULL) ||
                 g_ptr_array_find_with_equal_func(columns, "compared", g_str_equal, NULL);
    for (guint i = 0; i < baseline->len; i++)
        knows |= oc_lane_doubts_eager(
            oc_finding_lane(((const oc_baseline_row *)baseline->pdata[i])->finding));
    return knows;
}

GPtrArray *oc_baseline_read(const char *path, GError **error)
{
    g_autoptr(GPtrArray) sheet = oc_sheet_read(path, required_columns, error);
    if (!sheet)
        return NULL;
    const oc_sheet_row *row = sheet->pdata[0];
    g_autoptr(GPtrArray) names = name_columns(row, error);
    g_autoptr(GPtrArray) baseline = oc_baseline_new();
    g_autoptr(GHashTable) rows = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) lines = g_hash_table_new(NULL, NULL);
    reader from = {row, names, baseline, rows, lines};
    bool sound = names != NULL;
    for (guint i = 1; sound && i < sheet->len; i++)
        sound = add_row(&from, row = sheet->pdata[i], error);
    for (guint i = 0; sound && i < baseline->len; i++) {
        row = g_hash_table_lookup(lines, baseline->pdata[i]);
        sound = check_device(baseline, ((oc_baseline_row *)baseline->pdata[i])->finding, error);
    }
    if (sound && !knows_every_lane(names, baseline))
        oc_baseline_mark_as_older(baseline);
    if (sound)
        return g_steal_pointer(&baseline);
    g_prefix_error(error, "%s:%d: ", path, row->line);
    return NULL;
}
