/* opconform compare: what is new, fixed and still there between two runs. */
#include "harness/commands/commands.h"
#include "harness/replay/consent.h"
#include "harness/replay/replay.h"
#include "harness/replay/seal.h"
#include "reports/conformance/moves.h"
#include "reports/formats/comparison.h"

#include <string.h>

static char *python;
static gboolean never_replays, lists_cells;

static const GOptionEntry compare_options[] = {
    {"python", 0, 0, G_OPTION_ARG_FILENAME, &python,
     "Where the newer run's PyTorch is now (default: where it was, if the run is yours)", "PATH"},
    {"no-replay", 0, 0, G_OPTION_ARG_NONE, &never_replays,
     "Start no interpreter, and so call nothing fixed", NULL},
    {"cells", 0, 0, G_OPTION_ARG_NONE, &lists_cells,
     "Print only the cells of the conformance table that differ, as JSON lines", NULL},
    {NULL}};

static bool read_run_number(const char *text, gint64 *run)
{
    return g_ascii_string_to_signed(text, 10, 1, G_MAXINT64, run, NULL);
}

/* A run is N, FILE or FILE:N. */
static oc_snapshot *load_run(const char *spelled, char **path, GError **error)
{
    gint64 run = OC_LATEST_RUN;
    const char *colon = strrchr(spelled, ':');
    if (read_run_number(spelled, &run))
        *path = g_strdup(oc_options.db);
    else if (colon && !g_file_test(spelled, G_FILE_TEST_EXISTS) && read_run_number(colon + 1, &run))
        *path = g_strndup(spelled, (size_t)(colon - spelled));
    else
        *path = g_strdup(spelled);
    oc_snapshot *snapshot = oc_snapshot_load(*path, run, oc_options.all, error);
    if (snapshot && oc_snapshot_caveat(snapshot))
        oc_cli_message("%s: %s", spelled, oc_snapshot_caveat(snapshot));
    return snapshot;
}

/* A reduced case may have left part of the defect behind, so the original one runs too. */
static void add_case_of(GPtrArray *cases, const oc_finding *sample)
{
    g_ptr_array_add(cases, oc_finding_copy(sample));
    if (!sample->original || g_str_equal(sample->original, sample->case_text))
        return;
    oc_finding *as_found = oc_finding_copy(sample);
    g_free(as_found->case_text);
    as_found->case_text = g_steal_pointer(&as_found->original);
    g_ptr_array_add(cases, as_found);
}

static GPtrArray *list_stored_cases(const oc_comparison *comparison, const char *path,
                                    GError **error)
{
    g_autoptr(GPtrArray) cases = oc_finding_list_new();
    g_autoptr(oc_store) store = oc_store_open(path, OC_STORE_EXISTING, error);
    for (guint i = 0; store && i < comparison->rows->len; i++) {
        const oc_compared *row = &g_array_index(comparison->rows, oc_compared, i);
        if (!row->needs_replay)
            continue;
        int64_t run = comparison->older->run->id;
        g_autoptr(GPtrArray) samples = oc_store_samples(store, &run, row->finding->id, error);
        if (!samples)
            return NULL;
        for (guint k = 0; k < samples->len; k++)
            if (oc_options.all || ((oc_finding *)samples->pdata[k])->contract != OC_CONTRACT_OUT)
                add_case_of(cases, samples->pdata[k]);
    }
    return store ? g_steal_pointer(&cases) : NULL;
}

static void set_fate(oc_compared *row, oc_fate fate, const char *note)
{
    row->fate = fate;
    g_free(row->note);
    row->note = g_strdup(note);
}

/* Fixed only if every one of its cases passes. They start at `*next`, which moves past them. */
static bool replay_row(oc_replayer *replayer, const GPtrArray *cases, guint *next, oc_compared *row,
                       GError **error)
{
    set_fate(row, OC_FATE_FIXED, NULL);
    for (; *next < cases->len; ++*next) {
        oc_finding *sample = cases->pdata[*next];
        if (!g_str_equal(sample->id, row->finding->id))
            break;
        if (row->fate == OC_FATE_STILL_THERE)
            continue;
        g_auto(oc_replay) replay = {0};
        if (!oc_replayer_run(replayer, sample, &replay, error))
            return false;
        if (replay.outcome == OC_REPLAY_SHOWS)
            set_fate(row, OC_FATE_STILL_THERE, "the newer run missed it, but its case shows it");
        else if (replay.outcome == OC_REPLAY_CANNOT_RUN)
            set_fate(row, OC_FATE_NOT_EXERCISED, replay.note);
        else if (replay.note && row->fate == OC_FATE_FIXED)
            set_fate(row, OC_FATE_FIXED, replay.note);
    }
    return true;
}

