#include "cases/call.h"
#include "cases/case_file.h"
#include "cases/globs.h"
#include "harness/commands.h"
#include "harness/devices/playback.h"
#include "harness/reduce/backlog.h"
#include "harness/seed_files.h"
#include "harness/sweep/sweep.h"
#include "harness/workers/stop.h"
#include "reports/json.h"
#include "reports/snapshot.h"
#include "reports/terminal.h"

#include <string.h>

enum { NOT_GIVEN = G_MININT, DEFAULT_TIME_S = 60, MOST_JOBS = 1024, MOST_LISTED = 20 };

static struct {
    char *ops, *time;
    gint64 seed;
    int count, jobs;
} given = {.count = NOT_GIVEN, .jobs = NOT_GIVEN};

static const GOptionEntry run_options[] = {
    {"ops", 0, 0, G_OPTION_ARG_FILENAME, &given.ops, "The operators to test (default: aten.*)",
     "GLOB,..."},
    {"time", 0, 0, G_OPTION_ARG_FILENAME, &given.time,
     "Sweep this long, such as 90s, 5m or 2h (default: 60s)", "TIME"},
    {"count", 0, 0, G_OPTION_ARG_INT, &given.count,
     "Run N cases for each operator, the same ones every time", "N"},
    {"seed", 0, 0, G_OPTION_ARG_INT64, &given.seed, "Picks the cases (default: 0)", "N"},
    {"jobs", 'j', 0, G_OPTION_ARG_INT, &given.jobs, "Workers (default: one for each core)", "N"},
    {NULL}};

static bool parse_time(const char *text, double *seconds, GError **error)
{
    static const struct {
        const char *suffix;
        int seconds;
    } units[] = {{"", 1}, {"s", 1}, {"m", 60}, {"min", 60}, {"h", 3600}};
    char *suffix;
    double number = g_ascii_strtod(text, &suffix);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_str_equal(suffix, units[i].suffix) && number > 0 && number < 1e9) {
            *seconds = number * units[i].seconds;
            return true;
        }
    return oc_fail(error, OC_ERROR_INPUT, "--time %s: expected a duration such as 90s, 5m or 2h",
                   text);
}

static bool read_limits(oc_sweep *sweep, bool has_files, GError **error)
{
    bool has_count = given.count != NOT_GIVEN;
    if (has_count && given.time)
        return oc_fail(error, OC_ERROR_INPUT, "give --time or --count, not both");
    if (has_count && has_files)
        return oc_fail(error, OC_ERROR_INPUT, "--count is for generated cases, not for files");
    if (has_count && given.count < 1)
        return oc_fail(error, OC_ERROR_INPUT, "--count must be at least 1");
    if (given.jobs != NOT_GIVEN && (given.jobs < 1 || given.jobs > MOST_JOBS))
        return oc_fail(error, OC_ERROR_INPUT, "-j must be from 1 to %d", MOST_JOBS);
    sweep->seed = given.seed;
    sweep->count = has_count ? given.count : 0;
    sweep->jobs = given.jobs == NOT_GIVEN ? (int)g_get_num_processors() : given.jobs;
    sweep->time_limit_s = has_count || has_files ? 0 : DEFAULT_TIME_S;
    return !given.time || parse_time(given.time, &sweep->time_limit_s, error);
}

static GPtrArray *read_cases(char **files, GError **error)
{
    g_autoptr(GPtrArray) read = oc_case_list_new();
    for (char **file = files; *file; file++)
        if (!oc_case_file_read(*file, read, error))
            return NULL;
    g_autoptr(oc_globs) globs = oc_globs_parse(given.ops);
    g_autoptr(GPtrArray) cases = oc_case_list_new();
    for (guint i = 0; i < read->len; i++)
        if (oc_globs_match(globs, oc_case_op(((oc_listed_case *)read->pdata[i])->c)))
            g_ptr_array_add(cases, g_steal_pointer(&read->pdata[i]));
    if (oc_globs_first_unmatched(globs)) {
        oc_fail(error, OC_ERROR_INPUT, "--ops '%s' matches no case",
                oc_globs_first_unmatched(globs));
        return NULL;
    }
    if (cases->len == 0) {
        oc_fail(error, OC_ERROR_INPUT, "%s holds no case", files[0]);
        return NULL;
    }
    return g_steal_pointer(&cases);
}

