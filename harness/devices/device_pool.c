#include "harness/devices/device_pool.h"

#include "harness/cli.h"
#include "harness/devices/helper.h"
#include "oracles/lanes/target.h"

struct oc_device_pool {
    GPtrArray *types, *units;
    GHashTable *gpus;        /* an interned device of a target to its oc_device */
    GMutex lock;             /* over what follows */
    GHashTable *retirements; /* oc_device to an interned reason */
    GHashTable *losses;
};

static void add_type(oc_device_pool *device_pool, const char *type)
{
    if (g_ptr_array_find(device_pool->types, type, NULL))
        return;
    g_ptr_array_add(device_pool->types, (char *)type);
    oc_inventory_ask_driver(device_pool->units, type);
}

oc_device_pool *oc_device_pool_new(const GArray *targets)
{
    oc_device_pool *device_pool = g_new0(oc_device_pool, 1);
    device_pool->types = g_ptr_array_new();
    device_pool->units = g_ptr_array_new_with_free_func(g_free);
    device_pool->gpus = g_hash_table_new(NULL, NULL);
    g_mutex_init(&device_pool->lock);
    device_pool->retirements = g_hash_table_new(NULL, NULL);
    device_pool->losses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_type(device_pool, oc_device_type("cpu"));
    for (guint i = 0; targets && i < targets->len; i++)
        add_type(device_pool, oc_device_type(g_array_index(targets, oc_target, i).device));
    return device_pool;
}

void oc_device_pool_free(oc_device_pool *device_pool)
{
    if (!device_pool)
        return;
    g_ptr_array_unref(device_pool->types);
    g_ptr_array_unref(device_pool->units);
    g_hash_table_unref(device_pool->gpus);
    g_mutex_clear(&device_pool->lock);
    g_hash_table_unref(device_pool->retirements);
    g_hash_table_unref(device_pool->losses);
    g_free(device_pool);
}

bool oc_device_pool_has_driver(const oc_device_pool *device_pool, const char *type)
{
    return oc_inventory_find(device_pool->units, type, NULL) != NULL;
}

static bool is_listed(const char *list, const char *device)
{
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    for (char **name = names; *name; name++)
        if (g_str_equal(g_strstrip(*name), device))
            return true;
    return false;
}

static bool assign(oc_device_pool *device_pool, oc_target *target, const char *demanded,
                   GError **error)
{
    if (g_str_equal(target->device, "cpu"))
        return true;
    g_autofree char *why = NULL;
    oc_device *gpu = oc_inventory_find(device_pool->units, target->device, &why);
    target->is_absent = !gpu;
    if (gpu)
        g_hash_table_insert(device_pool->gpus, (char *)target->device, gpu);
    else if (target->lane->output != OC_YIELDS_METADATA || is_listed(demanded, target->device))
        return oc_fail(error, OC_ERROR_ENVIRONMENT,
                       "%s is unusable: %s\nOnly --lanes fake@%s runs without a real device.",
                       target->device, why, target->device);
    return true;
}

bool oc_device_pool_assign(oc_device_pool *device_pool, oc_template *template, GArray *targets,
                           const char *demanded, GError **error)
{
    for (guint i = 0; i < device_pool->types->len; i++)
        if (!oc_inventory_ask_torch(device_pool->units, device_pool->types->pdata[i], template,
                                    error))
            return false;
    for (guint i = 0; targets && i < targets->len; i++)
        if (!assign(device_pool, &g_array_index(targets, oc_target, i), demanded, error))
            return false;
    return true;
}

const oc_device *oc_device_pool_gpu(const oc_device_pool *device_pool, const char *device)
{
    return g_hash_table_lookup(device_pool->gpus, device);
}

const char *oc_device_pool_retirement(oc_device_pool *device_pool, const oc_device *gpu)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&device_pool->lock);
    return g_hash_table_lookup(device_pool->retirements, gpu);
}

void oc_device_pool_retire(oc_device_pool *device_pool, const oc_device *gpu, const char *reason)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&device_pool->lock);
    if (g_hash_table_contains(device_pool->retirements, gpu))
        return;
    g_autofree char *text = g_strconcat("retired: ", reason, NULL);
    g_hash_table_insert(device_pool->retirements, (oc_device *)gpu, (char *)g_intern_string(text));
    oc_cli_message("%s is retired, and its cases are skipped from here on", gpu->row.device);
}

bool oc_device_pool_check(oc_device_pool *device_pool, const oc_device *gpu, const char *occasion)
{
    g_autofree char *index = g_strdup_printf("%d", gpu->index), *output = NULL;
    if (!oc_device_pool_retirement(device_pool, gpu) &&
        !oc_device_helper_run("check", gpu->type, index, &output)) {
        g_autofree char *reason = g_strdup_printf("it failed its check (%s) %s", output, occasion);
        oc_device_pool_retire(device_pool, gpu, reason);
    }
    return !oc_device_pool_retirement(device_pool, gpu);
}

bool oc_device_pool_is_whole(oc_device_pool *device_pool, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < device_pool->units->len; i++) {
        const oc_device *unit = device_pool->units->pdata[i];
        const char *reason = oc_device_pool_retirement(device_pool, unit);
        if (reason)
            g_string_append_printf(text, "%s%s was %s", text->len ? "\n" : "", unit->row.device,
                                   reason);
    }
    return text->len == 0 || oc_fail(error, OC_ERROR_ENVIRONMENT, "%s", text->str);
}

void oc_device_pool_note_loss(oc_device_pool *device_pool, const char *feature, const char *device,
                              const char *reason)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&device_pool->lock);
    if (g_hash_table_add(device_pool->losses, g_strconcat(feature, device, NULL)))
        oc_cli_message("%s is off on %s: %s", feature, device, reason);
}

bool oc_device_pool_save(oc_device_pool *device_pool, oc_store *store, int64_t run, GError **error)
{
    for (guint i = 0; i < device_pool->units->len; i++) {
        const oc_device *unit = device_pool->units->pdata[i];
        oc_device_row row = unit->row;
        row.problem = row.problem ? row.problem : oc_device_pool_retirement(device_pool, unit);
        if (!oc_store_put_device(store, run, &row, error))
            return false;
    }
    return true;
}
