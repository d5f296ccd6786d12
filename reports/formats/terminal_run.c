/* A run as text: where it took place, its totals, and its table of operators. */
#include "reports/formats/terminal.h"

#include "reports/formats/title.h"
#include "reports/store/left_out.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

static void print_run_heading(FILE *stream, const oc_run *run)
{
    g_autofree char *heading =
        g_strdup_printf("Run %" PRId64 ": PyTorch %s, seed %" PRId64, run->id,
                        run->torch_version ? run->torch_version : "of unknown version", run->seed);
    oc_terminal_print_styled(stream, OC_STYLE_STRONG, heading);
    fputc('\n', stream);
}

static void print_settings(FILE *stream, json_t *settings)
{
    g_autoptr(GString) lines = g_string_new(NULL);
    const char *key;
    json_t *value;
    json_object_foreach (settings, key, value) {
        char *text = json_dumps(value, JSON_ENCODE_ANY);
        g_string_append_printf(lines, "%s = %s\n", key, text);
        free(text);
    }
    oc_terminal_print_field(stream, "settings", lines->str);
}

void oc_terminal_print_run(FILE *stream, const oc_run *run)
{
    print_run_heading(stream, run);
    oc_terminal_print_field(stream, "revision", run->torch_revision);
    oc_terminal_print_field(stream, "python", run->python);
    oc_terminal_print_field(stream, "host", run->host);
    oc_terminal_print_field(stream, "started", run->started);
    oc_terminal_print_field(stream, "state", run->state);
    print_settings(stream, run->settings);
}

static void print_case_totals(FILE *stream, const GPtrArray *op_counts)
{
    oc_op_counts total = {0};
    guint reached = 0, with_valid = 0;
    for (guint i = 0; i < op_counts->len; i++) {
        const oc_op_counts *counts = op_counts->pdata[i];
        total.cases += counts->cases;
        total.valid += counts->valid;
        total.compared += counts->compared;
        total.allowed += counts->allowed;
        total.allowed_valid += counts->allowed_valid;
        total.predicted += counts->predicted;
        total.mispredicted += counts->mispredicted;
        reached += counts->cases > 0;
        with_valid += counts->valid > 0;
    }
    g_autofree char *cases =
        g_strdup_printf("%" PRId64 " run, %" PRId64 " valid, %" PRId64 " compared", total.cases,
                        total.valid, total.compared);
    g_autofree char *operators =
        g_strdup_printf("%u tried, %u with a valid case", reached, with_valid);
    oc_terminal_print_field(stream, "cases", cases);
    oc_terminal_print_field(stream, "operators", operators);
    g_autofree char *rules = g_strdup_printf(
        "eager ran %" PRId64 " of %" PRId64 " allowed cases, and matched %" PRId64 " of %" PRId64
        " predictions",
        total.allowed_valid, total.allowed, total.predicted - total.mispredicted, total.predicted);
    if (total.allowed > 0)
        oc_terminal_print_field(stream, "rules", rules);
}

static void print_finding_totals(FILE *stream, const GPtrArray *findings, const GPtrArray *left_out)
{
    guint by_kind[OC_KIND_COUNT] = {0}, by_status[OC_STATUS_COUNT] = {0};
    for (guint i = 0; i < findings->len; i++) {
        const oc_finding *finding = findings->pdata[i];
        by_kind[finding->kind]++;
        by_status[finding->status]++;
    }
    g_autofree char *statuses = oc_counts_print(by_status, oc_status_names, OC_STATUS_COUNT),
                    *kinds = oc_counts_print(by_kind, oc_kind_names, OC_KIND_COUNT);
    g_autofree char *others = oc_left_out_print(left_out);
    if (findings->len == 0) {
        oc_terminal_print_field(stream, "findings", others ? others : "none");
        return;
    }
    g_autofree char *causes = oc_causes_print(findings);
    oc_terminal_print_field(stream, "causes", causes);
    oc_terminal_print_field(stream, "findings", statuses);
    oc_terminal_print_field(stream, "kinds", kinds);
    oc_terminal_print_field(stream, "left out", others);
}

