#include "oracles/judges/backends/general.h"

#include "cases/model/call.h"

/* A backend may leave a graph of one call to PyTorch. */
const char *const oc_general_cases[] = {
    "aten.relu.default(f32[4])",
    "aten.relu.default(f32[2,3][1,2])",
    "aten.slice.Tensor(f32[4], 0, 1)",
    "aten.relu.default(aten.mul.Tensor(f32[4], 3))",
    "aten.relu.default(aten.mul.Tensor(f32[2,3][1,2], 3))",
    NULL,
};

static bool may_be_general(const oc_claim *claim)
{
    return claim->check == OC_CHECK_OVERWRITTEN || claim->check == OC_CHECK_STRIDES ||
           claim->check == OC_CHECK_OFFSET || (claim->check == OC_CHECK_ALIAS && !claim->observed);
}

static const oc_finding *find_general(const GPtrArray *general, const char *lane,
                                      const char *device, const oc_claim *claim)
{
    for (guint i = 0; general && may_be_general(claim) && i < general->len; i++) {
        const oc_finding *known = general->pdata[i];
        if (known->claim.check == claim->check && g_str_equal(known->lane, lane) &&
            g_str_equal(known->device, device))
            return known;
    }
    return NULL;
}

void oc_general_collect(oc_verdict *verdict, GPtrArray *general)
{
    for (guint i = 0; i < verdict->findings->len; i++) {
        const oc_finding *finding = verdict->findings->pdata[i];
        if (may_be_general(&finding->claim) &&
            !find_general(general, finding->lane, finding->device, &finding->claim))
            g_ptr_array_add(general, g_ptr_array_steal_index(verdict->findings, i--));
    }
}

void oc_general_replace(oc_trial *trial, const oc_request *claim, GPtrArray *findings)
{
    for (guint i = findings->len; i-- > 0;) {
        const oc_finding *own = findings->pdata[i];
        const oc_finding *general = find_general(trial->plan->general, claim->target.lane->name,
                                                 oc_device_type(claim->target.device), &own->claim);
        /* Outside a sweep its own operator is judged anew, or nothing could confirm it. */
        bool is_own = general && g_str_equal(general->op, oc_case_op(claim->c));
        if (!general || (is_own && !trial->plan->leading_tracks))
            continue;
        g_ptr_array_remove_index(findings, i);
        /* It must not take the id of another defect of that operator. */
        if (!is_own && !oc_findings_find(trial->verdict->findings, general->id))
            g_ptr_array_add(trial->verdict->findings, oc_finding_copy(general));
    }
}

bool oc_is_general(const oc_plan *plan, const oc_finding *finding)
{
    return plan->general && oc_findings_find(plan->general, finding->id);
}
