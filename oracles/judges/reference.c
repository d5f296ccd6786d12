#include "oracles/judges/reference.h"

#include "oracles/judges/metadata.h"
#include "oracles/judges/values/judge.h"

void oc_judge_reference(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    oc_request eager = oc_eager_request(claim);
    const oc_observation *real = oc_trial_observe(trial, &eager);
    if (real->outcome != OC_RETURNED) {
        oc_opinion_skip(opinion, "eager refuses the case", real);
        return;
    }
    const oc_observation *claimed = oc_trial_observe(trial, claim);
    if (claimed->outcome != OC_RETURNED) {
        oc_opinion_skip(opinion, "the reference refuses the case", claimed);
        return;
    }
    if (json_integer_value(oc_observation_fact(claimed, "substituted")) == 0) {
        oc_opinion_skip(opinion, "no reference", claimed);
        return;
    }
    /* A plain function promises no layout and no aliases. */
    oc_metadata_compare(real, claimed, opinion->findings);
    oc_findings_drop_placement(opinion->findings);
    if (g_str_equal(real->structure, claimed->structure) &&
        real->output_count == claimed->output_count)
        oc_judge_values(trial, claim, real, claimed, opinion);
    for (guint i = 0; i < opinion->findings->len; i++) {
        oc_finding *finding = opinion->findings->pdata[i];
        oc_finding_blame_eager(finding);
        finding->at_fault = g_strdup(OC_LANE_EAGER->name);
    }
}
