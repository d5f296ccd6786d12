#include "cases/notation/notation.h"
#include "harness/commands/commands.h"
#include "harness/replay/case_check.h"
#include "harness/replay/git_bisect.h"
#include "oracles/judges/dynamic/trace.h"
#include "oracles/judges/rule_oracle.h"
#include "reports/formats/json.h"
#include "reports/formats/terminal.h"

static void print_row(FILE *stream, const char *label, const char *text)
{
    fprintf(stream, "  %-32s ", label);
    oc_terminal_print_text(stream, text);
    fputc('\n', stream);
}

static char *label_of(oc_target target, bool is_alternate)
{
    return g_strdup_printf("%s@%s%s%s", target.lane->name, target.device, is_alternate ? ", " : "",
                           is_alternate ? target.lane->alternate : "");
}

static void print_lanes(const oc_subject *subject, const oc_case *c, oc_observer *observer)
{
    g_autofree char *text = oc_case_print(c);
    oc_terminal_print_text(stdout, text);
    printf("\non PyTorch %s\n\n", oc_template_fact(subject->template, "torch_version"));

    g_autoptr(GArray) requests = g_array_new(false, false, sizeof(oc_request));
    g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    oc_trial_list_requests(&subject->plan, c, observer, requests);
    int respellings = 0;
    for (guint i = 0; i < requests->len; i++) {
        const oc_request *request = &g_array_index(requests, oc_request, i);
        respellings += request->respelling != NULL;
        if (request->respelling)
            continue;
        char *label = label_of(request->target, request->is_alternate);
        if (!g_hash_table_add(shown, label))
            continue;
        const oc_observation *observation = observer->observe(observer, request);
        const json_t *decomposed = oc_observation_fact(observation, "decomposed");
        g_autofree char *seen = oc_trace_print(observation);
        if (!decomposed || json_integer_value(decomposed) > 0)
            print_row(stdout, label, seen);
    }
    g_autofree char *count = g_strdup_printf("%d", respellings);
    if (respellings)
        print_row(stdout, "other spellings in eager", count);
    g_autoptr(oc_ruling) ruling = oc_rule_on(subject->rules, c, 0, "cpu");
    g_autofree char *ruled = oc_ruling_print(ruling);
    print_row(stdout, "rule@cpu", ruled);
    putchar('\n');
}

static void print_silence(const oc_verdict *verdict)
{
    if (verdict->skipped->len == 0 && verdict->was_compared) {
        puts("No finding.");
        return;
    }
    puts(verdict->was_compared ? "No finding in what was compared. Left out, in whole or in part:"
                               : "Nothing could be compared.");
    for (guint i = 0; i < verdict->skipped->len; i++) {
        const oc_skipped *skipped = &g_array_index(verdict->skipped, oc_skipped, i);
        g_autofree char *label = label_of(skipped->target, false);
        print_row(stdout, label, skipped->reason);
    }
}

static void print_verdict(const oc_verdict *verdict)
{
    for (guint i = 0; i < verdict->skipped->len; i++) {
        const oc_skipped *skipped = &g_array_index(verdict->skipped, oc_skipped, i);
        g_autofree char *label = label_of(skipped->target, false);
        oc_cli_message("skipped %s: %s (%s)", label, skipped->reason, skipped->example);
    }
    if (verdict->rule.fault)
        oc_cli_message("%s: %s", verdict->rule.fault, verdict->rule.example);
    for (guint i = 0; i < verdict->findings->len; i++) {
        if (oc_options.json) {
            oc_json_print_line(stdout, oc_json_finding(verdict->findings->pdata[i]));
        } else {
            oc_terminal_print_finding(stdout, verdict->findings->pdata[i]);
            putchar('\n');
        }
    }
    if (!oc_options.json && verdict->findings->len == 0)
        print_silence(verdict);
}

static oc_exit check(char **operands, GError **error)
{
    g_autoptr(oc_operand) operand = oc_operand_read(operands[0], error);
    if (operand && oc_git_bisect_was_asked_for())
        return oc_git_bisect_check(operand, error);
    g_autoptr(oc_subject) subject = operand ? oc_operand_start_subject(operand, error) : NULL;
    if (!subject)
        return OC_EXIT_BY_ERROR;
    g_autoptr(oc_worker) worker = oc_worker_new(subject->template, 1);
    g_autoptr(oc_verdict) verdict = oc_case_check_judge(subject, worker, operand->c, error);
    if (!verdict)
        return OC_EXIT_BY_ERROR;

    if (operand->finding)
        oc_findings_claim(verdict->findings, operand->finding);
    if (!oc_options.json)
        print_lanes(subject, operand->c, oc_worker_observer(worker));
    print_verdict(verdict);
    if (!oc_device_pool_is_whole(subject->settings->device_pool, error))
        return OC_EXIT_BY_ERROR;
    if (verdict->findings->len > 0)
        return OC_EXIT_FINDINGS;
    return verdict->was_compared ? OC_EXIT_OK : OC_EXIT_CANNOT_RUN;
}

const oc_command oc_check_command = {
    .name = "check",
    .operands = "CASE|ID",
    .summary = "Run one case or one stored finding, and show the lanes side by side",
    .examples = "  opconform check 'aten.add.Tensor(f32[2,3][1,2], f32[3])'\n"
                "  opconform check oc-1f0c9a27d4 --python ~/nightly/bin/python\n"
                "  git bisect run opconform check oc-1f0c9a27d4 --git-bisect --db ~/opconform.db\n",
    .options = (const GOptionEntry *const[]){oc_git_bisect_options, oc_case_check_options,
                                             oc_lane_options, oc_python_option, oc_load_option,
                                             oc_settings_options, oc_db_option, oc_run_option,
                                             oc_all_option, oc_json_option, NULL},
    .run = check,
};
