#include "oracles/judges/lane_steps.h"

static bool has_kind(const GPtrArray *findings, oc_kind kind)
{
    for (guint i = 0; i < findings->len; i++)
        if (((const oc_finding *)findings->pdata[i])->kind == kind)
            return true;
    return false;
}

void oc_lane_steps_blame(oc_trial *trial, const oc_request *claim, oc_opinion_former *form,
                         GPtrArray *findings)
{
    const char *const *steps = claim->target.lane->steps;
    /* A sweep and a reduction leave this to the confirmation, since each step compiles again. */
    if (!steps || trial->plan->leading_tracks || trial->plan->leading_lane)
        return;
    for (guint i = 0; i < findings->len; i++) {
        oc_finding *finding = findings->pdata[i];
        oc_request shorter = *claim;
        for (shorter.steps = 1; steps[shorter.steps]; shorter.steps++) {
            g_auto(oc_opinion) opinion = form(trial, &shorter);
            if (has_kind(opinion.findings, finding->kind))
                break;
        }
        g_autofree char *sentence =
            g_strdup_printf("The step that breaks is %s.", steps[shorter.steps - 1]);
        oc_finding_add_detail(finding, sentence);
    }
}
