/* The canonical spelling of a case. */
#include "cases/notation/notation.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

typedef struct {
    GString *out;
    GHashTable *defined_symbols; /* made at the first symbol, since most cases have none */
} printer;

static void print_value(printer *p, const oc_value *value);

/* Writes the fewest digits that read back as `magnitude`; returns the first one's power of ten. */
static int shortest_digits(double magnitude, char digits[G_ASCII_DTOSTR_BUF_SIZE])
{
    /* A normal double holds any DBL_DIG digits, so a shorter spelling shows as trailing zeros. */
    for (int count = magnitude < DBL_MIN ? 1 : DBL_DIG; count <= DBL_DECIMAL_DIG; count++) {
        char format[16];
        g_snprintf(format, sizeof format, "%%.%de", count - 1);
        g_ascii_formatd(digits, G_ASCII_DTOSTR_BUF_SIZE, format, magnitude);
        if (g_ascii_strtod(digits, NULL) == magnitude)
            break;
    }
    size_t mantissa_length = strcspn(digits, "e");
    int exponent = (int)g_ascii_strtoll(digits + mantissa_length + 1, NULL, 10);
    size_t length = 0;
    for (size_t i = 0; i < mantissa_length; i++)
        if (digits[i] != '.')
            digits[length++] = digits[i];
    while (length > 1 && digits[length - 1] == '0')
        length--;
    digits[length] = '\0';
    return exponent;
}

/* `whole_suffix` follows a number that would otherwise read as an integer. */
static void print_real(GString *out, double real, const char *whole_suffix)
{
    static const char zeros[] = "0000000000000000";
    if (signbit(real) && !isnan(real))
        g_string_append_c(out, '-');
    if (!isfinite(real)) {
        g_string_append(out, isnan(real) ? "nan" : "inf");
        return;
    }
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    int exponent = shortest_digits(fabs(real), digits);
    int length = (int)strlen(digits), whole = exponent + 1;
    if (exponent < -4 || exponent >= 16)
        g_string_append_printf(out, "%c%s%se%+03d", digits[0], length > 1 ? "." : "", digits + 1,
                               exponent);
    else if (whole <= 0)
        g_string_append_printf(out, "0.%.*s%s", -whole, zeros, digits);
    else if (whole < length)
        g_string_append_printf(out, "%.*s.%s", whole, digits, digits + whole);
    else
        g_string_append_printf(out, "%s%.*s%s", digits, whole - length, zeros, whole_suffix);
}

void oc_real_print(GString *out, double real)
{
    print_real(out, real, ".0");
}

static void print_complex(GString *out, double real, double imaginary)
{
    bool has_real_part = real != 0 || signbit(real);
    if (has_real_part) {
        g_string_append_c(out, '(');
        print_real(out, real, "");
        if (isnan(imaginary) || !signbit(imaginary))
            g_string_append_c(out, '+');
    }
    print_real(out, imaginary, "");
    g_string_append(out, has_real_part ? "j)" : "j");
}

static void print_character(GString *out, gunichar code)
{
    static const char meanings[] = "\\'\n\r\t", letters[] = "\\'nrt";
    const char *known = code < 0x80 ? strchr(meanings, (int)code) : NULL;
    if (known)
        g_string_append_printf(out, "\\%c", letters[known - meanings]);
    else if (code == ' ' || (g_unichar_isprint(code) && !g_unichar_isspace(code)))
        g_string_append_unichar(out, code);
    else if (code <= 0xff)
        g_string_append_printf(out, "\\x%02x", code);
    else if (code <= 0xffff)
        g_string_append_printf(out, "\\u%04x", code);
    else
        g_string_append_printf(out, "\\U%08x", code);
}

static void print_string(GString *out, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_string_append_c(out, '\'');
    for (const char *at = valid; *at; at = g_utf8_next_char(at))
        print_character(out, g_utf8_get_char(at));
    g_string_append_c(out, '\'');
}

static void print_integer(printer *p, int64_t integer, oc_symbol symbol)
{
    if (symbol) {
        if (!p->defined_symbols)
            p->defined_symbols = g_hash_table_new(NULL, NULL);
        g_string_append(p->out, oc_symbol_name(symbol));
        if (!g_hash_table_add(p->defined_symbols, GINT_TO_POINTER(symbol)))
            return;
        g_string_append_c(p->out, ':');
    }
    g_string_append_printf(p->out, "%" PRId64, integer);
}

/* Opens the braces if this is the first attribute, which is when nothing follows `start` yet. */
static void print_attribute(printer *p, size_t start, const char *name, const oc_value *value)
{
    g_string_append_printf(p->out, "%c%s", p->out->len == start ? '{' : ',', name);
    if (value) {
        g_string_append_c(p->out, '=');
        print_value(p, value);
    }
}

