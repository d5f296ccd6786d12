#include "cases/import/log_call.h"

#include "cases/model/limits.h"
#include "cases/notation/notation.h"
#include "cases/notation/parser.h"

#include <inttypes.h>
#include <string.h>

static oc_value *parse_value(oc_scanner *scanner, int depth);

static oc_value *expected_at(oc_scanner *scanner, const char *at, const char *expected)
{
    oc_scanner_expected_at(scanner, at, expected);
    return NULL;
}

/* Reads what follows an opening bracket. Only the arguments of a call may have keywords. */
static oc_value *parse_items(oc_scanner *scanner, char closer, bool is_call, int depth)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    while (!oc_scanner_accept(scanner, closer)) {
        const char *keyword = is_call ? oc_scanner_label(scanner) : NULL;
        oc_value *item = parse_value(scanner, depth + 1);
        if (!item || !oc_scanner_end_item(scanner, closer))
            return NULL;
        item->keyword = keyword;
        g_ptr_array_add(items, item);
    }
    return oc_parse_with_items(scanner->arena, oc_value_new(scanner->arena, OC_VALUE_LIST), items);
}

static bool get_counts(const oc_value *list, int64_t counts[OC_MAX_RANK])
{
    if (!list || list->kind != OC_VALUE_LIST || list->count > OC_MAX_RANK)
        return false;
    for (int i = 0; i < list->count; i++) {
        if (list->items[i]->kind != OC_VALUE_INT || list->items[i]->integer < 0)
            return false;
        counts[i] = list->items[i]->integer;
    }
    return true;
}

static bool get_dtype(const oc_value *value, oc_dtype *dtype)
{
    return value && value->text &&
           (oc_dtype_from_torch_name(value->text, dtype) || oc_dtype_from_name(value->text, dtype));
}

/* The probe adds the last five to what PyTorch logs. */
enum {
    SIZE,
    DTYPE,
    STRIDE,
    OFFSET,
    REQUIRES_GRAD,
    DEVICE,
    DATA,
    FIRST,
    CONJ,
    NEG,
    STORAGE,
    FIELD_COUNT
};

static bool sort_fields(oc_scanner *scanner, const char *at, const oc_value *given,
                        oc_value *fields[FIELD_COUNT])
{
    static const char *const names[FIELD_COUNT] = {
        "size",  "dtype", "stride", "storage_offset", "requires_grad", "device", "data",
        "first", "conj",  "neg",    "storage"};
    for (int i = 0; i < given->count; i++) {
        const char *keyword = given->items[i]->keyword;
        int field = keyword ? 0 : i;
        while (keyword && field < FIELD_COUNT && !g_str_equal(keyword, names[field]))
            field++;
        if (field >= (keyword ? FIELD_COUNT : REQUIRES_GRAD) || fields[field])
            return oc_scanner_fail(scanner, at, "unexpected argument %s of a tensor",
                                   keyword ? keyword : "at the end");
        fields[field] = given->items[i]->kind == OC_VALUE_NONE ? NULL : given->items[i];
    }
    return true;
}

/* Wide integers are mostly indices, which default values would put out of range. One value that
 * was seen is in range, and failing that, 0 is. */
static void choose_values(oc_arena *arena, oc_tensor *tensor, oc_value *const *fields)
{
    if (oc_layout_is_empty(&tensor->layout))
        return;
    if (fields[DATA])
        tensor->data = fields[DATA];
    else if (tensor->dtype == OC_I64 || tensor->dtype == OC_I32)
        tensor->fill = fields[FIRST] ? fields[FIRST] : oc_value_int(arena, 0);
}

static oc_value *make_tensor(oc_scanner *scanner, const char *at, const oc_value *given)
{
    oc_value *fields[FIELD_COUNT] = {NULL};
    int64_t size[OC_MAX_RANK], stride[OC_MAX_RANK];
    oc_dtype dtype = OC_F32;
    if (!sort_fields(scanner, at, given, fields))
        return NULL;
    const char *wanted = NULL;
    if (!get_counts(fields[SIZE], size))
        wanted = "a list of up to 64 sizes, each 0 or more";
    else if (!get_dtype(fields[DTYPE], &dtype))
        wanted = "a dtype that cases can spell, such as f16";
    else if (fields[STRIDE] &&
             (!get_counts(fields[STRIDE], stride) || fields[STRIDE]->count != fields[SIZE]->count))
        wanted = "one stride for each size, each 0 or more";
    else if (fields[OFFSET] &&
             (fields[OFFSET]->kind != OC_VALUE_INT || fields[OFFSET]->integer < 0))
        wanted = "a storage offset of 0 or more";
    if (wanted) {
        oc_scanner_fail(scanner, at, "expected this tensor to have %s", wanted);
        return NULL;
    }
    oc_value *value = oc_value_tensor(scanner->arena, dtype, fields[SIZE]->count, size);
    oc_tensor *tensor = value->tensor;
    for (int d = 0; fields[STRIDE] && d < tensor->layout.rank; d++)
        tensor->layout.stride[d] = stride[d];
    tensor->layout.offset = fields[OFFSET] ? fields[OFFSET]->integer : 0;
    tensor->grad = fields[REQUIRES_GRAD] && fields[REQUIRES_GRAD]->integer;
    tensor->conj = fields[CONJ] && fields[CONJ]->integer;
    tensor->neg = fields[NEG] && fields[NEG]->integer;
    if (fields[STORAGE] && !oc_layout_is_empty(&tensor->layout))
        tensor->base = oc_arena_printf(scanner->arena, "%" PRId64, fields[STORAGE]->integer);
    choose_values(scanner->arena, tensor, fields);
    return value;
}

