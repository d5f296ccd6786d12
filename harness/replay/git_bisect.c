#include "harness/replay/git_bisect.h"

#include "cases/base/spelling.h"
#include "harness/replay/case_check.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"

enum { EXIT_ABORT = 255, MOST_TYPOS = 3 };

static gboolean is_given, is_inverted;

const GOptionEntry oc_git_bisect_options[] = {
    {"git-bisect", 0, 0, G_OPTION_ARG_NONE, &is_given,
     "Exit as 'git bisect run' expects: 0 good, 1 bad, 125 skip, 255 on any error", NULL},
    {"invert", 0, 0, G_OPTION_ARG_NONE, &is_inverted,
     "With --git-bisect, swap 0 and 1, to find the commit that fixed it", NULL},
    {NULL}};

bool oc_git_bisect_was_asked_for(void)
{
    return is_given || is_inverted;
}

static void print_answer(const oc_replay *replay)
{
    const char *outcome = oc_replay_outcome_names[replay->outcome];
    if (oc_options.json) {
        oc_json_print_line(
            stdout, json_pack("{ss so}", "outcome", outcome, "note", oc_json_text(replay->note)));
        return;
    }
    g_autofree char *line = g_strjoin(": ", outcome, replay->note, NULL);
    oc_terminal_print_text(stdout, line);
    putchar('\n');
}

oc_exit oc_git_bisect_check(const oc_operand *operand, GError **error)
{
    g_auto(oc_build_result) answer = {0};
    if (!is_given)
        oc_fail(error, OC_ERROR_INPUT, "--invert needs --git-bisect");
    else if (oc_case_check_ask(operand, NULL, &answer, error) && answer.is_misspelled)
        oc_fail(error, OC_ERROR_INPUT, "%s", answer.replay.note);
    if (*error)
        return OC_EXIT_BY_ERROR;
    print_answer(&answer.replay);
    if (answer.replay.outcome == OC_REPLAY_CANNOT_RUN)
        return OC_EXIT_CANNOT_RUN;
    return (answer.replay.outcome == OC_REPLAY_SHOWS) != is_inverted ? OC_EXIT_FINDINGS
                                                                     : OC_EXIT_OK;
}

static bool looks_meant_for_git(const char *word)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_ptr_array_add(names, "--git-bisect");
    g_autofree char *suggestion = oc_spelling_suggest(word, names, MOST_TYPOS);
    return *suggestion || g_str_has_prefix(word, "--git") || g_str_has_prefix(word, "--bisect") ||
           g_str_equal(word, "--invert");
}

int oc_git_bisect_guard(char **argv, int code)
{
    for (char **word = argv + 1; *word && (code == OC_EXIT_USAGE || code == OC_EXIT_FAILURE);
         word++)
        if (looks_meant_for_git(*word))
            return EXIT_ABORT;
    return code;
}
