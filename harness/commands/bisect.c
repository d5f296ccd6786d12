/* opconform bisect: where a defect comes and where it goes, in a row of builds. Since it may do
 * both more than once, no build can be inferred from its neighbours, and they are tried in order.
 */
#include "harness/commands/commands.h"
#include "harness/replay/case_check.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"

#include <string.h>

static char **pythons;
static gboolean tries_all;

static const GOptionEntry bisect_options[] = {
    {"python", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &pythons,
     "An interpreter to try; repeat it, oldest build first", "PATH"},
    {"all", 0, 0, G_OPTION_ARG_NONE, &tries_all, "Go on past the first fix, and try every build",
     NULL},
    {NULL}};

static const char *const verdict_names[] = {
    [OC_REPLAY_SHOWS] = "bad", [OC_REPLAY_PASSES] = "good", [OC_REPLAY_CANNOT_RUN] = "skipped"};

typedef struct {
    char *previous; /* the last build that could run the case, or NULL */
    bool is_bad, was_bad, was_fixed;
    int skipped_since;
    char *first_bad, *last_good; /* of the latest time that the defect came */
    GString *summary;
} history;

/* What this build's answer changes, or NULL. */
static const char *advance(history *h, const oc_build_result *answer, const char *python)
{
    if (answer->replay.outcome == OC_REPLAY_CANNOT_RUN) {
        h->skipped_since++;
        return NULL;
    }
    bool is_bad = answer->replay.outcome == OC_REPLAY_SHOWS;
    const char *change = NULL;
    if (is_bad && !h->is_bad) {
        change = h->was_bad ? "bad again" : "first bad";
        g_free(h->first_bad);
        g_free(h->last_good);
        h->first_bad = g_strdup(answer->torch_version);
        h->last_good = g_strdup(h->previous);
    } else if (!is_bad && h->is_bad) {
        change = h->was_fixed ? "fixed again" : "first fixed";
    }
    if (change) {
        g_string_append_printf(h->summary, "%s: %s (%s), ", change, answer->torch_version, python);
        if (h->previous)
            g_string_append_printf(h->summary, "after %s", h->previous);
        else
            g_string_append(h->summary, "with no good build before it");
        if (h->skipped_since)
            g_string_append_printf(h->summary, "; it may be one of the %d skipped just before",
                                   h->skipped_since);
        g_string_append_c(h->summary, '\n');
    }
    h->was_fixed |= h->is_bad && !is_bad;
    h->was_bad |= is_bad;
    h->is_bad = is_bad;
    h->skipped_since = 0;
    g_free(h->previous);
    h->previous = g_strdup(answer->torch_version);
    return change;
}

static void print_build(const oc_build_result *answer, const char *python, const char *change)
{
    const char *verdict = verdict_names[answer->replay.outcome], *note = answer->replay.note;
    if (oc_options.json) {
        oc_json_print_line(stdout, json_pack("{so so ss so so}", "python", oc_json_text(python),
                                             "torch_version", oc_json_text(answer->torch_version),
                                             "verdict", verdict, "change", oc_json_text(change),
                                             "note", oc_json_text(note)));
    } else {
        g_autofree char *row =
            g_strdup_printf("%-14s %-8s %.*s", answer->torch_version ? answer->torch_version : "?",
                            verdict, note ? (int)strcspn(note, "\n") : 0, note ? note : "");
        oc_terminal_print_text(stdout, g_strchomp(row));
        putchar('\n');
    }
    fflush(stdout);
}

static void print_summary(history *h)
{
    if (!h->was_bad)
        g_string_append(h->summary, "no build shows it\n");
    else if (h->is_bad)
        g_string_append_printf(h->summary, "still there in %s\n", h->previous);
    g_auto(GStrv) lines = g_strsplit(h->summary->str, "\n", -1);
    for (char **line = lines; *line; line++) {
        putchar('\n');
        oc_terminal_print_text(stdout, *line);
    }
}

/* For `repro --markdown`. Without a good build before it, no build is known to be the first. */
static void remember(const oc_operand *operand, const history *h)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(oc_store) store = operand->finding && h->last_good
                                    ? oc_store_open(oc_options.db, OC_STORE_EXISTING, &failure)
                                    : NULL;
    if (store)
        oc_store_set_bisection(store, operand->run->id, operand->finding->id, h->first_bad,
                               h->last_good, &failure);
    if (failure)
        oc_cli_message("the result is not stored: %s", failure->message);
}

static bool check_pythons(GError **error)
{
    if (!pythons)
        return oc_fail(error, OC_ERROR_INPUT, "bisect needs --python for each build, oldest first");
    for (char **python = pythons; *python; python++) {
        g_autofree char *found = oc_python_find(*python, error);
        if (!found)
            return false;
    }
    return true;
}

static oc_exit bisect(char **operands, GError **error)
{
    g_autoptr(oc_operand) operand =
        check_pythons(error) ? oc_operand_read(operands[0], error) : NULL;
    if (!operand)
        return OC_EXIT_BY_ERROR;
    g_autoptr(GString) summary = g_string_new(NULL);
    history h = {.summary = summary};
    bool is_misspelled = false;
    for (char **python = pythons; *python && (tries_all || !h.was_fixed); python++) {
        g_auto(oc_build_result) answer = {0};
        if (!oc_case_check_ask(operand, *python, &answer, error))
            break;
        print_build(&answer, *python, advance(&h, &answer, *python));
        is_misspelled |= answer.is_misspelled;
    }
    if (!*error && !h.previous)
        oc_fail(error, is_misspelled ? OC_ERROR_INPUT : OC_ERROR_ENVIRONMENT,
                "none of these builds can run the case");
    if (!*error && !oc_options.json)
        print_summary(&h);
    if (!*error)
        remember(operand, &h);
    g_free(h.previous);
    g_free(h.first_bad);
    g_free(h.last_good);
    return *error ? OC_EXIT_BY_ERROR : OC_EXIT_OK;
}

const oc_command oc_bisect_command = {
    .name = "bisect",
    .operands = "CASE|ID",
    .summary = "Find the first build that has a defect, and the first that has it no more",
    .examples =
        "  opconform bisect oc-1f0c9a27d4 --python old/bin/python --python new/bin/python\n"
        "  opconform bisect 'aten.nansum(f32[3,4], [])' --lanes fake --all \\\n"
        "      --python 2.5/bin/python --python 2.8/bin/python --python nightly/bin/python\n",
    .options = (const GOptionEntry *const[]){bisect_options, oc_case_check_options, oc_lane_options,
                                             oc_load_option, oc_settings_options, oc_db_option,
                                             oc_run_option, oc_json_option, NULL},
    .run = bisect,
};
