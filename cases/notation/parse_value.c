/* Whatever may stand as an argument: lists, calls, names and constants, and the choice among them.
 */
#include "cases/model/limits.h"
#include "cases/notation/parser.h"

#include <inttypes.h>

oc_value *oc_parse_with_items(oc_arena *arena, oc_value *value, const GPtrArray *items)
{
    value->count = (int)items->len;
    value->items = oc_arena_copy(arena, items->pdata, items->len * sizeof(oc_value *));
    return value;
}

static oc_value *expected_at(oc_parser *parser, const char *at, const char *expected)
{
    oc_scanner_expected_at(&parser->scanner, at, expected);
    return NULL;
}

/* A list or tuple. As in Python, (x) is x and (x,) has one item. */
static oc_value *parse_sequence(oc_parser *parser, char closer)
{
    oc_scanner *scanner = &parser->scanner;
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    while (!oc_scanner_accept(scanner, closer)) {
        oc_value *item = oc_parse_value(parser);
        if (item && closer == ')' && items->len == 0 && oc_scanner_accept(scanner, ')'))
            return item;
        if (!item || !oc_scanner_end_item(scanner, closer))
            return NULL;
        g_ptr_array_add(items, item);
    }
    return oc_parse_with_items(scanner->arena, oc_value_new(scanner->arena, OC_VALUE_LIST), items);
}

static oc_value *parse_argument(oc_parser *parser, GHashTable *keywords)
{
    const char *at = oc_scanner_peek(&parser->scanner);
    const char *keyword = oc_scanner_label(&parser->scanner);
    if (!keyword && g_hash_table_size(keywords))
        return expected_at(parser, at, "a keyword, since positional arguments come first");
    if (keyword && !g_hash_table_add(keywords, (char *)keyword))
        return expected_at(parser, at, "a keyword that this call does not have yet");
    oc_value *argument = oc_parse_value(parser);
    if (argument)
        argument->keyword = keyword;
    return argument;
}

static oc_value *parse_arguments(oc_parser *parser, const char *op)
{
    oc_scanner *scanner = &parser->scanner;
    g_autoptr(GPtrArray) arguments = g_ptr_array_new();
    g_autoptr(GHashTable) keywords = g_hash_table_new(g_str_hash, g_str_equal);
    if (!oc_scanner_require(scanner, '(', "'(' and the operator's arguments"))
        return NULL;
    while (!oc_scanner_accept(scanner, ')')) {
        oc_value *argument = parse_argument(parser, keywords);
        if (!argument || !oc_scanner_end_item(scanner, ')'))
            return NULL;
        g_ptr_array_add(arguments, argument);
    }
    parser->has_call = true;
    return oc_parse_with_items(scanner->arena, oc_value_call(scanner->arena, op, 0), arguments);
}

/* Reads the [0][1] that may follow a name or call. */
static oc_value *parse_indices(oc_parser *parser, oc_value *value)
{
    oc_scanner *scanner = &parser->scanner;
    while (value && oc_scanner_accept(scanner, '[')) {
        oc_value *item = oc_value_list(scanner->arena, 1);
        item->kind = OC_VALUE_ITEM;
        item->items[0] = value;
        if (!oc_parse_integer(scanner, 0, "an index (0 or more)", &item->integer) ||
            !oc_scanner_require(scanner, ']', "']'"))
            return NULL;
        value = item;
    }
    return value;
}

static const char *require_word(oc_scanner *scanner, const char *expected)
{
    const char *word = oc_scanner_word(scanner);
    if (!word)
        oc_scanner_expected(scanner, expected);
    return word;
}

/* Reads what follows "namespace.". */
static oc_value *parse_call(oc_parser *parser, const char *namespace, const char *at)
{
    oc_scanner *scanner = &parser->scanner;
    if (parser->literals_only)
        return expected_at(parser, at, "a literal");
    const char *name = require_word(scanner, "an operator's name");
    const char *overload = "default";
    if (name && oc_scanner_accept(scanner, '.'))
        overload = require_word(scanner, "an overload's name");
    if (!name || !overload)
        return NULL;
    g_autofree char *op = g_strjoin(".", namespace, name, overload, NULL);
    return parse_indices(parser, parse_arguments(parser, op));
}

/* torch.device('cuda', 1) is the string 'cuda:1', which operators take in its place. */
static oc_value *parse_device(oc_scanner *scanner)
{
    if (!oc_scanner_require(scanner, '(', "'(' and a device such as 'cpu'"))
        return NULL;
    oc_value *device = oc_parse_string(scanner);
    if (device && oc_scanner_accept(scanner, ',') && *oc_scanner_peek(scanner) != ')') {
        int64_t index = 0;
        if (!oc_parse_integer(scanner, 0, "a device index (0 or more)", &index))
            return NULL;
        device->text = oc_arena_printf(scanner->arena, "%s:%" PRId64, device->text, index);
    }
    return device && oc_scanner_require(scanner, ')', "')'") ? device : NULL;
}