static int by_cause(const void *left, const void *right)
{
    const oc_skip *a = left, *b = right;
    int order = strcmp(a->lane, b->lane);
    if (!order)
        order = strcmp(a->device, b->device);
    return order ? order : strcmp(a->reason, b->reason);
}

/* One line for each lane and reason, summed over the operators. */
static void print_skip_totals(FILE *stream, const GPtrArray *skips)
{
    g_autoptr(GArray) sorted = g_array_new(false, false, sizeof(oc_skip));
    for (guint i = 0; i < skips->len; i++)
        g_array_append_vals(sorted, skips->pdata[i], 1);
    g_array_sort(sorted, by_cause);

    g_autoptr(GString) faults = g_string_new(NULL);
    g_autoptr(GString) lines = g_string_new(NULL);
    for (guint i = 0; i < sorted->len;) {
        const oc_skip *first = &g_array_index(sorted, oc_skip, i);
        int64_t cases = 0;
        for (; i < sorted->len && by_cause(first, &g_array_index(sorted, oc_skip, i)) == 0; i++)
            cases += g_array_index(sorted, oc_skip, i).count;
        if (g_str_equal(first->lane, OC_RULE_LANE))
            g_string_append_printf(faults, "%" PRId64 " case%s: %s\n", cases, plural(cases),
                                   first->reason);
        else
            g_string_append_printf(lines, "%" PRId64 " case%s in %s@%s: %s\n", cases, plural(cases),
                                   first->lane, first->device, first->reason);
    }
    oc_terminal_print_field(stream, "rule notes", faults->str);
    oc_terminal_print_field(stream, "skipped", lines->str);
}

void oc_terminal_print_summary(FILE *stream, const oc_run *run, const GPtrArray *findings,
                               const GPtrArray *left_out, const GPtrArray *op_counts,
                               const GPtrArray *skips)
{
    print_run_heading(stream, run);
    print_case_totals(stream, op_counts);
    print_skip_totals(stream, skips);
    print_finding_totals(stream, findings, left_out);
}

static void print_op_row(FILE *stream, const oc_op_row *row)
{
    const oc_op_counts *counts = row->counts;
    fprintf(stream, "%7" PRId64 " %7" PRId64 " %7" PRId64 " %8" PRId64 "  %-4s  ", counts->cases,
            counts->valid, counts->skipped, row->findings, counts->core ? "yes" : "no");
    oc_terminal_print_styled(stream, row->findings ? OC_STYLE_ALERT : OC_STYLE_PLAIN, counts->op);

    g_autoptr(GString) notes = g_string_new(counts->family ? "" : "  [no rule]");
    for (guint i = 0; i < row->skips->len; i++) {
        const oc_skip *skip = row->skips->pdata[i];
        if (g_str_equal(skip->lane, OC_RULE_LANE))
            g_string_append_printf(notes, "  [%" PRId64 " where %s, as in %s]", skip->count,
                                   skip->reason, skip->example ? skip->example : "?");
        else
            g_string_append_printf(notes, "  [%" PRId64 " skipped in %s@%s: %s]", skip->count,
                                   skip->lane, skip->device, skip->reason);
    }
    const char *refusal = oc_op_row_refusal(row);
    if (refusal)
        g_string_append_printf(notes, "  [eager refuses: %.*s]", (int)strcspn(refusal, "\n"),
                               refusal);
    oc_terminal_print_styled(stream, OC_STYLE_FAINT, notes->str);
    fputc('\n', stream);
}

void oc_terminal_print_op_rows(FILE *stream, const GPtrArray *rows)
{
    oc_terminal_print_styled(stream, OC_STYLE_STRONG, "  cases   valid skipped findings  core  op");
    fputc('\n', stream);
    for (guint i = 0; i < rows->len; i++)
        print_op_row(stream, rows->pdata[i]);
}
