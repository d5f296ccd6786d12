#include "harness/workers/torch_devices.h"

#include "harness/devices/helper.h"

enum { ANSWER_TIMEOUT_S = 120 };

/* Lists the type's devices, and runs a kernel on the one at `checked` unless that is negative. */
static json_t *ask(oc_template *template, const char *type, int checked, GError **error)
{
    if (g_str_equal(type, "cpu"))
        return json_pack("{s[{ss?}]}", "devices", "name",
                         oc_template_fact(template, "cpu_capability"));
    if (!(template = oc_template_for(template, type, error)))
        return NULL;
    json_t *question = json_pack("{s{ss si}}", "list", "type", type, "checked", checked);
    GError *no_fork = NULL;
    /* A check is not stopped, since Ctrl-C must not look like a failed device. */
    json_t *answer = oc_template_ask(template, question, ANSWER_TIMEOUT_S, checked < 0, &no_fork);
    if (no_fork) {
        g_propagate_error(error, no_fork);
        return NULL;
    }
    return answer ? answer : json_pack("{ss}", "failure", "it died or hung in the driver");
}

bool oc_devices_ask_torch_about(oc_template *template, const char *type, GError **error)
{
    const oc_settings *settings = oc_template_settings(template);
    bool has_driver = oc_device_kind_of(type).has_driver;
    if (has_driver && settings->recording && !g_str_equal(type, "cpu"))
        return true;
    json_auto_t *answer = ask(template, type, -1, error);
    if (!answer)
        return false;
    const char *known = json_string_value(json_object_get(answer, "known"));
    if (known && !has_driver)
        return oc_fail(error, OC_ERROR_INPUT,
                       "unknown device '%s'; expected one of %s, or a type that --load adds", type,
                       known);
    oc_inventory_add_torch_view(settings->device_pool->devices, type, answer,
                                oc_template_fact(template, "torch_version"));
    return true;
}

bool oc_devices_ask_torch(oc_template *template, const GArray *targets, GError **error)
{
    g_autoptr(GPtrArray) types = oc_targets_list_types(targets);
    for (guint i = 0; i < types->len; i++)
        if (!oc_devices_ask_torch_about(template, types->pdata[i], error))
            return false;
    return true;
}

char *oc_device_try(oc_template *template, const oc_device *device)
{
    if (oc_device_kind_of(device->type).has_driver) {
        g_autofree char *index = g_strdup_printf("%d", device->index), *output = NULL;
        return oc_device_helper_run("check", device->type, index, &output) ? NULL
                                                                           : g_strdup(output);
    }
    json_auto_t *answer = ask(template, device->type, device->index, NULL);
    return g_strdup(json_string_value(json_object_get(answer, "failure")));
}

void oc_device_check_after(oc_template *template, const oc_device *gpu, const char *case_text)
{
    g_autofree char *failure = oc_device_retirement(gpu) ? NULL : oc_device_try(template, gpu);
    if (!failure)
        return;
    g_autofree char *why = g_strdup_printf("it failed its check (%s) after %s", failure, case_text);
    oc_device_retire(gpu, why);
}
