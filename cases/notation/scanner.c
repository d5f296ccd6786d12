#include "cases/notation/scanner.h"

#include <string.h>

enum { LONGEST_QUOTED_TOKEN = 40 };

/* Text pasted from a web page has these in place of spaces. */
#define NO_BREAK_SPACE "\xc2\xa0"

bool oc_is_word_character(char character)
{
    return g_ascii_isalnum(character) || character == '_';
}

const char *oc_scanner_peek(oc_scanner *scanner)
{
    for (;;) {
        if (g_ascii_isspace(*scanner->at))
            scanner->at++;
        else if (*scanner->at == '#')
            scanner->at += strcspn(scanner->at, "\r\n");
        else if (scanner->at[0] == NO_BREAK_SPACE[0] && scanner->at[1] == NO_BREAK_SPACE[1])
            scanner->at += 2;
        else
            return scanner->at;
    }
}

bool oc_scanner_accept(oc_scanner *scanner, char mark)
{
    if (*oc_scanner_peek(scanner) != mark)
        return false;
    scanner->at++;
    return true;
}

bool oc_scanner_require(oc_scanner *scanner, char mark, const char *expected)
{
    return oc_scanner_accept(scanner, mark) || oc_scanner_expected(scanner, expected);
}

static size_t word_length(const char *start)
{
    size_t length = 0;
    if (!g_ascii_isdigit(*start))
        while (oc_is_word_character(start[length]))
            length++;
    return length;
}

const char *oc_scanner_word(oc_scanner *scanner)
{
    const char *start = oc_scanner_peek(scanner);
    size_t length = word_length(start);
    scanner->at += length;
    return length ? oc_arena_text_n(scanner->arena, start, length) : NULL;
}

bool oc_scanner_accept_word(oc_scanner *scanner, const char *word)
{
    const char *start = oc_scanner_peek(scanner);
    size_t length = strlen(word);
    if (word_length(start) != length || strncmp(start, word, length) != 0 || start[length] == '.')
        return false;
    scanner->at += length;
    return true;
}

const char *oc_scanner_label(oc_scanner *scanner)
{
    const char *start = oc_scanner_peek(scanner);
    size_t length = word_length(start);
    scanner->at += length;
    if (length && oc_scanner_accept(scanner, '='))
        return oc_arena_text_n(scanner->arena, start, length);
    scanner->at = start;
    return NULL;
}

bool oc_scanner_end_item(oc_scanner *scanner, char closer)
{
    if (oc_scanner_accept(scanner, ',') || *scanner->at == closer)
        return true;
    g_autofree char *expected = g_strdup_printf("',' or '%c'", closer);
    return oc_scanner_expected(scanner, expected);
}

bool oc_scanner_fail(oc_scanner *scanner, const char *at, const char *format, ...)
{
    if (scanner->error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    long column = g_utf8_strlen(scanner->line, at - scanner->line) + 1;
    return oc_fail(&scanner->error, OC_ERROR_INPUT, "%ld: %s", column, message);
}

/* Short, and free of anything that a terminal would act on. */
static char *describe_token(const char *at)
{
    if (!*at)
        return g_strdup("the end of the line");
    if (!g_ascii_isgraph(*at))
        return g_strdup_printf("U+%04X", g_utf8_get_char(at));
    if (*at == '\'' || *at == '"')
        return g_strdup("a string");
    int length = 1;
    if (oc_is_word_character(*at) || *at == '-')
        while (length < LONGEST_QUOTED_TOKEN &&
               (oc_is_word_character(at[length]) || at[length] == '.'))
            length++;
    return g_strdup_printf("'%.*s%s'", length, at, length == LONGEST_QUOTED_TOKEN ? "..." : "");
}

bool oc_scanner_expected_at(oc_scanner *scanner, const char *at, const char *expected)
{
    g_autofree char *found = describe_token(at);
    return oc_scanner_fail(scanner, at, "expected %s, found %s", expected, found);
}

bool oc_scanner_expected(oc_scanner *scanner, const char *expected)
{
    return oc_scanner_expected_at(scanner, oc_scanner_peek(scanner), expected);
}
