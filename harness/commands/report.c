/* opconform report: writes a run's findings as a file. */
#include "harness/commands/commands.h"

#include "cases/base/data.h"
#include "cases/base/text_file.h"
#include "reports/baseline/csv.h"
#include "reports/conformance/print.h"
#include "reports/formats/atomic_file.h"
#include "reports/formats/html.h"
#include "reports/formats/junit.h"
#include "reports/formats/markdown.h"

#include <stdio.h>

#define FORMAT_NAMES "csv|html|junit|markdown|conformance"

enum { MOST_BYTES = 1 << 30 };

static char *format_name, *output;

static const GOptionEntry report_options[] = {
    {"format", 0, 0, G_OPTION_ARG_FILENAME, &format_name,
     "The format (default: by the ending of FILE, else csv)", FORMAT_NAMES},
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &output, "Write FILE, not standard output", "FILE"},
    {NULL}};

static bool replaces_contents(void)
{
    return output && oc_atomic_file_has_contents(output);
}

static void refuse_output(const char *format, GError **error)
{
    g_autoptr(GError) cause = g_steal_pointer(error);
    oc_fail(
        error, OC_ERROR_INPUT,
        "%s%s-o replaces only a whole %s report, so %s is left alone; %s it, or name another file",
        cause ? cause->message : "", cause ? "\n" : "", format, output,
        cause ? "mend or remove" : "remove");
}

static GString *write_csv(const oc_digest *digest, GError **error)
{
    if (digest->impacts != OC_EVERY_IMPACT && replaces_contents()) {
        oc_fail(error, OC_ERROR_INPUT,
                "--impact would drop rows of %s, and any edits in them; name a new file", output);
        return NULL;
    }
    GString *report = oc_csv_report(digest->snapshot, digest->impacts,
                                    replaces_contents() ? output : NULL, error);
    if (!report)
        refuse_output("csv", error);
    return report;
}

static GString *write_html(const oc_digest *digest, GError **error)
{
    g_autofree char *page = oc_data_path("page", error);
    return page ? oc_html_report(digest, page, error) : NULL;
}

static GString *write_junit(const oc_digest *digest, GError **error G_GNUC_UNUSED)
{
    return oc_junit_report(digest);
}

static GString *write_markdown(const oc_digest *digest, GError **error G_GNUC_UNUSED)
{
    return oc_markdown_report(digest);
}

static GString *write_conformance(const oc_digest *digest, GError **error)
{
    if (digest->snapshot->conformance->len > 0)
        return oc_conformance_csv(digest->snapshot);
    oc_fail(error, OC_ERROR_INPUT,
            "the run has no conformance table, as it tested no compiler and no device");
    return NULL;
}

typedef struct {
    const char *name, *ending;
    GString *(*write)(const oc_digest *digest, GError **error);
    bool (*is_report)(const char *text); /* NULL where `write` reads the file itself */
} report_format;

static const report_format formats[] = {
    {"csv", ".csv", write_csv, NULL},
    {"html", ".html", write_html, oc_html_is_report},
    {"junit", ".xml", write_junit, oc_junit_is_report},
    {"markdown", ".md", write_markdown, oc_markdown_is_report},
    {"conformance", ".csv", write_conformance, oc_conformance_is_csv}};

static const report_format *choose_format(GError **error)
{
    g_autofree char *file = g_ascii_strdown(output ? output : "", -1);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (format_name ? g_str_equal(format_name, formats[i].name)
                        : g_str_has_suffix(file, formats[i].ending))
            return &formats[i];
    if (!format_name)
        return &formats[0];
    oc_fail(error, OC_ERROR_INPUT, "unknown format '%s'; expected " FORMAT_NAMES, format_name);
    return NULL;
}

static bool check_output(const report_format *format, GError **error)
{
    if (output && !*output)
        return oc_fail(error, OC_ERROR_INPUT, "the file name after -o is empty");
    if (output && oc_cli_is_same_file(output, oc_options.db))
        return oc_fail(error, OC_ERROR_INPUT, "-o %s would overwrite the database", output);
    /* Standard output may be a file that the shell opened to append to. */
    if (output && (g_str_equal(output, "-") || oc_cli_is_same_file(output, "/dev/stdout")))
        g_clear_pointer(&output, g_free);
    if (!format->is_report || !replaces_contents())
        return true;
    g_autoptr(oc_text_file) old = oc_text_file_read(output, MOST_BYTES, error);
    if (old && format->is_report(oc_text_file_rest(old)))
        return true;
    refuse_output(format->name, error);
    return false;
}

static oc_exit write_report(char **operands G_GNUC_UNUSED, GError **error)
{
    const report_format *format = choose_format(error);
    if (!format || !check_output(format, error))
        return OC_EXIT_BY_ERROR;
    g_autoptr(oc_digest) digest =
        oc_digest_load(oc_options.db, oc_options.run, oc_options.all, oc_options.impacts, error);
    if (!digest)
        return OC_EXIT_BY_ERROR;
    const oc_snapshot *snapshot = digest->snapshot;
    if (oc_snapshot_caveat(snapshot))
        oc_cli_message("%s", oc_snapshot_caveat(snapshot));

    g_autoptr(GString) report = format->write(digest, error);
    if (!report)
        return OC_EXIT_BY_ERROR;
    if (!output) {
        fwrite(report->str, 1, report->len, stdout);
        return OC_EXIT_OK;
    }
    if (!oc_atomic_file_write(output, report, error))
        return OC_EXIT_BY_ERROR;
    guint count = digest->findings->len;
    if (format->write == write_conformance)
        oc_cli_message("wrote the conformance table to %s", output);
    else
        oc_cli_message("wrote %u finding%s to %s as %s", count, count == 1 ? "" : "s", output,
                       format->name);
    return OC_EXIT_OK;
}

const oc_command oc_report_command = {
    .name = "report",
    .operands = "",
    .summary = "Write a run as CSV, HTML, JUnit XML, Markdown or a conformance table",
    .examples = "  opconform report --format csv -o findings.csv\n"
                "  opconform report --format html -o report.html --run 3 --all\n"
                "  opconform report --format markdown >> \"$GITHUB_STEP_SUMMARY\"\n",
    .options = (const GOptionEntry *const[]){report_options, oc_impact_option, oc_run_option,
                                             oc_all_option, oc_db_option, NULL},
    .run = write_report,
};
