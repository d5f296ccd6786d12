#include "cases/base/text_file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#define UTF8_MARK "\xef\xbb\xbf"

struct oc_text_file {
    GString *text;
    char *unread;
    int line_number;
};

static bool is_utf16(const GString *bytes)
{
    return strncmp(bytes->str, "\xff\xfe", 2) == 0 || strncmp(bytes->str, "\xfe\xff", 2) == 0;
}

static bool read_stream(FILE *stream, const char *path, size_t max_bytes, GString *bytes,
                        GError **error)
{
    char chunk[1 << 14];
    size_t count;
    do {
        count = fread(chunk, 1, sizeof chunk, stream);
        if (ferror(stream))
            return oc_fail(error, OC_ERROR_INPUT, "%s: cannot read: %s", path, g_strerror(errno));
        g_string_append_len(bytes, chunk, (gssize)count);
        if (!is_utf16(bytes) && memchr(chunk, '\0', count))
            return true; /* check_encoding says where */
        if (bytes->len > max_bytes)
            return oc_fail(error, OC_ERROR_INPUT, "%s: expected a file of at most %zu bytes", path,
                           max_bytes);
    } while (count == sizeof chunk);
    return true;
}

static bool read_bytes(const char *path, size_t max_bytes, GString *bytes, GError **error)
{
    if (g_file_test(path, G_FILE_TEST_IS_DIR))
        return oc_fail(error, OC_ERROR_INPUT, "%s: expected a file, found a directory", path);
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return oc_fail(error, OC_ERROR_INPUT, "%s: cannot read: %s", path, g_strerror(errno));
    bool is_read = read_stream(stream, path, max_bytes, bytes, error);
    (void)fclose(stream);
    return is_read;
}

/* Damage becomes a byte that is not UTF-8, so that check_encoding finds its line. */
static void convert_from_utf16(GString *text)
{
    const char *encoding = text->str[0] == '\xff' ? "UTF-16LE" : "UTF-16BE";
    gsize used = 0, length = 0;
    char *converted =
        g_convert(text->str, (gssize)text->len, "UTF-8", encoding, &used, &length, NULL);
    bool is_whole = converted && used == text->len;
    if (!converted)
        converted = g_convert(text->str, (gssize)used, "UTF-8", encoding, NULL, &length, NULL);
    g_string_truncate(text, 0);
    if (converted)
        g_string_append_len(text, converted, (gssize)length);
    if (!is_whole)
        g_string_append_c(text, '\xff');
    g_free(converted);
}

/* Files joined with cat have a mark in the middle, so any line may start with one. */
static size_t mark_length(const char *line)
{
    return strncmp(line, UTF8_MARK, strlen(UTF8_MARK)) == 0 ? strlen(UTF8_MARK) : 0;
}

static bool check_encoding(const GString *text, const char *path, const char *encoding,
                           GError **error)
{
    const char *invalid;
    if (g_utf8_validate_len(text->str, text->len, &invalid))
        return true;
    const char *line = text->str;
    int line_number = 1;
    for (const char *at = line; at < invalid; at++)
        if (*at == '\n' || (*at == '\r' && at[1] != '\n')) {
            line = at + 1;
            line_number++;
        }
    line += mark_length(line);
    return oc_fail(error, OC_ERROR_INPUT, "%s:%d:%ld: expected %s text, found %s", path,
                   line_number, g_utf8_strlen(line, invalid - line) + 1, encoding,
                   *invalid ? "an invalid byte sequence" : "a NUL byte");
}

static oc_text_file *read_text(const char *path, size_t max_bytes, bool mends, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    if (!read_bytes(path, max_bytes, text, error))
        return NULL;
    bool was_utf16 = is_utf16(text);
    if (was_utf16)
        convert_from_utf16(text);
    if (mends && !was_utf16 && strlen(text->str) == text->len) {
        g_autofree char *mended = g_utf8_make_valid(text->str, -1);
        g_string_assign(text, mended);
    }
    if (!check_encoding(text, path, was_utf16 ? "UTF-16" : "UTF-8", error))
        return NULL;
    oc_text_file *file = g_new0(oc_text_file, 1);
    file->unread = text->str;
    file->text = g_steal_pointer(&text);
    return file;
}

oc_text_file *oc_text_file_read(const char *path, size_t max_bytes, GError **error)
{
    return read_text(path, max_bytes, false, error);
}

oc_text_file *oc_text_file_read_damaged(const char *path, size_t max_bytes, GError **error)
{
    return read_text(path, max_bytes, true, error);
}

oc_text_file *oc_text_file_new(const char *text)
{
    oc_text_file *file = g_new0(oc_text_file, 1);
    file->text = g_string_new(text);
    file->unread = file->text->str;
    return file;
}

void oc_text_file_free(oc_text_file *file)
{
    if (file)
        g_string_free(file->text, true);
    g_free(file);
}

const char *oc_text_file_next(oc_text_file *file)
{
    char *line = file->unread + mark_length(file->unread);
    if (!*line)
        return NULL;
    char *end = line + strcspn(line, "\r\n");
    file->unread = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end[0] != '\0');
    file->line_number++;
    *end = '\0';
    return line;
}

const char *oc_text_file_rest(const oc_text_file *file)
{
    return file->unread + mark_length(file->unread);
}

int oc_text_file_line_number(const oc_text_file *file)
{
    return file->line_number;
}
