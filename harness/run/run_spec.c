#include "harness/run/run_spec.h"

#include "harness/cli.h"
#include "harness/replay/consent.h"
#include "harness/replay/seal.h"
#include "harness/run/identity.h"
#include "harness/run/learning.h"
#include "harness/run/selection.h"
#include "harness/workers/stop.h"
#include "reports/baseline/baseline_file.h"
#include "reports/formats/json.h"

enum { NOT_GIVEN = G_MININT, DEFAULT_TIME_S = 60, MOST_JOBS = 1024 };

static struct {
    char *ops, *time, *seed, *shard, *baseline, *baseline_python, *corpus, *changed, **seeds;
    int count, jobs;
    gboolean strict, resume, relatives;
} given = {.count = NOT_GIVEN, .jobs = NOT_GIVEN};

const GOptionEntry oc_run_spec_options[] = {
    {"ops", 0, 0, G_OPTION_ARG_FILENAME, &given.ops, "The operators to test (default: aten.*)",
     "GLOB,..."},
    {"time", 0, 0, G_OPTION_ARG_FILENAME, &given.time,
     "Sweep this long, such as 90s, 5m or 2h (default: 60s)", "TIME"},
    {"count", 0, 0, G_OPTION_ARG_INT, &given.count,
     "Run N cases for each operator, the same ones every time", "N"},
    {"seed", 0, 0, G_OPTION_ARG_FILENAME, &given.seed, "Picks the cases (default: 0)", "N"},
    {"jobs", 'j', 0, G_OPTION_ARG_INT, &given.jobs,
     "Workers (default: one for each core, as far as a GPU's memory goes)", "N"},
    {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &given.baseline,
     "Fail only for findings that this CSV report does not list", "FILE.csv"},
    {"baseline-python", 0, 0, G_OPTION_ARG_FILENAME, &given.baseline_python,
     "Fail only for unlisted findings that this older build does not show", "PATH"},
    {"strict", 0, 0, G_OPTION_ARG_NONE, &given.strict, "Also fail when a listed finding is fixed",
     NULL},
    {"shard", 0, 0, G_OPTION_ARG_FILENAME, &given.shard,
     "Do part I of N, from 1, for 'opconform merge' to join", "I/N"},
    {"resume", 0, 0, G_OPTION_ARG_NONE, &given.resume,
     "Finish the latest run if it is unfinished; else start one with the other options", NULL},
    {"seeds", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &given.seeds,
     "Generate half the cases from the calls in this file; may be repeated", "FILE.cases"},
    {"corpus", 0, 0, G_OPTION_ARG_FILENAME, &given.corpus,
     "Keep the cases that reach new lines of PyTorch here, and go on from them", "FOLDER"},
    {"changed", 0, 0, G_OPTION_ARG_FILENAME, &given.changed,
     "Spend the time on the lines that this diff, or this git range, changes", "FILE.diff"},
    {"relatives", 0, 0, G_OPTION_ARG_NONE, &given.relatives,
     "Also run each call of the files in other layouts, sizes and dtypes", NULL},
    {NULL}};

void oc_run_spec_clear(oc_run_spec *spec)
{
    g_clear_pointer(&spec->sweep.feedback, oc_feedback_free);
    g_clear_pointer(&spec->seeds, oc_seeds_free);
    g_clear_pointer(&spec->ops, g_ptr_array_unref);
    g_clear_pointer(&spec->subject, oc_subject_free);
    g_clear_pointer(&spec->baseline, g_ptr_array_unref);
    g_clear_pointer(&spec->seed_cases, g_ptr_array_unref);
    g_clear_pointer(&spec->cases, g_ptr_array_unref);
    g_clear_pointer(&spec->files, g_strfreev);
}

bool oc_run_spec_resumes(void)
{
    return given.resume;
}

bool oc_run_spec_is_blank(char **files)
{
    return !*files && !given.seeds && !given.ops && !given.time && given.count == NOT_GIVEN &&
           !given.seed && !given.baseline && !given.baseline_python && !given.corpus &&
           !given.changed;
}

bool oc_run_spec_shard(oc_shard *shard, GError **error)
{
    *shard = (oc_shard){0};
    return !given.shard || oc_shard_parse(given.shard, shard, error);
}

static void inherit_text(char **option, const oc_run *earlier, const char *key)
{
    if (!*option)
        *option = g_strdup(json_string_value(json_object_get(earlier->options, key)));
}

