/* Tensors: f32[sizes][strides]{attributes}. */
#include "cases/model/aliasing.h"
#include "cases/model/elements.h"
#include "cases/model/limits.h"
#include "cases/notation/notation.h"
#include "cases/notation/parser.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

static bool parse_size(oc_parser *parser, int64_t *size, oc_symbol *symbol)
{
    const char *expected = "a size (0 or more, or a symbol such as s0:5)";
    oc_scanner *scanner = &parser->scanner;
    const char *at = oc_scanner_peek(scanner);
    const char *word = oc_scanner_word(scanner);
    if (!word)
        return oc_parse_integer(scanner, 0, expected, size);
    *symbol = oc_symbol_from_name(word);
    if (!*symbol)
        return oc_scanner_expected_at(scanner, at, expected);
    return oc_parse_symbol(parser, (oc_symbol_use){*symbol, size, at, .is_size = true});
}

/* Symbols keep pointers to the sizes, so those cannot move: this bounds the rank beforehand. */
static int count_sizes(oc_scanner scanner)
{
    int count = 1;
    for (; count < OC_MAX_RANK && *oc_scanner_peek(&scanner) && *scanner.at != ']'; scanner.at++)
        count += *scanner.at == ',';
    return count;
}

static bool parse_sizes(oc_parser *parser, oc_tensor *tensor)
{
    oc_scanner *scanner = &parser->scanner;
    oc_layout *layout = &tensor->layout;
    if (!oc_scanner_require(scanner, '[', "'[' and the sizes"))
        return false;
    int room = count_sizes(*scanner);
    layout->size = oc_arena_array(scanner->arena, int64_t, room);
    layout->stride = oc_arena_array(scanner->arena, int64_t, room);
    tensor->symbol = oc_arena_array(scanner->arena, oc_symbol, room);
    while (!oc_scanner_accept(scanner, ']')) {
        if (layout->rank == room)
            return oc_scanner_fail(scanner, scanner->at, "expected at most %d dims", OC_MAX_RANK);
        int d = layout->rank++;
        if (!parse_size(parser, &layout->size[d], &tensor->symbol[d]) ||
            !oc_scanner_end_item(scanner, ']'))
            return false;
    }
    return true;
}

static bool parse_strides(oc_scanner *scanner, oc_layout *layout)
{
    const char *at = scanner->at - 1;
    int count = 0;
    for (; !oc_scanner_accept(scanner, ']'); count++) {
        int64_t stride = 0;
        if (!oc_parse_integer(scanner, 0, "a stride (0 or more)", &stride) ||
            !oc_scanner_end_item(scanner, ']'))
            return false;
        if (count < layout->rank)
            layout->stride[count] = stride;
    }
    return count == layout->rank ||
           oc_scanner_fail(scanner, at, "expected as many strides as sizes (%d), found %d",
                           layout->rank, count);
}

static double largest_finite(oc_dtype dtype)
{
    static const double largest[OC_DTYPE_COUNT] = {
        [OC_F16] = 65504,      [OC_C32] = 65504,        [OC_BF16] = 0x1.fep127,
        [OC_F32] = FLT_MAX,    [OC_C64] = FLT_MAX,      [OC_F64] = DBL_MAX,
        [OC_C128] = DBL_MAX,   [OC_F8E4M3FN] = 448,     [OC_F8E5M2] = 57344,
        [OC_F8E4M3FNUZ] = 240, [OC_F8E5M2FNUZ] = 57344, [OC_F8E8M0FNU] = 0x1p127,
    };
    return largest[dtype];
}

static bool real_fits(double real, oc_dtype dtype)
{
    if (real < 0 && !oc_dtype_describe(dtype)->is_signed)
        return false;
    if (isinf(real))
        return oc_dtype_describe(dtype)->bytes > 1 || dtype == OC_F8E5M2;
    return isnan(real) || fabs(real) <= largest_finite(dtype);
}

