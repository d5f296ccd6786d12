#include "cases/rules/link.h"

#include "cases/base/spelling.h"
#include "cases/rules/tokens.h"

#include <string.h>

enum { DEEPEST_USE = 16, MOST_NODES = 1 << 21 };

typedef struct {
    oc_arena *arena;
    GHashTable *functions; /* name to oc_function */
    GHashTable *blocks;    /* name to the oc_block of a def or template */
    int nodes, default_depth;
    GError *error;
} linker;

static void fail(linker *l, oc_place place, const char *format, ...) G_GNUC_PRINTF(3, 4);

static void fail(linker *l, oc_place place, const char *format, ...)
{
    if (l->error)
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    oc_fail(&l->error, OC_ERROR_INPUT, "%s:%d: %s", place.file, place.line, text);
}

static bool is_bound(const oc_scope *scope, const char *name)
{
    while (scope && scope->name != name)
        scope = scope->outer;
    return scope != NULL;
}

static void count_node(linker *l, oc_place place)
{
    if (++l->nodes > MOST_NODES)
        fail(l, place, "the rules are too large once written out");
}

static const oc_scope *bind(linker *l, const oc_scope *outer, const char *name)
{
    return oc_arena_copy(l->arena, &(oc_scope){name, NULL, outer}, sizeof(oc_scope));
}

static void fail_unknown(linker *l, oc_place place, const char *name, const oc_scope *scope)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    for (; scope; scope = scope->outer)
        g_ptr_array_add(known, (char *)scope->name);
    GHashTableIter functions;
    void *function_name;
    for (g_hash_table_iter_init(&functions, l->functions);
         g_hash_table_iter_next(&functions, &function_name, NULL);)
        g_ptr_array_add(known, function_name);
    g_autofree char *suggestion = oc_spelling_suggest(name, known, 2);
    fail(l, place, "unknown name '%s'%s", name, suggestion);
}

static oc_node *link_node(linker *l, const oc_node *node, const oc_scope *scope);

static oc_node *link_default(linker *l, const oc_node *parameter)
{
    if (++l->default_depth > DEEPEST_USE)
        fail(l, parameter->place, "the default of '%s' depends on itself", parameter->name);
    oc_node *linked = link_node(l, parameter->children[0], NULL);
    l->default_depth--;
    return linked;
}

/* One linked argument for each parameter. */
static oc_node **link_arguments(linker *l, const oc_node *call, const oc_node *parameters,
                                const oc_scope *scope)
{
    oc_node **arguments = oc_arena_array(l->arena, oc_node *, parameters->count);
    for (int i = 0; i < call->count; i++) {
        const char *keyword = call->children[i]->keyword;
        int p = keyword ? 0 : i;
        while (keyword && p < parameters->count && parameters->children[p]->name != keyword)
            p++;
        if (p < parameters->count && !arguments[p])
            arguments[p] = link_node(l, call->children[i], scope);
        else if (keyword)
            fail(l, call->place, "%s has no parameter '%s' left to give", call->name, keyword);
        else
            fail(l, call->place, "too many arguments for %s", call->name);
    }
    for (int p = 0; p < parameters->count; p++) {
        const oc_node *parameter = parameters->children[p];
        if (!arguments[p] && parameter->count == 0)
            fail(l, call->place, "%s needs its argument '%s'", call->name, parameter->name);
        else if (!arguments[p])
            arguments[p] = link_default(l, parameter);
    }
    return arguments;
}

static oc_node *link_node(linker *l, const oc_node *node, const oc_scope *scope)
{
    oc_node *linked = oc_arena_copy(l->arena, node, sizeof *node);
    count_node(l, node->place);
    if (l->error || (node->kind == OC_NODE_NAME && is_bound(scope, node->name)))
        return linked;
    if (node->kind == OC_NODE_NAME || node->kind == OC_NODE_CALL) {
        linked->function = g_hash_table_lookup(l->functions, node->name);
        if (!linked->function) {
            fail_unknown(l, node->place, node->name, scope);
            return linked;
        }
        linked->count = linked->function->parameters->count;
        linked->children = link_arguments(l, node, linked->function->parameters, scope);
        return linked;
    }
    if (node->kind == OC_NODE_ATTRIBUTE && !oc_is_attribute(node->name))
        fail(l, node->place, "unknown attribute '%s'", node->name);
    linked->children = oc_arena_array(l->arena, oc_node *, node->count);
    for (int i = 0; i < node->count; i++) {
        bool sees_item = node->kind == OC_NODE_COMPREHENSION && i != 1;
        linked->children[i] =
            link_node(l, node->children[i], sees_item ? bind(l, scope, node->name) : scope);
    }
    return linked;
}

static void link_clauses(linker *l, const oc_block *block, const oc_scope **scope, GArray *clauses,
                         int depth);

static void add_let(linker *l, const oc_clause *use, const char *name, oc_node *expression,
                    GArray *clauses)
{
    const char *names[] = {name, NULL};
    oc_clause let = {OC_CLAUSE_LET, use->place, oc_arena_copy(l->arena, names, sizeof names),
                     expression, use->text};
    g_array_append_val(clauses, let);
}

