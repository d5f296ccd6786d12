#include "harness/devices/fleet.h"

#include "harness/cli.h"
#include "harness/devices/helper.h"
#include "oracles/lanes/target.h"

struct oc_fleet {
    GPtrArray *types, *units;
    GHashTable *gpus;        /* an interned device of a target to its oc_unit */
    GMutex lock;             /* over what follows */
    GHashTable *retirements; /* oc_unit to an interned reason */
    GHashTable *losses;
};

static void add_type(oc_fleet *fleet, const char *type)
{
    if (g_ptr_array_find(fleet->types, type, NULL))
        return;
    g_ptr_array_add(fleet->types, (char *)type);
    oc_inventory_ask_driver(fleet->units, type);
}

oc_fleet *oc_fleet_new(const GArray *targets)
{
    oc_fleet *fleet = g_new0(oc_fleet, 1);
    fleet->types = g_ptr_array_new();
    fleet->units = g_ptr_array_new_with_free_func(g_free);
    fleet->gpus = g_hash_table_new(NULL, NULL);
    g_mutex_init(&fleet->lock);
    fleet->retirements = g_hash_table_new(NULL, NULL);
    fleet->losses = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    add_type(fleet, oc_device_type("cpu"));
    for (guint i = 0; targets && i < targets->len; i++)
        add_type(fleet, oc_device_type(g_array_index(targets, oc_target, i).device));
    return fleet;
}

void oc_fleet_free(oc_fleet *fleet)
{
    if (!fleet)
        return;
    g_ptr_array_unref(fleet->types);
    g_ptr_array_unref(fleet->units);
    g_hash_table_unref(fleet->gpus);
    g_mutex_clear(&fleet->lock);
    g_hash_table_unref(fleet->retirements);
    g_hash_table_unref(fleet->losses);
    g_free(fleet);
}

bool oc_fleet_has_driver(const oc_fleet *fleet, const char *type)
{
    return oc_inventory_find(fleet->units, type, NULL) != NULL;
}

static bool is_listed(const char *list, const char *device)
{
    g_auto(GStrv) names = g_strsplit(list ? list : "", ",", -1);
    for (char **name = names; *name; name++)
        if (g_str_equal(g_strstrip(*name), device))
            return true;
    return false;
}

static bool assign(oc_fleet *fleet, oc_target *target, const char *demanded, GError **error)
{
    if (g_str_equal(target->device, "cpu"))
        return true;
    g_autofree char *why = NULL;
    oc_unit *gpu = oc_inventory_find(fleet->units, target->device, &why);
    target->is_absent = !gpu;
    if (gpu)
        g_hash_table_insert(fleet->gpus, (char *)target->device, gpu);
    else if (target->lane->output != OC_YIELDS_METADATA || is_listed(demanded, target->device))
        return oc_fail(error, OC_ERROR_ENVIRONMENT,
                       "%s is unusable: %s\nOnly --lanes fake@%s runs without a real device.",
                       target->device, why, target->device);
    return true;
}

bool oc_fleet_assign(oc_fleet *fleet, oc_template *template, GArray *targets, const char *demanded,
                     GError **error)
{
    for (guint i = 0; i < fleet->types->len; i++)
        if (!oc_inventory_ask_torch(fleet->units, fleet->types->pdata[i], template, error))
            return false;
    for (guint i = 0; targets && i < targets->len; i++)
        if (!assign(fleet, &g_array_index(targets, oc_target, i), demanded, error))
            return false;
    return true;
}

const oc_unit *oc_fleet_gpu(const oc_fleet *fleet, const char *device)
{
    return g_hash_table_lookup(fleet->gpus, device);
}

const char *oc_fleet_retirement(oc_fleet *fleet, const oc_unit *gpu)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&fleet->lock);
    return g_hash_table_lookup(fleet->retirements, gpu);
}

void oc_fleet_retire(oc_fleet *fleet, const oc_unit *gpu, const char *reason)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&fleet->lock);
    if (g_hash_table_contains(fleet->retirements, gpu))
        return;
    g_autofree char *text = g_strconcat("retired: ", reason, NULL);
    g_hash_table_insert(fleet->retirements, (oc_unit *)gpu, (char *)g_intern_string(text));
    oc_cli_message("%s is retired, and its cases are skipped from here on", gpu->row.device);
}

bool oc_fleet_check(oc_fleet *fleet, const oc_unit *gpu, const char *occasion)
{
    g_autofree char *index = g_strdup_printf("%d", gpu->index), *output = NULL;
    if (!oc_fleet_retirement(fleet, gpu) &&
        !oc_device_helper_run("check", gpu->type, index, &output)) {
        g_autofree char *reason = g_strdup_printf("it failed its check (%s) %s", output, occasion);
        oc_fleet_retire(fleet, gpu, reason);
    }
    return !oc_fleet_retirement(fleet, gpu);
}

bool oc_fleet_is_whole(oc_fleet *fleet, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < fleet->units->len; i++) {
        const oc_unit *unit = fleet->units->pdata[i];
        const char *reason = oc_fleet_retirement(fleet, unit);
        if (reason)
            g_string_append_printf(text, "%s%s was %s", text->len ? "\n" : "", unit->row.device,
                                   reason);
    }
    return text->len == 0 || oc_fail(error, OC_ERROR_ENVIRONMENT, "%s", text->str);
}

void oc_fleet_note_loss(oc_fleet *fleet, const char *feature, const char *device,
                        const char *reason)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&fleet->lock);
    if (g_hash_table_add(fleet->losses, g_strconcat(feature, device, NULL)))
        oc_cli_message("%s is off on %s: %s", feature, device, reason);
}

bool oc_fleet_save(oc_fleet *fleet, oc_store *store, int64_t run, GError **error)
{
    for (guint i = 0; i < fleet->units->len; i++) {
        const oc_unit *unit = fleet->units->pdata[i];
        oc_device_row row = unit->row;
        row.problem = row.problem ? row.problem : oc_fleet_retirement(fleet, unit);
        if (!oc_store_put_device(store, run, &row, error))
            return false;
    }
    return true;
}
