/* opconform show: everything that is stored about one finding. */
#include "harness/commands/commands.h"

#include "harness/replay/consent.h"
#include "harness/replay/seal.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"

#include <inttypes.h>

/* By id, which restores the settings of the user's own run, but not its interpreter. */
static char *replay_line(const oc_finding *finding, const oc_run *run)
{
    bool is_own = oc_run_is_own(run);
    GString *line = g_string_new(NULL);
    if (!is_own)
        oc_spell_variables(line, run->settings);
    g_string_append(line, "opconform");
    oc_spell_option(line, "check", finding->id);
    g_string_append_printf(line, " --run %" PRId64, run->id);
    oc_spell_option(line, "--db", oc_options.db);
    oc_spell_option(line, "--python", run->python);
    if (!is_own)
        oc_spell_settings(line, run->settings);
    return g_string_free(line, false);
}

/* By its text, which needs no database. */
static char *sample_replay_line(const oc_finding *sample, const oc_run *run)
{
    GString *line = g_string_new(NULL);
    oc_spell_variables(line, run->settings);
    g_string_append(line, "opconform");
    g_autofree char *target = g_strconcat(sample->lane, "@", sample->device, NULL);
    oc_spell_option(line, "check", sample->case_text);
    oc_spell_option(line, "--lanes", target);
    oc_spell_option(line, "--python", run->python);
    oc_spell_settings(line, run->settings);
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
    if (!oc_run_is_own(run))
        fputs(
            "\nThis run is not known to be yours. Each command here starts the interpreter and the "
            "code that it names, so read it first.\n",
            stdout);
    fputs("\nTo replay it with these settings:\n  ", stdout);
    oc_terminal_print_text(stdout, line);
    putchar('\n');
}

static oc_exit show_finding(char **operands, GError **error)
{
    g_autoptr(oc_store) store = oc_store_open(oc_options.db, OC_STORE_EXISTING, error);
    int64_t number = oc_options.run;
    g_autoptr(GPtrArray) samples =
        store ? oc_store_samples(store, &number, operands[0], error) : NULL;
    g_autoptr(oc_run) run = samples ? oc_store_run(store, number, error) : NULL;
    if (!run)
        return OC_EXIT_BY_ERROR;
    (oc_options.json ? print_json : print_for_people)(samples, run);
    return OC_EXIT_OK;
}

const oc_command oc_show_command = {
    .name = "show",
    .operands = "ID",
    .summary = "Show one finding, its samples, and how to replay it",
    .examples = "  opconform show oc-1f0c9a27d4\n"
                "  opconform show oc-1f0c9a27d4 --run 3 --json\n",
    .options = (const GOptionEntry *const[]){oc_run_option, oc_json_option, oc_db_option, NULL},
    .run = show_finding,
};
