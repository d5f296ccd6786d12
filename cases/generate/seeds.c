#include "cases/generate/seeds.h"

#include "cases/model/aliasing.h"
#include "cases/model/call.h"

enum { MOST_LISTED = 128 };

struct oc_seeds {
    oc_arena *arena;
    GHashTable *by_op, *program_ops;
    GPtrArray *programs;
};

oc_seeds *oc_seeds_new(void)
{
    oc_seeds *seeds = g_new(oc_seeds, 1);
    *seeds = (oc_seeds){
        oc_arena_new(),
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref),
        g_hash_table_new(NULL, NULL), g_ptr_array_new_with_free_func((GDestroyNotify)oc_case_free)};
    return seeds;
}

void oc_seeds_free(oc_seeds *seeds)
{
    if (!seeds)
        return;
    g_hash_table_unref(seeds->by_op);
    g_hash_table_unref(seeds->program_ops);
    g_ptr_array_unref(seeds->programs);
    oc_arena_free(seeds->arena);
    g_free(seeds);
}

/* Puts tensors in place of their names, each with a storage of its own. False where an item is the
 * result of a call. */
static bool spell_out(oc_arena *arena, const oc_case *c, oc_value *owner)
{
    for (int i = 0; i < owner->count; i++) {
        oc_value *item = owner->items[i];
        const oc_value *meant = oc_case_resolve(c, item);
        if (meant->kind == OC_VALUE_CALL || meant->kind == OC_VALUE_ITEM ||
            !spell_out(arena, c, item))
            return false;
        if (meant != item) {
            owner->items[i] = oc_value_copy(arena, meant);
            owner->items[i]->keyword = item->keyword;
        }
        if (owner->items[i]->tensor && owner->items[i]->tensor->base)
            oc_view_untie(arena, c, owner->items[i]->tensor, MOST_LISTED);
    }
    return true;
}

static bool check_call(const oc_catalog *catalog, const oc_value *call, GError **error)
{
    const oc_op *op = oc_catalog_find(catalog, call->text);
    if (!op)
        return oc_fail(error, OC_ERROR_INPUT, "this build has no operator %s", call->text);
    g_autofree oc_value **bound = g_new(oc_value *, op->parameter_count);
    return oc_call_bind(op, call, bound, error);
}

bool oc_seeds_add(oc_seeds *seeds, const oc_catalog *catalog, const oc_case *c, GError **error)
{
    g_autoptr(GPtrArray) calls = oc_case_collect(c, OC_VALUE_CALL);
    for (guint i = 0; i < calls->len; i++) {
        oc_value *call = oc_value_copy(seeds->arena, calls->pdata[i]);
        if (!spell_out(seeds->arena, c, call))
            continue;
        if (!check_call(catalog, call, error))
            return false;
        if (!oc_seeds_of(seeds, call->text))
            g_hash_table_insert(seeds->by_op, (char *)call->text, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(seeds->by_op, call->text), call);
    }
    if (calls->len < 2)
        return true;
    for (guint i = 0; i < calls->len; i++)
        if (!check_call(catalog, calls->pdata[i], error))
            return false;
    for (guint i = 0; i < calls->len; i++)
        g_hash_table_add(seeds->program_ops,
                         (char *)g_intern_string(((const oc_value *)calls->pdata[i])->text));
    g_ptr_array_add(seeds->programs, oc_case_copy(c));
    return true;
}

const GPtrArray *oc_seeds_programs(const oc_seeds *seeds)
{
    return seeds->programs;
}

const GPtrArray *oc_seeds_of(const oc_seeds *seeds, const char *op)
{
    return seeds ? g_hash_table_lookup(seeds->by_op, op) : NULL;
}

bool oc_seeds_call(const oc_seeds *seeds, const char *op)
{
    return oc_seeds_of(seeds, op) || g_hash_table_contains(seeds->program_ops, g_intern_string(op));
}
