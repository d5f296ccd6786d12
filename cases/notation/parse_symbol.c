/* Symbols such as s0:5 and u1, whose value may be given at any one of their uses. */
#include "cases/model/limits.h"
#include "cases/notation/parser.h"

#include <inttypes.h>

oc_symbol oc_symbol_from_name(const char *word)
{
    guint64 number;
    if ((word[0] != 's' && word[0] != 'u') ||
        !g_ascii_string_to_unsigned(word + 1, 10, 0, OC_MAX_SYMBOL_NUMBER, &number, NULL))
        return 0;
    return word[0] == 's' ? (oc_symbol)number + 1 : -(oc_symbol)number - 1;
}

static const int64_t *value_of(const oc_parser *parser, oc_symbol symbol)
{
    return g_hash_table_lookup(parser->symbol_values, GINT_TO_POINTER(symbol));
}

bool oc_parse_symbol(oc_parser *parser, oc_symbol_use use)
{
    oc_scanner *scanner = &parser->scanner;
    g_array_append_val(parser->symbol_uses, use);
    if (!oc_scanner_accept(scanner, ':'))
        return true;
    if (!oc_parse_integer(scanner, INT64_MIN, "the symbol's integer value", use.slot))
        return false;
    const int64_t *earlier = value_of(parser, use.symbol);
    if (earlier && *earlier != *use.slot)
        return oc_scanner_fail(scanner, use.at,
                               "expected %s to keep its value %" PRId64 ", found %" PRId64,
                               oc_symbol_name(use.symbol), *earlier, *use.slot);
    g_hash_table_insert(parser->symbol_values, GINT_TO_POINTER(use.symbol), use.slot);
    return true;
}

bool oc_parse_resolve_symbols(oc_parser *parser)
{
    for (guint i = 0; i < parser->symbol_uses->len; i++) {
        const oc_symbol_use *use = &g_array_index(parser->symbol_uses, oc_symbol_use, i);
        const int64_t *value = value_of(parser, use->symbol);
        if (!value)
            return oc_scanner_fail(&parser->scanner, use->at,
                                   "expected a value at one use of this symbol, such as %s:5",
                                   oc_symbol_name(use->symbol));
        if (use->is_size && *value < 0)
            return oc_scanner_fail(&parser->scanner, use->at,
                                   "expected a size of 0 or more, but %s is %" PRId64,
                                   oc_symbol_name(use->symbol), *value);
        *use->slot = *value;
    }
    return true;
}
