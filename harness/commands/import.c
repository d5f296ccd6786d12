/* opconform import: PyTorch's operator logs or OpInfo's samples, as cases. */
#include "cases/base/text_file.h"
#include "cases/import/log.h"
#include "cases/model/limits.h"
#include "harness/commands/commands.h"
#include "harness/run/capture.h"
#include "harness/workers/settings.h"

#include <stdio.h>

static struct {
    gboolean opinfo;
    char *ops;
} given;

static const GOptionEntry import_options[] = {
    {"opinfo", 0, 0, G_OPTION_ARG_NONE, &given.opinfo,
     "Import the calls that the OpInfo samples of the build dispatch", NULL},
    {"ops", 0, 0, G_OPTION_ARG_FILENAME, &given.ops, "Keep only the calls of these operators",
     "GLOB,..."},
    {NULL}};

typedef struct {
    int cases, lines_left_out, files_left_out;
} totals;

static void import_file(oc_log *log, const char *path, totals *counted)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(oc_text_file) file = oc_text_file_read_damaged(path, OC_MAX_CASE_FILE_BYTES, &error);
    if (!file) {
        oc_cli_message("%s", error->message);
        counted->files_left_out++;
        return;
    }
    for (const char *line; (line = oc_text_file_next(file)); g_clear_error(&error)) {
        g_autofree char *text = oc_log_read_line(log, line, &error);
        if (text)
            puts(text);
        if (error)
            oc_cli_message("%s:%d:%s", path, oc_text_file_line_number(file), error->message);
        counted->cases += text != NULL;
        counted->lines_left_out += error != NULL;
    }
    oc_log_end_file(log);
}

static bool report(const totals *counted, const oc_globs *ops, GError **error)
{
    if (counted->cases > 0 || counted->lines_left_out > 0)
        oc_cli_message(counted->lines_left_out ? "imported %d case%s; lines left out: %d"
                                               : "imported %d case%s",
                       counted->cases, counted->cases == 1 ? "" : "s", counted->lines_left_out);
    if (counted->files_left_out > 0)
        return oc_fail(error, OC_ERROR_INPUT, "not every file could be read");
    if (oc_globs_first_unmatched(ops))
        return oc_fail(error, OC_ERROR_INPUT, "--ops '%s' matches no call",
                       oc_globs_first_unmatched(ops));
    return counted->cases > 0 ||
           oc_fail(error, OC_ERROR_INPUT,
                   "found no call; an operator log has 'Operator: NAME' and 'cnt: N, ...' lines");
}

static oc_exit import(char **files, GError **error)
{
    if (given.opinfo == (*files != NULL)) {
        oc_fail(error, OC_ERROR_INPUT, "import needs either FILE... or --opinfo");
        return OC_EXIT_BY_ERROR;
    }
    /* Some samples register operators of their own, which a later run would not know. */
    g_autoptr(oc_globs) ops = oc_globs_parse(given.opinfo && !given.ops ? "aten.*" : given.ops);
    g_autoptr(oc_log) log = oc_log_new(ops, 0);
    totals counted = {0};
    for (char **file = files; *file; file++)
        import_file(log, *file, &counted);
    if (given.opinfo && !oc_capture_calls(&(oc_capture){.ops = ops}, &counted.cases, error))
        return OC_EXIT_BY_ERROR;
    return report(&counted, ops, error) ? OC_EXIT_OK : OC_EXIT_BY_ERROR;
}

const oc_command oc_import_command = {
    .name = "import",
    .operands = "[FILE...]",
    .summary = "Write the calls in PyTorch's operator logs, or OpInfo's, as cases",
    .examples = "  opconform import resnet50_training.txt > resnet.cases\n"
                "  opconform import --opinfo --ops 'aten.linalg_*' > linalg.cases\n",
    .options = (const GOptionEntry *const[]){import_options, oc_python_option, NULL},
    .run = import,
};
