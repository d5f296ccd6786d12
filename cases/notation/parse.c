/* Statements, and the parser's entry points. */
#include "cases/model/limits.h"
#include "cases/notation/notation.h"
#include "cases/notation/parser.h"

#include <string.h>

enum { MOST_FLAGS = 32 };

static bool start(oc_parser *parser, oc_arena *arena, const char *text)
{
    *parser = (oc_parser){
        .scanner = {.line = text, .at = text, .arena = arena},
        .names = g_hash_table_new(g_str_hash, g_str_equal),
        .symbol_values = g_hash_table_new(NULL, NULL),
        .symbol_uses = g_array_new(false, false, sizeof(oc_symbol_use)),
        .tensors = g_array_new(false, false, sizeof(oc_written_tensor)),
    };
    if (strnlen(text, OC_MAX_CASE_TEXT_BYTES + 1) > OC_MAX_CASE_TEXT_BYTES)
        return oc_scanner_fail(&parser->scanner, text, "expected a line of at most %d MiB",
                               OC_MAX_CASE_TEXT_BYTES >> 20);
    const char *invalid;
    return g_utf8_validate(text, -1, &invalid) ||
           oc_scanner_fail(&parser->scanner, invalid, "expected UTF-8 text");
}

/* Frees the parser and hands over its error, if it has one. */
static bool stop(oc_parser *parser, GError **error)
{
    g_hash_table_unref(parser->names);
    g_hash_table_unref(parser->symbol_values);
    g_array_unref(parser->symbol_uses);
    g_array_unref(parser->tensors);
    if (!parser->scanner.error)
        return true;
    g_propagate_error(error, parser->scanner.error);
    return false;
}

static bool finish_line(oc_parser *parser, const char *expected)
{
    if (*oc_scanner_peek(&parser->scanner))
        return oc_scanner_expected(&parser->scanner, expected);
    return oc_parse_resolve_symbols(parser) && oc_parse_complete_tensors(parser);
}

static oc_value *parse_outermost(oc_parser *parser)
{
    const char *at = oc_scanner_peek(&parser->scanner);
    oc_value *value = oc_parse_value(parser);
    g_autoptr(GError) excess = NULL;
    if (!value || oc_limits_check_nesting(value, &excess))
        return value;
    oc_scanner_fail(&parser->scanner, at, "%s", excess->message);
    return NULL;
}

static bool require_result(oc_scanner *scanner, const oc_value *value, const char *at)
{
    return value->kind == OC_VALUE_CALL || value->kind == OC_VALUE_TENSOR ||
           value->kind == OC_VALUE_NAME || value->kind == OC_VALUE_ITEM ||
           oc_scanner_expected_at(scanner, at, "a call, a tensor or a name");
}

static bool is_reserved(const char *name)
{
    static const char *const words[] = {"None", "True", "False",  "nan",   "inf",
                                        "nanj", "infj", "return", "torch", NULL};
    oc_dtype dtype;
    return g_strv_contains(words, name) || oc_dtype_from_name(name, &dtype) ||
           oc_symbol_from_name(name);
}

static bool parse_statement(oc_parser *parser, oc_case *c)
{
    oc_scanner *scanner = &parser->scanner;
    const char *at = oc_scanner_peek(scanner);
    const char *name = oc_scanner_label(scanner);
    if (name && is_reserved(name))
        return oc_scanner_expected_at(scanner, at,
                                      "a name that is not a dtype, symbol or reserved word");
    if (name && g_hash_table_contains(parser->names, name))
        return oc_scanner_expected_at(scanner, at, "a name that is not bound yet");

    at = oc_scanner_peek(scanner);
    oc_value *value = parse_outermost(parser);
    if (!value || !require_result(scanner, value, at))
        return false;
    if (name) {
        oc_statement own = {name, value};
        g_hash_table_insert(parser->names, (char *)name,
                            value->kind == OC_VALUE_NAME
                                ? g_hash_table_lookup(parser->names, value->text)
                                : oc_arena_copy(c->arena, &own, sizeof own));
    }
    oc_case_append(c, name, value);
    return true;
}

static bool statement_ends(oc_scanner *scanner)
{
    char next = *oc_scanner_peek(scanner);
    return !next || next == ';';
}

