/* Findings as text: in a list, or one in full. */
#include "reports/formats/terminal.h"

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
    if (finding->hits > 1) {
        g_autofree char *hits = g_strdup_printf("%" G_GINT64_FORMAT " cases", finding->hits);
        oc_terminal_print_field(stream, "seen in", hits);
    }
}
