#include "reports/baseline/vendor_file.h"

#include "oracles/findings/finding.h"
#include "oracles/findings/vendor.h"
#include "reports/baseline/csv.h"
#include "reports/baseline/sheet.h"

#include <math.h>
#include <string.h>

typedef enum { OP, DTYPE, SUPPORTED, RTOL, ATOL, STRIDES, REASON, COLUMN_COUNT } column;

static const char *const column_names[COLUMN_COUNT] = {"op",   "dtype",   "supported", "rtol",
                                                       "atol", "strides", "reason"};

typedef struct {
    int positions[COLUMN_COUNT]; /* -1 for a column that the file lacks */
    const oc_sheet_row *header, *row;
    GArray *declarations;
} reader;

static bool read_header(reader *r, GError **error)
{
    memset(r->positions, -1, sizeof r->positions);
    for (guint i = 0; i < r->header->cells->len; i++) {
        g_autofree char *name = oc_sheet_keyword(r->header->cells->pdata[i]);
        int found = oc_name_index(column_names, COLUMN_COUNT, name);
        if (found >= 0 && r->positions[found] >= 0)
            return oc_fail(error, OC_ERROR_INPUT, "two columns are named '%s'", name);
        if (found >= 0)
            r->positions[found] = (int)i;
    }
    /* Were it misspelt, each row would cover every dtype. */
    return r->positions[DTYPE] >= 0 ||
           oc_fail(error, OC_ERROR_INPUT, "the header lacks the column 'dtype'");
}

static char *read_cell(const reader *r, column which)
{
    int position = r->positions[which];
    bool is_there = position >= 0 && (guint)position < r->row->cells->len;
    g_autofree char *text = oc_csv_unescape(is_there ? r->row->cells->pdata[position] : "");
    return which == REASON ? oc_sheet_trim(text) : oc_sheet_keyword(text);
}

static bool is_filled(const reader *r, column which)
{
    g_autofree char *cell = read_cell(r, which);
    return *cell;
}

static bool read_answer(const reader *r, column which, bool *is_yes, GError **error)
{
    static const char *const yes[] = {"yes", "y", "true", "1", NULL}, *const no[] = {"no", "n",
                                                                                     "false", "0",
                                                                                     NULL};
    g_autofree char *cell = read_cell(r, which);
    *is_yes = g_strv_contains(yes, cell);
    return *is_yes || g_strv_contains(no, cell) ||
           oc_fail(error, OC_ERROR_INPUT, "expected yes or no in '%s', found '%s'",
                   column_names[which], cell);
}

static bool read_tolerance(const reader *r, column which, double *number, GError **error)
{
    g_autofree char *cell = read_cell(r, which), *dotted = g_strdelimit(g_strdup(cell), ",", '.');
    char *end;
    *number = g_ascii_strtod(dotted, &end);
    return (!*end && isfinite(*number) && *number >= 0) ||
           oc_fail(error, OC_ERROR_INPUT, "expected a number such as 1e-3 in '%s', found '%s'",
                   column_names[which], cell);
}

static bool read_dtype(const char *name, int *number, GError **error)
{
    oc_dtype dtype;
    const char *bare = name + (g_str_has_prefix(name, "torch.") ? strlen("torch.") : 0);
    bool is_known = oc_dtype_from_name(name, &dtype) || oc_dtype_from_torch_name(bare, &dtype);
    *number = is_known ? (int)dtype : OC_ANY_DTYPE;
    return is_known || g_str_equal(name, "*") ||
           oc_fail(error, OC_ERROR_INPUT, "unknown dtype '%s'; expected one such as f32 or int8",
                   name);
}

static bool add(reader *r, oc_declaration d, GError **error)
{
    for (guint i = 0; i < r->declarations->len; i++) {
        const oc_declaration *earlier = &g_array_index(r->declarations, oc_declaration, i);
        if (earlier->aspect != d.aspect || earlier->glob != d.glob || earlier->dtype != d.dtype)
            continue;
        return (earlier->is_yes == d.is_yes && earlier->relative == d.relative &&
                earlier->absolute == d.absolute) ||
               oc_fail(error, OC_ERROR_INPUT, "line %d says otherwise of %s", earlier->line,
                       d.glob);
    }
    g_array_append_val(r->declarations, d);
    return true;
}

