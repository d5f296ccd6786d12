#include "oracles/execution.h"

#include "oracles/dynamic/guards.h"
#include "oracles/excuse.h"
#include "oracles/memory.h"
#include "oracles/metadata.h"
#include "oracles/values/judge.h"
#include "oracles/values/path.h"
#include "oracles/values/sharing.h"
#include "oracles/wording.h"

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
    if (oc_lane_has(lane, OC_LANE_DECOMPOSES))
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
    const char *excuse = oc_excuse(claim->target.lane, raised);
    if (excuse) {
        oc_opinion_note_skip(opinion, excuse, oc_observation_print(raised));
        return;
    }
    oc_finding *finding =
        oc_findings_add(opinion->findings, OC_KIND_REJECTS, OC_NO_OUTPUT,
                        g_strdup(OC_SAYS_GRADIENTS), oc_observation_print(raised));
    finding->exception = g_strdup(raised->exception);
    finding->source = g_strdup(raised->source);
}

static void judge_results(oc_hearing *hearing, const oc_request *claim, const oc_observation *real,
                          const oc_observation *claimed, oc_opinion *opinion)
{
    compare_metadata(claim->target.lane, real, claimed, opinion->findings);
    if (!g_str_equal(real->structure, claimed->structure) ||
        real->output_count != claimed->output_count)
        return;
    oc_judge_sharing(real, claimed, opinion->findings);
    oc_judge_values(hearing, claim, real, claimed, opinion);
    if (!oc_lane_compiles(claim->target.lane))
        return;
    if (oc_observation_fact(claimed, "uncompiled"))
        oc_opinion_note_skip(opinion, "Dynamo left nothing to compile",
                             oc_observation_print(claimed));
    judge_backward(claim, real, claimed, opinion);
    if (claim->watched)
        oc_judge_received(oc_catalog_find(hearing->plan->catalog, claim->watched), real, claimed,
                          opinion->findings);
    if (opinion->findings->len == 0)
        oc_judge_guards(hearing, claim, claimed, opinion);
}

const char *oc_excuse_execution(const oc_request *claim, const oc_observation *real)
{
    if (claim->target.lane == OC_LANE_EAGER)
        return NULL;
    /* Refusing bad arguments is the job of fake tensors, which come first in every compilation. */
    if (real->outcome != OC_RETURNED)
        return "eager refuses the case";
    /* Compilation traces the backward pass at once. */
    return oc_lane_compiles(claim->target.lane) && oc_observation_fact(real, "backward")
               ? "eager has no gradient"
               : NULL;
}

void oc_judge_execution(oc_hearing *hearing, const oc_request *claim, oc_opinion *opinion)
{
    oc_request eager = oc_eager_request(claim);
    const oc_observation *real = oc_hearing_observe(hearing, &eager);
    const char *excuse = oc_excuse_execution(claim, real);
    if (excuse) {
        oc_opinion_excuse(opinion, excuse, real);
        return;
    }
    const oc_observation *claimed = oc_hearing_observe(hearing, claim);
    const json_t *decomposed = oc_observation_fact(claimed, "decomposed");
    if (decomposed && json_integer_value(decomposed) == 0) {
        /* Few operators have a decomposition of Inductor's own, and that is no gap. */
        opinion->is_idle = claim->is_alternate;
        oc_opinion_excuse(opinion, "no decomposition", claimed);
    } else if (oc_judge_outcomes(hearing, claim, real, claimed, opinion)) {
        judge_results(hearing, claim, real, claimed, opinion);
    }
    if (!oc_observation_fact(real, "overrun"))
        oc_judge_overrun(claimed, opinion->findings);
    if (oc_lane_has(claim->target.lane, OC_LANE_DECOMPOSES) && !claim->is_alternate)
        oc_judge_path(hearing, claim, opinion);
}
