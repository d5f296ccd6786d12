#include "cases/rules/rulebook.h"

#include "cases/base/data.h"
#include "cases/rules/fit.h"
#include "cases/rules/link.h"

#include <string.h>

struct oc_rulebook {
    oc_arena *arena;
    GPtrArray *rules;
    GHashTable *by_packet;
    GHashTable *by_op;
    const oc_catalog *catalog; /* NULL until fitted */
};

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static bool parse_path(oc_arena *arena, const char *path, GPtrArray *blocks, GError **error)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    if (!folder)
        return oc_rules_parse_file(arena, path, blocks, error);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    for (const char *name; (name = g_dir_read_name(folder));)
        if (g_str_has_suffix(name, ".rules"))
            g_ptr_array_add(files, g_build_filename(path, name, NULL));
    if (files->len == 0)
        return oc_fail(error, OC_ERROR_INPUT, "%s holds no .rules file", path);
    g_ptr_array_sort(files, compare_paths);
    for (guint i = 0; i < files->len; i++)
        if (!oc_rules_parse_file(arena, files->pdata[i], blocks, error))
            return false;
    return true;
}

static GHashTable *new_index(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                 (GDestroyNotify)g_ptr_array_unref);
}

static void index_rule(GHashTable *by_packet, const oc_rule *rule)
{
    for (const char **op = rule->operators; *op; op++) {
        g_autofree char *packet = oc_packet_name(*op);
        GPtrArray *rules = g_hash_table_lookup(by_packet, packet);
        if (!rules) {
            rules = g_ptr_array_new();
            g_hash_table_insert(by_packet, g_steal_pointer(&packet), rules);
        }
        g_ptr_array_add(rules, (oc_rule *)rule);
    }
}

static oc_rulebook *read_book(const char *const *paths, const char *learnt, GError **error)
{
    g_autoptr(oc_rulebook) book = g_new(oc_rulebook, 1);
    *book = (oc_rulebook){oc_arena_new(), g_ptr_array_new(), new_index(),
                          g_hash_table_new(g_str_hash, g_str_equal)};
    g_autoptr(GPtrArray) blocks = g_ptr_array_new();
    for (; *paths; paths++)
        if (!parse_path(book->arena, *paths, blocks, error))
            return NULL;
    if ((learnt && !oc_rules_parse_learnt(book->arena, learnt, blocks, error)) ||
        !oc_rules_link(book->arena, blocks, book->rules, error))
        return NULL;
    for (guint i = 0; i < book->rules->len; i++)
        index_rule(book->by_packet, book->rules->pdata[i]);
    return g_steal_pointer(&book);
}

oc_rulebook *oc_rulebook_read(const char *const *paths, GError **error)
{
    return read_book(paths, NULL, error);
}

oc_rulebook *oc_rulebook_read_shipped(const char *const *paths, const char *learnt, GError **error)
{
    g_autofree char *shipped = oc_data_path(paths ? "families" : "families/prelude.rules", error);
    if (!shipped)
        return NULL;
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_add(all, shipped);
    for (; paths && *paths; paths++)
        g_ptr_array_add(all, (char *)*paths);
    g_ptr_array_add(all, NULL);
    return read_book((const char *const *)all->pdata, learnt, error);
}

void oc_rulebook_free(oc_rulebook *book)
{
    if (!book)
        return;
    g_hash_table_unref(book->by_op);
    g_hash_table_unref(book->by_packet);
    g_ptr_array_unref(book->rules);
    oc_arena_free(book->arena);
    g_free(book);
}

void oc_rulebook_fit(oc_rulebook *book, const oc_catalog *catalog)
{
    const GPtrArray *ops = oc_catalog_ops(catalog);
    book->catalog = catalog;
    g_hash_table_remove_all(book->by_op);
    for (guint i = 0; i < ops->len; i++) {
        const oc_op *op = ops->pdata[i];
        g_hash_table_insert(book->by_op, (char *)op->name,
                            (oc_op_rule *)oc_rule_fit(book->arena, book->by_packet, op));
    }
}

