#include "oracles/lane.h"

#include "oracles/finding.h"

#include <string.h>

const char *const oc_lane_names[OC_LANE_COUNT] = {"eager",  "fake", "symbolic", "unbacked",
                                                  "decomp", "aot",  "inductor"};

bool oc_lane_uses_dispatchers(oc_lane lane)
{
    return lane >= OC_LANE_FAKE && lane <= OC_LANE_UNBACKED;
}

bool oc_lane_compiles(oc_lane lane)
{
    return lane >= OC_LANE_AOT;
}

const char *oc_device_type(const char *device)
{
    g_autofree char *type = g_strndup(device, strcspn(device, ":"));
    return g_intern_string(type);
}

static int compare_targets(const void *left, const void *right)
{
    const oc_target *a = left, *b = right;
    return a->lane != b->lane ? (int)a->lane - (int)b->lane : strcmp(a->device, b->device);
}

void oc_targets_add(GArray *targets, oc_target target)
{
    if (!g_array_binary_search(targets, &target, compare_targets, NULL)) {
        g_array_append_val(targets, target);
        g_array_sort(targets, compare_targets);
    }
}

static bool add_target(GArray *targets, oc_lane lane, const char *device, GError **error)
{
    bool is_absent = !g_str_equal(device, "cpu");
    if (is_absent &&
        !g_regex_match_simple("^(cuda|xpu)(:[0-9]{1,2})?$", device, G_REGEX_DOLLAR_ENDONLY, 0))
        return oc_fail(error, OC_ERROR_INPUT, "unknown device '%s'; expected cpu, cuda or xpu",
                       device);
    oc_targets_add(targets, (oc_target){lane, g_intern_string(device), is_absent});
    return true;
}

static char *every_lane(void)
{
    GString *names = g_string_new(oc_lane_names[0]);
    for (int lane = 1; lane < OC_LANE_COUNT; lane++)
        g_string_append_printf(names, ",%s", oc_lane_names[lane]);
    return g_string_free(names, false);
}

static bool add_lane(GArray *targets, const char *spelled, const char *devices, GError **error)
{
    const char *at = strchr(spelled, '@');
    g_autofree char *name = g_strndup(spelled, strcspn(spelled, "@"));
    int lane = oc_name_index(oc_lane_names, OC_LANE_COUNT, name);
    if (lane < 0) {
        g_autofree char *known = every_lane();
        return oc_fail(error, OC_ERROR_INPUT, "unknown lane '%s'; expected one of %s", name, known);
    }
    g_auto(GStrv) chosen = g_strsplit(at ? at + 1 : devices, ",", -1);
    if (!*chosen)
        return oc_fail(error, OC_ERROR_INPUT, "no device is given for lane '%s'", name);
    for (char **device = chosen; *device; device++)
        if (!add_target(targets, (oc_lane)lane, g_strstrip(*device), error))
            return false;
    return true;
}

GArray *oc_targets_parse(const char *lanes, const char *devices, GError **error)
{
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(oc_target));
    g_autofree char *listed = lanes ? g_strdup(lanes) : every_lane();
    g_auto(GStrv) names = g_strsplit(listed, ",", -1);
    if (!*names) {
        oc_fail(error, OC_ERROR_INPUT, "--lanes names no lane");
        return NULL;
    }
    for (char **name = names; *name; name++)
        if (!add_lane(targets, g_strstrip(*name), devices ? devices : "cpu", error))
            return NULL;
    return g_steal_pointer(&targets);
}

char *oc_targets_print(const GArray *targets)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < targets->len; i++) {
        const oc_target *target = &g_array_index(targets, oc_target, i);
        g_string_append_printf(text, "%s%s@%s", i ? "," : "", oc_lane_names[target->lane],
                               target->device);
    }
    return g_string_free(text, false);
}