static bool fit_floating(oc_scanner *scanner, const oc_value *number, oc_dtype dtype,
                         const char *at)
{
    const oc_dtype_info *info = oc_dtype_describe(dtype);
    if (number->kind == OC_VALUE_COMPLEX && info->class != OC_CLASS_COMPLEX)
        return oc_scanner_fail(scanner, at, "expected a real number for %s", info->name);
    if (real_fits(oc_number_real(number), dtype) && real_fits(number->imaginary, dtype))
        return true;
    g_autoptr(GString) largest = g_string_new(NULL);
    oc_real_print(largest, largest_finite(dtype));
    return oc_scanner_fail(scanner, at, "expected a number that fits %s, from %s%s to %s",
                           info->name, info->is_signed ? "-" : "",
                           info->is_signed ? largest->str : "0", largest->str);
}

/* A whole float, such as 2.0, becomes the integer. */
static bool fit_integral(oc_scanner *scanner, oc_value *number, oc_dtype dtype, const char *at)
{
    const oc_dtype_info *info = oc_dtype_describe(dtype);
    int bits = dtype == OC_BOOL ? 1 : info->bytes * 8 - info->is_signed;
    int64_t most = bits >= 63 ? INT64_MAX : ((int64_t)1 << bits) - 1;
    int64_t least = info->is_signed ? -most - 1 : 0;
    double real = number->real;
    if (number->kind == OC_VALUE_FLOAT && fabs(real) < 0x1p63 && real == trunc(real))
        *number = (oc_value){.kind = OC_VALUE_INT, .integer = (int64_t)real};
    bool is_whole = number->kind == OC_VALUE_INT || number->kind == OC_VALUE_BOOL;
    if (is_whole && number->integer >= least && number->integer <= most)
        return true;
    return oc_scanner_fail(scanner, at,
                           "expected an integer that fits %s, from %" PRId64 " to %" PRId64,
                           info->name, least, most);
}

static oc_value *parse_element(oc_scanner *scanner, oc_dtype dtype)
{
    const char *at = oc_scanner_peek(scanner);
    bool is_bracketed = oc_scanner_accept(scanner, '(');
    oc_value *number = oc_parse_number(scanner);
    if (!number || (is_bracketed && !oc_scanner_require(scanner, ')', "')'")))
        return NULL;
    bool fits = oc_dtype_describe(dtype)->class >= OC_CLASS_FLOAT
                    ? fit_floating(scanner, number, dtype, at)
                    : fit_integral(scanner, number, dtype, at);
    return fits ? number : NULL;
}

/* Tells (1,2) and ((1,2),) from the number (1+2j). */
static bool tuple_is_next(oc_scanner scanner)
{
    if (!oc_scanner_accept(&scanner, '('))
        return false;
    if (*oc_scanner_peek(&scanner) == ')')
        return true;
    while (*oc_scanner_peek(&scanner) && !strchr("()[,", *scanner.at))
        scanner.at++;
    return *scanner.at != ')';
}

static bool flatten_data(oc_scanner *scanner, oc_dtype dtype, int depth, GPtrArray *numbers)
{
    const char *at = oc_scanner_peek(scanner);
    if (*at != '[' && !tuple_is_next(*scanner)) {
        oc_value *number = parse_element(scanner, dtype);
        g_ptr_array_add(numbers, number);
        return number != NULL;
    }
    if (depth == OC_MAX_NESTING)
        return oc_scanner_fail(scanner, at, "expected at most %d levels of nesting", depth);
    char closer = *scanner->at++ == '[' ? ']' : ')';
    while (!oc_scanner_accept(scanner, closer))
        if (!flatten_data(scanner, dtype, depth + 1, numbers) ||
            !oc_scanner_end_item(scanner, closer))
            return false;
    return true;
}

static bool parse_data(oc_scanner *scanner, oc_written_tensor *written)
{
    g_autoptr(GPtrArray) numbers = g_ptr_array_new();
    written->data_at = oc_scanner_peek(scanner);
    if (!flatten_data(scanner, written->tensor->dtype, 0, numbers))
        return false;
    written->tensor->data =
        oc_parse_with_items(scanner->arena, oc_value_new(scanner->arena, OC_VALUE_LIST), numbers);
    return true;
}

