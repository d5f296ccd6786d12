#include "oracles/judges/backends/backend.h"

#include "cases/notation/notation.h"
#include "oracles/judges/backends/declared.h"
#include "oracles/judges/backends/fallback.h"
#include "oracles/judges/backends/general.h"
#include "oracles/judges/backends/transfer.h"
#include "oracles/judges/later_calls.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/skip_reason.h"

/* Takes over `example`. */
static void skip_whole(oc_opinion *opinion, const char *reason, char *example)
{
    g_ptr_array_set_size(opinion->findings, 0);
    oc_opinion_note_skip(opinion, reason, example);
    opinion->was_partly_judged = opinion->suspects_earlier_call = false;
}

static bool drop_layouts(GPtrArray *findings)
{
    guint count = findings->len;
    oc_findings_drop_placement(findings);
    oc_findings_drop_lost_aliases(findings);
    return findings->len < count;
}

void oc_backend_sift_layouts(oc_trial *trial, const oc_request *claim, GPtrArray *findings)
{
    const oc_declaration *strides = oc_declared_strides(trial, claim);
    if (strides && !strides->is_yes)
        oc_declared_note(trial, claim, strides, drop_layouts(findings));
    oc_general_replace(trial, claim, findings);
}

/* NULL where every input is laid out like a new tensor already. */
static oc_case *with_plain_inputs(const oc_case *c)
{
    g_autoptr(oc_case) plain = oc_case_copy(c);
    g_autoptr(GPtrArray) tensors = oc_case_collect(plain, OC_VALUE_TENSOR);
    bool has_changed = false;
    for (guint i = 0; i < tensors->len; i++) {
        oc_tensor *t = ((oc_value *)tensors->pdata[i])->tensor;
        has_changed |= t->base || t->conj || t->neg || t->layout.offset ||
                       !oc_layout_has_default_strides(&t->layout);
        t->base = NULL;
        t->conj = t->neg = false;
        t->layout.offset = 0;
        oc_layout_set_default_strides(&t->layout);
    }
    return has_changed ? g_steal_pointer(&plain) : NULL;
}

/* Such a device got the values of the inputs and no more, so a mismatch must show for plain ones.
 */
static void allow_for_opaque_tensors(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    oc_findings_drop_placement(opinion->findings);
    for (guint i = opinion->findings->len; i-- > 0;)
        if (((const oc_finding *)opinion->findings->pdata[i])->kind == OC_KIND_ALIAS)
            g_ptr_array_remove_index(opinion->findings, i);
    g_autoptr(oc_case) plain = opinion->findings->len ? with_plain_inputs(claim->c) : NULL;
    if (!plain)
        return;
    skip_whole(opinion, "the device keeps no layouts, so plain inputs stand in",
               oc_case_print(plain));
    oc_trial_take_up(trial, claim, plain);
}

static void allow_for_transfer(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    g_autoptr(oc_case) copy = opinion->findings->len ? oc_transfer_find_fault(trial, claim) : NULL;
    if (!copy)
        return;
    skip_whole(opinion, "a copy to the device and back changes the values", oc_case_print(copy));
    oc_trial_take_up(trial, claim, copy);
}

static void allow_for_inference(const oc_observation *real, const oc_observation *claimed,
                                oc_opinion *opinion)
{
    if (!json_is_true(oc_observation_fact(real, "has_history")) ||
        !json_is_false(oc_observation_fact(claimed, "has_history")))
        return;
    for (guint i = opinion->findings->len; i-- > 0;)
        if (((const oc_finding *)opinion->findings->pdata[i])->claim.role == OC_ROLE_GRADIENT)
            g_ptr_array_remove_index(opinion->findings, i);
    oc_opinion_note_skip(opinion, "the backend computes no gradients",
                         oc_observation_print(claimed));
}