/* Reads what follows "word(". */
static oc_value *parse_constructed(oc_scanner *scanner, const char *word, const char *at, int depth)
{
    static const char *const known[] = {"T", "Size", "device", "Opaque", NULL};
    if (!g_strv_contains(known, word) && !g_str_equal(word, "ST"))
        return expected_at(scanner, at, "a literal or a tensor, T(...)");
    oc_value *given = g_str_equal(word, "ST") ? NULL : parse_items(scanner, ')', true, depth);
    oc_value *first = given && given->count ? given->items[0] : NULL;
    if (!given)
        oc_scanner_fail(scanner, at, "cases cannot spell a sparse tensor");
    else if (g_str_equal(word, "T"))
        return make_tensor(scanner, at, given);
    else if (g_str_equal(word, "Size") && first && first->kind == OC_VALUE_LIST)
        return first;
    else if (g_str_equal(word, "device"))
        return oc_value_text(scanner->arena, OC_VALUE_STRING, "cpu");
    g_autofree char *type = first && first->text ? g_strescape(first->text, NULL) : NULL;
    if (type)
        oc_scanner_fail(scanner, at, "cases cannot spell a %s", type);
    return expected_at(scanner, at, "a literal or a tensor, T(...)");
}

static oc_value *parse_named(oc_scanner *scanner, const char *at, int depth)
{
    const char *word = oc_scanner_word(scanner);
    bool is_member = word && (g_str_equal(word, "torch") || g_str_equal(word, "th")) &&
                     oc_scanner_accept(scanner, '.');
    if (is_member)
        word = oc_scanner_word(scanner);
    if (!word)
        return expected_at(scanner, scanner->at, "a value");
    if (oc_scanner_accept(scanner, '('))
        return parse_constructed(scanner, word, at, depth);
    oc_dtype dtype;
    if (oc_dtype_from_name(word, &dtype))
        return oc_value_text(scanner->arena, OC_VALUE_CONSTANT,
                             oc_dtype_describe(dtype)->torch_name);
    if (g_str_equal(word, "None"))
        return oc_value_new(scanner->arena, OC_VALUE_NONE);
    g_autofree char *constant = g_strconcat("torch.", word, NULL);
    oc_value *value = oc_value_parse(scanner->arena, constant, NULL);
    return value ? value : expected_at(scanner, at, "a value, dtype, layout or memory format");
}

static oc_value *parse_value(oc_scanner *scanner, int depth)
{
    const char *at = oc_scanner_peek(scanner);
    if (depth > OC_MAX_NESTING)
        return expected_at(scanner, at, "fewer levels of nesting");
    if (oc_scanner_accept(scanner, '['))
        return parse_items(scanner, ']', false, depth);
    if (oc_scanner_accept(scanner, '(')) {
        oc_value *tuple = parse_items(scanner, ')', false, depth);
        bool is_complex = tuple && tuple->count == 1 && tuple->items[0]->kind == OC_VALUE_COMPLEX &&
                          scanner->at[-2] == 'j';
        return is_complex ? tuple->items[0] : tuple;
    }
    if (*at == '\'' || *at == '"')
        return oc_parse_string(scanner);
    return oc_parse_number_is_next(scanner) ? oc_parse_number(scanner)
                                            : parse_named(scanner, at, depth);
}

static bool is_identifier(const char *text)
{
    const char *end = text;
    while (oc_is_word_character(*end))
        end++;
    return end > text && !*end && !g_ascii_isdigit(*text);
}

static bool parse_keywords(oc_scanner *scanner, GPtrArray *arguments)
{
    if (!oc_scanner_require(scanner, '{', "'{' and the keyword arguments"))
        return false;
    while (!oc_scanner_accept(scanner, '}')) {
        const char *at = scanner->at;
        const oc_value *key = oc_parse_string(scanner);
        if (!key || !is_identifier(key->text))
            return oc_scanner_expected_at(scanner, at, "the name of a parameter");
        oc_value *value = oc_scanner_require(scanner, ':', "':'") ? parse_value(scanner, 1) : NULL;
        if (!value || !oc_scanner_end_item(scanner, '}'))
            return false;
        value->keyword = key->text;
        /* Tensors lose their device, so an argument must not keep one that may be absent. */
        if (g_str_equal(key->text, "device") && value->kind == OC_VALUE_STRING)
            value->text = "cpu";
        g_ptr_array_add(arguments, value);
    }
    return true;
}

oc_value *oc_log_parse_call(oc_scanner *scanner, const char *op)
{
    if (!oc_scanner_require(scanner, '(', "'((' and the arguments") ||
        !oc_scanner_require(scanner, '(', "'(' and the positional arguments"))
        return NULL;
    const oc_value *positional = parse_items(scanner, ')', false, 0);
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    for (int i = 0; positional && i < positional->count; i++)
        g_ptr_array_add(arguments, positional->items[i]);
    if (!positional || !oc_scanner_require(scanner, ',', "',' and the keyword arguments") ||
        !parse_keywords(scanner, arguments) || !oc_scanner_require(scanner, ')', "')'"))
        return NULL;
    return oc_parse_with_items(scanner->arena, oc_value_call(scanner->arena, op, 0), arguments);
}
