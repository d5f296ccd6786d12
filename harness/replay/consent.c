#include "harness/replay/consent.h"

#include "harness/replay/seal.h"
#include "harness/workers/settings.h"

#include <inttypes.h>

void oc_spell_option(GString *line, const char *option, const char *value)
{
    if (!value)
        return;
    g_autofree char *quoted = g_shell_quote(value);
    if (option)
        g_string_append_printf(line, " %s", option);
    g_string_append_printf(line, " %s", quoted);
}

void oc_spell_each(GString *line, const char *option, const json_t *values)
{
    for (size_t i = 0; i < json_array_size(values); i++)
        oc_spell_option(line, option, json_string_value(json_array_get(values, i)));
}

void oc_spell_settings(GString *line, const json_t *settings)
{
    oc_spell_each(line, "--load", json_object_get(settings, "load"));
    oc_spell_each(line, "--rules", json_object_get(settings, "rules"));
    oc_spell_option(line, "--against", json_string_value(json_object_get(settings, "against")));
    const char *key;
    json_t *value;
    json_object_foreach (json_object_get(settings, "config"), key, value) {
        g_autofree char *literal = json_dumps(value, JSON_ENCODE_ANY | JSON_ENSURE_ASCII);
        g_autofree char *setting = g_strconcat(key, "=", literal, NULL);
        oc_spell_option(line, "--config", setting);
    }
}

void oc_spell_variables(GString *line, const json_t *settings)
{
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(settings, "environment"), name, value) {
        g_autofree char *quoted = g_shell_quote(json_string_value(value));
        g_string_append_printf(line, "%s=%s ", name, quoted);
    }
}

bool oc_consent_check(const oc_run *run, const char *also_missing, GError **error)
{
    json_auto_t *missing = oc_settings_not_repeated(run->settings);
    if ((json_object_size(missing) == 0 && !(also_missing && *also_missing)) || oc_run_is_own(run))
        return true;
    g_autoptr(GString) options = g_string_new(also_missing), variables = g_string_new(NULL);
    oc_spell_settings(options, missing);
    oc_spell_variables(variables, missing);
    if (options->len == 0 && variables->len == 0)
        return oc_fail(error, OC_ERROR_INPUT, "run %" PRId64 " has damaged settings", run->id);
    return oc_fail(error, OC_ERROR_INPUT,
                   "run %" PRId64 " is not known to be yours, so its code, files and variables are "
                   "not restored. If you trust them, repeat the command%s%s%s%s",
                   run->id, options->len ? "\n  with these options:" : "", options->str,
                   variables->len ? "\n  with these variables: " : "", g_strchomp(variables->str));
}
