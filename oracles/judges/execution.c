#include "oracles/judges/execution.h"

#include "oracles/judges/backends/backend.h"
#include "oracles/judges/dynamic/guards.h"
#include "oracles/judges/later_calls.h"
#include "oracles/judges/lost_check.h"
#include "oracles/judges/memory.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/skip_reason.h"
#include "oracles/judges/values/judge.h"
#include "oracles/judges/values/path.h"
#include "oracles/judges/values/sharing.h"

/* Compiled code promises eager's strides only for a dense output, and lays out an intermediate,
 * and so any view of one, as it likes. */
static bool is_placement_promised(const oc_observation *real, const oc_finding *finding)
{
    for (int i = 0; i < real->output_count; i++) {
        const oc_output *output = &real->outputs[i];
        if (output->slot != finding->output || !output->layout.stride)
            continue;
        bool is_of_input = output->storage < real->inputs.count;
        bool is_dense = oc_layout_span(&output->layout) - output->layout.offset ==
                            oc_layout_numel(&output->layout) &&
                        !oc_layout_may_overlap(&output->layout);
        if (!is_of_input && (finding->kind == OC_KIND_OFFSET || !is_dense))
            return false;
    }
    return true;
}

static void compare_metadata(const oc_lane *lane, const oc_observation *real,
                             const oc_observation *claimed, GPtrArray *findings)
{
    oc_metadata_compare(real, claimed, findings);
    /* A decomposition promises no layout; where fake tensors take theirs from one, that lane shows
     * it. */
    if (oc_lane_has(lane, OC_LANE_DECOMPOSES | OC_LANE_EXPORTS))
        oc_findings_drop_placement(findings);
    for (guint i = findings->len; oc_lane_compiles(lane) && i-- > 0;) {
        const oc_finding *finding = findings->pdata[i];
        if ((finding->kind == OC_KIND_STRIDE || finding->kind == OC_KIND_OFFSET) &&
            !is_placement_promised(real, finding))
            g_ptr_array_remove_index(findings, i);
    }
}

static void judge_backward(const oc_request *claim, const oc_observation *real,
                           const oc_observation *claimed, oc_opinion *opinion)
{
    const json_t *failure = oc_observation_fact(claimed, "backward");
    g_autoptr(oc_observation) raised =
        failure && real->gradients.count > 0 ? oc_observation_parse(failure, NULL) : NULL;
    if (!raised)
        return;
    raised->call = 0;
    const char *skip_reason = oc_skip_reason(claim->target.lane, raised);
    if (skip_reason) {
        oc_opinion_note_skip(opinion, skip_reason, oc_observation_print(raised));
        return;
    }
    oc_finding *finding =
        oc_findings_add(opinion->findings, OC_NO_OUTPUT,
                        (oc_claim){OC_CHECK_BACKWARD, .observed = oc_observation_print(raised)});
    finding->exception = g_strdup(raised->exception);
    finding->source = g_strdup(raised->source);
}

static void judge_results(oc_trial *trial, const oc_request *claim, const oc_observation *real,
                          const oc_observation *claimed, oc_opinion *opinion)
{
    compare_metadata(claim->target.lane, real, claimed, opinion->findings);
    if (!g_str_equal(real->structure, claimed->structure) ||
        real->output_count != claimed->output_count)
        return;
    oc_judge_sharing(real, claimed, opinion->findings);
    /* A functional graph may return a copy where eager returns a view or the input. */
    if (oc_lane_has(claim->target.lane, OC_LANE_EXPORTS))
        oc_findings_drop_lost_aliases(opinion->findings);
    oc_backend_sift_layouts(trial, claim, opinion->findings);
    oc_judge_values(trial, claim, real, claimed, opinion);
    if (!oc_lane_compiles(claim->target.lane))
        return;
    if (oc_observation_fact(claimed, "uncompiled"))
        oc_opinion_note_skip(opinion, "Dynamo left nothing to compile",
                             oc_observation_print(claimed));
    judge_backward(claim, real, claimed, opinion);
    if (claim->watched)
        oc_judge_received(oc_catalog_find(trial->plan->catalog, claim->watched), real, claimed,
                          opinion->findings);
    if (opinion->findings->len == 0)
        oc_judge_later_calls(trial, claim, opinion);
    if (opinion->findings->len == 0)
        oc_judge_guards(trial, claim, claimed, opinion);
}

static const char *export_skip_reason(const oc_request *claim, const oc_observation *real)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(claim->c, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++)
        if (((const oc_value *)tensors->pdata[i])->tensor->base)
            return "an exported program takes no inputs that alias";
    for (int i = 0; i < real->output_count; i++)
        if (real->outputs[i].number && oc_lane_has(claim->target.lane, OC_LANE_BUILDS_KERNELS))
            return "a package returns numbers as tensors";
    return NULL;
}

const char *oc_execution_skip_reason(const oc_request *claim, const oc_observation *real)
{
    if (claim->target.lane == OC_LANE_EAGER)
        return NULL;
    if (real->outcome != OC_RETURNED)
        return "eager refuses the case";
    if (oc_lane_has(claim->target.lane, OC_LANE_EXPORTS))
        return export_skip_reason(claim, real);
    /* Compilation traces the backward pass at once. */
    return oc_lane_compiles(claim->target.lane) && oc_observation_fact(real, "backward")
               ? "eager has no gradient"
               : NULL;
}

void oc_judge_execution(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    if (oc_judge_lost_check(trial, claim, opinion))
        return;
    oc_request eager = oc_eager_request(claim);
    const oc_observation *real = oc_trial_observe(trial, &eager);
    const char *skip_reason = oc_execution_skip_reason(claim, real);
    if (skip_reason) {
        const json_t *failure = oc_observation_fact(real, "backward");
        g_autoptr(oc_observation) backward = failure ? oc_observation_parse(failure, NULL) : NULL;
        oc_opinion_skip(opinion, skip_reason, backward ? backward : real);
        opinion->is_unrun = true;
        return;
    }
    const oc_observation *claimed = oc_trial_observe(trial, claim);
    const json_t *decomposed = oc_observation_fact(claimed, "decomposed");
    if (decomposed && json_integer_value(decomposed) == 0) {
        /* Few operators have a decomposition of Inductor's own, and that is no gap. */
        opinion->is_idle = claim->is_alternate;
        oc_opinion_skip(opinion, "no decomposition", claimed);
    } else if (oc_judge_outcomes(trial, claim, real, claimed, opinion)) {
        judge_results(trial, claim, real, claimed, opinion);
    }
    if (!oc_observation_fact(real, "overrun"))
        oc_judge_overrun(claimed, opinion->findings);
    if (oc_lane_has(claim->target.lane, OC_LANE_DECOMPOSES) && !claim->is_alternate)
        oc_judge_path(trial, claim, opinion);
}
