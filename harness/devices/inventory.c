#include "harness/devices/inventory.h"

#include "harness/devices/helper.h"
#include "oracles/lanes/target.h"

#include <string.h>

enum { NAME, UUID, MEMORY, DRIVER, PIN, FIELDS };
enum { LISTING_TIMEOUT_S = 120 };

static oc_device *add_unit(GPtrArray *units, const char *type, int index)
{
    bool is_numbered = index >= 0 && !g_str_equal(type, "cpu");
    g_autofree char *device = is_numbered ? g_strdup_printf("%s:%d", type, index) : g_strdup(type);
    oc_device *unit = g_new(oc_device, 1);
    *unit = (oc_device){{g_intern_string(device)}, g_intern_string(type), index};
    g_ptr_array_add(units, unit);
    return unit;
}

static const char *unless_empty(const char *text)
{
    return text && *text ? g_intern_string(text) : NULL;
}

void oc_inventory_ask_driver(GPtrArray *units, const char *type)
{
    g_autofree char *output = NULL;
    int count = 0;
    bool has_listed = oc_device_helper_run("list", type, NULL, &output);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; has_listed && *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "\t", -1);
        if (g_strv_length(fields) != FIELDS)
            continue; /* a driver may print too */
        oc_device *unit = add_unit(units, type, count++);
        unit->row.name = unless_empty(fields[NAME]);
        unit->row.uuid = unless_empty(fields[UUID]);
        unit->row.memory_bytes = g_ascii_strtoll(fields[MEMORY], NULL, 10);
        unit->row.driver_version = unless_empty(fields[DRIVER]);
        unit->pin = unless_empty(fields[PIN]);
    }
    if (count == 0)
        add_unit(units, type, -1)->row.problem = g_intern_string(g_strdelimit(output, "\n", ' '));
}

/* A process of its own, since the answer initialises the driver. */
static json_t *list_devices(oc_template *template, const char *type, GError **error)
{
    int pid;
    oc_channel *channel = oc_template_fork(template, &pid, error);
    if (!channel)
        return NULL;
    g_autofree char *request = g_strdup_printf("{\"list\":\"%s\"}", type);
    oc_channel_send(channel, request, NULL);
    json_t *answer;
    oc_channel_receive(channel, LISTING_TIMEOUT_S, true, &answer, NULL);
    oc_template_end_worker(template, pid);
    oc_channel_free(channel);
    return answer
               ? answer
               : json_pack("{sb ss}", "is_built", true, "failure", "it died or hung in the driver");
}

/* Older releases show no UUID, and then the position must do. */
static const json_t *find_seen(const json_t *devices, const oc_device *unit)
{
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *seen = json_array_get(devices, i);
        const char *uuid = json_string_value(json_object_get(seen, "uuid"));
        if (uuid && *uuid && unit->row.uuid && strstr(uuid, unit->row.uuid))
            return seen;
    }
    return json_array_get(devices, (size_t)unit->index);
}

static char *find_objection(oc_template *template, const json_t *answer, oc_device *unit)
{
    const char *version = oc_template_fact(template, "torch_version");
    const char *failure = json_string_value(json_object_get(answer, "failure"));
    if (!json_is_true(json_object_get(answer, "is_built")))
        return g_strdup_printf("PyTorch %s was built without %s", version,
                               g_str_equal(unit->type, "cuda") ? "CUDA" : "XPU");
    if (unit->index < 0)
        return NULL;
    if (failure)
        return g_strdup_printf("PyTorch %s cannot start it: %s", version, failure);
    const json_t *seen = find_seen(json_object_get(answer, "devices"), unit);
    unit->row.torch_name = g_intern_string(json_string_value(json_object_get(seen, "name")));
    return seen ? NULL : g_strdup_printf("PyTorch %s does not list it", version);
}

bool oc_inventory_ask_torch(GPtrArray *units, const char *type, oc_template *template,
                            GError **error)
{
    bool is_cpu = g_str_equal(type, "cpu");
    json_auto_t *answer = is_cpu ? json_object() : list_devices(template, type, error);
    for (guint i = 0; answer && i < units->len; i++) {
        oc_device *unit = units->pdata[i];
        if (!g_str_equal(unit->type, type))
            continue;
        if (is_cpu) {
            unit->row.torch_name = g_intern_string(oc_template_fact(template, "cpu_capability"));
            continue;
        }
        g_autofree char *objection = find_objection(template, answer, unit);
        g_autofree char *both = g_strjoin("; ", objection, unit->row.problem, NULL);
        if (objection)
            unit->row.problem = g_intern_string(both);
    }
    return answer != NULL;
}

oc_device *oc_inventory_find(const GPtrArray *units, const char *device, char **why)
{
    const char *type = oc_device_type(device), *colon = strchr(device, ':'), *problem = NULL;
    int index = colon ? (int)g_ascii_strtoll(colon + 1, NULL, 10) : -1, count = 0;
    for (guint i = 0; i < units->len; i++) {
        oc_device *unit = units->pdata[i];
        count += unit->type == type;
        if (unit->type != type || (colon && unit->index >= 0 && unit->index != index))
            continue;
        if (!unit->row.problem)
            return unit;
        problem = problem ? problem : unit->row.problem;
    }
    if (why)
        *why = problem ? g_strdup(problem)
                       : g_strdup_printf("no device: the driver lists only %d", count);
    return NULL;
}
