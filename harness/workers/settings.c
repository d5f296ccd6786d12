#include "harness/workers/settings.h"

#include "reports/store/variables.h"

#include <math.h>
#include <string.h>

enum { NOT_GIVEN = G_MININT };

static struct {
    char *python, *guard, *against;
    gboolean record;
    char **load, **rules, **config;
    int threads, memory_mib;
    double timeout_s, rtol, atol;
} given = {.threads = NOT_GIVEN,
           .memory_mib = NOT_GIVEN,
           .timeout_s = NOT_GIVEN,
           .rtol = NOT_GIVEN,
           .atol = NOT_GIVEN};

const GOptionEntry oc_python_option[] = {
    {"python", 0, 0, G_OPTION_ARG_FILENAME, &given.python,
     "The interpreter with the PyTorch to test (default: $OPCONFORM_PYTHON, else python3)", "PATH"},
    {NULL}};
const GOptionEntry oc_load_option[] = {
    {"load", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.load,
     "Import this first, to register custom operators or a device; may be repeated",
     "MODULE_OR_FILE"},
    {NULL}};
const GOptionEntry oc_settings_options[] = {
    {"rules", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.rules,
     "Add the operator rules in this file; may be repeated", "FILE"},
    {"config", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.config,
     "Set a flag of inductor, dynamo or functorch, or an option of the backend; may be repeated",
     "inductor.KEY=VALUE"},
    {"threads", 0, 0, G_OPTION_ARG_INT, &given.threads, "Threads in each worker (default: 1)", "N"},
    {"timeout", 0, 0, G_OPTION_ARG_DOUBLE, &given.timeout_s,
     "Call a case hung after this long in one lane (default: 5)", "SECONDS"},
    {"memory", 0, 0, G_OPTION_ARG_INT, &given.memory_mib,
     "What each worker may allocate (default: 4096)", "MIB"},
    {"rtol", 0, 0, G_OPTION_ARG_DOUBLE, &given.rtol,
     "Let values differ by this share of eager's, beyond rounding", "X"},
    {"atol", 0, 0, G_OPTION_ARG_DOUBLE, &given.atol, "Let values differ by this much more", "X"},
    {"guard", 0, 0, G_OPTION_ARG_FILENAME, &given.guard,
     "Poison tensors and put red zones round them (default: on)", "on|off"},
    {"against", 0, 0, G_OPTION_ARG_FILENAME, &given.against,
     "Hold fake tensors against the recording in this database, in place of eager", "DB"},
    {NULL}};
const GOptionEntry oc_record_option[] = {{"record", 0, 0, G_OPTION_ARG_NONE, &given.record,
                                          "Store what eager does on each device, for --against",
                                          NULL},
                                         {NULL}};

static json_t *recorded_environment(void)
{
    json_t *variables = json_object();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (oc_variable_is_stored(*name))
            json_object_set_new(variables, *name, json_string(g_getenv(*name)));
    return variables;
}

/* --load takes the names of modules as well as files. */
static bool set_names(json_t *stored, const char *key, char **names, GError **error)
{
    json_t *list = json_array();
    json_object_set_new(stored, key, list);
    for (char **name = names; *name; name++) {
        bool is_file = names != given.load || strchr(*name, '/') ||
                       g_str_has_suffix(*name, ".py") || g_str_has_suffix(*name, ".so");
        if (names == given.load && is_file && !g_file_test(*name, G_FILE_TEST_IS_REGULAR))
            return oc_fail(error, OC_ERROR_INPUT, "--load %s: no such file", *name);
        g_autofree char *text = is_file ? g_canonicalize_filename(*name, NULL) : g_strdup(*name);
        if (json_array_append_new(list, json_string(text)) != 0)
            return oc_fail(error, OC_ERROR_INPUT, "--%s %s: the name is not UTF-8", key, *name);
    }
    return true;
}

/* A value is a Python or JSON literal, or else a string. */
static json_t *parse_config_value(const char *text)
{
    if (g_str_equal(text, "True") || g_str_equal(text, "False"))
        return json_boolean(*text == 'T');
    json_t *value =
        g_str_equal(text, "None") ? json_null() : json_loads(text, JSON_DECODE_ANY, NULL);
    return value ? value : json_string(text);
}