static GPtrArray *select_ops(const oc_catalog *catalog, const oc_seeds *seeds, GError **error)
{
    bool follows_seeds = seeds && !given.ops;
    g_autoptr(oc_globs) globs = oc_globs_parse(given.ops || seeds ? given.ops : "aten.*");
    g_autoptr(GPtrArray) selected = g_ptr_array_new();
    const GPtrArray *ops = oc_catalog_ops(catalog);
    for (guint i = 0; i < ops->len; i++) {
        const char *name = ((const oc_op *)ops->pdata[i])->name;
        if (follows_seeds ? oc_seeds_of(seeds, name) != NULL : oc_globs_match(globs, name))
            g_ptr_array_add(selected, ops->pdata[i]);
    }
    const char *unmatched = oc_globs_first_unmatched(globs);
    if (!unmatched)
        return g_steal_pointer(&selected);
    g_autofree char *suggestion = oc_catalog_suggest(catalog, unmatched);
    oc_fail(error, OC_ERROR_INPUT, "--ops '%s' matches no operator%s", unmatched, suggestion);
    return NULL;
}

static oc_run *describe_run(const oc_sweep *sweep, char **files)
{
    const oc_subject *subject = sweep->subject;
    g_autofree char *lanes = oc_targets_print(subject->targets);
    json_t *paths = json_array();
    for (char **file = files; *file; file++)
        json_array_append_new(paths, json_string(*file));

    oc_run *run = g_new0(oc_run, 1);
    run->seed = sweep->seed;
    run->options =
        json_pack("{so ss* ss sI sf si}", "files", paths, "ops", given.ops, "lanes", lanes, "count",
                  (json_int_t)sweep->count, "time_s", sweep->time_limit_s, "jobs", sweep->jobs);
    json_object_set_new(run->options, "seeds", oc_seed_files_describe());
    run->settings = json_deep_copy(subject->settings->stored);
    json_object_set_new(run->settings, "cpu_capability",
                        json_string(oc_template_fact(subject->template, "cpu_capability")));
    run->torch_version = g_strdup(oc_template_fact(subject->template, "torch_version"));
    run->torch_revision = g_strdup(oc_template_fact(subject->template, "torch_revision"));
    run->python = g_find_program_in_path(subject->settings->python);
    run->host = g_strdup(g_get_host_name());
    return run;
}

static void print_findings(const GPtrArray *findings)
{
    g_autoptr(GPtrArray) first = g_ptr_array_new();
    for (guint i = 0; i < findings->len; i++) {
        if (oc_options.json)
            oc_json_print_line(stdout, oc_json_finding(findings->pdata[i]));
        else if (i < MOST_LISTED)
            g_ptr_array_add(first, findings->pdata[i]);
    }
    oc_terminal_print_findings(stdout, first);
    if (!oc_options.json && findings->len > first->len)
        printf("\nand %u more, which 'opconform findings' lists\n", findings->len - first->len);
    if (first->len > 0)
        putchar('\n');
}

