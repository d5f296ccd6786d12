#include "cases/base/text_file.h"
#include "cases/notation/case_file.h"

#include <criterion/criterion.h>
#include <glib/gstdio.h>
#include <string.h>

#define BYTES(literal) literal, sizeof(literal) - 1

static char *path;

static void make_file(void)
{
    cr_assert(g_close(g_file_open_tmp("opconform-XXXXXX.cases", &path, NULL), NULL));
}

static void remove_file(void)
{
    g_unlink(path);
    g_free(path);
}

TestSuite(case_file, .init = make_file, .fini = remove_file);

/* `expected` is each case after its line number, or the error after the file's name. */
static void expect_reading(const char *bytes, size_t length, const char *expected)
{
    cr_assert(g_file_set_contents(path, bytes, (gssize)length, NULL));
    g_autoptr(GPtrArray) list = oc_case_list_new();
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) outcome = g_string_new(NULL);
    if (!oc_case_file_read(path, list, &error))
        g_string_append(outcome, error->message + strlen(path));
    for (guint i = 0; !error && i < list->len; i++) {
        const oc_listed_case *listed = list->pdata[i];
        g_autofree char *text = oc_case_print(listed->c);
        g_string_append_printf(outcome, "%s %s", listed->origin + strlen(path), text);
    }
    cr_expect_str_eq(outcome->str, expected, "%s is not %s", outcome->str, expected);
}

Test(case_file, line_endings_marks_and_spaces_read_like_a_clean_file)
{
    const char *expected = ":2 a.b.c(1):4 a.b.c('é#')";
    expect_reading(BYTES("# note\na.b.c(1)\n\na.b.c('é#')\n"), expected);
    expect_reading(BYTES("\xef\xbb\xbf# note\r\n a.b.c(1) # why\r\n\t\r\na.b.c('é#')"), expected);
    expect_reading(BYTES("\ra.b.c(1)\r\r\xef\xbb\xbf a.b.c('é#')\r"), expected);
    expect_reading(BYTES(""), "");
}

Test(case_file, utf16_is_read_in_either_byte_order)
{
    static const char *const encodings[] = {"UTF-16LE", "UTF-16BE"};
    for (size_t i = 0; i < G_N_ELEMENTS(encodings); i++) {
        gsize length;
        g_autofree char *bytes = g_convert("\xef\xbb\xbf#\r\na.b.c('😀')", -1, encodings[i], "UTF-8",
                                           NULL, &length, NULL);
        expect_reading(bytes, length, ":2 a.b.c('😀')");
    }
}

Test(case_file, errors_give_line_and_column)
{
    expect_reading(BYTES("a.b()\r\n  a.b(1 2)\n"), ":2:9: expected ',' or ')', found '2'");
    expect_reading(BYTES("#\r#é\0"), ":2:3: expected UTF-8 text, found a NUL byte");
    expect_reading(BYTES("\r\n\n#\xe9\n"),
                   ":3:2: expected UTF-8 text, found an invalid byte sequence");
    expect_reading(BYTES("\xff\xfe\n\0#\0\0\xdc#\0"),
                   ":2:2: expected UTF-16 text, found an invalid byte sequence");
    expect_reading(BYTES("\xff\xfe#\0#"),
                   ":1:2: expected UTF-16 text, found an invalid byte sequence");
}

static void expect_unreadable(const char *name, size_t max_bytes, const char *cause)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(oc_text_file_read(name, max_bytes, &error));
    cr_expect(g_str_has_prefix(error->message, name) && strstr(error->message, cause), "%s",
              error->message);
}

Test(case_file, what_is_not_a_text_file_is_refused)
{
    g_autofree char *missing = g_strconcat(path, ".missing", NULL);
    cr_assert(g_file_set_contents(path, "12345", -1, NULL));
    expect_unreadable(path, 4, "at most 4 bytes");
    expect_unreadable(missing, 4, "cannot read");
    expect_unreadable(g_get_tmp_dir(), 4, "directory");
    expect_unreadable("/dev/zero", SIZE_MAX, "NUL");
}