static void print_attributes(printer *p, const oc_tensor *tensor)
{
    size_t start = p->out->len;
    if (tensor->base)
        print_attribute(p, start, "base", &(oc_value){.kind = OC_VALUE_NAME, .text = tensor->base});
    if (tensor->layout.offset)
        print_attribute(p, start, "offset",
                        &(oc_value){.kind = OC_VALUE_INT, .integer = tensor->layout.offset});
    if (tensor->fill)
        print_attribute(p, start, "fill", tensor->fill);
    if (tensor->data)
        print_attribute(p, start, "data", tensor->data);
    bool reads_file = tensor->file && !tensor->fill && !tensor->data && !tensor->base;
    if (reads_file)
        print_attribute(p, start, "file",
                        &(oc_value){.kind = OC_VALUE_STRING, .text = tensor->file});
    if (tensor->seed != OC_SEED_BY_POSITION && !reads_file)
        print_attribute(p, start, "seed",
                        &(oc_value){.kind = OC_VALUE_INT, .integer = tensor->seed});
    if (tensor->grad)
        print_attribute(p, start, "grad", NULL);
    if (tensor->conj)
        print_attribute(p, start, "conj", NULL);
    if (tensor->neg)
        print_attribute(p, start, "neg", NULL);
    if (tensor->stays_on_cpu)
        print_attribute(p, start, "device=cpu", NULL);
    if (p->out->len != start)
        g_string_append_c(p->out, '}');
}

static void print_tensor(printer *p, const oc_tensor *tensor)
{
    const oc_layout *layout = &tensor->layout;
    g_string_append_printf(p->out, "%s[", oc_dtype_describe(tensor->dtype)->name);
    for (int d = 0; d < layout->rank; d++) {
        if (d)
            g_string_append_c(p->out, ',');
        print_integer(p, layout->size[d], tensor->symbol[d]);
    }
    g_string_append_c(p->out, ']');
    if (!oc_layout_has_default_strides(layout))
        oc_ints_print(p->out, layout->stride, layout->rank);
    print_attributes(p, tensor);
}

static bool holds_only_scalars(const oc_value *value)
{
    if (value->kind == OC_VALUE_TENSOR || value->kind == OC_VALUE_CALL ||
        value->kind == OC_VALUE_NAME)
        return false;
    for (int i = 0; i < value->count; i++)
        if (!holds_only_scalars(value->items[i]))
            return false;
    return true;
}

static void print_items(printer *p, const oc_value *parent, const char *separator)
{
    for (int i = 0; i < parent->count; i++) {
        if (i)
            g_string_append(p->out, separator);
        if (parent->kind == OC_VALUE_CALL && parent->items[i]->keyword)
            g_string_append_printf(p->out, "%s=", parent->items[i]->keyword);
        print_value(p, parent->items[i]);
    }
}

static void print_value(printer *p, const oc_value *value)
{
    switch (value->kind) {
    case OC_VALUE_NONE:
        g_string_append(p->out, "None");
        break;
    case OC_VALUE_BOOL:
        g_string_append(p->out, value->integer ? "True" : "False");
        break;
    case OC_VALUE_INT:
        print_integer(p, value->integer, value->symbol);
        break;
    case OC_VALUE_FLOAT:
        oc_real_print(p->out, value->real);
        break;
    case OC_VALUE_COMPLEX:
        print_complex(p->out, value->real, value->imaginary);
        break;
    case OC_VALUE_STRING:
        print_string(p->out, value->text);
        break;
    case OC_VALUE_CONSTANT:
        g_string_append_printf(p->out, "torch.%s", value->text);
        break;
    case OC_VALUE_LIST:
        g_string_append_c(p->out, '[');
        print_items(p, value, holds_only_scalars(value) ? "," : ", ");
        g_string_append_c(p->out, ']');
        break;
    case OC_VALUE_TENSOR:
        print_tensor(p, value->tensor);
        break;
    case OC_VALUE_CALL:
        g_string_append_printf(p->out, "%s(", value->text);
        print_items(p, value, ", ");
        g_string_append_c(p->out, ')');
        break;
    case OC_VALUE_NAME:
        g_string_append(p->out, value->text);
        break;
    case OC_VALUE_ITEM:
        print_value(p, value->items[0]);
        g_string_append_printf(p->out, "[%" PRId64 "]", value->integer);
        break;
    }
}

void oc_value_print(GString *out, const oc_value *value)
{
    printer p = {.out = out};
    print_value(&p, value);
    if (p.defined_symbols)
        g_hash_table_unref(p.defined_symbols);
}

char *oc_case_print(const oc_case *c)
{
    printer p = {.out = g_string_new(NULL)};
    if (c->flags)
        g_string_printf(p.out, "with %s: ", c->flags);
    for (int i = 0; i < c->count; i++) {
        if (i)
            g_string_append(p.out, "; ");
        if (c->statements[i].name)
            g_string_append_printf(p.out, "%s = ", c->statements[i].name);
        print_value(&p, c->statements[i].value);
    }
    if (c->returns) {
        g_string_append(p.out, c->count ? "; return " : "return ");
        print_items(&p, c->returns, ", ");
    }
    if (p.defined_symbols)
        g_hash_table_unref(p.defined_symbols);
    return g_string_free(p.out, false);
}
