#include "oracles/judges/verdict.h"

static void clear_skipped(void *skipped)
{
    g_free(((oc_skipped *)skipped)->example);
}

oc_verdict *oc_verdict_new(void)
{
    oc_verdict *verdict = g_new0(oc_verdict, 1);
    verdict->findings = oc_finding_list_new();
    verdict->skipped = g_array_new(false, false, sizeof(oc_skipped));
    verdict->comparisons = g_array_new(false, false, sizeof(oc_comparisons));
    verdict->notes = g_array_new(false, false, sizeof(oc_note));
    g_array_set_clear_func(verdict->skipped, clear_skipped);
    return verdict;
}

void oc_verdict_free(oc_verdict *verdict)
{
    if (!verdict)
        return;
    g_ptr_array_unref(verdict->findings);
    g_array_unref(verdict->skipped);
    g_array_unref(verdict->comparisons);
    g_array_unref(verdict->notes);
    g_free(verdict->refusal);
    g_free(verdict->rule.example);
    g_free(verdict);
}

void oc_verdict_note(oc_verdict *verdict, oc_target target, oc_conformity conformity, int line)
{
    g_array_append_vals(verdict->notes, &(oc_note){target, conformity, line}, 1);
}

void oc_verdict_skip(oc_verdict *verdict, oc_target target, const char *reason, char *example)
{
    for (guint i = 0; i < verdict->skipped->len; i++) {
        const oc_target *known = &g_array_index(verdict->skipped, oc_skipped, i).target;
        if (known->lane == target.lane && known->device == target.device) {
            g_free(example);
            return;
        }
    }
    oc_skipped skipped = {target, reason, example};
    g_array_append_val(verdict->skipped, skipped);
}

void oc_verdict_fault_rule(oc_verdict *verdict, const char *fault, char *example)
{
    if (verdict->rule.fault) {
        g_free(example);
        return;
    }
    verdict->rule.fault = fault;
    verdict->rule.example = example;
}
