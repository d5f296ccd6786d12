#include "reports/formats/markdown.h"

#include "reports/formats/title.h"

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

static void append_row(GString *out, const oc_finding *finding, guint count)
{
    g_autofree char *title = oc_finding_title(finding), *call = oc_finding_call(finding);
    const char *const cells[] = {finding->id,
                                 oc_impact_names[finding->triage.impact],
                                 title,
                                 finding->at_fault,
                                 call,
                                 oc_finding_right_answer(finding),
                                 oc_finding_wrong_answer(finding)};
    g_string_append_c(out, '|');
    for (size_t i = 0; i < G_N_ELEMENTS(cells); i++)
        append_cell(out, cells[i]);
    g_string_append_printf(out, " %u |\n", count);
}

/* Sets `sizes` to the number of findings of each cause, and returns the worst of each. */
static GPtrArray *fold(const oc_digest *digest, oc_standing_kind standing, GHashTable *sizes)
{
    GPtrArray *worst = g_ptr_array_new();
    for (guint i = 0; i < digest->entries->len; i++) {
        const oc_finding *finding = oc_digest_entry(digest, i)->finding;
        char *cause = finding->cause ? finding->cause : finding->id;
        if (oc_digest_entry(digest, i)->standing != standing)
            continue;
        if (!g_hash_table_contains(sizes, cause)) {
            g_hash_table_insert(sizes, cause, g_new0(guint, 1));
            g_ptr_array_add(worst, (oc_finding *)finding);
        }
        ++*(guint *)g_hash_table_lookup(sizes, cause);
    }
    return worst;
}

/* Against a reference, a latent finding is news too. */
static void append_table(GString *out, const oc_digest *digest, oc_standing_kind standing,
                         const char *title)
{
    guint count = digest->counts[standing], shown = 0;
    if (count == 0)
        return;
    g_autoptr(GHashTable) sizes = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    g_autoptr(GPtrArray) worst = fold(digest, standing, sizes);
    g_string_append_printf(
        out,
        "\n### %s (%u)\n\n"
        "| Id | Impact | What | At fault | Call | Expected | Observed | Findings |\n"
        "|---|---|---|---|---|---|---|--:|\n",
        title, worst->len);
    bool hides_latent = !digest->has_reference && digest->impacts == OC_EVERY_IMPACT &&
                        ((const oc_finding *)worst->pdata[0])->triage.impact != OC_IMPACT_LATENT;
    for (guint i = 0; i < MIN(worst->len, MOST_ROWS); i++) {
        const oc_finding *finding = worst->pdata[i];
        if (hides_latent && finding->triage.impact == OC_IMPACT_LATENT)
            break;
        const guint *size =
            g_hash_table_lookup(sizes, finding->cause ? finding->cause : finding->id);
        append_row(out, finding, *size);
        shown += *size;
    }
    if (count > shown)
        g_string_append_printf(out, "\nAnd %u more findings, which the HTML report lists.\n",
                               count - shown);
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
    append_table(out, digest, OC_STANDING_NEW, digest->has_reference ? "New" : "To fix");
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
