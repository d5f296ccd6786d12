#include "oracles/lanes/device_kind.h"

#include <glib.h>
#include <string.h>

const oc_device_kind oc_device_kinds[] = {
    {"cpu", "CPU", .has_driver = true},
    {"cuda", "CUDA", .has_driver = true, .hiding = "CUDA_VISIBLE_DEVICES=",
     /* Asking CUDA itself whether it is available would initialise it before the fork. */
     .for_template = "PYTORCH_NVML_BASED_CUDA_CHECK=1", .for_worker = {"NVIDIA_TF32_OVERRIDE=0"}},
    {"xpu", "XPU", .has_driver = true, .may_fall_back = true,
     .hiding = "ONEAPI_DEVICE_SELECTOR=*:cpu", .assertion = "] Assertion `",
     /* The user's selector counts devices that the worker's mask has taken away. */
     .for_worker = {"ZE_ENABLE_TRACING_LAYER=1", "ONEAPI_DEVICE_SELECTOR=level_zero:*"}},
    {NULL},
};

oc_device_kind oc_device_kind_of(const char *device)
{
    const char *type = oc_device_type(device);
    for (const oc_device_kind *kind = oc_device_kinds; kind->name; kind++)
        if (g_str_equal(kind->name, type))
            return *kind;
    return (oc_device_kind){type, type, .may_fall_back = true};
}

char *oc_device_kind_join_names(const char *separator)
{
    GString *names = g_string_new(NULL);
    for (const oc_device_kind *kind = oc_device_kinds; kind->name; kind++)
        g_string_append_printf(names, "%s%s", names->len ? separator : "", kind->name);
    return g_string_free(names, false);
}

const char *oc_device_type(const char *device)
{
    g_autofree char *type = g_strndup(device, strcspn(device, ":"));
    return g_intern_string(type);
}
