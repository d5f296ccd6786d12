#include "reports/repro/settings.h"

#include "reports/repro/excerpt.h"
#include "reports/repro/python.h"
#include "reports/store/variables.h"

#include <string.h>

static void add_text(GString *out, const char *before, const char *text, const char *after)
{
    g_autofree char *literal = oc_python_text(text);
    g_string_append_printf(out, "%s%s%s", before, literal, after);
}

char *oc_repro_environment(const json_t *settings)
{
    GString *out = g_string_new(
        "sys.excepthook = lambda *error: (sys.__excepthook__(*error), sys.exit(125))\n"
        "os.environ.pop(\"CI\", None)  # it makes PyTorch stricter than users see it\n");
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
    return g_string_free(out, false);
}

static void add_config(GString *out, const char *key, json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_ENCODE_ANY);
    if (!oc_config_is_inert(value)) {
        add_text(out,
                 "# From the run's --config. Such a value can name a program to run.\n"
                 "set_config(",
                 key, ", ");
        add_text(out, "json.loads(", text, "))\n");
        return;
    }
    const char *word = json_is_null(value) ? "None" : json_is_true(value) ? "True" : "False";
    add_text(out, "set_config(", key, ", ");
    g_string_append_printf(out, "%s)\n", json_is_number(value) ? text : word);
}

char *oc_repro_setup(const json_t *settings, const oc_finding *finding, const oc_case *c)
{
    const oc_lane *lane = oc_finding_lane(finding);
    GString *out = g_string_new(NULL);
    const char *key;
    size_t index;
    json_t *value;
    if (oc_lane_has(lane, OC_LANE_BUILDS_KERNELS))
        g_string_append(out, "activate_conda()\n");
    json_array_foreach (json_object_get(settings, "load"), index, value)
        if (json_is_string(value))
            add_text(out,
                     "# From the run's --load. This runs code that is not in this script.\n"
                     "load_module(",
                     json_string_value(value), ")\n");
    json_int_t threads = json_integer_value(json_object_get(settings, "threads"));
    g_string_append_printf(out, "torch.set_num_threads(%" JSON_INTEGER_FORMAT ")\n",
                           MAX(threads, 1));
    g_string_append(out, "torch.manual_seed(0)\n");
    if (g_str_equal(finding->device, "cuda") && lane->output != OC_YIELDS_METADATA)
        g_string_append(
            out, "torch.backends.cuda.matmul.allow_tf32 = False\n"
                 "torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False\n"
                 "torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False\n"
                 "torch.backends.cudnn.allow_tf32 = False\n");
    if (strstr(finding->case_text, "nnpack"))
        g_string_append(out, "torch._nnpack_available()  # starts NNPACK\n");
    if (oc_excerpt_has(lane->runner, "configure"))
        g_string_append(out, "configure()\n");
    json_object_foreach (json_object_get(settings, "config"), key, value)
        add_config(out, key, value);
    g_auto(GStrv) flags = oc_case_list_flags(c);
    for (char **flag = flags; *flag && oc_lane_has(lane, OC_LANE_BUILDS_KERNELS); flag++) {
        const char *equals = strchr(*flag, '=');
        g_string_append_printf(out, "set_config(\"%.*s\", %s)\n", (int)(equals - *flag), *flag,
                               equals + 1);
    }
    return g_string_free(out, false);
}

static void add_import(GString *out, const char *load)
{
    g_autofree char *name = g_path_get_basename(load);
    if (g_str_has_suffix(name, ".py"))
        name[strlen(name) - strlen(".py")] = '\0';
    if (g_str_has_suffix(name, ".so"))
        add_text(out, "import torch; torch.ops.load_library(", name, ")\n");
    else
        add_text(out, "import importlib; importlib.import_module(", name, ")\n");
}

char *oc_repro_prelude(const json_t *settings)
{
    GString *out = g_string_new(NULL);
    const char *key;
    size_t index;
    json_t *value;
    json_object_foreach (json_object_get(settings, "environment"), key, value) {
        add_text(out, "import os; os.environ[", key, "] = ");
        add_text(out, "", json_string_value(value), "\n");
    }
    json_array_foreach (json_object_get(settings, "load"), index, value)
        if (json_is_string(value))
            add_import(out, json_string_value(value));
    json_object_foreach (json_object_get(settings, "config"), key, value) {
        g_auto(GStrv) parts =
            g_regex_split_simple("^(inductor|dynamo|functorch)\\.([\\w.]+)\\z", key, 0, 0);
        g_autofree char *literal = json_dumps(value, JSON_ENCODE_ANY);
        if (g_strv_length(parts) < 3)
            continue;
        g_string_append_printf(
            out, "import json, torch._%s.config as config; config.%s = ", parts[1], parts[2]);
        add_text(out, "json.loads(", literal, ")\n");
    }
    json_int_t threads = json_integer_value(json_object_get(settings, "threads"));
    if (threads > 1)
        g_string_append_printf(
            out, "import torch; torch.set_num_threads(%" JSON_INTEGER_FORMAT ")\n", threads);
    return g_string_free(out, false);
}
