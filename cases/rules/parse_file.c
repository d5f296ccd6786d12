/* A file is a list of blocks: a header at the margin, then indented clauses. */
#include "cases/base/text_file.h"
#include "cases/rules/tokens.h"

#include <string.h>

enum { LARGEST_FILE = 16 << 20 };

typedef struct {
    oc_arena *arena;
    GPtrArray *blocks;
    oc_block *open; /* the rule or template that takes clauses */
    GArray *clauses;
    const char *namespace;
    oc_tokens tokens;
} parser;

static const char **keep_names(parser *p, GPtrArray *names)
{
    g_ptr_array_add(names, NULL);
    return oc_arena_copy(p->arena, names->pdata, sizeof(char *) * names->len);
}

static const char **parse_names(parser *p, bool allows_synonyms)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    do
        g_ptr_array_add(names, (char *)oc_tokens_expect_name(&p->tokens));
    while (allows_synonyms && oc_tokens_accept(&p->tokens, "/"));
    return keep_names(p, names);
}

/* `a, b in X` is two clauses with one expression. */
static void parse_parameter_clauses(parser *p, oc_clause clause)
{
    guint first = p->clauses->len;
    do {
        clause.names = parse_names(p, true);
        g_array_append_val(p->clauses, clause);
    } while (oc_tokens_accept(&p->tokens, ","));
    oc_tokens_expect(&p->tokens, "in");
    oc_node *domain = oc_parse_expression(&p->tokens);
    for (guint i = first; i < p->clauses->len; i++)
        g_array_index(p->clauses, oc_clause, i).expression = domain;
}

/* Operators have parameters called `values`, so a word opens a clause only if a clause follows. */
static bool accept_opening(oc_tokens *tokens, const char *word)
{
    const char *next = tokens->rest + strspn(tokens->rest, " \t");
    bool names_parameter = *next == ',' || *next == '/' || g_str_has_prefix(next, "in ");
    return !names_parameter && oc_tokens_accept(tokens, word);
}

static void parse_clause(parser *p, const char *text)
{
    oc_tokens *tokens = &p->tokens;
    oc_clause clause = {OC_CLAUSE_IN, tokens->place, .text = oc_arena_text(p->arena, text)};
    static const char *const openings[] = {
        [OC_CLAUSE_VALUES] = "values",   [OC_CLAUSE_LET] = "let",
        [OC_CLAUSE_REQUIRE] = "require", [OC_CLAUSE_PREFER] = "prefer",
        [OC_CLAUSE_RETURN] = "return",   [OC_CLAUSE_USE] = "use"};
    for (size_t kind = OC_CLAUSE_VALUES; kind < G_N_ELEMENTS(openings) && !clause.kind; kind++)
        if (accept_opening(tokens, openings[kind]))
            clause.kind = (oc_clause_kind)kind;

    if (clause.kind == OC_CLAUSE_IN || clause.kind == OC_CLAUSE_VALUES) {
        parse_parameter_clauses(p, clause);
        return;
    }
    if (clause.kind == OC_CLAUSE_LET) {
        clause.names = parse_names(p, false);
        oc_tokens_expect(tokens, "=");
    }
    clause.expression = clause.kind == OC_CLAUSE_RETURN ? oc_parse_expressions(tokens)
                                                        : oc_parse_expression(tokens);
    g_array_append_val(p->clauses, clause);
}

static const char **parse_operators(parser *p)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    do {
        g_autoptr(GString) name = g_string_new(p->namespace);
        do
            g_string_append_printf(name, name->len ? ".%s" : "%s",
                                   oc_tokens_expect_name(&p->tokens));
        while (oc_tokens_accept(&p->tokens, "."));
        if (!strchr(name->str, '.'))
            oc_tokens_fail(&p->tokens, "NAMESPACE.OPERATOR, or a 'namespace' line above");
        g_ptr_array_add(names, oc_arena_text(p->arena, name->str));
    } while (oc_tokens_accept(&p->tokens, ","));
    return keep_names(p, names);
}

static void close_block(parser *p)
{
    if (p->open) {
        p->open->clause_count = (int)p->clauses->len;
        p->open->clauses =
            oc_arena_copy(p->arena, p->clauses->data, sizeof(oc_clause) * p->clauses->len);
    }
    p->open = NULL;
    g_array_set_size(p->clauses, 0);
}

