#include "harness/run/default_devices.h"

#include "harness/cli.h"
#include "harness/workers/torch_devices.h"
#include "reports/baseline/coverage.h"

typedef enum { UNUSED, PREDICTED, REAL } use;

static use use_of(const char *lane, const char *device, const char *type)
{
    const oc_lane *found = oc_lane_find(lane);
    if (!found || g_strcmp0(device, type) != 0)
        return UNUSED;
    return found->output == OC_YIELDS_METADATA ? PREDICTED : REAL;
}

static use use_in_baseline(const GPtrArray *baseline, const char *type)
{
    use most = UNUSED;
    g_autoptr(GArray) counts = g_array_new(false, false, sizeof(oc_lane_counts));
    for (guint i = 0; i < baseline->len; i++) {
        const oc_baseline_row *row = baseline->pdata[i];
        oc_coverage_parse(oc_baseline_cell(row, "compared"), counts, NULL);
        if (*oc_baseline_cell(row, "id"))
            most = MAX(most, use_of(row->finding->lane, row->finding->device, type));
    }
    for (guint i = 0; i < counts->len; i++) {
        const oc_lane_counts *own = &g_array_index(counts, oc_lane_counts, i);
        most = MAX(most, use_of(own->lane, own->device, type));
    }
    return most;
}

static void add_every_lane(GArray *targets, const char *type)
{
    g_autoptr(GArray) added = oc_targets_parse(NULL, type, NULL);
    for (guint i = 0; i < added->len; i++)
        oc_targets_add(targets, g_array_index(added, oc_target, i));
}

static bool ask(oc_template *template, const char *type, GError **error)
{
    oc_device_pool_add(oc_template_settings(template)->device_pool, type);
    return oc_devices_ask_torch_about(template, type, error);
}

static bool use_if_there(oc_template *template, GArray *targets, const char *type, bool *is_used,
                         GError **error)
{
    oc_device_pool *pool = oc_template_settings(template)->device_pool;
    if (!ask(template, type, error))
        return false;
    g_autofree char *why = NULL;
    const oc_device *gpu = oc_inventory_find(pool->devices, type, &why);
    if (gpu) {
        oc_cli_message("testing %s (%s) too; --devices cpu leaves it out", gpu->row.device,
                       gpu->row.name);
        add_every_lane(targets, type);
    } else if (g_ptr_array_find(pool->gpu_types, type, NULL)) {
        oc_cli_message("%s is left out: %s", type, why);
    }
    *is_used |= gpu != NULL;
    return true;
}

bool oc_default_devices_add(oc_template *template, GArray *targets, const GPtrArray *baseline,
                            GError **error)
{
    bool has_gpu = false;
    for (const oc_device_kind *kind = oc_device_kinds; kind->name && !baseline; kind++)
        if (oc_template_is_built_for(template, kind->name) &&
            !use_if_there(template, targets, oc_device_type(kind->name), &has_gpu, error))
            return false;
    for (const oc_device_kind *kind = oc_device_kinds; kind->name && !has_gpu; kind++) {
        const char *type = oc_device_type(kind->name);
        use wanted = baseline ? use_in_baseline(baseline, type) : PREDICTED;
        if (!kind->hiding || wanted == UNUSED)
            continue;
        if (wanted == PREDICTED) {
            oc_targets_add(targets, (oc_target){oc_lane_for_tracing(0), type, .is_absent = true,
                                                .needs_other_answer = true});
        } else {
            oc_cli_message("testing %s too, as the baseline does", type);
            add_every_lane(targets, type);
            if (!ask(template, type, error))
                return false;
        }
    }
    return true;
}