static oc_exit sweep_and_report(const oc_sweep *sweep, char **files, GError **error)
{
    g_autoptr(oc_store) store = oc_store_open(oc_options.db, OC_STORE_CREATE, error);
    g_autoptr(oc_run) run = describe_run(sweep, files);
    if (!store || !oc_store_start_run(store, run, error))
        return OC_EXIT_BY_ERROR;
    oc_totals totals;
    if (!oc_subject_open_run(sweep->subject, store, run->id, error) ||
        !oc_sweep_run(sweep, store, run->id, &totals, error) ||
        !oc_subject_close_run(sweep->subject, store, run->id, error)) {
        oc_store_finish_run(store, run->id, "failed", NULL);
        return OC_EXIT_FAILURE;
    }
    if (oc_stop_was_signalled())
        oc_cli_message("interrupted; what was found so far is in %s", oc_options.db);
    if (!oc_store_finish_run(store, run->id, oc_stop_was_signalled() ? "interrupted" : "finished",
                             error))
        return OC_EXIT_BY_ERROR;

    g_autoptr(oc_snapshot) result = oc_snapshot_load(oc_options.db, run->id, oc_options.all, error);
    if (!result)
        return OC_EXIT_BY_ERROR;
    print_findings(result->findings);
    oc_terminal_print_summary(oc_options.json ? stderr : stdout, result->run, result->findings,
                              result->op_counts, result->skips);
    if (!oc_subject_is_whole(sweep->subject, error))
        return OC_EXIT_BY_ERROR;
    if (totals.compared == 0) {
        oc_fail(error, OC_ERROR_ENVIRONMENT, "the run compared nothing; 'opconform ops' says why");
        return OC_EXIT_BY_ERROR;
    }
    return result->findings->len > 0 ? OC_EXIT_FINDINGS : OC_EXIT_OK;
}

static oc_exit run(char **files, GError **error)
{
    oc_sweep sweep = {0};
    g_autoptr(GPtrArray) cases = NULL;
    if (!read_limits(&sweep, *files != NULL, error) ||
        (*files && !(cases = read_cases(files, error))))
        return OC_EXIT_BY_ERROR;
    g_autoptr(GPtrArray) seed_cases = NULL;
    if (!oc_seed_files_read(&seed_cases, error))
        return OC_EXIT_BY_ERROR;
    if (seed_cases && cases) {
        oc_fail(error, OC_ERROR_INPUT, "--seeds is for generated cases; repeat it for each file");
        return OC_EXIT_BY_ERROR;
    }
    oc_stop_on_signals();
    g_autoptr(oc_subject) subject = oc_subject_start(&(oc_subject_needs){.cases = cases}, error);
    if (!subject) /* 125 is for `check` alone */
        return g_error_matches(*error, OC_ERROR, OC_ERROR_UNSUPPORTED) ? OC_EXIT_USAGE
                                                                       : OC_EXIT_BY_ERROR;
    const oc_playback *recording = subject->settings->recording;
    if (recording && !cases && !seed_cases && !sweep.count) {
        if (!(cases = oc_playback_cases(recording, subject->catalog, given.ops, error)))
            return OC_EXIT_BY_ERROR;
        sweep.time_limit_s = given.time ? sweep.time_limit_s : 0;
    }
    g_autoptr(GPtrArray) ops = NULL;
    g_autoptr(oc_seeds) seeds = NULL;
    if ((seed_cases && !(seeds = oc_seed_files_fit(seed_cases, subject->catalog, error))) ||
        (!cases && !(ops = select_ops(subject->catalog, seeds, error))))
        return OC_EXIT_BY_ERROR;
    sweep.subject = subject;
    sweep.cases = cases;
    sweep.ops = ops;
    sweep.seeds = seeds;
    return sweep_and_report(&sweep, files, error);
}

const oc_command oc_run_command = {
    .name = "run",
    .operands = "[FILE.cases...]",
    .most_operands = G_MAXINT,
    .summary = "Sweep generated cases, or those in files, and store the findings",
    .examples = "  opconform run --time 5m\n"
                "  opconform run --ops 'aten.linalg_*,aten.addmm' --count 500 --seed 7\n"
                "  opconform run model.cases --python ~/nightly/bin/python\n",
    .options = (const GOptionEntry *const[]){run_options, oc_seeds_option, oc_backlog_options,
                                             oc_lane_options, oc_settings_options, oc_record_option,
                                             oc_db_option, oc_all_option, oc_json_option, NULL},
    .run = run,
};