/* An empty cell stands for all. */
static char **split_list(const reader *r, column which)
{
    g_autofree char *cell = read_cell(r, which);
    g_auto(GStrv) parts = g_strsplit_set(cell, ",; \t\r\n", -1);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    bool has_any = false;
    for (char **part = parts; *part; part++)
        if (**part) {
            g_strv_builder_add(names, *part);
            has_any = true;
        }
    if (!has_any)
        g_strv_builder_add(names, "*");
    return g_strv_builder_end(names);
}

static bool add_each(reader *r, oc_declaration d, GError **error)
{
    g_auto(GStrv) globs = split_list(r, OP), dtypes = split_list(r, DTYPE);
    for (char **glob = globs; *glob; glob++)
        for (char **dtype = dtypes; *dtype; dtype++) {
            d.glob = g_intern_string(*glob);
            if (!read_dtype(*dtype, &d.dtype, error) || !add(r, d, error))
                return false;
        }
    return true;
}

static bool declares(const reader *r)
{
    return is_filled(r, SUPPORTED) || is_filled(r, RTOL) || is_filled(r, ATOL) ||
           is_filled(r, STRIDES);
}

/* Sorting a sheet can put data above the header, and files joined with cat repeat it. */
static bool is_no_data(const reader *r)
{
    g_autofree char *op = read_cell(r, OP);
    bool names_operator = g_regex_match_simple("^(?=.*[.*])[\\w.*?]+([,; ]+[\\w.*?]+)*$", op, 0, 0);
    return g_str_equal(op, "op") ||
           (r->row->line < r->header->line && !(names_operator && declares(r)));
}

static bool check_shape(const reader *r, GError **error)
{
    if (r->row->damage)
        return oc_fail(error, OC_ERROR_INPUT, "%s", r->row->damage);
    if (!oc_sheet_check_width(r->header, r->row, error))
        return false;
    if (!is_filled(r, OP))
        return oc_fail(error, OC_ERROR_INPUT, "the row needs an operator in 'op', or * for all");
    if (!declares(r))
        return oc_fail(error, OC_ERROR_INPUT,
                       "the row declares nothing; fill in supported, rtol, atol or strides");
    return is_filled(r, REASON) || oc_fail(error, OC_ERROR_INPUT, "the row needs a reason");
}

static bool read_row(reader *r, GError **error)
{
    if (is_no_data(r))
        return true;
    g_autofree char *reason = read_cell(r, REASON);
    oc_declaration support = {r->row->line, OC_ASPECT_SUPPORT, .reason = g_intern_string(reason)};
    oc_declaration tolerance = support, strides = support;
    tolerance.aspect = OC_ASPECT_TOLERANCE;
    strides.aspect = OC_ASPECT_STRIDES;
    return check_shape(r, error) &&
           (!is_filled(r, SUPPORTED) ||
            (read_answer(r, SUPPORTED, &support.is_yes, error) && add_each(r, support, error))) &&
           (!is_filled(r, STRIDES) ||
            (read_answer(r, STRIDES, &strides.is_yes, error) && add_each(r, strides, error))) &&
           (!(is_filled(r, RTOL) || is_filled(r, ATOL)) ||
            (read_tolerance(r, RTOL, &tolerance.relative, error) &&
             read_tolerance(r, ATOL, &tolerance.absolute, error) && add_each(r, tolerance, error)));
}

json_t *oc_vendor_file_read(const char *path, GError **error)
{
    g_autoptr(GPtrArray) sheet =
        oc_sheet_read(path, (const char *const[]){"op", "reason", NULL}, error);
    if (!sheet)
        return NULL;
    g_autoptr(GArray) declarations = g_array_new(false, false, sizeof(oc_declaration));
    reader r = {.header = sheet->pdata[0], .row = sheet->pdata[0], .declarations = declarations};
    bool sound = read_header(&r, error);
    for (guint i = 1; sound && i < sheet->len; i++) {
        r.row = sheet->pdata[i];
        sound = read_row(&r, error);
    }
    if (!sound) {
        g_prefix_error(error, "%s:%d: ", path, r.row->line);
        return NULL;
    }
    json_t *list = json_array();
    for (guint i = 0; i < declarations->len; i++)
        json_array_append_new(
            list, oc_declaration_to_json(&g_array_index(declarations, oc_declaration, i)));
    return list;
}
