/* opconform devices: what the drivers and PyTorch make of this machine. */
#include "harness/commands/commands.h"
#include "harness/workers/torch_devices.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"

static char *given_devices;

static const GOptionEntry device_options[] = {
    {"devices", 0, 0, G_OPTION_ARG_FILENAME, &given_devices,
     "List only these types, and exit with 3 unless each device named is usable", "A,B"},
    {NULL}};

static void print_json(const oc_device_row *row)
{
    json_t *memory = row->name ? json_integer(row->memory_bytes) : json_null();
    oc_json_print_line(stdout, json_pack("{ss sb so so so so so so}", "device", row->device,
                                         "usable", !row->problem, "name", oc_json_text(row->name),
                                         "uuid", oc_json_text(row->uuid), "memory_bytes", memory,
                                         "driver_version", oc_json_text(row->driver_version),
                                         "torch_name", oc_json_text(row->torch_name), "problem",
                                         oc_json_text(row->problem)));
}

static void print_for_people(const oc_device_row *row)
{
    g_autofree char *memory =
        g_format_size_full((guint64)row->memory_bytes, G_FORMAT_SIZE_IEC_UNITS);
    oc_terminal_print_styled(stdout, OC_STYLE_STRONG, row->device);
    putchar('\n');
    oc_terminal_print_field(stdout, "name", row->name);
    oc_terminal_print_field(stdout, "uuid", row->uuid);
    oc_terminal_print_field(stdout, "memory", row->name ? memory : NULL);
    oc_terminal_print_field(stdout, "driver", row->driver_version);
    oc_terminal_print_field(stdout, "PyTorch", row->torch_name);
    oc_terminal_print_field(stdout, "unusable", row->problem);
}

static void print_device(oc_template *template, const GArray *targets, oc_device *device)
{
    bool is_wanted = false;
    for (guint i = 0; i < targets->len; i++)
        is_wanted |= oc_device_type(g_array_index(targets, oc_target, i).device) == device->type;
    if (!is_wanted)
        return;
    g_autofree char *failure = device->row.problem ? NULL : oc_device_try(template, device);
    if (failure)
        device->row.problem = g_intern_string(failure);
    (oc_options.json ? print_json : print_for_people)(&device->row);
}

static oc_exit list_devices(char **operands G_GNUC_UNUSED, GError **error)
{
    g_autofree char *all = oc_device_kind_join_names(",");
    g_autoptr(GArray) targets =
        oc_targets_parse("eager", given_devices ? given_devices : all, error);
    g_autoptr(oc_settings) settings = targets ? oc_settings_from_options(NULL, NULL, error) : NULL;
    if (!settings)
        return OC_EXIT_BY_ERROR;
    const GPtrArray *devices = (settings->device_pool = oc_device_pool_new(targets))->devices;
    g_autoptr(oc_template) template = oc_template_start(settings, targets, error);
    if (!template || !oc_devices_ask_torch(template, targets, error))
        return OC_EXIT_BY_ERROR;
    for (guint i = 0; i < devices->len; i++)
        print_device(template, targets, devices->pdata[i]);
    for (guint i = 0; given_devices && i < targets->len; i++) {
        const char *device = g_array_index(targets, oc_target, i).device;
        g_autofree char *why = NULL;
        if (!oc_inventory_find(devices, device, &why)) {
            oc_fail(error, OC_ERROR_ENVIRONMENT, "%s is unusable: %s", device, why);
            return OC_EXIT_BY_ERROR;
        }
    }
    return OC_EXIT_OK;
}

const oc_command oc_devices_command = {
    .name = "devices",
    .operands = "",
    .summary = "List this machine's devices, or why each is unusable",
    .examples = "  opconform devices\n"
                "  opconform devices --devices cuda:1 --json\n",
    .options = (const GOptionEntry *const[]){device_options, oc_python_option, oc_load_option,
                                             oc_json_option, NULL},
    .run = list_devices,
};
