#include "harness/commands/operand.h"

#include "cases/notation/case_file.h"
#include "harness/cli.h"
#include "harness/replay/consent.h"

#include <inttypes.h>

static bool load_finding(oc_operand *operand, const char *id, GError **error)
{
    g_autoptr(oc_store) store = oc_store_open(oc_options.db, OC_STORE_EXISTING, error);
    int64_t run = oc_options.run;
    g_autoptr(GPtrArray) samples = store ? oc_store_samples(store, &run, id, error) : NULL;
    if (!samples)
        return false;
    operand->finding = oc_finding_copy(samples->pdata[0]);
    operand->lane = g_strconcat(operand->finding->lane, "@", operand->finding->device, NULL);
    operand->run = oc_store_run(store, run, error);
    return operand->run && oc_consent_check(operand->run, NULL, error);
}

oc_operand *oc_operand_read(const char *text, GError **error)
{
    g_autoptr(oc_operand) operand = g_new0(oc_operand, 1);
    operand->cases = oc_case_list_new();
    if (oc_is_finding_id(text) && !load_finding(operand, text, error))
        return NULL;
    oc_case *c = oc_case_parse(operand->finding ? operand->finding->case_text : text, error);
    if (!c && !operand->finding && g_file_test(text, G_FILE_TEST_IS_REGULAR)) {
        g_clear_error(error);
        oc_fail(error, OC_ERROR_INPUT, "%s is a file, not a case; 'opconform run' takes files",
                text);
        return NULL;
    }
    if (!c) {
        g_prefix_error(error, "<case>:1:");
        return NULL;
    }
    g_ptr_array_add(operand->cases, g_memdup2(&(oc_listed_case){c}, sizeof(oc_listed_case)));
    operand->c = c;
    return g_steal_pointer(&operand);
}

void oc_operand_free(oc_operand *operand)
{
    g_ptr_array_unref(operand->cases);
    oc_finding_free(operand->finding);
    oc_run_free(operand->run);
    g_free(operand->lane);
    g_free(operand);
}

GPtrArray *oc_operand_load_findings(oc_store *store, int64_t *run, char **ids, GError **error)
{
    g_autoptr(GPtrArray) findings = oc_finding_list_new();
    for (; *ids; ids++) {
        g_autoptr(GPtrArray) samples = oc_store_samples(store, run, *ids, error);
        if (!samples)
            return NULL;
        g_ptr_array_add(findings, g_ptr_array_steal_index(samples, 0));
    }
    return g_steal_pointer(&findings);
}

bool oc_operand_may_store(const oc_subject *subject, const oc_run *run)
{
    if (oc_subject_is_that_of(subject, run))
        return true;
    oc_cli_message("not stored: run %" PRId64 " had another PyTorch or other settings", run->id);
    return false;
}

oc_subject *oc_operand_start_subject(const oc_operand *operand, GError **error)
{
    oc_subject_needs needs = {operand->run ? operand->run->settings : NULL, operand->lane,
                              operand->cases};
    oc_subject *subject = oc_subject_start(&needs, error);
    if (subject && operand->finding)
        subject->plan.takes_programs_whole = oc_finding_is_of_program(operand->finding);
    return subject;
}