/* A template shares the names of the rule that uses it, and its parameters become `let` clauses. */
static void write_out(linker *l, const oc_clause *use, const oc_scope **scope, GArray *clauses,
                      int depth)
{
    const oc_node *call = use->expression;
    bool is_named = call->kind == OC_NODE_NAME || call->kind == OC_NODE_CALL;
    const oc_block *template = is_named ? g_hash_table_lookup(l->blocks, call->name) : NULL;
    if (!template || template->kind != OC_BLOCK_TEMPLATE) {
        fail(l, use->place, "expected the name of a template after 'use'");
        return;
    }
    if (depth >= DEEPEST_USE) {
        fail(l, use->place, "templates use each other without end");
        return;
    }
    count_node(l, use->place);
    oc_node **arguments = link_arguments(l, call, template->parameters, *scope);
    oc_node *const *parameters = template->parameters->children;
    /* No argument may see a parameter, so each waits under a name that is not interned. */
    for (int p = 0; p < template->parameters->count; p++) {
        oc_node held = {OC_NODE_NAME, use->place,
                        .name = oc_arena_text(l->arena, parameters[p]->name)};
        add_let(l, use, held.name, arguments[p], clauses);
        arguments[p] = oc_arena_copy(l->arena, &held, sizeof held);
    }
    for (int p = 0; p < template->parameters->count; p++) {
        add_let(l, use, parameters[p]->name, arguments[p], clauses);
        *scope = bind(l, *scope, parameters[p]->name);
    }
    link_clauses(l, template, scope, clauses, depth + 1);
}

static void link_clauses(linker *l, const oc_block *block, const oc_scope **scope, GArray *clauses,
                         int depth)
{
    for (int i = 0; i < block->clause_count && !l->error; i++) {
        oc_clause clause = block->clauses[i];
        if (clauses->len > 0 &&
            g_array_index(clauses, oc_clause, clauses->len - 1).kind == OC_CLAUSE_RETURN)
            fail(l, clause.place, "nothing may follow 'return'");
        if (clause.kind == OC_CLAUSE_USE) {
            write_out(l, &clause, scope, clauses, depth);
            continue;
        }
        if (clause.kind == OC_CLAUSE_VALUES && !is_bound(*scope, clause.names[0]))
            fail_unknown(l, clause.place, clause.names[0], *scope);
        clause.expression = link_node(l, clause.expression, *scope);
        if (clause.kind == OC_CLAUSE_IN || clause.kind == OC_CLAUSE_LET)
            *scope = bind(l, *scope, clause.names[0]);
        g_array_append_val(clauses, clause);
    }
}

static oc_rule *link_rule(linker *l, const oc_block *block)
{
    g_autoptr(GArray) clauses = g_array_new(false, false, sizeof(oc_clause));
    const oc_scope *scope = NULL;
    link_clauses(l, block, &scope, clauses, 0);
    oc_rule rule = {block->place, block->names, (int)clauses->len,
                    oc_arena_copy(l->arena, clauses->data, sizeof(oc_clause) * clauses->len)};
    return oc_arena_copy(l->arena, &rule, sizeof rule);
}

static void declare_builtins(linker *l)
{
    for (const oc_function *builtin = oc_builtins; builtin->name; builtin++) {
        oc_function *function = oc_arena_copy(l->arena, builtin, sizeof *builtin);
        g_autofree char *signature = g_strdup_printf("(%s)", builtin->signature);
        oc_tokens tokens;
        oc_tokens_start(&tokens, l->arena, (oc_place){"built-in", 1}, signature);
        function->parameters = oc_parse_parameters(&tokens);
        g_assert(!tokens.error);
        g_hash_table_insert(l->functions, (char *)builtin->name, function);
    }
}

static void declare(linker *l, const oc_block *block)
{
    const char *name = block->names[0];
    const oc_block *earlier = g_hash_table_lookup(l->blocks, name);
    if (earlier)
        fail(l, block->place, "'%s' is already defined at %s:%d", name, earlier->place.file,
             earlier->place.line);
    else if (g_hash_table_contains(l->functions, name))
        fail(l, block->place, "'%s' is a built-in function", name);
    g_hash_table_insert(l->blocks, (char *)name, (oc_block *)block);
    oc_function function = {name, .parameters = block->parameters};
    if (block->kind == OC_BLOCK_DEF)
        g_hash_table_insert(l->functions, (char *)name,
                            oc_arena_copy(l->arena, &function, sizeof function));
}

static void link_def(linker *l, const oc_block *block)
{
    const oc_scope *scope = NULL;
    for (int p = 0; p < block->parameters->count; p++)
        scope = bind(l, scope, block->parameters->children[p]->name);
    oc_function *function = g_hash_table_lookup(l->functions, block->names[0]);
    function->body = link_node(l, block->expression, scope);
}

bool oc_rules_link(oc_arena *arena, const GPtrArray *blocks, GPtrArray *rules, GError **error)
{
    g_autoptr(GHashTable) functions = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    linker l = {arena, functions, named};
    declare_builtins(&l);
    for (guint i = 0; i < blocks->len; i++)
        if (((const oc_block *)blocks->pdata[i])->kind != OC_BLOCK_RULE)
            declare(&l, blocks->pdata[i]);
    for (guint i = 0; i < blocks->len && !l.error; i++) {
        const oc_block *block = blocks->pdata[i];
        if (block->kind == OC_BLOCK_DEF)
            link_def(&l, block);
        else if (block->kind == OC_BLOCK_RULE)
            g_ptr_array_add(rules, link_rule(&l, block));
    }
    if (l.error)
        g_propagate_error(error, l.error);
    return !l.error;
}