static bool parse_returns(oc_parser *parser, oc_case *c)
{
    oc_scanner *scanner = &parser->scanner;
    g_autoptr(GPtrArray) outputs = g_ptr_array_new();
    do {
        const char *at = oc_scanner_peek(scanner);
        oc_value *value = parse_outermost(parser);
        if (!value)
            return false;
        bool is_tuple = value->kind == OC_VALUE_LIST && value->count > 0;
        for (int i = 0; i < (is_tuple ? value->count : 1); i++) {
            oc_value *output = is_tuple ? value->items[i] : value;
            if (!require_result(scanner, output, at))
                return false;
            g_ptr_array_add(outputs, output);
        }
    } while (oc_scanner_accept(scanner, ',') && !statement_ends(scanner));
    oc_scanner_accept(scanner, ';');
    c->returns = oc_parse_with_items(c->arena, oc_value_new(c->arena, OC_VALUE_LIST), outputs);
    return true;
}

static bool parse_statements(oc_parser *parser, oc_case *c)
{
    oc_scanner *scanner = &parser->scanner;
    while (*oc_scanner_peek(scanner)) {
        if (oc_scanner_accept_word(scanner, "return"))
            return parse_returns(parser, c) &&
                   finish_line(parser, "the end of the line after the returned values");
        if (!parse_statement(parser, c))
            return false;
        if (!oc_scanner_accept(scanner, ';'))
            break;
    }
    return finish_line(parser, "';' or the end of the line");
}

static bool has_flag(const oc_case *c, const char *key)
{
    g_auto(GStrv) flags = oc_case_list_flags(c);
    for (char **flag = flags; *flag; flag++)
        if (g_str_has_prefix(*flag, key) && (*flag)[strlen(key)] == '=')
            return true;
    return false;
}

static bool parse_flag(oc_parser *parser, oc_case *c)
{
    oc_scanner *scanner = &parser->scanner;
    const char *at = oc_scanner_peek(scanner), *word = oc_scanner_word(scanner);
    g_autoptr(GString) flag = g_string_new(word);
    while (word && oc_scanner_accept(scanner, '.') && (word = oc_scanner_word(scanner)))
        g_string_append_printf(flag, ".%s", word);
    if (!word || !g_str_has_prefix(flag->str, "inductor.") || strstr(flag->str, ".__"))
        return oc_scanner_expected_at(scanner, at, "a flag such as inductor.cpp.threads=2");
    if (has_flag(c, flag->str))
        return oc_scanner_fail(scanner, at, "expected %s only once", flag->str);
    if (!oc_scanner_require(scanner, '=', "'=' and the flag's value"))
        return false;
    /* A text could name a program to run. */
    at = oc_scanner_peek(scanner);
    bool is_plain = g_ascii_isdigit(*at) || *at == '-' || *at == 'T' || *at == 'F';
    const oc_value *value = is_plain ? oc_parse_value(parser) : NULL;
    if (!value || (value->kind != OC_VALUE_BOOL && value->kind != OC_VALUE_INT))
        return oc_scanner_expected_at(scanner, at, "True, False or an integer");
    oc_value_print(g_string_append_c(flag, '='), value);
    oc_case_add_flag(c, flag->str);
    return true;
}

/* `with` is no reserved word, so it may also start "with = f32[2]". */
static bool parse_flags(oc_parser *parser, oc_case *c)
{
    oc_scanner *scanner = &parser->scanner, ahead = *scanner;
    if (oc_scanner_label(&ahead) || !oc_scanner_accept_word(scanner, "with"))
        return true;
    for (int count = 0; count == 0 || oc_scanner_accept(scanner, ','); count++) {
        if (count == MOST_FLAGS)
            return oc_scanner_fail(scanner, scanner->at, "expected at most %d flags", MOST_FLAGS);
        if (!parse_flag(parser, c))
            return false;
    }
    return oc_scanner_require(scanner, ':', "',' or ':' after a flag");
}

static void check_whole_case(oc_parser *parser, const oc_case *c)
{
    oc_scanner *scanner = &parser->scanner;
    g_autoptr(GError) excess = NULL;
    if (!parser->has_call)
        oc_scanner_fail(scanner, scanner->line,
                        "expected at least one call, such as aten.abs.default(f32[2,3])");
    else if (!oc_case_check_limits(c, &excess))
        oc_scanner_fail(scanner, scanner->line, "%s", excess->message);
}

oc_case *oc_case_parse(const char *text, GError **error)
{
    g_autoptr(oc_case) c = oc_case_new();
    oc_parser parser;
    if (start(&parser, c->arena, text) && parse_flags(&parser, c) && parse_statements(&parser, c))
        check_whole_case(&parser, c);
    return stop(&parser, error) ? g_steal_pointer(&c) : NULL;
}

oc_value *oc_value_parse(oc_arena *arena, const char *text, GError **error)
{
    oc_parser parser;
    oc_value *value = NULL;
    if (start(&parser, arena, text)) {
        parser.literals_only = true;
        value = parse_outermost(&parser);
    }
    if (value)
        finish_line(&parser, "the end of the value");
    return stop(&parser, error) ? value : NULL;
}