static bool set_config(json_t *stored, GError **error)
{
    if (!json_is_object(json_object_get(stored, "config")))
        json_object_set_new(stored, "config", json_object());
    for (char **setting = given.config; *setting; setting++) {
        g_auto(GStrv) parts = g_strsplit(*setting, "=", 2);
        if (!g_regex_match_simple("^(inductor|dynamo|functorch|backend)(\\.\\w+)+=", *setting,
                                  G_REGEX_RAW, 0) ||
            json_object_set_new(json_object_get(stored, "config"), parts[0],
                                parse_config_value(parts[1])) != 0)
            return oc_fail(error, OC_ERROR_INPUT,
                           "--config %s: expected inductor.KEY=VALUE, dynamo.KEY=VALUE, "
                           "functorch.KEY=VALUE or backend.KEY=VALUE",
                           *setting);
    }
    return true;
}

static bool set_number(json_t *stored, const char *key, const char *option, double number,
                       double most, GError **error)
{
    if (number == NOT_GIVEN)
        return true;
    if (!(number > 0 && number <= most))
        return oc_fail(error, OC_ERROR_INPUT, "%s must be above 0 and at most %.0f", option, most);
    json_object_set_new(stored, key,
                        number == floor(number) ? json_integer((json_int_t)number)
                                                : json_real(number));
    return true;
}

static bool set_device_options(json_t *stored, GError **error)
{
    if (given.guard && !g_str_equal(given.guard, "on") && !g_str_equal(given.guard, "off"))
        return oc_fail(error, OC_ERROR_INPUT, "--guard %s: expected on or off", given.guard);
    if (given.guard || !json_object_get(stored, "guarded_memory"))
        json_object_set_new(stored, "guarded_memory",
                            json_boolean(g_strcmp0(given.guard, "off") != 0));
    if (given.record && given.against)
        return oc_fail(error, OC_ERROR_INPUT, "give --record or --against, not both");
    if (given.record)
        json_object_set_new(stored, "record", json_true());
    g_autofree char *path = given.against ? g_canonicalize_filename(given.against, NULL) : NULL;
    return !path || json_object_set_new(stored, "against", json_string(path)) == 0 ||
           oc_fail(error, OC_ERROR_INPUT, "--against %s: the name is not UTF-8", given.against);
}

const char *oc_python_choose(const char *option)
{
    const char *python = option ? option : given.python;
    python = python ? python : g_getenv("OPCONFORM_PYTHON");
    return python && *python ? python : "python3";
}

bool oc_python_was_given(void)
{
    return given.python != NULL;
}

char *oc_python_of_variable(void)
{
    const char *python = g_getenv("OPCONFORM_PYTHON");
    if (!python || !*python)
        return NULL;
    char *path = g_find_program_in_path(python);
    return path ? path : g_strdup(python);
}

char *oc_python_find(const char *python, GError **error)
{
    char *interpreter = g_find_program_in_path(python);
    if (!interpreter)
        oc_fail(error, OC_ERROR_ENVIRONMENT,
                "no Python interpreter at '%s'; name one with --python or OPCONFORM_PYTHON",
                python);
    return interpreter;
}

oc_settings *oc_settings_from_options(const json_t *replayed, const char *python, GError **error)
{
    g_autoptr(oc_settings) settings = g_new0(oc_settings, 1);
    settings->python = g_strdup(oc_python_choose(python));

    json_t *stored = json_pack("{si si si s[] so}", "threads", 1, "timeout_s", 5, "memory_mib",
                               4096, "load", "environment", recorded_environment());
    settings->stored = stored;
    if (replayed)
        json_object_update_new(stored, json_deep_copy(replayed));
    bool sound = set_number(stored, "threads", "--threads", given.threads, 1024, error) &&
                 set_number(stored, "timeout_s", "--timeout", given.timeout_s, 86400, error) &&
                 set_number(stored, "memory_mib", "--memory", given.memory_mib, 1 << 24, error) &&
                 set_number(stored, "rtol", "--rtol", given.rtol, 1e9, error) &&
                 set_number(stored, "atol", "--atol", given.atol, 1e9, error) &&
                 set_device_options(stored, error) &&
                 (!given.load || set_names(stored, "load", given.load, error)) &&
                 (!given.rules || set_names(stored, "rules", given.rules, error)) &&
                 (!given.config || set_config(stored, error));
    return sound ? g_steal_pointer(&settings) : NULL;
}

