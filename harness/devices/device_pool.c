#include "harness/devices/device_pool.h"

#include "harness/cli.h"
#include "harness/devices/helper.h"

/* A job has up to four processes on a GPU: for lanes, compiling, triage and a confirmation. Each
 * holds a context and the kernels of its libraries. */
static const gint64 BYTES_A_JOB = 4 * ((gint64)768 << 20);

static GMutex lock; /* over retirements and losses */

oc_device_pool *oc_device_pool_new(const GArray *targets)
{
    oc_device_pool *pool = g_new(oc_device_pool, 1);
    *pool = (oc_device_pool){g_ptr_array_new_with_free_func(g_free), g_ptr_array_new(),
                             g_hash_table_new(NULL, NULL),
                             g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_autoptr(GPtrArray) types = oc_targets_list_types(targets);
    for (guint i = 0; i < types->len; i++)
        oc_device_pool_add(pool, types->pdata[i]);
    return pool;
}

void oc_device_pool_add(oc_device_pool *pool, const char *type)
{
    if ((!oc_device_kind_of(type).has_driver || oc_inventory_ask_driver(pool->devices, type)) &&
        !g_str_equal(type, "cpu"))
        g_ptr_array_add(pool->gpu_types, (char *)type);
}

void oc_device_pool_free(oc_device_pool *pool)
{
    if (!pool)
        return;
    g_ptr_array_unref(pool->devices);
    g_ptr_array_unref(pool->gpu_types);
    g_hash_table_unref(pool->gpus);
    g_hash_table_unref(pool->losses);
    g_free(pool);
}

bool oc_device_pool_assign(oc_device_pool *pool, GArray *targets, const char *demanded,
                           GError **error)
{
    g_auto(GStrv) names = g_strsplit_set(demanded ? demanded : "", ", \t\n", -1);
    for (guint i = 0; i < targets->len; i++) {
        oc_target *target = &g_array_index(targets, oc_target, i);
        if (g_str_equal(target->device, "cpu") || target->needs_other_answer)
            continue;
        g_autofree char *why = NULL;
        oc_device *gpu = oc_inventory_find(pool->devices, target->device, &why);
        target->is_absent = !gpu;
        if (gpu)
            g_hash_table_insert(pool->gpus, (char *)target->device, gpu);
        else if (target->lane->output != OC_YIELDS_METADATA ||
                 g_strv_contains((const char *const *)names, target->device))
            return oc_fail(error, OC_ERROR_ENVIRONMENT,
                           "%s is unusable: %s\nOnly --lanes fake@%s runs without a real device.",
                           target->device, why, target->device);
    }
    return true;
}

const oc_device *oc_device_pool_gpu(const oc_device_pool *pool, const char *device)
{
    return g_hash_table_lookup(pool->gpus, device);
}

int oc_device_pool_fit_jobs(const oc_device_pool *pool, int wanted)
{
    g_autoptr(GList) gpus = g_hash_table_get_values(pool->gpus);
    for (const GList *each = gpus; each; each = each->next) {
        const oc_device *gpu = each->data;
        g_autofree char *index = g_strdup_printf("%d", gpu->index), *answer = NULL;
        if (!oc_device_kind_of(gpu->type).has_driver)
            continue;
        gint64 bytes = oc_device_helper_run("free", gpu->type, index, &answer)
                           ? g_ascii_strtoll(answer, NULL, 10)
                           : 0;
        int fitting = (int)CLAMP(bytes / BYTES_A_JOB, 1, wanted);
        g_autofree char *size = g_format_size_full((guint64)bytes, G_FORMAT_SIZE_IEC_UNITS);
        if (fitting < wanted)
            oc_cli_message("running with -j %d, since %s has %s free", fitting, gpu->row.device,
                           size);
        wanted = fitting;
    }
    return wanted;
}

const char *oc_device_retirement(const oc_device *gpu)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    return gpu ? gpu->retirement : NULL;
}

void oc_device_retire(const oc_device *gpu, const char *reason)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (gpu->retirement)
        return;
    g_autofree char *text = g_strconcat("retired: ", reason, NULL);
    ((oc_device *)gpu)->retirement = g_intern_string(text);
    oc_cli_message("%s is retired, and its cases are skipped from here on", gpu->row.device);
}

bool oc_device_pool_is_whole(const oc_device_pool *pool, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < pool->devices->len; i++) {
        const oc_device *device = pool->devices->pdata[i];
        if (oc_device_retirement(device))
            g_string_append_printf(text, "%s%s was %s", text->len ? "\n" : "", device->row.device,
                                   oc_device_retirement(device));
    }
    return text->len == 0 || oc_fail(error, OC_ERROR_ENVIRONMENT, "%s", text->str);
}

void oc_device_pool_note_loss(oc_device_pool *pool, const char *feature, const char *device,
                              const char *reason)
{
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&lock);
    if (reason && g_hash_table_add(pool->losses, g_strconcat(feature, device, NULL)))
        oc_cli_message("%s is off on %s: %s", feature, device, reason);
}

bool oc_device_pool_save(const oc_device_pool *pool, oc_store *store, int64_t run, GError **error)
{
    for (guint i = 0; i < pool->devices->len; i++) {
        const oc_device *device = pool->devices->pdata[i];
        oc_device_row row = device->row;
        row.problem = row.problem ? row.problem : oc_device_retirement(device);
        if (!oc_store_put_device(store, run, &row, error))
            return false;
    }
    return true;
}
