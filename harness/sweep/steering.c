#include "harness/sweep/steering.h"

#include "cases/generate/programs/hazards.h"
#include "cases/model/call.h"

#include <math.h>
#include <string.h>

/* Time that brings a new finding is charged at a quarter, and time that shows nothing fourfold. */
static const double PRODUCTIVE_PRICE = 0.25, BARREN_PRICE = 4;
/* Such an operator has a turn only where --ops leaves little else. */
static const double LEAST_WEIGHT = 0.01;
static const double USUAL_CASE_US = 4000, MOST_DISCOUNT = 3;
/* By the findings of about its last minute, a track gets from half to twice its share. */
static const double MEMORY_S = 60, PRIOR_S = 10, MOST_FAVOUR = 2;

double oc_steering_weight(const oc_rulebook *rules, const oc_op *op, oc_focus focus)
{
    bool is_core = oc_op_has_tag(op, "core");
    if (focus == OC_FOCUS_PROGRAMS)
        return oc_op_turns_in_programs(rules, op);
    if (focus == OC_FOCUS_HAZARDS || focus == OC_FOCUS_VIEWS) {
        double turns = MAX(oc_hazard_turns(oc_rulebook_find(rules, op->name)), LEAST_WEIGHT);
        return focus == OC_FOCUS_VIEWS && oc_op_is_view(op) ? 4 * turns : turns;
    }
    bool is_foreach = strstr(op->name, "._foreach_") != NULL;
    if (focus == OC_FOCUS_KERNELS)
        return is_foreach || !oc_rulebook_find(rules, op->name) ? 1 : oc_op_is_derived(op) ? 3 : 5;
    if (focus == OC_FOCUS_DIFFERENTIABLE)
        return !oc_rulebook_find(rules, op->name) || oc_op_is_derived(op) ||
                       strstr(op->name, "_backward")
                   ? 1
                   : 24;
    if (focus == OC_FOCUS_CORE)
        return is_core ? 64 : oc_op_is_derived(op) || !oc_rulebook_find(rules, op->name) ? 1 : 4;
    if (focus == OC_FOCUS_ALL)
        return oc_op_is_derived(op) ? 1 : 3;
    if (oc_op_is_derived(op) || !oc_rulebook_find(rules, op->name))
        return 1;
    /* A lost check matters where users pass the arguments, which autograd and helpers do not. */
    bool is_internal = strstr(op->name, "._") || strstr(op->name, "_backward");
    if (focus == OC_FOCUS_REPLACED)
        return !(op->has_lowering || op->is_decomposed) || is_internal ? 1 : is_core ? 64 : 32;
    /* Inductor calls eager's kernel for the rest, or decomposes as the decomp lane does. A
     * pointwise call ends up in its own arithmetic, and is cheap to compile. */
    bool is_fused = op->is_decomposed && !is_internal &&
                    oc_op_part(oc_rulebook_find(rules, op->name)) == OC_PART_POINTWISE;
    /* Where a step follows a quotient, the last digit of that arithmetic decides the result. */
    if (focus == OC_FOCUS_LOWERED && (op->has_lowering || is_fused) && !is_internal &&
        op->parameter_count > 1 && (oc_op_is_discontinuous(op) || strstr(op->name, "_mode")))
        return 96;
    if (focus == OC_FOCUS_LOWERED)
        return op->has_lowering || is_fused ? 32 : is_core ? 16 : 3;
    return is_core ? 9 : 6;
}

double oc_steering_price(oc_batch_result result, int64_t running_us)
{
    /* A slow operator has more code to be wrong, and equal time would leave it few cases. */
    double discount =
        CLAMP((double)running_us / MAX(result.cases, 1) / USUAL_CASE_US, 1, MOST_DISCOUNT);
    if (result.new_findings > 0)
        return PRODUCTIVE_PRICE / discount;
    /* An operator with one defect is likely to have another, so some repeats cost nothing. */
    return (result.barren > 0 && result.barren == result.cases ? BARREN_PRICE : 1) / discount;
}

void oc_yield_add(oc_yield *yield, double seconds, int new_findings)
{
    double kept = exp(-seconds / MEMORY_S);
    *yield = (oc_yield){yield->seconds * kept + seconds, yield->new_findings * kept + new_findings};
}

double oc_yield_favour(oc_yield own, oc_yield all)
{
    /* A track counts as average until it has had some time, and one finding is mostly luck. */
    double average = all.new_findings / (all.seconds + PRIOR_S);
    double expected = average * (own.seconds + PRIOR_S);
    double favour = (own.new_findings + average * PRIOR_S + 1) / (expected + 1);
    return CLAMP(favour, 1 / MOST_FAVOUR, MOST_FAVOUR);
}
