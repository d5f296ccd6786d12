#include "cases/generate/programs/pool.h"

#include "cases/model/call.h"

/* A kind is an array of oc_case pointers. */
struct oc_program_pool {
    bool is_open;
    GPtrArray *kinds;
    GHashTable *kind_by_calls, *kinds_by_op;
};

oc_program_pool *oc_program_pool_new(bool is_open)
{
    oc_program_pool *pool = g_new(oc_program_pool, 1);
    *pool = (oc_program_pool){
        is_open, g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref)};
    return pool;
}

void oc_program_pool_free(oc_program_pool *pool)
{
    if (!pool)
        return;
    g_hash_table_unref(pool->kinds_by_op);
    g_hash_table_unref(pool->kind_by_calls);
    g_ptr_array_unref(pool->kinds);
    g_free(pool);
}

static GPtrArray *add_kind(oc_program_pool *pool, const char *key, const GPtrArray *calls)
{
    GPtrArray *kind = g_ptr_array_new_with_free_func((GDestroyNotify)oc_case_free);
    g_ptr_array_add(pool->kinds, kind);
    g_hash_table_insert(pool->kind_by_calls, g_strdup(key), kind);
    for (guint i = 0; i < calls->len; i++) {
        const char *op = ((const oc_value *)calls->pdata[i])->text;
        GPtrArray *kinds = g_hash_table_lookup(pool->kinds_by_op, op);
        if (!kinds)
            g_hash_table_insert(pool->kinds_by_op, g_strdup(op), kinds = g_ptr_array_new());
        if (kinds->len == 0 || kinds->pdata[kinds->len - 1] != kind)
            g_ptr_array_add(kinds, kind);
    }
    return kind;
}

void oc_program_pool_add(oc_program_pool *pool, const oc_catalog *catalog, const oc_case *c)
{
    if (oc_case_find_misfit(catalog, c, NULL))
        return;
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    g_autoptr(GString) key = g_string_new(NULL);
    for (guint i = 0; i < calls->len; i++) {
        const oc_op *op = oc_catalog_find(catalog, ((const oc_value *)calls->pdata[i])->text);
        if (oc_op_has_tag(op, "nondeterministic_seeded"))
            return;
        g_string_append_printf(key, "%s ", op->name);
    }
    GPtrArray *kind = g_hash_table_lookup(pool->kind_by_calls, key->str);
    g_ptr_array_add(kind ? kind : add_kind(pool, key->str, calls), oc_case_copy(c));
}

const oc_case *oc_program_pool_draw(const oc_program_pool *pool, const char *op, oc_rng *rng)
{
    const GPtrArray *kinds =
        pool->is_open ? pool->kinds : g_hash_table_lookup(pool->kinds_by_op, op);
    if (!kinds || kinds->len == 0)
        return NULL;
    const GPtrArray *kind = kinds->pdata[oc_rng_below(rng, (int)kinds->len)];
    return kind->pdata[oc_rng_below(rng, (int)kind->len)];
}

bool oc_calls_include(const GPtrArray *calls, const char *op)
{
    for (guint i = 0; i < calls->len; i++)
        if (g_str_equal(((const oc_value *)calls->pdata[i])->text, op))
            return true;
    return false;
}