static bool check_consent(const oc_run_spec *spec, const oc_run *earlier, GError **error)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    if (!*spec->files)
        oc_spell_each(missing, NULL, json_object_get(earlier->options, "files"));
    if (!given.seeds)
        oc_spell_each(missing, "--seeds", json_object_get(earlier->options, "seeds"));
    if (!given.baseline_python)
        oc_spell_option(missing, "--baseline-python",
                        json_string_value(json_object_get(earlier->options, "baseline_python")));
    if (!given.corpus)
        oc_spell_option(missing, "--corpus",
                        json_string_value(json_object_get(earlier->options, "corpus")));
    if (!given.changed)
        oc_spell_option(missing, "--changed",
                        json_string_value(json_object_get(earlier->options, "changed")));
    g_autofree char *python = g_find_program_in_path(oc_python_choose(NULL));
    if (!oc_python_was_given() && g_strcmp0(python, earlier->python) != 0)
        oc_spell_option(missing, "--python", earlier->python);
    return oc_consent_check(earlier, missing->str, error);
}

static char **read_paths(const json_t *list)
{
    char **paths = g_new0(char *, json_array_size(list) + 1);
    for (size_t i = 0; i < json_array_size(list); i++)
        paths[i] = g_strdup(json_string_value(json_array_get(list, i)));
    return paths;
}

static void inherit_options(oc_run_spec *spec, const oc_run *earlier)
{
    if (!*spec->files) {
        g_strfreev(spec->files);
        spec->files = read_paths(json_object_get(earlier->options, "files"));
    }
    double time_s = json_number_value(json_object_get(earlier->options, "time_s"));
    int count = (int)json_integer_value(json_object_get(earlier->options, "count"));
    if (!given.time && given.count == NOT_GIVEN) {
        given.count = count ? count : NOT_GIVEN;
        given.time = time_s > 0 ? g_strdup_printf("%.17g", time_s) : NULL;
    }
    oc_shard shard = oc_run_shard(earlier);
    if (!given.shard && shard.number)
        given.shard = g_strdup_printf("%d/%d", shard.number, shard.count);
    if (!given.seed)
        given.seed = g_strdup_printf("%" G_GINT64_FORMAT, earlier->seed);
    inherit_text(&given.ops, earlier, "ops");
    inherit_text(&given.baseline, earlier, "baseline");
    inherit_text(&given.baseline_python, earlier, "baseline_python");
    inherit_text(&given.corpus, earlier, "corpus");
    inherit_text(&given.changed, earlier, "changed");
    given.strict |= json_is_true(json_object_get(earlier->options, "strict"));
    given.relatives |= json_is_true(json_object_get(earlier->options, "relatives"));
    oc_options.all |= json_is_true(json_object_get(earlier->options, "all"));
    if (!given.seeds && json_object_get(earlier->options, "seeds"))
        given.seeds = read_paths(json_object_get(earlier->options, "seeds"));
}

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
    if ((given.corpus || given.changed) && (has_count || has_files))
        return oc_fail(error, OC_ERROR_INPUT, "%s is for a sweep by --time, not for %s",
                       given.corpus ? "--corpus" : "--changed", has_count ? "--count" : "files");
    if (given.relatives && !has_files)
        return oc_fail(error, OC_ERROR_INPUT, "--relatives needs a file of cases");
    if (has_count && given.count < 1)
        return oc_fail(error, OC_ERROR_INPUT, "--count must be at least 1");
    if (given.jobs != NOT_GIVEN && (given.jobs < 1 || given.jobs > MOST_JOBS))
        return oc_fail(error, OC_ERROR_INPUT, "-j must be from 1 to %d", MOST_JOBS);
    if (given.seed &&
        !g_ascii_string_to_signed(given.seed, 10, G_MININT64, G_MAXINT64, &sweep->seed, NULL))
        return oc_fail(error, OC_ERROR_INPUT, "--seed %s: expected an integer of 64 bits",
                       given.seed);
    if (given.strict && !given.baseline)
        return oc_fail(error, OC_ERROR_INPUT, "--strict needs --baseline");
    sweep->count = has_count ? given.count : 0;
    sweep->jobs = given.jobs == NOT_GIVEN ? (int)g_get_num_processors() : given.jobs;
    sweep->time_limit_s = has_count || has_files ? 0 : DEFAULT_TIME_S;
    return oc_shard_parse(given.shard ? given.shard : "1/1", &sweep->shard, error) &&
           (!given.time || parse_time(given.time, &sweep->time_limit_s, error));
}

