#include "harness/devices/inventory.h"

#include "harness/devices/helper.h"

#include <string.h>

enum { NAME, UUID, MEMORY, DRIVER, PIN, FIELDS };

static oc_device *add_device(GPtrArray *devices, const char *type, int index)
{
    bool is_numbered = index >= 0 && !g_str_equal(type, "cpu");
    g_autofree char *name = is_numbered ? g_strdup_printf("%s:%d", type, index) : g_strdup(type);
    oc_device *device = g_new(oc_device, 1);
    *device = (oc_device){{g_intern_string(name)}, g_intern_string(type), index};
    g_ptr_array_add(devices, device);
    return device;
}

static const char *unless_empty(const char *text)
{
    return text && *text ? g_intern_string(text) : NULL;
}

bool oc_inventory_ask_driver(GPtrArray *devices, const char *type)
{
    g_autofree char *output = NULL;
    int count = 0;
    bool has_listed = oc_device_helper_run("list", type, NULL, &output);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; has_listed && *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        if (g_strv_length(fields) != FIELDS)
            continue; /* a driver may print too */
        oc_device *device = add_device(devices, type, count++);
        device->row.name = unless_empty(fields[NAME]);
        device->row.uuid = unless_empty(fields[UUID]);
        device->row.memory_bytes = g_ascii_strtoll(fields[MEMORY], NULL, 10);
        device->row.driver_version = unless_empty(fields[DRIVER]);
        device->pin = unless_empty(fields[PIN]);
    }
    if (count == 0)
        add_device(devices, type, -1)->row.problem =
            g_intern_string(g_strdelimit(output, "\n", ' '));
    return count > 0;
}

/* Older releases show no UUID, and then the position must do. */
static const json_t *find_seen(const json_t *devices, const oc_device *device)
{
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *seen = json_array_get(devices, i);
        const char *uuid = json_string_value(json_object_get(seen, "uuid"));
        if (uuid && *uuid && device->row.uuid && strstr(uuid, device->row.uuid))
            return seen;
    }
    return json_array_get(devices, (size_t)device->index);
}

static char *find_problem(const json_t *answer, const char *version, oc_device *device)
{
    const char *failure = json_string_value(json_object_get(answer, "failure"));
    oc_device_kind kind = oc_device_kind_of(device->type);
    if (json_is_false(json_object_get(answer, "is_built")))
        return g_strdup_printf("PyTorch %s was built without %s", version, kind.title);
    if (device->row.problem)
        return NULL;
    if (failure)
        return g_strdup_printf("PyTorch %s cannot start it: %s", version, failure);
    const json_t *seen = find_seen(json_object_get(answer, "devices"), device);
    device->row.torch_name = g_intern_string(json_string_value(json_object_get(seen, "name")));
    return seen ? NULL : g_strdup_printf("PyTorch %s does not list it", version);
}

void oc_inventory_add_torch_view(GPtrArray *devices, const char *type, const json_t *answer,
                                 const char *version)
{
    int count = (int)json_array_size(json_object_get(answer, "devices"));
    for (int i = 0; !oc_device_kind_of(type).has_driver && i < MAX(count, 1); i++)
        add_device(devices, type, count ? i : -1);
    for (guint i = 0; i < devices->len; i++) {
        oc_device *device = devices->pdata[i];
        g_autofree char *problem =
            device->type == type ? find_problem(answer, version, device) : NULL;
        g_autofree char *both = g_strjoin("; ", problem, device->row.problem, NULL);
        if (problem)
            device->row.problem = g_intern_string(both);
    }
}

oc_device *oc_inventory_find(const GPtrArray *devices, const char *name, char **why)
{
    const char *type = oc_device_type(name), *colon = strchr(name, ':'), *problem = NULL;
    int index = colon ? (int)g_ascii_strtoll(colon + 1, NULL, 10) : -1, count = 0;
    for (guint i = 0; i < devices->len; i++) {
        oc_device *device = devices->pdata[i];
        count += device->type == type;
        if (device->type != type || (colon && device->index >= 0 && device->index != index))
            continue;
        if (!device->row.problem)
            return device;
        problem = problem ? problem : device->row.problem;
    }
    *why =
        problem ? g_strdup(problem) : g_strdup_printf("no device: the driver lists only %d", count);
    return NULL;
}
