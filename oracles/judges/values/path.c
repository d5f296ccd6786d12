#include "oracles/judges/values/path.h"

#include "cases/model/resize.h"
#include "cases/notation/notation.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/skip_reason.h"
#include "oracles/judges/values/judge.h"

static oc_case *with_other_idle_strides(const oc_case *c)
{
    for (int is_odd = 0; is_odd <= 1; is_odd++) {
        g_autoptr(oc_case) other = oc_case_copy(c);
        g_autoptr(GPtrArray) tensors = oc_case_collect(other, OC_VALUE_TENSOR);
        bool has_changed = false;
        for (guint i = 0; i < tensors->len; i++)
            has_changed |=
                oc_tensor_reset_idle_strides(((oc_value *)tensors->pdata[i])->tensor, is_odd);
        if (has_changed)
            return g_steal_pointer(&other);
    }
    return NULL;
}

/* Views and copies only arrange the operands of the kernels that compute. */
static char *list_kernels(const oc_observation *observation)
{
    static const char *const arranging[] = {"aten._unsafe_view.default", "aten.clone.default",
                                            "aten.copy_.default",        "aten._to_copy.default",
                                            "aten.as_strided_.default",  NULL};
    const json_t *kernels = oc_observation_fact(observation, "kernels");
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const char *kernel = json_string_value(json_array_get(kernels, i));
        if (kernel && !g_strv_contains(arranging, kernel))
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", kernel);
    }
    return g_string_free(text, false);
}

static bool repeats_itself(oc_trial *trial, oc_request request, const oc_observation *real)
{
    request.has_other_luck = true;
    const oc_observation *again = oc_trial_observe(trial, &request);
    return oc_values_roughly_agree(oc_trial_ruling(trial, &request), real, again);
}

void oc_judge_path(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    g_autoptr(oc_case) twin = with_other_idle_strides(claim->c);
    if (!twin)
        return;
    const oc_ruling *ruling = oc_trial_ruling(trial, claim);
    g_autoptr(oc_ruling) twin_ruling =
        oc_rule_on(trial->plan->rules, twin, claim->calls, oc_device_type(claim->target.device));
    if (twin_ruling->validity != ruling->validity || oc_ruling_refuses(ruling))
        return;
    oc_request own = oc_eager_request(claim);
    own.watched = "";
    oc_request other = own;
    other.c = twin;
    const oc_observation *a = oc_trial_observe(trial, &own), *b = oc_trial_observe(trial, &other);
    if (a->outcome != OC_RETURNED || b->outcome == OC_NOT_RUN)
        return;
    const char *reason = b->outcome == OC_RAISED ? oc_skip_reason(claim->target.lane, b) : NULL;
    if (reason) {
        if (!opinion->skip_reason)
            oc_opinion_note_skip(opinion, reason, oc_observation_print(b));
        return;
    }
    opinion->was_partly_judged = true;

    g_autofree char *expected = list_kernels(a), *observed = list_kernels(b);
    oc_claim found;
    if (!oc_metadata_same_sizes(a, b))
        found = (oc_claim){OC_CHECK_PATH, oc_observation_print(a), oc_observation_print(b)};
    else if (!g_str_equal(expected, observed))
        found = (oc_claim){OC_CHECK_PATH, g_steal_pointer(&expected), g_steal_pointer(&observed)};
    else if (!oc_values_roughly_agree(ruling, a, b) && repeats_itself(trial, own, a) &&
             repeats_itself(trial, other, b))
        found = (oc_claim){OC_CHECK_PATH_VALUES};
    else
        return;
    oc_finding *finding = oc_findings_add(opinion->findings, OC_NO_OUTPUT, found);
    finding->witness = oc_case_print(twin);
    finding->detail = g_strdup("The case gives what is expected, and the witness what is observed. "
                               "They differ only in the strides of dims of size 1.");
}
