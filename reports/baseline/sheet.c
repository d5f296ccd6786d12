#include "reports/baseline/sheet.h"

#include "cases/base/text_file.h"

#include <csv.h>
#include <string.h>

enum { MOST_BYTES = 256 << 20, ZERO_WIDTH_SPACE = 0x200b, BYTE_ORDER_MARK = 0xfeff };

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

char *oc_sheet_lane(const char *cell)
{
    char *lane = oc_sheet_trim(cell);
    bool is_backend = false;
    for (char *at = lane; *at; at++) {
        is_backend = *at == ':' || (is_backend && *at != '@');
        if (!is_backend)
            *at = g_ascii_tolower(*at);
    }
    return lane;
}

static void free_row(void *item)
{
    oc_sheet_row *row = item;
    g_ptr_array_unref(row->cells);
    g_free(row);
}

static void take_cell(void *text, size_t length, void *cells)
{
    g_ptr_array_add(cells, g_strndup(length ? text : "", length));
}

static bool has_text(const GPtrArray *cells)
{
    for (guint i = 0; i < cells->len; i++)
        for (const char *at = cells->pdata[i]; *at; at = g_utf8_next_char(at))
            if (!is_blank(at))
                return true;
    return false;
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

/* Takes a stray quote as text. */
static void split_line(const char *line, char separator, GPtrArray *cells)
{
    struct csv_parser parser;
    start_parser(&parser, separator, 0);
    csv_parse(&parser, line, line_length(line), take_cell, NULL, cells);
    csv_fini(&parser, take_cell, NULL, cells);
    csv_free(&parser);
}

static bool is_header(const char *line, char separator, const char *const *columns)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);
    split_line(line, separator, cells);
    g_autoptr(GHashTable) names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < cells->len; i++)
        g_hash_table_add(names, oc_sheet_keyword(cells->pdata[i]));
    while (*columns && g_hash_table_contains(names, *columns))
        columns++;
    return !*columns;
}

typedef struct {
    const char *text;
    int line;
} position;

static void next_line(position *at)
{
    at->text += line_length(at->text);
    at->line++;
}

/* Returns the damage, or NULL. Strict, because a stray quote would swallow the rows after it. */
static const char *parse_row(position *at, const char *end, char separator, GPtrArray *cells)
{
    struct csv_parser parser;
    start_parser(&parser, separator, CSV_STRICT | CSV_STRICT_FINI);
    bool is_sound = true, is_quoted = false;
    do {
        size_t length = line_length(at->text);
        is_sound = csv_parse(&parser, at->text, length, take_cell, NULL, cells) == length;
        for (size_t i = 0; i < length; i++)
            is_quoted ^= at->text[i] == '"';
        next_line(at);
    } while (is_sound && is_quoted && at->text < end);
    csv_fini(&parser, take_cell, NULL, cells);
    csv_free(&parser);
    if (!is_sound)
        return "a quote is out of place; put the whole cell in quotes, and double those inside it";
    return is_quoted ? "a quote is never closed; is the file cut short?" : NULL;
}

static void read_rows(position at, const char *end, char separator, GPtrArray *rows)
{
    while (at.text < end) {
        position start = at;
        oc_sheet_row *row = g_new(oc_sheet_row, 1);
        *row = (oc_sheet_row){at.line, g_ptr_array_new_with_free_func(g_free), NULL};
        row->damage = parse_row(&at, end, separator, row->cells);
        if (row->damage) {
            at = start;
            g_ptr_array_set_size(row->cells, 0);
            split_line(at.text, separator, row->cells);
            next_line(&at);
        }
        if (row->damage || has_text(row->cells))
            g_ptr_array_add(rows, row);
        else
            free_row(row);
    }
}

static GPtrArray *read_around(position top, position header, char separator)
{
    GPtrArray *rows = g_ptr_array_new_with_free_func(free_row);
    read_rows(top, header.text, separator, rows);
    guint above = rows->len;
    read_rows(header, header.text + strlen(header.text), separator, rows);
    g_ptr_array_insert(rows, 0, g_ptr_array_steal_index(rows, above));
    return rows;
}

GPtrArray *oc_sheet_read(const char *path, const char *const *columns, GError **error)
{
    g_autoptr(oc_text_file) file = oc_text_file_read(path, MOST_BYTES, error);
    if (!file)
        return NULL;
    position top = {oc_text_file_rest(file), 1};
    for (position at = top; *at.text; next_line(&at))
        for (const char *separator = ",;\t|"; *separator; separator++)
            if (is_header(at.text, *separator, columns))
                return read_around(top, at, *separator);
    g_autofree char *names = g_strjoinv(" and ", (char **)columns);
    oc_fail(error, OC_ERROR_INPUT, "%s:1: expected a header row with the columns %s, found %s",
            path, names, *top.text ? "none in the file" : "an empty file");
    return NULL;
}

bool oc_sheet_check_width(const oc_sheet_row *header, const oc_sheet_row *row, GError **error)
{
    for (guint i = header->cells->len; i < row->cells->len; i++)
        if (*(const char *)row->cells->pdata[i])
            return oc_fail(error, OC_ERROR_INPUT,
                           "cell %u has no column, as the header has %u; is a separator unquoted?",
                           i + 1, header->cells->len);
    return true;
}
