/* Expressions have Python's grammar, with `|` and then `..` between comparisons and sums. */
#include "cases/rules/tokens.h"

#include <math.h>
#include <string.h>

/* Bounds the height of a tree, and so the stack of everything that walks one. */
enum { DEEPEST = 200 };

const char *const oc_sign_spellings[OC_SIGN_COUNT] = {"==", "!=", "<", "<=", ">", ">=", "in", "|",
                                                      "..", "+",  "-", "*",  "/", "//", "%",  "**"};

static void check_depth(oc_tokens *tokens, int depth)
{
    if (depth > DEEPEST)
        oc_tokens_fail(tokens, "a shorter or less deeply nested expression");
}

oc_node *oc_node_new(oc_tokens *tokens, oc_node_kind kind, int count, oc_node *const *children)
{
    oc_node *node = oc_arena_array(tokens->arena, oc_node, 1);
    node->kind = kind;
    node->place = tokens->place;
    node->count = count;
    node->children = oc_arena_copy(tokens->arena, children, sizeof(oc_node *) * (size_t)count);
    for (int i = 0; i < count; i++)
        node->height = MAX(node->height, children[i]->height + 1);
    check_depth(tokens, node->height);
    return node;
}

static oc_node *constant(oc_tokens *tokens, const oc_term *term)
{
    oc_node *node = oc_node_new(tokens, OC_NODE_CONSTANT, 0, NULL);
    node->constant = term;
    return node;
}

static void descend(oc_tokens *tokens)
{
    check_depth(tokens, ++tokens->depth);
}

static oc_node *binary(oc_tokens *tokens, oc_sign sign, oc_node *left, oc_node *right)
{
    descend(tokens);
    oc_node *node = oc_node_new(tokens, OC_NODE_OPERATOR, 2, (oc_node *[]){left, right});
    node->sign = sign;
    return node;
}

static bool at_keyword_argument(const oc_tokens *tokens)
{
    const char *next = tokens->rest + strspn(tokens->rest, " ");
    return tokens->kind == OC_TOKEN_WORD && next[0] == '=' && next[1] != '=';
}

/* `first` is an item that was read already, or NULL. */
static oc_node *parse_items(oc_tokens *tokens, oc_node_kind kind, oc_node *first,
                            const char *closer)
{
    g_autoptr(GPtrArray) items = g_ptr_array_new();
    if (first)
        g_ptr_array_add(items, first);
    while ((items->len == 0 || oc_tokens_accept(tokens, ",")) && !oc_tokens_at(tokens, closer)) {
        const char *keyword = NULL;
        if (kind == OC_NODE_CALL && at_keyword_argument(tokens)) {
            keyword = oc_tokens_expect_name(tokens);
            oc_tokens_expect(tokens, "=");
        }
        oc_node *item = oc_parse_expression(tokens);
        item->keyword = keyword;
        g_ptr_array_add(items, item);
    }
    oc_node *node = oc_node_new(tokens, kind, (int)items->len, (oc_node **)items->pdata);
    if (*closer)
        oc_tokens_expect(tokens, closer);
    return node;
}

oc_node *oc_parse_expressions(oc_tokens *tokens)
{
    return parse_items(tokens, OC_NODE_LIST, NULL, "");
}

static oc_node *parse_or(oc_tokens *tokens);

static oc_node *parse_brackets(oc_tokens *tokens)
{
    oc_node *first = oc_tokens_at(tokens, "]") ? NULL : oc_parse_expression(tokens);
    if (!first || !oc_tokens_accept(tokens, "for"))
        return parse_items(tokens, OC_NODE_LIST, first, "]");
    const char *name = oc_tokens_expect_name(tokens);
    oc_tokens_expect(tokens, "in");
    oc_node *source = parse_or(tokens);
    oc_node *filter =
        oc_tokens_accept(tokens, "if") ? parse_or(tokens) : constant(tokens, &oc_true);
    oc_node *node =
        oc_node_new(tokens, OC_NODE_COMPREHENSION, 3, (oc_node *[]){first, source, filter});
    node->name = name;
    oc_tokens_expect(tokens, "]");
    return node;
}

