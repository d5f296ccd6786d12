/* opconform capture: the distinct operator calls of a user's script, as cases. */
#include "harness/run/capture.h"

#include "cases/notation/case_file.h"
#include "harness/commands/commands.h"
#include "harness/workers/settings.h"
#include "reports/formats/atomic_file.h"

enum { LONGEST_WINDOW = 20 };

static struct {
    char *output, *ops, *window;
} given;

static const GOptionEntry capture_options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &given.output,
     "Write the cases here (default: stdout, and what the script prints goes to stderr)", "FILE"},
    {"ops", 0, 0, G_OPTION_ARG_FILENAME, &given.ops, "Keep only the calls of these operators",
     "GLOB,..."},
    {"window", 0, 0, G_OPTION_ARG_STRING, &given.window,
     "Also write programs of up to N consecutive calls that feed each other", "N"},
    {NULL}};

static bool check_is_case_file(const char *path, GError **error)
{
    g_autoptr(GPtrArray) cases = oc_case_list_new();
    g_autoptr(GError) cause = NULL;
    return (oc_case_file_read(path, cases, &cause) && cases->len > 0) ||
           oc_fail(error, OC_ERROR_INPUT,
                   "%s%s-o replaces only a file of cases, so %s is left alone; remove it, or name "
                   "another file",
                   cause ? cause->message : "", cause ? "\n" : "", path);
}

static bool check_paths(const char *script, GError **error)
{
    if (!g_file_test(script, G_FILE_TEST_EXISTS) || g_file_test(script, G_FILE_TEST_IS_DIR))
        return oc_fail(error, OC_ERROR_INPUT, "%s: no such script", script);
    if (given.output && oc_cli_is_same_file(given.output, script))
        return oc_fail(error, OC_ERROR_INPUT, "-o %s would overwrite the script", given.output);
    /* Standard output may be a file that the shell opened to append to. */
    if (given.output && oc_cli_is_same_file(given.output, "/dev/stdout"))
        g_clear_pointer(&given.output, g_free);
    return !given.output || !oc_atomic_file_has_contents(given.output) ||
           check_is_case_file(given.output, error);
}

static oc_exit capture(char **script, GError **error)
{
    g_autoptr(oc_globs) ops = oc_globs_parse(given.ops);
    int cases = 0;
    gint64 window = 0;
    if (given.window &&
        !g_ascii_string_to_signed(given.window, 10, 2, LONGEST_WINDOW, &window, NULL))
        oc_fail(error, OC_ERROR_INPUT, "--window '%s': expected a number of calls from 2 to %d",
                given.window, LONGEST_WINDOW);
    if (*error || !check_paths(*script, error) ||
        !oc_capture_calls(&(oc_capture){script, ops, given.output, (int)window}, &cases, error))
        return OC_EXIT_BY_ERROR;
    if (oc_globs_first_unmatched(ops))
        oc_fail(error, OC_ERROR_INPUT, "--ops '%s' matches no call", oc_globs_first_unmatched(ops));
    else if (cases == 0)
        oc_fail(error, OC_ERROR_INPUT, "%s made no operator call that a case can spell", *script);
    else
        oc_cli_message("captured %d case%s", cases, cases == 1 ? "" : "s");
    return *error ? OC_EXIT_BY_ERROR : OC_EXIT_OK;
}

const oc_command oc_capture_command = {
    .name = "capture",
    .operands = "SCRIPT [ARG...]",
    .passes_arguments_on = true,
    .summary = "Run a Python script, and write its distinct operator calls as cases",
    .examples = "  opconform capture train.py --steps 1 > model.cases\n"
                "  opconform capture -o model.cases --python ~/venv/bin/python train.py\n\n"
                "Everything after SCRIPT goes to the script.\n",
    .options = (const GOptionEntry *const[]){capture_options, oc_python_option, NULL},
    .run = capture,
};