static oc_conformity judge_refusal(const oc_request *claim, const oc_observation *real,
                                   const oc_observation *claimed, oc_opinion *opinion)
{
    bool is_foreign = oc_lane_has(claim->target.lane, OC_LANE_FOREIGN);
    if (is_foreign && oc_observation_fact(claimed, "uncompiled")) {
        if (!opinion->skip_reason)
            skip_whole(opinion, "PyTorch fails before it calls the backend",
                       oc_observation_print(claimed));
        return OC_NOT_TRIED;
    }
    if (!is_foreign && !claim->is_held_against_cpu)
        return OC_NOT_TRIED;
    const char *reason = oc_skip_reason(claim->target.lane, claimed);
    if (oc_error_says_unsupported(claimed)) {
        skip_whole(opinion, reason ? reason : "the backend does not support the call",
                   oc_observation_print(claimed));
        return OC_UNSUPPORTED;
    }
    /* PyTorch's own GPU kernels differ from the CPU's in what they take, by design. */
    if (claim->is_held_against_cpu && !reason &&
        !oc_device_kind_of(claim->target.device).has_driver) {
        opinion->skip_reason = NULL;
        oc_add_one_sided_error(opinion->findings, real, claimed);
    }
    return OC_NOT_TRIED;
}

static oc_conformity judge_result(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    if (opinion->skip_reason && !opinion->was_partly_judged)
        return OC_NOT_TRIED;
    g_autofree char *fallback = oc_fallback_find(trial, claim);
    if (!fallback)
        return opinion->skip_reason ? OC_NOT_TRIED : OC_PASSES;
    if (opinion->findings->len == 0) {
        skip_whole(opinion, "it fell back to PyTorch", g_steal_pointer(&fallback));
        return OC_FALLS_BACK;
    }
    g_autofree char *sentence = g_strdup_printf("It fell back, in whole or in part: %s.", fallback);
    for (guint i = 0; i < opinion->findings->len; i++)
        oc_finding_add_detail(opinion->findings->pdata[i], sentence);
    return OC_NOT_TRIED;
}

oc_conformity oc_judge_backend(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    if (!oc_target_is_vendors(claim->target))
        return !opinion->skip_reason && trial->verdict->is_valid ? OC_PASSES : OC_NOT_TRIED;
    if (claim->target.lane->output < OC_YIELDS_VALUES)
        oc_backend_sift_layouts(trial, claim, opinion->findings);
    oc_request eager = oc_eager_request(claim);
    const oc_observation *real = oc_trial_observe(trial, &eager);
    bool has_run =
        real->outcome == OC_RETURNED && oc_target_has_table(claim->target) && !opinion->is_unrun;
    const oc_observation *claimed = has_run ? oc_trial_observe(trial, claim) : real;
    oc_conformity conformity = OC_NOT_TRIED;
    if (has_run && claimed->outcome == OC_RAISED)
        conformity = judge_refusal(claim, real, claimed, opinion);
    if (has_run && claim->is_held_against_cpu)
        allow_for_transfer(trial, claim, opinion);
    if (oc_observation_fact(claimed, "opaque"))
        allow_for_opaque_tensors(trial, claim, opinion);
    if (has_run && oc_lane_has(claim->target.lane, OC_LANE_FOREIGN))
        allow_for_inference(real, claimed, opinion);
    if (has_run && claimed->outcome == OC_RETURNED)
        conformity = judge_result(trial, claim, opinion);
    const oc_declaration *gap = oc_declared_gap(trial, claim);
    if (!gap)
        return conformity;
    bool is_needed = opinion->findings->len > 0 || conformity < OC_PASSES ||
                     (has_run && oc_observation_is_death(claimed));
    if (is_needed || conformity == OC_PASSES)
        oc_declared_note(trial, claim, gap, is_needed);
    skip_whole(opinion, "the vendor's file declares it unsupported",
               g_strdup_printf("line %d: %s", gap->line, gap->reason));
    return has_run ? OC_DECLARED : OC_NOT_TRIED;
}
