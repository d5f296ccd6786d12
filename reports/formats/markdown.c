#include "reports/formats/markdown.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_ROWS = 25, MOST_CHARACTERS = 160 };

/* Valid UTF-8 on one line. */
static char *flatten(const char *text)
{
    char *line = g_utf8_make_valid(text ? text : "", -1);
    for (char *at = line; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    return g_strstrip(line);
}

static void append_prose(GString *out, const char *text)
{
    g_autofree char *line = flatten(text);
    for (const char *at = line; *at; at++) {
        if (strchr("\\`*_[]<>&|~$#!@", *at))
            g_string_append_c(out, '\\');
        g_string_append_c(out, *at);
    }
}

static size_t longest_backtick_run(const char *text)
{
    size_t longest = 0;
    for (const char *at = text; *at; at++)
        longest = MAX(longest, strspn(at, "`"));
    return longest;
}

/* A code span, the one place where neither markup nor a mention nor an address is acted on. */
static void append_cell(GString *out, const char *text)
{
    g_autofree char *line = flatten(text);
    g_autofree char *shown =
        g_utf8_substring(line, 0, MIN(g_utf8_strlen(line, -1), MOST_CHARACTERS));
    g_autofree char *fence = g_strnfill(longest_backtick_run(shown) + 1, '`');
    const char *padding = fence[1] ? " " : "";
    if (*shown) {
        g_string_append_printf(out, " %s%s", fence, padding);
        for (const char *at = shown; *at; at++) {
            /* Parsers disagree on a backslash before an escaped bar, so a space parts the two. */
            if (*at == '|')
                g_string_append(out, at > shown && at[-1] == '\\' ? " \\" : "\\");
            g_string_append_c(out, *at);
        }
        g_string_append_printf(out, "%s%s%s", padding, fence, line[strlen(shown)] ? "…" : "");
    }
    g_string_append(out, " |");
}

static void append_row(GString *out, const oc_finding *finding)
{
    g_autofree char *target = g_strconcat(finding->lane, "@", finding->device, NULL);
    const char *const cells[] = {finding->id,      finding->op,        oc_kind_names[finding->kind],
                                 target,           finding->case_text, finding->expected,
                                 finding->observed};
    g_string_append_c(out, '|');
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        append_cell(out, cells[i]);
    g_string_append_c(out, '\n');
}

static void append_table(GString *out, const oc_digest *digest, oc_standing_kind standing,
                         const char *title)
{
    guint count = digest->counts[standing], rows = 0;
    if (count == 0)
        return;
    g_string_append_printf(out,
                           "\n### %s (%u)\n\n"
                           "| Id | Operator | Kind | Lane | Case | Expected | Observed |\n"
                           "|---|---|---|---|---|---|---|\n",
                           title, count);
    for (guint i = 0; i < digest->entries->len && rows < MOST_ROWS; i++)
        if (oc_digest_entry(digest, i)->standing == standing) {
            append_row(out, oc_digest_entry(digest, i)->finding);
            rows++;
        }
    if (count > rows)
        g_string_append_printf(out, "\nAnd %u more, which the HTML report lists.\n", count - rows);
}

static void append_totals(GString *out, const oc_snapshot *snapshot)
{
    oc_op_counts total = {0};
    guint operators = 0;
    for (guint i = 0; i < snapshot->op_counts->len; i++) {
        const oc_op_counts *counts = snapshot->op_counts->pdata[i];
        operators += counts->cases > 0;
        total.cases += counts->cases;
        total.valid += counts->valid;
        total.skipped += counts->skipped;
    }
    g_string_append(out, "\n| PyTorch | Run | Seed | Findings | Operators | Cases | Valid |"
                         " With a skip |\n|---|--:|--:|--:|--:|--:|--:|--:|\n|");
    append_cell(out, snapshot->run->torch_version);
    g_string_append_printf(
        out, " %" PRId64 " | %" PRId64 " | %u | %u | %" PRId64 " | %" PRId64 " | %" PRId64 " |\n",
        snapshot->run->id, snapshot->run->seed, snapshot->findings->len, operators, total.cases,
        total.valid, total.skipped);
}

GString *oc_markdown_report(const oc_digest *digest)
{
    GString *out = g_string_new(NULL);
    g_string_printf(out, "## opconform: %s\n\n", digest->headline);
    for (guint i = 0; i < digest->alerts->len; i++) {
        g_string_append(out, "> **Warning:** ");
        append_prose(out, ((const oc_alert *)digest->alerts->pdata[i])->text);
        g_string_append(out, "\n\n");
    }
    append_prose(out, digest->comparison);
    g_string_append_c(out, '\n');
    append_totals(out, digest->snapshot);
    append_table(out, digest, OC_STANDING_REGRESSION, "Regressions");
    append_table(out, digest, OC_STANDING_NEW, digest->has_reference ? "New" : "Findings");
    append_table(out, digest, OC_STANDING_CHANGED, "Changed");
    append_table(out, digest, OC_STANDING_FIXED, "Fixed");
    append_table(out, digest, OC_STANDING_NEWLY_FOUND, "Newly found");
    return out;
}

bool oc_markdown_is_report(const char *text)
{
    return g_regex_match_simple("\\A## opconform: .*\n\n(> .*\n\n)*.*\n\n(\\|.*\\|\n){3}"
                                "(\n### .* \\(\\d+\\)\n\n(\\|.*\\|\n)+(\nAnd \\d+ more.*\n)?)*\\z",
                                text, G_REGEX_RAW | G_REGEX_NEWLINE_LF, 0);
}