static const oc_term *named_constant(oc_arena *arena, const char *name)
{
    static const char *const torch_constants[] = {"contiguous_format",
                                                  "preserve_format",
                                                  "channels_last",
                                                  "channels_last_3d",
                                                  "strided",
                                                  "qint8",
                                                  "quint8",
                                                  "qint32",
                                                  NULL};
    const struct {
        const char *name;
        const oc_term *term;
    } words[] = {
        {"None", &oc_none}, {"True", &oc_true}, {"False", &oc_false}, {"unknown", &oc_unknown}};
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (g_str_equal(name, words[i].name))
            return words[i].term;
    if (g_str_equal(name, "inf") || g_str_equal(name, "nan"))
        return oc_term_real(arena, name[0] == 'i' ? INFINITY : NAN);
    if (g_strv_contains(torch_constants, name))
        return oc_term_from_scalar(arena, &(oc_value){OC_VALUE_CONSTANT, .text = name});
    oc_dtype dtype;
    return oc_dtype_from_name(name, &dtype) ? oc_term_dtype(arena, dtype) : NULL;
}

static oc_node *parse_atom(oc_tokens *tokens)
{
    if (oc_tokens_accept(tokens, "["))
        return parse_brackets(tokens);
    if (oc_tokens_accept(tokens, "(")) {
        oc_node *inner = oc_parse_expression(tokens);
        oc_tokens_expect(tokens, ")");
        return inner;
    }
    if (tokens->kind != OC_TOKEN_WORD && tokens->kind != OC_TOKEN_LITERAL) {
        oc_tokens_fail(tokens, "an expression");
        return constant(tokens, &oc_none);
    }
    const oc_term *term =
        tokens->literal ? tokens->literal : named_constant(tokens->arena, tokens->text);
    if (term) {
        oc_tokens_advance(tokens);
        return constant(tokens, term);
    }
    oc_place place = tokens->place;
    const char *name = oc_tokens_expect_name(tokens);
    oc_node *node = oc_tokens_accept(tokens, "(") ? parse_items(tokens, OC_NODE_CALL, NULL, ")")
                                                  : oc_node_new(tokens, OC_NODE_NAME, 0, NULL);
    node->name = name;
    node->place = place;
    return node;
}

static oc_node *parse_subscript(oc_tokens *tokens, oc_node *list)
{
    oc_node *parts[] = {list, NULL, NULL};
    parts[1] = oc_tokens_at(tokens, ":") ? constant(tokens, &oc_none) : oc_parse_expression(tokens);
    if (oc_tokens_accept(tokens, ":"))
        parts[2] =
            oc_tokens_at(tokens, "]") ? constant(tokens, &oc_none) : oc_parse_expression(tokens);
    oc_tokens_expect(tokens, "]");
    return oc_node_new(tokens, parts[2] ? OC_NODE_SLICE : OC_NODE_INDEX, parts[2] ? 3 : 2, parts);
}

static oc_node *parse_unary(oc_tokens *tokens)
{
    if (oc_tokens_accept(tokens, "-")) {
        descend(tokens);
        oc_node *zero = constant(tokens, oc_term_int(tokens->arena, 0));
        return binary(tokens, OC_SIGN_MINUS, zero, parse_unary(tokens));
    }
    oc_node *node = parse_atom(tokens);
    for (; oc_tokens_at(tokens, ".") || oc_tokens_at(tokens, "["); descend(tokens)) {
        if (oc_tokens_accept(tokens, "[")) {
            node = parse_subscript(tokens, node);
        } else {
            oc_tokens_advance(tokens);
            node = oc_node_new(tokens, OC_NODE_ATTRIBUTE, 1, &node);
            node->name = oc_tokens_expect_name(tokens);
        }
    }
    if (!oc_tokens_accept(tokens, "**"))
        return node;
    descend(tokens);
    return binary(tokens, OC_SIGN_POWER, node, parse_unary(tokens));
}

static bool accept_sign(oc_tokens *tokens, oc_sign first, oc_sign last, oc_sign *found)
{
    for (*found = first; *found <= last; (*found)++)
        if (oc_tokens_accept(tokens, oc_sign_spellings[*found]))
            return true;
    return false;
}

