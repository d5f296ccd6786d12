/* Python's numbers and strings. */
#include "cases/notation/parser.h"

#include <errno.h>
#include <string.h>

/* A signed number with no `+ 2j` after it. */
typedef struct {
    double real;
    int64_t integer;
    bool is_integer, overflows, is_imaginary;
} term;

static bool is_non_finite(const char *at)
{
    if (strncmp(at, "nan", 3) != 0 && strncmp(at, "inf", 3) != 0)
        return false;
    char next = at[at[3] == 'j' ? 4 : 3];
    return !oc_is_word_character(next) && next != '.';
}

static bool opens_magnitude(const char *at)
{
    return g_ascii_isdigit(at[0]) || (at[0] == '.' && g_ascii_isdigit(at[1])) || is_non_finite(at);
}

bool oc_parse_number_is_next(oc_scanner *scanner)
{
    const char *at = oc_scanner_peek(scanner);
    bool is_bool =
        oc_scanner_accept_word(scanner, "True") || oc_scanner_accept_word(scanner, "False");
    scanner->at = at;
    return is_bool || *at == '-' || *at == '+' || opens_magnitude(at);
}

/* These append what they read to `plain`, without underscores, and return where it ends. */
static const char *copy_digits(const char *at, int base, GString *plain)
{
    for (const char *start = at;; at++) {
        bool is_separator = *at == '_' && at > start;
        int digit = g_ascii_xdigit_value(at[is_separator]);
        if (digit < 0 || digit >= base)
            return at;
        at += is_separator;
        g_string_append_c(plain, *at);
    }
}

static const char *copy_fraction_and_exponent(const char *at, GString *plain)
{
    if (*at == '.')
        at = copy_digits(at + 1, 10, g_string_append_c(plain, '.'));
    if (g_ascii_tolower(*at) != 'e')
        return at;
    int marks = at[1] == '-' || at[1] == '+' ? 2 : 1;
    if (!g_ascii_isdigit(at[marks]))
        return at;
    return copy_digits(at + marks, 10, g_string_append_len(plain, at, marks));
}

static const char *copy_magnitude(const char *at, GString *plain, int *base, bool *is_integer)
{
    if (is_non_finite(at)) {
        g_string_append_len(plain, at, 3);
        return at + 3;
    }
    if (at[0] == '0' && g_ascii_tolower(at[1]) == 'x' && g_ascii_isxdigit(at[2])) {
        *base = 16;
        *is_integer = true;
        return copy_digits(at + 2, 16, g_string_append(plain, "0x"));
    }
    const char *whole_end = copy_digits(at, 10, plain);
    const char *end = copy_fraction_and_exponent(whole_end, plain);
    *is_integer = end == whole_end;
    return end;
}

static bool read_term(oc_scanner *scanner, const char *expected, term *read)
{
    const char *start = oc_scanner_peek(scanner);
    g_autoptr(GString) plain = g_string_new(*start == '-' ? "-" : "");
    scanner->at += *start == '-' || *start == '+';
    if (!opens_magnitude(oc_scanner_peek(scanner)))
        return oc_scanner_expected(scanner, expected);

    int base = 10;
    const char *end = copy_magnitude(scanner->at, plain, &base, &read->is_integer);
    read->is_imaginary = g_ascii_tolower(*end) == 'j';
    scanner->at = end + read->is_imaginary;
    if (oc_is_word_character(*scanner->at) || *scanner->at == '.')
        return oc_scanner_expected_at(scanner, start, expected);

    read->real = g_ascii_strtod(plain->str, NULL);
    errno = 0;
    read->integer = g_ascii_strtoll(plain->str, NULL, (guint)base);
    read->overflows = errno == ERANGE;
    return true;
}

static bool check_width(oc_scanner *scanner, const term *read, const char *at)
{
    return !read->overflows ||
           oc_scanner_expected_at(scanner, at, "an integer from -2**63 to 2**63-1");
}

