/* Findings as text: in a list, or one in full. */
#include "reports/formats/terminal.h"

#include "oracles/findings/grouping.h"
#include "reports/formats/title.h"

#include <string.h>

/* Names the status and the contract only where they are a reason for doubt. */
static void print_heading(FILE *stream, const oc_finding *finding)
{
    g_autoptr(GString) rest = g_string_new(NULL);
    g_string_printf(rest, "  %s@%s", finding->lane, finding->device);
    if (finding->output != OC_NO_OUTPUT)
        g_string_append_printf(rest, "  output %d", finding->output);
    if (finding->status != OC_CONFIRMED)
        g_string_append_printf(rest, "  (%s)", oc_status_names[finding->status]);
    if (finding->contract == OC_CONTRACT_OUT)
        g_string_append(rest, "  (out of contract)");
    oc_terminal_print_text(stream, finding->id);
    fputs("  ", stream);
    oc_terminal_print_styled(stream, OC_STYLE_ALERT, oc_kind_names[finding->kind]);
    fputs("  ", stream);
    oc_terminal_print_styled(stream, OC_STYLE_STRONG, finding->op);
    oc_terminal_print_text(stream, rest->str);
    fputc('\n', stream);
}

static void print_first_line(FILE *stream, const char *label, const char *text)
{
    size_t length = strcspn(text, "\n");
    bool more = text[length + strspn(text + length, "\n")] != '\0';
    g_autofree char *line = g_strdup_printf("%.*s%s", (int)length, text, more ? " ..." : "");
    oc_terminal_print_field(stream, label, line);
}

static void print_impact(FILE *stream, const oc_finding *finding)
{
    const oc_triage *triage = &finding->triage;
    g_autofree char *title = triage->demo ? oc_finding_title(finding) : NULL;
    g_autofree char *line =
        g_strjoin(": ", oc_impact_names[triage->impact], triage->note ? triage->note : title, NULL);
    if (oc_triage_is_done(triage))
        oc_terminal_print_field(stream, "impact", line);
}

/* A tensor is printed with a line for each row. */
static void print_answer(FILE *stream, const char *label, const char *answer)
{
    g_autoptr(GRegex) breaks = g_regex_new(",\n\\s+", G_REGEX_RAW, 0, NULL);
    g_autofree char *joined = g_regex_replace_literal(breaks, answer, -1, 0, ", ", 0, NULL);
    print_first_line(stream, label, joined);
}

static void print_folded(FILE *stream, oc_finding *const *others, guint count)
{
    enum { MOST_NAMED = 3 };
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%u more finding%s", count, count == 1 ? "" : "s");
    for (guint i = 0; i < MIN(count, MOST_NAMED); i++)
        g_string_append_printf(line, "%s %s", i ? "," : ":", others[i]->id);
    g_string_append(line, count > MOST_NAMED ? ", ..." : "");
    if (count > 0)
        oc_terminal_print_field(stream, "same cause", line->str);
}

void oc_terminal_print_cause(FILE *stream, const oc_finding *finding, oc_finding *const *others,
                             guint count)
{
    const oc_triage *triage = &finding->triage;
    g_autofree char *title = oc_finding_title(finding), *call = oc_finding_call(finding),
                    *found = g_strdup_printf(
                        "%s in %s@%s%s%s%s", oc_kind_names[finding->kind], finding->lane,
                        finding->device, finding->status == OC_CONFIRMED ? "" : ", ",
                        finding->status == OC_CONFIRMED ? "" : oc_status_names[finding->status],
                        finding->contract == OC_CONTRACT_OUT ? ", out of contract" : "");
    oc_terminal_print_text(stream, finding->id);
    fputs("  ", stream);
    oc_terminal_print_styled(stream, OC_STYLE_ALERT, oc_impact_names[triage->impact]);
    fputs("  ", stream);
    oc_terminal_print_styled(stream, OC_STYLE_STRONG, title);
    fputc('\n', stream);
    oc_terminal_print_field(stream, g_str_equal(call, finding->case_text) ? "case" : "call", call);
    print_answer(stream, "expected", oc_finding_right_answer(finding));
    print_answer(stream, "observed", oc_finding_wrong_answer(finding));
    oc_terminal_print_field(stream, "at fault", finding->at_fault);
    oc_terminal_print_field(stream, "found as", found);
    oc_terminal_print_field(stream, "note", triage->note);
    print_folded(stream, others, count);
}

guint oc_terminal_print_causes(FILE *stream, const GPtrArray *findings, guint most)
{
    oc_finding *const *listed = (oc_finding *const *)findings->pdata;
    guint next = 0;
    for (guint rows = 0; next < findings->len && rows < most; rows++) {
        guint count = oc_findings_count_group(findings, next);
        fputs(rows ? "\n" : "", stream);
        oc_terminal_print_cause(stream, listed[next], listed + next + 1, count - 1);
        next += count;
    }
    return next;
}

void oc_terminal_print_findings(FILE *stream, const GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        const oc_finding *finding = findings->pdata[i];
        if (i > 0)
            fputc('\n', stream);
        print_heading(stream, finding);
        oc_terminal_print_field(stream, "case", finding->case_text);
        print_first_line(stream, "expected", finding->expected);
        print_first_line(stream, "observed", finding->observed);
        print_impact(stream, finding);
        if (finding->cause && !g_str_equal(finding->cause, finding->id))
            oc_terminal_print_field(stream, "goes with", finding->cause);
    }
}

void oc_terminal_print_sample(FILE *stream, const oc_finding *sample)
{
    oc_terminal_print_field(stream, "case", sample->case_text);
    oc_terminal_print_field(stream, "expected", sample->expected);
    oc_terminal_print_field(stream, "observed", sample->observed);
    oc_terminal_print_field(stream, "at fault", sample->at_fault);
    oc_terminal_print_field(stream, "detail", sample->detail);
    oc_terminal_print_field(stream, "witness", sample->witness);
    oc_terminal_print_field(stream, "source", sample->source);
    oc_terminal_print_field(stream, "dispatcher", sample->dispatcher);
    oc_terminal_print_field(stream, "matters", sample->matters);
    oc_terminal_print_field(stream, "stage", sample->stage);
    oc_terminal_print_field(stream, "answer by", sample->answered_by);
    oc_terminal_print_field(stream, "stages", sample->stages);
    if (g_strcmp0(sample->original, sample->case_text) != 0)
        oc_terminal_print_field(stream, "original", sample->original);
    oc_terminal_print_field(stream, "variant", sample->variant);
    oc_terminal_print_field(stream, "status", oc_status_names[sample->status]);
    oc_terminal_print_field(stream, "contract", oc_contract_names[sample->contract]);
}

void oc_terminal_print_finding(FILE *stream, const oc_finding *finding)
{
    print_heading(stream, finding);
    oc_terminal_print_sample(stream, finding);
    oc_terminal_print_field(stream, "exception", finding->exception);
    print_impact(stream, finding);
    oc_terminal_print_field(stream, "public", finding->triage.public_name);
    oc_terminal_print_field(stream, "site", finding->triage.site);
    oc_terminal_print_field(stream, "first bad", finding->first_bad);
    if (finding->hits > 1) {
        g_autofree char *hits = g_strdup_printf("%" G_GINT64_FORMAT " cases", finding->hits);
        oc_terminal_print_field(stream, "seen in", hits);
    }
}