static bool read_files(oc_run_spec *spec, GError **error)
{
    if ((*spec->files && !(spec->cases = oc_select_cases(spec->files, given.ops, error))) ||
        !oc_seed_files_read(given.seeds, &spec->seed_cases, error))
        return false;
    if (spec->seed_cases && spec->cases)
        return oc_fail(error, OC_ERROR_INPUT,
                       "--seeds is for generated cases; repeat it for each file");
    if (!spec->baseline)
        spec->baseline =
            given.baseline ? oc_baseline_read(given.baseline, error) : oc_baseline_new();
    if (!spec->baseline)
        return false;
    g_autofree char *old =
        given.baseline_python ? g_find_program_in_path(given.baseline_python) : NULL;
    return old || !given.baseline_python ||
           oc_fail(error, OC_ERROR_ENVIRONMENT, "--baseline-python %s: no Python interpreter there",
                   given.baseline_python);
}

/* The default lanes stay unnamed, since a named lane must have a working compiler. */
static const char *lanes_to_restore(const oc_run *earlier)
{
    const char *stored = json_string_value(json_object_get(earlier->options, "lanes"));
    g_autoptr(GArray) targets = oc_targets_parse(NULL, NULL, NULL);
    g_autofree char *usual = targets ? oc_targets_print(targets) : NULL;
    bool was_plain = json_object_get(earlier->options, "default_devices");
    return was_plain || g_strcmp0(stored, usual) == 0 ? NULL : stored;
}

/* NULL where the command chooses: by --python, or by an OPCONFORM_PYTHON that has changed. */
static const char *python_to_restore(const oc_run *earlier)
{
    g_autofree char *named = oc_python_of_variable();
    const char *then = json_string_value(json_object_get(earlier->options, "python_variable"));
    bool is_chosen = oc_python_was_given() || (named && g_strcmp0(named, then) != 0);
    return is_chosen || !oc_run_is_own(earlier) ? NULL : earlier->python;
}

static bool add_relatives(oc_run_spec *spec, GError **error)
{
    g_autoptr(GPtrArray) examples = g_steal_pointer(&spec->cases);
    spec->subject->plan.examples = spec->seeds =
        oc_seed_files_fit(examples, spec->subject->catalog, error);
    return spec->seeds && (spec->cases = oc_learn_relatives(spec->subject, examples, error));
}

static bool learn_rules(oc_run_spec *spec, GError **error)
{
    g_autoptr(GPtrArray) ops = g_ptr_array_new();
    for (guint i = 0; i < spec->ops->len; i++)
        if (!oc_baseline_find_skip(spec->baseline, ((const oc_op *)spec->ops->pdata[i])->name))
            g_ptr_array_add(ops, spec->ops->pdata[i]);
    spec->subject->plan.examples = spec->seeds;
    g_autofree char *learnt = oc_learn_rules(spec->subject, ops, spec->seeds, error);
    return learnt && oc_subject_draw_from(spec->subject, learnt, error);
}

static bool start_subject(oc_run_spec *spec, const oc_run *earlier, GError **error)
{
    oc_subject_needs needs = {.cases = spec->cases, .needs_every_op = spec->baseline->len > 0};
    needs.adds_devices = !earlier || json_object_get(earlier->options, "default_devices");
    needs.notes_startup = given.corpus && !given.changed;
    /* A gate must run the same cases on the same devices every night. */
    needs.baseline = given.baseline && !spec->sweep.time_limit_s ? spec->baseline : NULL;
    if (earlier) {
        needs.replayed_settings = earlier->settings;
        needs.default_lanes = lanes_to_restore(earlier);
        needs.python = python_to_restore(earlier);
    }
    oc_stop_on_signals();
    spec->subject = oc_subject_start(&needs, error);
    if (!spec->subject)
        return false;
    const oc_catalog *catalog = spec->subject->catalog;
    const oc_playback *recording = spec->subject->settings->recording;
    if (recording && !spec->cases && !spec->seed_cases && !spec->sweep.count) {
        spec->sweep.time_limit_s = given.time ? spec->sweep.time_limit_s : 0;
        return (spec->cases = oc_playback_cases(recording, catalog, given.ops, error)) != NULL;
    }
    if (spec->seed_cases && !(spec->seeds = oc_seed_files_fit(spec->seed_cases, catalog, error)))
        return false;
    if (spec->cases)
        return !given.relatives || add_relatives(spec, error);
    return (spec->ops = oc_select_ops(catalog, spec->seeds, given.ops, error)) &&
           (recording || learn_rules(spec, error));
}