bool oc_parse_integer(oc_scanner *scanner, int64_t least, const char *expected, int64_t *integer)
{
    const char *start = oc_scanner_peek(scanner);
    term read = {0};
    if (!read_term(scanner, expected, &read))
        return false;
    if (!read.is_integer || read.is_imaginary || read.integer < least)
        return oc_scanner_expected_at(scanner, start, expected);
    *integer = read.integer;
    return check_width(scanner, &read, start);
}

/* The parts are kept as written, as complex("-1j") keeps them, so signed zeros survive. */
static oc_value *new_complex(oc_arena *arena, double real, double imaginary)
{
    oc_value *value = oc_value_new(arena, OC_VALUE_COMPLEX);
    value->real = real;
    value->imaginary = imaginary;
    return value;
}

static oc_value *parse_imaginary_part(oc_scanner *scanner, double real)
{
    const char *expected = "an imaginary part such as +2j";
    const char *start = scanner->at;
    term read = {0};
    if (read_term(scanner, expected, &read) && read.is_imaginary)
        return new_complex(scanner->arena, real, read.real);
    oc_scanner_expected_at(scanner, start, expected);
    return NULL;
}

oc_value *oc_parse_number(oc_scanner *scanner)
{
    if (oc_scanner_accept_word(scanner, "True"))
        return oc_value_bool(scanner->arena, true);
    if (oc_scanner_accept_word(scanner, "False"))
        return oc_value_bool(scanner->arena, false);

    const char *start = scanner->at;
    term read = {0};
    if (!read_term(scanner, "a number", &read))
        return NULL;
    if (read.is_imaginary)
        return new_complex(scanner->arena, 0, read.real);
    char next = *oc_scanner_peek(scanner);
    if (next == '+' || next == '-')
        return parse_imaginary_part(scanner, read.real);
    if (!read.is_integer)
        return oc_value_float(scanner->arena, read.real);
    return check_width(scanner, &read, start) ? oc_value_int(scanner->arena, read.integer) : NULL;
}

/* 0 if there are too few digits. */
static gunichar read_code_point(oc_scanner *scanner, int base, int fewest, int most)
{
    gunichar code = 0;
    int count = 0;
    for (; count < most; count++, scanner->at++) {
        int digit = g_ascii_xdigit_value(*scanner->at);
        if (digit < 0 || digit >= base)
            break;
        code = code * (gunichar)base + (gunichar)digit;
    }
    return count < fewest ? 0 : code;
}

/* Reads what follows a backslash; 0 if that is no escape. */
static gunichar read_escape(oc_scanner *scanner)
{
    static const char letters[] = "\\'\"abfnrtv", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    char letter = *scanner->at;
    if (!letter || g_ascii_isdigit(letter))
        return read_code_point(scanner, 8, 1, 3);
    scanner->at++;
    const char *known = strchr(letters, letter);
    if (known)
        return (gunichar)meanings[known - letters];
    int digits = letter == 'x' ? 2 : letter == 'u' ? 4 : letter == 'U' ? 8 : 0;
    return read_code_point(scanner, 16, digits, digits);
}

static bool append_character(oc_scanner *scanner, GString *text)
{
    const char *start = scanner->at++;
    if (*start != '\\') {
        g_string_append_c(text, *start);
        return true;
    }
    gunichar code = read_escape(scanner);
    if (!code || !g_unichar_validate(code))
        return oc_scanner_fail(scanner, start,
                               "expected an escape such as \\\\, \\n, \\x41 or \\u00e9, for a "
                               "character other than NUL");
    g_string_append_unichar(text, code);
    return true;
}

oc_value *oc_parse_string(oc_scanner *scanner)
{
    const char *start = oc_scanner_peek(scanner);
    if (*start != '\'' && *start != '"') {
        oc_scanner_expected(scanner, "a string");
        return NULL;
    }
    g_autoptr(GString) text = g_string_new(NULL);
    for (scanner->at++; *scanner->at != *start;) {
        if (!*scanner->at || *scanner->at == '\n' || *scanner->at == '\r') {
            oc_scanner_fail(scanner, start, "expected a closing %c for this string", *start);
            return NULL;
        }
        if (!append_character(scanner, text))
            return NULL;
    }
    scanner->at++;
    return oc_value_text(scanner->arena, OC_VALUE_STRING, text->str);
}