/* Workers run in a folder of their own, and a stored case is replayed from anywhere. */
static bool parse_file(oc_scanner *scanner, oc_tensor *tensor)
{
    const char *at = oc_scanner_peek(scanner);
    if (*at != '\'' && *at != '"')
        return oc_scanner_expected_at(scanner, at, "the name of a file, in quotes");
    const oc_value *quoted = oc_parse_string(scanner);
    g_autofree char *path = quoted ? g_canonicalize_filename(quoted->text, NULL) : NULL;
    tensor->file = oc_arena_text(scanner->arena, path);
    return quoted != NULL;
}

static bool parse_cpu(oc_scanner *scanner)
{
    const char *at = oc_scanner_peek(scanner);
    const oc_value *quoted = *at == '\'' || *at == '"' ? oc_parse_string(scanner) : NULL;
    return g_strcmp0(quoted ? quoted->text : oc_scanner_word(scanner), "cpu") == 0 ||
           oc_scanner_expected_at(scanner, at, "cpu, the only device that a tensor may name");
}

/* The view of a view is one of the same storage, so `base` always names the owner. */
static bool parse_base(oc_parser *parser, oc_written_tensor *written)
{
    oc_scanner *scanner = &parser->scanner;
    const char *at = oc_scanner_peek(scanner), *name = oc_scanner_word(scanner);
    const oc_statement *bound = name ? g_hash_table_lookup(parser->names, name) : NULL;
    if (!bound)
        return oc_scanner_expected_at(scanner, at, "as base the name of an earlier input");
    if (bound->value->kind != OC_VALUE_TENSOR)
        return oc_scanner_fail(scanner, at, "expected an input as base, but %s is a call's result",
                               name);
    if (bound->value->tensor->base)
        bound = g_hash_table_lookup(parser->names, bound->value->tensor->base);
    written->tensor->base = bound->name;
    written->base = bound->value->tensor;
    return true;
}

typedef enum {
    BASE,
    OFFSET,
    FILL,
    DATA,
    FROM_FILE,
    SEED,
    DEVICE,
    GRAD,
    CONJ,
    NEG,
    ATTRIBUTE_COUNT
} attribute;

static bool parse_attribute_value(oc_parser *parser, attribute which, oc_written_tensor *written)
{
    oc_scanner *scanner = &parser->scanner;
    oc_tensor *tensor = written->tensor;
    if (!oc_scanner_require(scanner, '=', "'=' and the attribute's value"))
        return false;
    switch (which) {
    case BASE:
        return parse_base(parser, written);
    case OFFSET:
        return oc_parse_integer(scanner, 0, "an offset (0 or more)", &tensor->layout.offset);
    case SEED:
        return oc_parse_integer(scanner, 0, "a seed (0 or more)", &tensor->seed);
    case FILL:
        tensor->fill = parse_element(scanner, tensor->dtype);
        return tensor->fill != NULL;
    case DATA:
        return parse_data(scanner, written);
    case FROM_FILE:
        return parse_file(scanner, tensor);
    default:
        tensor->stays_on_cpu = true;
        return parse_cpu(scanner);
    }
}

static bool set_flag(oc_scanner *scanner, attribute which, oc_tensor *tensor, const char *at)
{
    const oc_dtype_info *info = oc_dtype_describe(tensor->dtype);
    if (which == GRAD && info->class < OC_CLASS_FLOAT)
        return oc_scanner_fail(scanner, at, "expected a float or complex dtype for grad, found %s",
                               info->name);
    if (which == CONJ && info->class != OC_CLASS_COMPLEX)
        return oc_scanner_fail(scanner, at, "expected a complex dtype for conj, found %s",
                               info->name);
    *(which == GRAD ? &tensor->grad : which == CONJ ? &tensor->conj : &tensor->neg) = true;
    return true;
}

