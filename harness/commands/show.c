/* opconform show: everything that is stored about one finding. */
#include "harness/commands.h"

#include "reports/json.h"
#include "reports/terminal.h"

#include <inttypes.h>

static void add_option(GString *line, const char *option, const char *value)
{
    if (!value)
        return;
    g_autofree char *quoted = g_shell_quote(value);
    g_string_append_printf(line, " %s %s", option, quoted);
}

static void add_listed_option(GString *line, const char *option, const json_t *values)
{
    for (size_t i = 0; i < json_array_size(values); i++)
        add_option(line, option, json_string_value(json_array_get(values, i)));
}

static void add_config(GString *line, json_t *config)
{
    const char *key;
    json_t *value;
    json_object_foreach (config, key, value) {
        g_autofree char *literal = json_dumps(value, JSON_ENCODE_ANY);
        g_autofree char *setting = g_strconcat(key, "=", literal, NULL);
        add_option(line, "--config", setting);
    }
}

/* By id, which restores the settings of the run, but not its interpreter. */
static char *replay_line(const oc_finding *finding, const oc_run *run)
{
    GString *line = g_string_new("opconform");
    add_option(line, "check", finding->id);
    g_string_append_printf(line, " --run %" PRId64, run->id);
    add_option(line, "--db", oc_options.db);
    add_option(line, "--python", run->python);
    return g_string_free(line, false);
}

/* By its text, which needs no database. */
static char *sample_replay_line(const oc_finding *sample, const oc_run *run)
{
    GString *line = g_string_new("opconform");
    g_autofree char *target = g_strconcat(sample->lane, "@", sample->device, NULL);
    add_option(line, "check", sample->case_text);
    add_option(line, "--lanes", target);
    add_option(line, "--python", run->python);
    add_listed_option(line, "--load", json_object_get(run->settings, "load"));
    add_listed_option(line, "--rules", json_object_get(run->settings, "rules"));
    add_option(line, "--against", json_string_value(json_object_get(run->settings, "against")));
    add_config(line, json_object_get(run->settings, "config"));
    double timeout = json_number_value(json_object_get(run->settings, "timeout_s"));
    if (sample->kind == OC_KIND_HANG && timeout > 0)
        g_string_append_printf(line, " --timeout %g", timeout);
    json_int_t threads = json_integer_value(json_object_get(run->settings, "threads"));
    if (threads > 1)
        g_string_append_printf(line, " --threads %" JSON_INTEGER_FORMAT, threads);
    return g_string_free(line, false);
}

static void print_json(const GPtrArray *samples, const oc_run *run)
{
    json_t *list = json_array();
    for (guint i = 0; i < samples->len; i++) {
        g_autofree char *line = sample_replay_line(samples->pdata[i], run);
        json_t *sample = oc_json_finding(samples->pdata[i]);
        json_object_set_new(sample, "replay", oc_json_text(line));
        json_array_append_new(list, sample);
    }
    g_autofree char *line = replay_line(samples->pdata[0], run);
    json_t *object = oc_json_finding(samples->pdata[0]);
    json_object_set_new(object, "replay", oc_json_text(line));
    json_object_set_new(object, "run", oc_json_run(run));
    json_object_set_new(object, "samples", list);
    oc_json_print_line(stdout, object);
}

static void print_for_people(const GPtrArray *samples, const oc_run *run)
{
    for (guint i = 0; i < samples->len; i++) {
        const oc_finding *sample = samples->pdata[i];
        if (i == 0) {
            oc_terminal_print_finding(stdout, sample);
        } else {
            printf("Variant %u of %u: %s\n", i + 1, samples->len, oc_kind_names[sample->kind]);
            oc_terminal_print_sample(stdout, sample);
        }
        g_autofree char *line = sample_replay_line(sample, run);
        oc_terminal_print_field(stdout, "replay", line);
        putchar('\n');
    }
    g_autofree char *line = replay_line(samples->pdata[0], run);
    oc_terminal_print_run(stdout, run);
    if (!((const oc_finding *)samples->pdata[0])->original)
        fputs("\nThe case is as it was found; 'opconform reduce' shrinks it and finds its stage.\n",
              stdout);
    fputs("\nTo replay it with these settings:\n  ", stdout);
    oc_terminal_print_text(stdout, line);
    putchar('\n');
}

static oc_exit show_finding(char **operands, GError **error)
{
    g_autoptr(oc_store) store = oc_store_open(oc_options.db, OC_STORE_EXISTING, error);
    if (!store)
        return OC_EXIT_BY_ERROR;
    int64_t run_id = oc_options.run;
    g_autoptr(GPtrArray) samples = oc_store_samples(store, &run_id, operands[0], error);
    if (!samples)
        return OC_EXIT_BY_ERROR;
    g_autoptr(oc_run) run = oc_store_run(store, run_id, error);
    if (!run)
        return OC_EXIT_BY_ERROR;
    if (oc_options.json)
        print_json(samples, run);
    else
        print_for_people(samples, run);
    return OC_EXIT_OK;
}

const oc_command oc_show_command = {
    .name = "show",
    .operands = "ID",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show one finding, its samples, and how to replay it",
    .examples = "  opconform show oc-1f0c9a27d4\n"
                "  opconform show oc-1f0c9a27d4 --run 3 --json\n",
    .options = (const GOptionEntry *const[]){oc_run_option, oc_json_option, oc_db_option, NULL},
    .run = show_finding,
};