static bool config_was_given(const char *key)
{
    g_autofree char *start = g_strconcat(key, "=", NULL);
    for (char **setting = given.config; setting && *setting; setting++)
        if (g_str_has_prefix(*setting, start) && !strchr(key, '='))
            return true;
    return false;
}

/* Anything but an empty list counts, since a database may hold values of any type. */
static void keep_unless_empty(json_t *into, const char *key, json_t *value)
{
    if (value && !(json_is_array(value) && json_array_size(value) == 0))
        json_object_set(into, key, value);
}

json_t *oc_settings_not_repeated(const json_t *stored)
{
    json_t *missing = json_object(), *value;
    if (!given.load)
        keep_unless_empty(missing, "load", json_object_get(stored, "load"));
    if (!given.rules)
        keep_unless_empty(missing, "rules", json_object_get(stored, "rules"));
    if (!given.against)
        keep_unless_empty(missing, "against", json_object_get(stored, "against"));
    json_auto_t *config = json_object(), *variables = json_object();
    const char *key;
    json_object_foreach (json_object_get(stored, "config"), key, value)
        if (!oc_config_is_inert(value) && !config_was_given(key))
            json_object_set(config, key, value);
    json_object_foreach (json_object_get(stored, "environment"), key, value)
        if (g_strcmp0(g_getenv(key), json_string_value(value)) != 0)
            json_object_set(variables, key, value);
    if (json_object_size(config) > 0)
        json_object_set(missing, "config", config);
    if (json_object_size(variables) > 0)
        json_object_set(missing, "environment", variables);
    return missing;
}

void oc_settings_free(oc_settings *settings)
{
    if (!settings)
        return;
    oc_recorder_free(settings->recorder);
    oc_playback_free(settings->recording);
    oc_device_pool_free(settings->device_pool);
    g_free(settings->python);
    json_decref(settings->stored);
    g_free(settings);
}

/* Only ever lowers the capability: asking for instructions that this CPU lacks would crash. */
static const char *capability_to_restore(const oc_settings *settings)
{
    const char *stored = json_string_value(json_object_get(settings->stored, "cpu_capability"));
    if (g_strcmp0(stored, "DEFAULT") == 0 || g_strcmp0(stored, "NO AVX") == 0)
        return "default";
#if defined(__x86_64__)
    if (g_strcmp0(stored, "AVX2") == 0 && __builtin_cpu_supports("avx2"))
        return "avx2";
#endif
    return NULL;
}

static char **assign(char **environment, const char *assignment)
{
    g_auto(GStrv) pair = assignment ? g_strsplit(assignment, "=", 2) : NULL;
    return pair ? g_environ_setenv(environment, pair[0], pair[1], true) : environment;
}

char **oc_settings_environment(const oc_settings *settings, bool shows_gpus)
{
    char **environment = g_get_environ();
    g_auto(GStrv) names = g_listenv();
    for (char **name = names; *name; name++)
        if (oc_variable_is_stored(*name))
            environment = g_environ_unsetenv(environment, *name);
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(settings->stored, "environment"), name, value)
        if (oc_variable_is_stored(name) && json_is_string(value))
            environment = g_environ_setenv(environment, name, json_string_value(value), true);

    const char *capability = capability_to_restore(settings);
    if (capability)
        environment = g_environ_setenv(environment, "ATEN_CPU_CAPABILITY", capability, true);
    for (const oc_device_kind *kind = oc_device_kinds; kind->name; kind++) {
        environment = assign(environment, kind->for_template);
        /* A compiler would start the driver, even in a process with no use for it. */
        environment = assign(environment, shows_gpus ? NULL : kind->hiding);
    }
    /* PyTorch takes this for its own CI, and makes errors of what only warns on a user's machine.
     */
    environment = g_environ_unsetenv(environment, "CI");
    /* NumPy's OpenBLAS starts threads at import, and the template must have one when it forks. */
    environment = g_environ_setenv(environment, "OPENBLAS_NUM_THREADS", "1", true);
    /* After each parallel loop, OpenMP's threads would spin on the other workers' cores. */
    environment = g_environ_setenv(environment, "OMP_WAIT_POLICY", "passive", false);
    return g_environ_setenv(environment, "PYTHONHASHSEED", "0", true);
}
