#include "reports/sheet.h"

#include "cases/text_file.h"

#include <csv.h>
#include <string.h>

enum { MOST_BYTES = 256 << 20, ZERO_WIDTH_SPACE = 0x200b, BYTE_ORDER_MARK = 0xfeff };

typedef struct {
    GPtrArray *rows;
    GPtrArray *cells; /* of the row being read */
    int line, row_line;
} collector;

static bool is_blank(const char *at)
{
    gunichar character = g_utf8_get_char(at);
    return g_unichar_isspace(character) || character == ZERO_WIDTH_SPACE ||
           character == BYTE_ORDER_MARK;
}

char *oc_sheet_trim(const char *cell)
{
    while (is_blank(cell))
        cell = g_utf8_next_char(cell);
    const char *end = cell + strlen(cell);
    while (end > cell && is_blank(g_utf8_prev_char(end)))
        end = g_utf8_prev_char(end);
    return g_strndup(cell, (gsize)(end - cell));
}

char *oc_sheet_keyword(const char *cell)
{
    g_autofree char *trimmed = oc_sheet_trim(cell);
    return g_ascii_strdown(trimmed, -1);
}

static void free_row(void *item)
{
    oc_sheet_row *row = item;
    g_ptr_array_unref(row->cells);
    g_free(row);
}

static void take_cell(void *text, size_t length, void *data)
{
    g_ptr_array_add(((collector *)data)->cells, g_strndup(length ? text : "", length));
}

static bool has_text(const GPtrArray *cells)
{
    for (guint i = 0; i < cells->len; i++)
        for (const char *at = cells->pdata[i]; *at; at = g_utf8_next_char(at))
            if (!is_blank(at))
                return true;
    return false;
}

static void end_row(int terminator G_GNUC_UNUSED, void *data)
{
    collector *into = data;
    if (has_text(into->cells)) {
        g_ptr_array_add(into->rows, g_memdup2(&(oc_sheet_row){into->row_line, into->cells},
                                              sizeof(oc_sheet_row)));
        into->cells = g_ptr_array_new_with_free_func(g_free);
    }
    g_ptr_array_set_size(into->cells, 0);
    into->row_line = into->line + 1;
}

/* libcsv would also strip tabs. */
static int is_padding(unsigned char byte)
{
    return byte == ' ';
}

static size_t line_length(const char *line)
{
    size_t length = strcspn(line, "\r\n");
    return length + (line[length] == '\r' && line[length + 1] == '\n' ? 2 : line[length] != '\0');
}

static void start_parser(struct csv_parser *parser, char separator, unsigned char options)
{
    csv_init(parser, options);
    csv_set_delim(parser, (unsigned char)separator);
    csv_set_space_func(parser, is_padding);
}

static bool is_header(const char *line, char separator, const char *const *columns)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    collector into = {.cells = cells};
    struct csv_parser parser;
    start_parser(&parser, separator, 0);
    csv_parse(&parser, line, line_length(line), take_cell, NULL, &into);
    csv_fini(&parser, take_cell, NULL, &into);
    csv_free(&parser);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < cells->len; i++)
        g_hash_table_add(names, oc_sheet_keyword(cells->pdata[i]));
    while (*columns && g_hash_table_contains(names, *columns))
        columns++;
    return !*columns;
}

/* Strictly, because a stray quote would swallow the rows after it. */
static bool parse(const char *text, char separator, collector *into, const char *path,
                  GError **error)
{
    struct csv_parser parser;
    start_parser(&parser, separator, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    while (*text && csv_parse(&parser, text, line_length(text), take_cell, end_row, into) ==
                        line_length(text)) {
        text += line_length(text);
        into->line++;
    }
    bool is_closed = *text || csv_fini(&parser, take_cell, end_row, into) == 0;
    csv_free(&parser);
    if (*text)
        return oc_fail(error, OC_ERROR_INPUT,
                       "%s:%d: a quote is out of place; put the whole cell in quotes, and double "
                       "those inside it",
                       path, into->row_line);
    return is_closed ||
           oc_fail(error, OC_ERROR_INPUT, "%s:%d: a quote is never closed; is the file cut short?",
                   path, into->row_line);
}

static GPtrArray *read_rows(const char *text, int line, char separator, const char *path,
                            GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(free_row);
    collector into = {rows, g_ptr_array_new_with_free_func(g_free), line, line};
    bool is_read = parse(text, separator, &into, path, error);
    g_ptr_array_unref(into.cells);
    return is_read ? g_steal_pointer(&rows) : NULL;
}

static GPtrArray *find_and_read(const oc_text_file *file, const char *path,
                                const char *const *columns, bool *has_header, GError **error)
{
    int line = 1;
    for (const char *text = oc_text_file_rest(file); *text; text += line_length(text), line++)
        for (const char *separator = ",;\t|"; *separator; separator++)
            if (is_header(text, *separator, columns)) {
                *has_header = true;
                return read_rows(text, line, *separator, path, error);
            }
    g_autofree char *names = g_strjoinv(" and ", (char **)columns);
    oc_fail(error, OC_ERROR_INPUT, "%s:1: expected a header row with the columns %s, found %s",
            path, names, line == 1 ? "an empty file" : "none in the file");
    return NULL;
}

GPtrArray *oc_sheet_read(const char *path, const char *const *columns, bool *has_header,
                         GError **error)
{
    *has_header = false;
    g_autoptr(GError) failure = NULL;
    g_autoptr(oc_text_file) file = oc_text_file_read(path, MOST_BYTES, &failure);
    if (file)
        return find_and_read(file, path, columns, has_header, error);
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) || !strstr(failure->message, " text, found ")) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    g_autoptr(oc_text_file) damaged = oc_text_file_read_damaged(path, MOST_BYTES, NULL);
    g_autoptr(GPtrArray) ignored =
        damaged ? find_and_read(damaged, path, columns, has_header, NULL) : NULL;
    oc_fail(error, OC_ERROR_INPUT, "%s; save the sheet as CSV in UTF-8", failure->message);
    return NULL;
}