static oc_node *parse_arithmetic(oc_tokens *tokens, size_t level)
{
    static const oc_sign levels[][2] = {{OC_SIGN_UNION, OC_SIGN_UNION},
                                        {OC_SIGN_RANGE, OC_SIGN_RANGE},
                                        {OC_SIGN_PLUS, OC_SIGN_MINUS},
                                        {OC_SIGN_TIMES, OC_SIGN_MODULO}};
    if (level == G_N_ELEMENTS(levels))
        return parse_unary(tokens);
    oc_node *node = parse_arithmetic(tokens, level + 1);
    oc_sign sign;
    while (accept_sign(tokens, levels[level][0], levels[level][1], &sign))
        node = binary(tokens, sign, node, parse_arithmetic(tokens, level + 1));
    return node;
}

static oc_node *parse_comparison(oc_tokens *tokens)
{
    if (oc_tokens_accept(tokens, "not")) {
        descend(tokens);
        return oc_node_new(tokens, OC_NODE_NOT, 1, (oc_node *[]){parse_comparison(tokens)});
    }
    oc_node *left = parse_arithmetic(tokens, 0);
    if (oc_tokens_accept(tokens, "not")) {
        oc_tokens_expect(tokens, "in");
        oc_node *test = binary(tokens, OC_SIGN_IN, left, parse_arithmetic(tokens, 0));
        return oc_node_new(tokens, OC_NODE_NOT, 1, &test);
    }
    oc_node *chain = NULL; /* a < b < c is a < b and b < c */
    oc_sign sign;
    while (accept_sign(tokens, OC_SIGN_EQUAL, OC_SIGN_IN, &sign)) {
        oc_node *right = parse_arithmetic(tokens, 0);
        oc_node *test = binary(tokens, sign, left, right);
        chain = chain ? oc_node_new(tokens, OC_NODE_AND, 2, (oc_node *[]){chain, test}) : test;
        left = right;
    }
    return chain ? chain : left;
}

static oc_node *parse_and(oc_tokens *tokens)
{
    oc_node *node = parse_comparison(tokens);
    for (; oc_tokens_accept(tokens, "and"); descend(tokens))
        node = oc_node_new(tokens, OC_NODE_AND, 2, (oc_node *[]){node, parse_comparison(tokens)});
    return node;
}

static oc_node *parse_or(oc_tokens *tokens)
{
    oc_node *node = parse_and(tokens);
    for (; oc_tokens_accept(tokens, "or"); descend(tokens))
        node = oc_node_new(tokens, OC_NODE_OR, 2, (oc_node *[]){node, parse_and(tokens)});
    return node;
}

oc_node *oc_parse_expression(oc_tokens *tokens)
{
    int depth = tokens->depth;
    descend(tokens);
    oc_node *node = parse_or(tokens);
    if (oc_tokens_accept(tokens, "if")) {
        oc_node *condition = parse_or(tokens);
        oc_tokens_expect(tokens, "else");
        node = oc_node_new(tokens, OC_NODE_CHOICE, 3,
                           (oc_node *[]){condition, node, oc_parse_expression(tokens)});
    }
    tokens->depth = depth;
    return node;
}

oc_node *oc_parse_parameters(oc_tokens *tokens)
{
    g_autoptr(GPtrArray) parameters = g_ptr_array_new();
    if (oc_tokens_accept(tokens, "(") && !oc_tokens_accept(tokens, ")")) {
        do {
            const char *name = oc_tokens_expect_name(tokens);
            oc_node *fallback = oc_tokens_accept(tokens, "=") ? oc_parse_expression(tokens) : NULL;
            oc_node *parameter = oc_node_new(tokens, OC_NODE_NAME, fallback != NULL, &fallback);
            parameter->name = name;
            g_ptr_array_add(parameters, parameter);
        } while (oc_tokens_accept(tokens, ","));
        oc_tokens_expect(tokens, ")");
    }
    return oc_node_new(tokens, OC_NODE_LIST, (int)parameters->len, (oc_node **)parameters->pdata);
}
