/* opconform report: writes a run's findings as a file. */
#include "harness/commands.h"

#include "reports/atomic_file.h"
#include "reports/csv.h"
#include "reports/snapshot.h"

#include <stdio.h>
#include <sys/stat.h>

static char *format, *output;

static const GOptionEntry report_options[] = {
    {"format", 0, 0, G_OPTION_ARG_FILENAME, &format, "The format (default: csv)", "csv"},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write FILE, not standard output", "FILE"},
    {NULL}};

static bool is_same_file(const char *left, const char *right)
{
    struct stat a, b;
    return stat(left, &a) == 0 && stat(right, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

static bool check_options(GError **error)
{
    if (format && !g_str_equal(format, "csv"))
        return oc_fail(error, OC_ERROR_INPUT, "unknown format '%s'; expected csv", format);
    if (output && !*output)
        return oc_fail(error, OC_ERROR_INPUT, "the file name after -o is empty");
    if (output && is_same_file(output, oc_options.db))
        return oc_fail(error, OC_ERROR_INPUT, "-o %s would overwrite the database", output);
    return true;
}

static oc_exit write_report(char **operands G_GNUC_UNUSED, GError **error)
{
    if (!check_options(error))
        return OC_EXIT_BY_ERROR;
    g_autoptr(oc_snapshot) snapshot =
        oc_snapshot_load(oc_options.db, oc_options.run, oc_options.all, error);
    if (!snapshot)
        return OC_EXIT_BY_ERROR;
    if (oc_snapshot_caveat(snapshot))
        oc_cli_message("%s", oc_snapshot_caveat(snapshot));

    g_autoptr(GString) report = oc_csv_report(snapshot, output, error);
    if (!report)
        return OC_EXIT_BY_ERROR;
    if (!output || g_str_equal(output, "-")) {
        fwrite(report->str, 1, report->len, stdout);
        return OC_EXIT_OK;
    }
    if (!oc_atomic_file_write(output, report, error))
        return OC_EXIT_BY_ERROR;
    guint count = snapshot->findings->len;
    oc_cli_message("wrote %u finding%s to %s", count, count == 1 ? "" : "s", output);
    return OC_EXIT_OK;
}

const oc_command oc_report_command = {
    .name = "report",
    .operands = "",
    .summary = "Write the findings of a run as CSV",
    .examples = "  opconform report --format csv -o findings.csv\n"
                "  opconform report --format csv --run 3 --all | less\n",
    .options = (const GOptionEntry *const[]){report_options, oc_run_option, oc_all_option,
                                             oc_db_option, NULL},
    .run = write_report,
};