static const char *canonical_constant(const char *word)
{
    static const char *const others[] = {"qint8",         "quint8",           "qint32",
                                         "quint4x2",      "quint2x4",         "contiguous_format",
                                         "channels_last", "channels_last_3d", "preserve_format",
                                         "strided",       "sparse_coo",       "sparse_csr",
                                         "sparse_csc",    "sparse_bsr",       "sparse_bsc",
                                         "jagged",        "_mkldnn",          NULL};
    oc_dtype dtype;
    if (oc_dtype_from_torch_name(word, &dtype))
        return oc_dtype_describe(dtype)->torch_name;
    return g_strv_contains(others, word) ? word : NULL;
}

/* Reads what follows "torch.". */
static oc_value *parse_torch_member(oc_parser *parser, const char *at)
{
    oc_scanner *scanner = &parser->scanner;
    const char *word = oc_scanner_word(scanner);
    if (g_strcmp0(word, "device") == 0)
        return parse_device(scanner);
    if (g_strcmp0(word, "ops") == 0 && oc_scanner_accept(scanner, '.')) {
        const char *namespace = oc_scanner_word(scanner);
        if (namespace && !g_str_equal(namespace, "torch") && oc_scanner_accept(scanner, '.'))
            return parse_call(parser, namespace, at);
    }
    const char *constant = word ? canonical_constant(word) : NULL;
    if (constant)
        return oc_value_text(scanner->arena, OC_VALUE_CONSTANT, constant);
    if (*oc_scanner_peek(scanner) == '(')
        return expected_at(parser, at, "an operator such as aten.add.Tensor");
    return expected_at(parser, at,
                       "a dtype, memory format or layout, such as torch.float32, "
                       "torch.channels_last or torch.strided");
}

static oc_value *parse_symbolic_integer(oc_parser *parser, oc_symbol symbol, const char *at)
{
    oc_value *value = oc_value_int(parser->scanner.arena, 0);
    value->symbol = symbol;
    return oc_parse_symbol(parser, (oc_symbol_use){symbol, &value->integer, at}) ? value : NULL;
}

static oc_value *refuse_word(oc_parser *parser, const char *at)
{
    char next = *oc_scanner_peek(&parser->scanner);
    if (parser->literals_only)
        return expected_at(parser, at, "a literal");
    if (next == '[')
        return expected_at(parser, at, "a dtype such as f32, or a name bound earlier");
    if (next == '(' || next == ':')
        return expected_at(parser, at, "an operator such as aten.add.Tensor, or a symbol");
    return expected_at(parser, at, "a value, or a name bound earlier");
}

static oc_value *parse_after_word(oc_parser *parser, const char *word, const char *at)
{
    oc_scanner *scanner = &parser->scanner;
    if (oc_scanner_accept(scanner, '.'))
        return g_str_equal(word, "torch") ? parse_torch_member(parser, at)
                                          : parse_call(parser, word, at);
    if (g_str_equal(word, "None"))
        return oc_value_new(scanner->arena, OC_VALUE_NONE);
    /* u8 is both: sizes after it make it the dtype. */
    oc_symbol symbol = oc_symbol_from_name(word);
    oc_dtype dtype;
    if (oc_dtype_from_name(word, &dtype) && (!symbol || *scanner->at == '['))
        return oc_parse_tensor(parser, dtype, at);
    if (symbol)
        return parse_symbolic_integer(parser, symbol, at);
    if (!g_hash_table_contains(parser->names, word))
        return refuse_word(parser, at);
    return parse_indices(parser, oc_value_text(scanner->arena, OC_VALUE_NAME, word));
}

static oc_value *parse_any(oc_parser *parser, const char *at)
{
    oc_scanner *scanner = &parser->scanner;
    if (oc_scanner_accept(scanner, '['))
        return parse_sequence(parser, ']');
    if (oc_scanner_accept(scanner, '('))
        return parse_sequence(parser, ')');
    if (*at == '\'' || *at == '"')
        return oc_parse_string(scanner);
    if (oc_parse_number_is_next(scanner))
        return oc_parse_number(scanner);
    const char *word = oc_scanner_word(scanner);
    return word ? parse_after_word(parser, word, at) : expected_at(parser, at, "a value");
}

oc_value *oc_parse_value(oc_parser *parser)
{
    const char *at = oc_scanner_peek(&parser->scanner);
    /* This only guards the stack. The exact check is on the tree, where the brackets of (1+2j)
     * are no level. */
    if (parser->depth > OC_MAX_NESTING + 1) {
        oc_scanner_fail(&parser->scanner, at, "expected at most %d levels of nesting",
                        OC_MAX_NESTING);
        return NULL;
    }
    parser->depth++;
    oc_value *value = parse_any(parser, at);
    parser->depth--;
    return value;
}
