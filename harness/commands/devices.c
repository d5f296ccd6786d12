/* opconform devices: what the drivers and PyTorch make of this machine. */
#include "harness/commands/commands.h"
#include "harness/devices/helper.h"
#include "harness/devices/inventory.h"
#include "oracles/lanes/target.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"

static struct {
    char *devices, *python;
} given;

static const GOptionEntry device_options[] = {
    {"devices", 0, 0, G_OPTION_ARG_FILENAME, &given.devices,
     "List only these types, and exit with 3 unless each device named is usable", "A,B"},
    {"python", 0, 0, G_OPTION_ARG_FILENAME, &given.python,
     "The interpreter with the PyTorch to ask (default: $OPCONFORM_PYTHON, else python3)", "PATH"},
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

static void try_out(oc_device *unit)
{
    g_autofree char *index = g_strdup_printf("%d", unit->index), *output = NULL;
    if (!unit->row.problem && !oc_device_helper_run("check", unit->type, index, &output))
        unit->row.problem = g_intern_string(output);
}

static GPtrArray *take_inventory(const GArray *targets, GError **error)
{
    g_autoptr(oc_settings) settings = oc_settings_from_options(NULL, error);
    if (!settings)
        return NULL;
    g_free(settings->python);
    settings->python = g_strdup(oc_python_choose(given.python));
    g_autoptr(oc_template) template = oc_template_start(settings, targets, error);
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) types = g_hash_table_new(NULL, NULL);
    for (guint i = 0; template && i < targets->len; i++) {
        const char *type = oc_device_type(g_array_index(targets, oc_target, i).device);
        if (!g_hash_table_add(types, (char *)type))
            continue;
        oc_inventory_ask_driver(units, type);
        if (!oc_inventory_ask_torch(units, type, template, error))
            return NULL;
    }
    return template ? g_steal_pointer(&units) : NULL;
}

static oc_exit list_devices(char **operands G_GNUC_UNUSED, GError **error)
{
    g_autoptr(GArray) targets =
        oc_targets_parse("eager", given.devices ? given.devices : "cpu,cuda,xpu", error);
    g_autoptr(GPtrArray) units = targets ? take_inventory(targets, error) : NULL;
    if (!units)
        return OC_EXIT_BY_ERROR;
    for (guint i = 0; i < units->len; i++) {
        oc_device *unit = units->pdata[i];
        try_out(unit);
        (oc_options.json ? print_json : print_for_people)(&unit->row);
    }
    for (guint i = 0; given.devices && i < targets->len; i++) {
        const char *device = g_array_index(targets, oc_target, i).device;
        g_autofree char *why = NULL;
        if (!oc_inventory_find(units, device, &why)) {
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
    .options = (const GOptionEntry *const[]){device_options, oc_json_option, NULL},
    .run = list_devices,
};
