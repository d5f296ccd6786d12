#include "oracles/lanes/target.h"

#include <string.h>

static int compare_targets(const void *left, const void *right)
{
    const oc_target *a = left, *b = right;
    return a->lane != b->lane ? oc_lane_compare(a->lane, b->lane) : strcmp(a->device, b->device);
}

void oc_targets_add(GArray *targets, oc_target target)
{
    if (!g_array_binary_search(targets, &target, compare_targets, NULL)) {
        g_array_append_val(targets, target);
        g_array_sort(targets, compare_targets);
    }
}

static bool add_target(GArray *targets, const oc_lane *lane, const char *device, GError **error)
{
    bool is_absent = !g_str_equal(device, "cpu");
    if (!g_regex_match_simple("^(?!cpu:)[a-z]\\w*(:[0-9]{1,2})?$", device,
                              G_REGEX_DOLLAR_ENDONLY | G_REGEX_RAW, 0))
        return oc_fail(error, OC_ERROR_INPUT,
                       "unknown device '%s'; expected cpu, TYPE or TYPE:INDEX", device);
    oc_targets_add(targets, (oc_target){lane, g_intern_string(device), is_absent});
    return true;
}

static bool add_lane(GArray *targets, const char *spelled, const char *devices, bool is_default,
                     GError **error)
{
    const char *at = strchr(spelled, '@');
    g_autofree char *name = g_strndup(spelled, strcspn(spelled, "@"));
    const oc_lane *lane = oc_lane_find(name);
    if (!lane) {
        g_autofree char *known = oc_lane_join_names(",", 0);
        return oc_fail(error, OC_ERROR_INPUT, "unknown lane '%s'; expected one of %s", name, known);
    }
    g_auto(GStrv) chosen = g_strsplit(at ? at + 1 : devices, ",", -1);
    if (!*chosen)
        return oc_fail(error, OC_ERROR_INPUT, "no device is given for lane '%s'", name);
    for (char **device = chosen; *device; device++) {
        /* The other lanes ask more of a device than a new one has. */
        bool is_wanted = oc_device_kind_of(g_strstrip(*device)).has_driver || !is_default ||
                         lane == OC_LANE_EAGER;
        if (is_wanted && !add_target(targets, lane, *device, error))
            return false;
    }
    return true;
}

GArray *oc_targets_parse(const char *lanes, const char *devices, GError **error)
{
    g_autoptr(GArray) targets = g_array_new(false, false, sizeof(oc_target));
    g_autofree char *listed = lanes ? g_strdup(lanes) : oc_lane_join_names(",", OC_LANE_DEFAULT);
    g_auto(GStrv) names = g_strsplit(listed, ",", -1);
    if (!*names) {
        oc_fail(error, OC_ERROR_INPUT, "--lanes names no lane");
        return NULL;
    }
    for (char **name = names; *name; name++)
        if (!add_lane(targets, g_strstrip(*name), devices ? devices : "cpu", !lanes, error))
            return NULL;
    return g_steal_pointer(&targets);
}

char *oc_targets_print(const GArray *targets)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < targets->len; i++) {
        const oc_target *target = &g_array_index(targets, oc_target, i);
        g_string_append_printf(text, "%s%s@%s", i ? "," : "", target->lane->name, target->device);
    }
    return g_string_free(text, false);
}

GPtrArray *oc_targets_list_types(const GArray *targets)
{
    GPtrArray *types = g_ptr_array_new();
    g_ptr_array_add(types, (char *)oc_device_type("cpu"));
    for (guint i = 0; targets && i < targets->len; i++) {
        const char *type = oc_device_type(g_array_index(targets, oc_target, i).device);
        if (!g_ptr_array_find(types, type, NULL))
            g_ptr_array_add(types, (char *)type);
    }
    return types;
}