const oc_op_rule *oc_rulebook_find(const oc_rulebook *book, const char *op)
{
    return book ? g_hash_table_lookup(book->by_op, op) : NULL;
}

const oc_op *oc_rulebook_find_op(const oc_rulebook *book, const char *op)
{
    return book && book->catalog ? oc_catalog_find(book->catalog, op) : NULL;
}

bool oc_rule_is_learnt(const oc_op_rule *fitted)
{
    return fitted && g_str_equal(fitted->rule->place.file, OC_LEARNT_PLACE);
}

char *oc_rule_family(const oc_rule *rule)
{
    char *family = g_path_get_basename(rule->place.file);
    family[strcspn(family, ".")] = '\0';
    return family;
}

/* False where the name stands for no operator. */
static bool add_named_ops(const oc_catalog *catalog, const char *name, GPtrArray *named)
{
    guint before = named->len;
    const GPtrArray *ops = oc_catalog_ops(catalog);
    for (guint i = 0; i < ops->len; i++) {
        const oc_op *op = ops->pdata[i];
        g_autofree char *packet = oc_packet_name(op->name);
        if (g_str_equal(name, op->name) || g_str_equal(name, packet))
            g_ptr_array_add(named, (oc_op *)op);
    }
    return named->len > before;
}

static bool any_has_parameter(const GPtrArray *ops, const char *const *names)
{
    for (guint i = 0; i < ops->len; i++)
        for (const char *const *name = names; *name; name++)
            if (oc_op_find_parameter(ops->pdata[i], *name) >= 0)
                return true;
    return false;
}

static bool check_rule(const oc_catalog *catalog, const oc_rule *rule, GError **error)
{
    g_autoptr(GPtrArray) ops = g_ptr_array_new();
    for (const char **name = rule->operators; *name; name++) {
        if (add_named_ops(catalog, *name, ops))
            continue;
        g_autofree char *suggestion = oc_catalog_suggest(catalog, *name);
        return oc_fail(error, OC_ERROR_INPUT, "%s:%d: no operator %s is registered%s",
                       rule->place.file, rule->place.line, *name, suggestion);
    }
    const oc_op *first = ops->pdata[0];
    for (const oc_clause *clause = rule->clauses; clause < rule->clauses + rule->clause_count;
         clause++)
        if (clause->kind == OC_CLAUSE_IN && clause->place.file == rule->place.file &&
            !any_has_parameter(ops, clause->names))
            return oc_fail(error, OC_ERROR_INPUT, "%s:%d: no parameter '%s' in %s",
                           clause->place.file, clause->place.line, clause->names[0], first->schema);
    g_autoptr(oc_arena) scratch = oc_arena_new();
    g_autoptr(GHashTable) alone = new_index();
    index_rule(alone, rule);
    for (guint i = 0; i < ops->len; i++)
        if (oc_rule_fit(scratch, alone, ops->pdata[i]))
            return true;
    return oc_fail(error, OC_ERROR_INPUT, "%s:%d: the rule leaves out a required parameter of %s",
                   rule->place.file, rule->place.line, first->schema);
}

static bool is_read_from(const oc_rule *rule, const char *path)
{
    g_autofree char *name = g_path_get_basename(rule->place.file);
    g_autofree char *in_folder = g_build_filename(path, name, NULL);
    return g_str_equal(rule->place.file, path) || g_str_equal(rule->place.file, in_folder);
}

bool oc_rulebook_check_file(const oc_rulebook *book, const oc_catalog *catalog, const char *path,
                            GError **error)
{
    for (guint i = 0; i < book->rules->len; i++) {
        const oc_rule *rule = book->rules->pdata[i];
        if (is_read_from(rule, path) && !check_rule(catalog, rule, error))
            return false;
    }
    return true;
}