static bool open_feedback(oc_run_spec *spec, GError **error)
{
    if (spec->subject->settings->recording)
        return oc_fail(error, OC_ERROR_INPUT,
                       "--corpus and --changed pick cases that --against has no recording of");
    oc_feedback_spec asked = {
        given.corpus,    given.changed,  spec->subject,
        spec->ops,       spec->baseline, spec->sweep.seed ^ (int64_t)spec->sweep.shard.number << 40,
        spec->sweep.jobs};
    return (spec->sweep.feedback = oc_feedback_open(asked, error)) != NULL;
}

bool oc_run_spec_prepare(oc_run_spec *spec, char **files, oc_store *store, const oc_run *earlier,
                         GError **error)
{
    spec->files = g_strdupv(files);
    if (earlier && !check_consent(spec, earlier, error))
        return false;
    if (earlier && !given.baseline &&
        !(spec->baseline = oc_store_baseline(store, earlier->id, error)))
        return false;
    if (earlier)
        inherit_options(spec, earlier);
    if (!read_limits(&spec->sweep, *spec->files != NULL, error) || !read_files(spec, error) ||
        !start_subject(spec, earlier, error))
        return false;
    if (given.jobs == NOT_GIVEN)
        spec->sweep.jobs =
            oc_device_pool_fit_jobs(spec->subject->settings->device_pool, spec->sweep.jobs);
    spec->old_python = given.baseline_python;
    spec->sweep.subject = spec->subject;
    spec->sweep.cases = spec->cases;
    spec->sweep.ops = spec->ops;
    spec->sweep.seeds = spec->cases ? NULL : spec->seeds;
    spec->sweep.has_chosen_ops = given.ops || spec->sweep.seeds;
    spec->sweep.baseline = spec->baseline;
    return !(given.corpus || given.changed) || open_feedback(spec, error);
}

static json_t *describe_path(const char *path)
{
    g_autofree char *absolute = path ? g_canonicalize_filename(path, NULL) : NULL;
    return path ? oc_json_text(absolute) : NULL;
}

static json_t *describe_paths(char **paths)
{
    json_t *list = paths ? json_array() : NULL;
    for (; paths && *paths; paths++)
        json_array_append_new(list, describe_path(*paths));
    return list;
}

static json_t *describe_options(const oc_run_spec *spec)
{
    const oc_sweep *sweep = &spec->sweep;
    g_autofree char *lanes = oc_targets_print(spec->subject->targets);
    g_autofree char *old =
        given.baseline_python ? g_find_program_in_path(given.baseline_python) : NULL;
    json_t *options = json_pack(
        "{so so* ss sI sf si so* so* so* sb sb}", "files", describe_paths(spec->files), "ops",
        given.ops ? oc_json_text(given.ops) : NULL, "lanes", lanes, "count",
        (json_int_t)sweep->count, "time_s", sweep->time_limit_s, "jobs", sweep->jobs, "seeds",
        describe_paths(given.seeds), "baseline", describe_path(given.baseline), "baseline_python",
        describe_path(old), "strict", given.strict, "all", oc_options.all);
    g_autofree char *named = oc_python_of_variable();
    if (named)
        oc_json_set_text(options, "python_variable", named);
    if (spec->subject->has_default_devices)
        json_object_set_new(options, "default_devices", json_true());
    if (given.relatives)
        json_object_set_new(options, "relatives", json_true());
    if (given.corpus)
        json_object_set_new(options, "corpus", describe_path(given.corpus));
    if (given.changed)
        json_object_set_new(options, "changed",
                            g_file_test(given.changed, G_FILE_TEST_EXISTS)
                                ? describe_path(given.changed)
                                : oc_json_text(given.changed));
    oc_identity_stamp(options, sweep, spec->seed_cases, given.shard != NULL);
    return options;
}

oc_run *oc_run_spec_describe(const oc_run_spec *spec)
{
    const oc_subject *subject = spec->subject;
    oc_run *run = g_new0(oc_run, 1);
    run->seed = spec->sweep.seed;
    run->options = describe_options(spec);
    run->settings = json_deep_copy(subject->settings->stored);
    json_object_set_new(run->settings, "cpu_capability",
                        json_string(oc_template_fact(subject->template, "cpu_capability")));
    run->torch_version = g_strdup(oc_template_fact(subject->template, "torch_version"));
    run->torch_revision = g_strdup(oc_template_fact(subject->template, "torch_revision"));
    run->python = g_find_program_in_path(subject->settings->python);
    run->host = g_strdup(g_get_host_name());
    return run;
}