static bool parse_attribute(oc_parser *parser, oc_written_tensor *written, bool *seen)
{
    static const char *const names[ATTRIBUTE_COUNT] = {"base", "offset", "fill", "data", "file",
                                                       "seed", "device", "grad", "conj", "neg"};
    oc_scanner *scanner = &parser->scanner;
    const char *at = oc_scanner_peek(scanner);
    attribute which = BASE;
    while (which < ATTRIBUTE_COUNT && !oc_scanner_accept_word(scanner, names[which]))
        which++;
    if (which == ATTRIBUTE_COUNT)
        return oc_scanner_expected(
            scanner,
            "an attribute (base, offset, fill, data, file, seed, grad, conj, neg or device)");
    if (seen[which])
        return oc_scanner_fail(scanner, at, "expected %s only once", names[which]);
    seen[which] = true;
    if (seen[FILL] && seen[DATA])
        return oc_scanner_fail(scanner, at, "expected fill or data, found both");
    if (seen[FROM_FILE] && (seen[FILL] || seen[DATA] || seen[SEED] || seen[BASE]))
        return oc_scanner_fail(scanner, at, "expected no other source of values beside a file");
    if (seen[BASE] && (seen[FILL] || seen[DATA] || seen[SEED]))
        return oc_scanner_fail(scanner, at,
                               "expected no fill, data or seed, since the base gives the values");
    return which < GRAD ? parse_attribute_value(parser, which, written)
                        : set_flag(scanner, which, written->tensor, at);
}

static bool parse_attributes(oc_parser *parser, oc_written_tensor *written)
{
    oc_scanner *scanner = &parser->scanner;
    bool seen[ATTRIBUTE_COUNT] = {false};
    while (!oc_scanner_accept(scanner, '}'))
        if (!parse_attribute(parser, written, seen) || !oc_scanner_end_item(scanner, '}'))
            return false;
    return true;
}

oc_value *oc_parse_tensor(oc_parser *parser, oc_dtype dtype, const char *at)
{
    oc_scanner *scanner = &parser->scanner;
    oc_value *value = oc_value_tensor(scanner->arena, dtype, 0, NULL);
    oc_written_tensor written = {.tensor = value->tensor, .at = at};
    if (!parse_sizes(parser, value->tensor))
        return NULL;
    written.has_strides = oc_scanner_accept(scanner, '[');
    if (written.has_strides && !parse_strides(scanner, &value->tensor->layout))
        return NULL;
    if (oc_scanner_accept(scanner, '{') && !parse_attributes(parser, &written))
        return NULL;
    g_array_append_val(parser->tensors, written);
    return value;
}

static bool check_view(oc_scanner *scanner, const oc_written_tensor *written)
{
    const oc_tensor *view = written->tensor, *base = written->base;
    if (view->dtype != base->dtype)
        return oc_scanner_fail(scanner, written->at, "expected the dtype of the base %s, %s",
                               view->base, oc_dtype_describe(base->dtype)->name);
    if (view->stays_on_cpu != base->stays_on_cpu)
        return oc_scanner_fail(scanner, written->at,
                               "expected device=cpu on both a view and its base %s, or on neither",
                               view->base);
    return oc_view_fits(view, base) ||
           oc_scanner_fail(scanner, written->at,
                           "expected a view inside the storage of %s, which has %" PRId64
                           " elements, but it needs %" PRId64,
                           view->base, oc_layout_storage(&base->layout),
                           oc_layout_span(&view->layout));
}

bool oc_parse_complete_tensors(oc_parser *parser)
{
    int64_t total_bytes = 0;
    for (guint i = 0; i < parser->tensors->len; i++) {
        const oc_written_tensor *written = &g_array_index(parser->tensors, oc_written_tensor, i);
        oc_tensor *tensor = written->tensor;
        if (!written->has_strides)
            oc_layout_set_default_strides(&tensor->layout);
        if (written->base && !check_view(&parser->scanner, written))
            return false;
        g_autoptr(GError) excess = NULL;
        if (!oc_limits_add_tensor(tensor, &total_bytes, &excess))
            return oc_scanner_fail(&parser->scanner, written->at, "%s", excess->message);
        int64_t numel = oc_layout_numel(&tensor->layout);
        if (tensor->data && tensor->data->count != numel)
            return oc_scanner_fail(&parser->scanner, written->data_at,
                                   "expected as many values as elements (%" PRId64 "), found %d",
                                   numel, tensor->data->count);
    }
    return true;
}