static void parse_header(parser *p)
{
    oc_tokens *tokens = &p->tokens;
    close_block(p);
    if (oc_tokens_accept(tokens, "namespace")) {
        p->namespace = oc_tokens_expect_name(tokens);
        return;
    }
    oc_block *block = oc_arena_array(p->arena, oc_block, 1);
    block->place = tokens->place;
    if (oc_tokens_accept(tokens, "rule")) {
        block->kind = OC_BLOCK_RULE;
        block->names = parse_operators(p);
    } else if (oc_tokens_at(tokens, "def") || oc_tokens_at(tokens, "template")) {
        block->kind = oc_tokens_at(tokens, "def") ? OC_BLOCK_DEF : OC_BLOCK_TEMPLATE;
        oc_tokens_advance(tokens);
        block->names = parse_names(p, false);
        block->parameters = oc_parse_parameters(tokens);
    } else {
        oc_tokens_fail(tokens, "'rule', 'def', 'template', 'namespace' or an indented clause");
    }
    if (block->kind == OC_BLOCK_DEF) {
        oc_tokens_expect(tokens, "=");
        block->expression = oc_parse_expression(tokens);
    } else {
        p->open = block;
    }
    g_ptr_array_add(p->blocks, block);
}

static bool parse_statement(parser *p, oc_place place, char *text, GError **error)
{
    bool is_indented = g_ascii_isspace(*text);
    oc_tokens_start(&p->tokens, p->arena, place, g_strstrip(text));
    if (!is_indented)
        parse_header(p);
    else if (p->open)
        parse_clause(p, text);
    else
        oc_tokens_fail(&p->tokens, "a 'rule' or 'template' line above this indented one");
    if (p->tokens.kind != OC_TOKEN_END)
        oc_tokens_fail(&p->tokens, "the end of the line");
    if (p->tokens.error)
        g_propagate_error(error, p->tokens.error);
    return !p->tokens.error;
}

/* Appends the line without its comment. Returns whether the statement goes on, as it does inside
 * brackets and after a comma. */
static bool append_line(GString *statement, const char *line, int *open_brackets)
{
    char quote = 0, last = 0;
    for (; *line && (quote || *line != '#'); line++) {
        if (*line == quote)
            quote = 0;
        else if (!quote && (*line == '\'' || *line == '"'))
            quote = *line;
        else if (!quote)
            *open_brackets += (*line == '(' || *line == '[') - (*line == ')' || *line == ']');
        if (!g_ascii_isspace(*line))
            last = *line;
        g_string_append_c(statement, *line);
    }
    g_string_append_c(statement, '\n');
    return *open_brackets > 0 || last == ',';
}

static bool parse(oc_arena *arena, const char *path, oc_text_file *file, GPtrArray *blocks,
                  GError **error)
{
    g_autoptr(GArray) clauses = g_array_new(false, false, sizeof(oc_clause));
    g_autoptr(GString) statement = g_string_new(NULL);
    parser p = {arena, blocks, .clauses = clauses};
    guint earlier_blocks = blocks->len;
    oc_place place = {oc_arena_text(arena, path), 0};
    for (const char *line; (line = oc_text_file_next(file));) {
        place.line = oc_text_file_line_number(file);
        g_string_truncate(statement, 0);
        int open_brackets = 0;
        while (append_line(statement, line, &open_brackets) && (line = oc_text_file_next(file)))
            continue;
        g_string_replace(statement, "\xc2\xa0", " ", 0); /* as pasted from a web page */
        bool is_blank = statement->str[strspn(statement->str, " \t\n")] == '\0';
        if (!is_blank && !parse_statement(&p, place, statement->str, error))
            return false;
    }
    close_block(&p);
    return blocks->len > earlier_blocks ||
           oc_fail(error, OC_ERROR_INPUT, "%s: expected a rule, def or template, found none", path);
}

bool oc_rules_parse_file(oc_arena *arena, const char *path, GPtrArray *blocks, GError **error)
{
    g_autoptr(oc_text_file) file = oc_text_file_read(path, LARGEST_FILE, error);
    return file && parse(arena, path, file, blocks, error);
}

bool oc_rules_parse_learnt(oc_arena *arena, const char *text, GPtrArray *blocks, GError **error)
{
    g_autoptr(oc_text_file) file = oc_text_file_new(text);
    return parse(arena, OC_LEARNT_PLACE, file, blocks, error);
}