/* An interpreter that nobody named for this run must have its very revision. */
static bool has_build_of(const oc_replayer *replayer, const oc_run *run, bool is_guess)
{
    const oc_subject *subject = replayer->subject;
    return subject && g_strcmp0(replayer->version, run->torch_version) == 0 &&
           (!is_guess || g_strcmp0(oc_template_fact(subject->template, "torch_revision"),
                                   run->torch_revision) == 0);
}

static bool replay_absent(oc_comparison *comparison, const char *older_path, GError **error)
{
    const oc_run *newer = comparison->newer->run;
    bool is_guess = !python && !oc_run_is_own(newer);
    const char *interpreter = python || is_guess ? oc_python_choose(python) : newer->python;
    g_autoptr(GPtrArray) cases = list_stored_cases(comparison, older_path, error);
    if (!cases || cases->len == 0)
        return cases != NULL;
    g_autoptr(GError) refusal = NULL;
    if (!oc_consent_check(newer, NULL, &refusal)) {
        oc_cli_message("nothing can be called fixed: %s", refusal->message);
        return true;
    }
    g_autofree char *found =
        interpreter ? oc_python_find(interpreter, python ? error : NULL) : NULL;
    g_autoptr(oc_replayer) replayer =
        found ? oc_replayer_start(found, newer->settings, cases, error) : NULL;
    if (*error)
        return false;
    if (!replayer || !has_build_of(replayer, newer, is_guess)) {
        oc_cli_message("%s does not run the newer run's PyTorch %s and modules, so nothing can be "
                       "called fixed; name an interpreter that does with --python",
                       interpreter ? interpreter : "python", newer->torch_version);
        return true;
    }
    for (guint i = 0, next = 0; i < comparison->rows->len; i++) {
        oc_compared *row = &g_array_index(comparison->rows, oc_compared, i);
        if (row->needs_replay && !replay_row(replayer, cases, &next, row, error))
            return false;
    }
    return true;
}

static oc_exit compare(char **operands, GError **error)
{
    g_autofree char *older_path = NULL, *newer_path = NULL;
    g_autoptr(oc_snapshot) older = load_run(operands[0], &older_path, error);
    g_autoptr(oc_snapshot) newer = older ? load_run(operands[1], &newer_path, error) : NULL;
    if (!newer)
        return OC_EXIT_BY_ERROR;
    g_autoptr(oc_comparison) comparison = oc_comparison_new(older, newer);
    oc_exit result =
        oc_comparison_count(comparison, OC_FATE_NEW) > 0 ? OC_EXIT_FINDINGS : OC_EXIT_OK;
    if (lists_cells) {
        oc_moves_print_json(stdout, older, newer);
        return result;
    }
    if (!never_replays && !replay_absent(comparison, older_path, error))
        return OC_EXIT_BY_ERROR;
    for (guint i = 0; oc_options.json && i < comparison->differences->len; i++)
        oc_cli_message("the runs differ in %s", (char *)comparison->differences->pdata[i]);
    (oc_options.json ? oc_comparison_print_json : oc_comparison_print)(stdout, comparison);
    if (!oc_options.json)
        oc_moves_print(stdout, older, newer);
    return result;
}

const oc_command oc_compare_command = {
    .name = "compare",
    .operands = "OLDER NEWER",
    .summary = "Say what is new, fixed and still there between two runs",
    .examples = "  opconform compare 3 4                  # two runs of one database\n"
                "  opconform compare monday.db friday.db  # the latest run of each\n"
                "  opconform compare old.db:2 new.db --json\n",
    .options = (const GOptionEntry *const[]){compare_options, oc_load_option, oc_settings_options,
                                             oc_all_option, oc_json_option, oc_db_option, NULL},
    .run = compare,
};
