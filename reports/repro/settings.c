#include "reports/repro/settings.h"

#include "reports/repro/python.h"
#include "reports/store/variables.h"

#include <string.h>

static void add_part(GString *out, const oc_parts *parts, const char *name)
{
    g_autofree char *text = oc_parts_expand(parts, name);
    g_string_append_printf(out, "%s\n", text);
}

static void add_text(GString *out, const char *before, const char *text, const char *after)
{
    g_autofree char *literal = oc_python_text(text);
    g_string_append_printf(out, "%s%s%s", before, literal, after);
}

char *oc_repro_environment(const oc_parts *parts, const json_t *settings, const oc_lane *lane)
{
    GString *out = g_string_new(NULL);
    add_part(out, parts, "error hook");
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(settings, "environment"), name, value) {
        if (!json_is_string(value))
            continue;
        add_text(out, "os.environ[", name, "] = ");
        add_text(out, "", json_string_value(value), "\n");
    }
    if (g_strcmp0(json_string_value(json_object_get(settings, "cpu_capability")), "DEFAULT") == 0)
        g_string_append(out, "os.environ[\"ATEN_CPU_CAPABILITY\"] = \"default\"\n");
    if (oc_lane_compiles(lane))
        add_part(out, parts, "compiler environment");
    if (oc_lane_has(lane, OC_LANE_BUILDS_KERNELS))
        add_part(out, parts, "conda environment");
    return g_string_free(out, false);
}

static void add_load(GString *out, const char *module)
{
    g_autofree char *folder = g_path_get_dirname(module);
    g_string_append(out, "# From the run's --load. This runs code that is not in this script.\n");
    if (!strchr(module, '/')) {
        add_text(out, "sys.path.append(os.getcwd())\nimportlib.import_module(", module, ")\n");
    } else if (g_str_has_suffix(module, ".so")) {
        add_text(out, "torch.ops.load_library(", module, ")\n");
    } else {
        g_autofree char *file = g_path_get_basename(module);
        g_autofree char *name = g_strndup(file, strcspn(file, "."));
        add_text(out, "sys.path.append(", folder, ")\n");
        add_text(out, "SourceFileLoader(", name, ", ");
        add_text(out, "", module, ").load_module()\n");
    }
}

static void add_json(GString *out, json_t *value)
{
    const char *key;
    size_t index;
    json_t *item;
    if (json_is_string(value)) {
        add_text(out, "", json_string_value(value), "");
    } else if (json_is_number(value)) {
        oc_python_literal(out, &(oc_value){json_is_real(value) ? OC_VALUE_FLOAT : OC_VALUE_INT,
                                           .integer = json_integer_value(value),
                                           .real = json_real_value(value)});
    } else if (json_is_array(value)) {
        g_string_append_c(out, '[');
        json_array_foreach (value, index, item)
            add_json(g_string_append(out, index ? ", " : ""), item);
        g_string_append_c(out, ']');
    } else if (json_is_object(value)) {
        g_string_append_c(out, '{');
        json_object_foreach (value, key, item) {
            add_text(out, out->str[out->len - 1] == '{' ? "" : ", ", key, ": ");
            add_json(out, item);
        }
        g_string_append_c(out, '}');
    } else {
        g_string_append(out, json_is_null(value) ? "None" : json_is_true(value) ? "True" : "False");
    }
}

static void add_config(GString *out, const char *key, json_t *value)
{
    if (!g_regex_match_simple("^(inductor|dynamo|functorch)(\\.[A-Za-z_][A-Za-z0-9_]*)+$", key,
                              G_REGEX_DOLLAR_ENDONLY, 0)) {
        add_text(out, "raise KeyError(", key, ")\n");
        return;
    }
    if (!oc_config_is_inert(value))
        g_string_append(out,
                        "# From the run's --config. Such a value can name a program to run.\n");
    const char *dot = strchr(key, '.');
    g_string_append_printf(out, "%.*s_config%s = ", (int)(dot - key), key, dot);
    add_json(out, value);
    g_string_append_c(out, '\n');
}

char *oc_repro_setup(const oc_parts *parts, const json_t *settings, const oc_lane *lane,
                     const oc_finding *finding)
{
    GString *out = g_string_new(NULL);
    const char *key;
    size_t index;
    json_t *value;
    json_array_foreach (json_object_get(settings, "load"), index, value)
        if (json_is_string(value))
            add_load(out, json_string_value(value));
    json_int_t threads = json_integer_value(json_object_get(settings, "threads"));
    g_string_append_printf(out, "torch.set_num_threads(%" JSON_INTEGER_FORMAT ")\n",
                           MAX(threads, 1));
    g_string_append(out, "torch.manual_seed(0)\n");
    if (g_str_equal(finding->device, "cuda") && lane->output != OC_YIELDS_METADATA)
        add_part(out, parts, "cuda settings");
    if (strstr(finding->case_text, "nnpack"))
        add_part(out, parts, "nnpack setting");
    if (oc_lane_compiles(lane))
        add_part(out, parts, "compiler settings");
    json_object_foreach (json_object_get(settings, "config"), key, value)
        add_config(out, key, value);
    return g_string_free(out, false);
}
