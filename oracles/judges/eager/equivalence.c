#include "oracles/judges/eager/equivalence.h"

#include "oracles/judges/eager/derivatives.h"
#include "oracles/judges/eager/fault.h"
#include "oracles/judges/eager/precision.h"
#include "oracles/judges/eager/respellings.h"
#include "oracles/judges/memory.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/skip_reason.h"
#include "oracles/judges/values/closeness.h"
#include "oracles/judges/values/judge.h"
#include "oracles/lanes/respelling.h"

#include <string.h>

enum { CALIBRATIONS = 3, SEED_STEP = 40 };

static oc_case *with_ordinary_values(const oc_case *c, int turn)
{
    oc_case *other = oc_case_copy(c);
    g_autoptr(GPtrArray) tensors = oc_case_collect(other, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++) {
        oc_tensor *tensor = ((oc_value *)tensors->pdata[i])->tensor;
        if (oc_dtype_describe(tensor->dtype)->class != OC_CLASS_FLOAT)
            continue;
        oc_layout_set_default_strides(&tensor->layout);
        *tensor = (oc_tensor){OC_F64, tensor->layout, tensor->symbol,
                              .seed = i + (int64_t)SEED_STEP * turn,
                              .stays_on_cpu = tensor->stays_on_cpu};
    }
    return other;
}

/* Zeros and numbers that are not finite agree too easily. */
static bool agree_in_earnest(const oc_observation *real, const oc_observation *other, int slot)
{
    bool agree = oc_metadata_same_sizes(real, other);
    long double scale = 0;
    for (int i = 0; agree && i < real->output_count; i++) {
        if (real->outputs[i].slot != slot)
            continue;
        g_autoptr(oc_elements) a = oc_elements_read(&real->outputs[i]);
        g_autoptr(oc_elements) b = oc_elements_read(&other->outputs[i]);
        agree = a && b && oc_dtype_epsilon(a->dtype) > 0 && oc_elements_are_finite(a) &&
                oc_elements_compare(a, b, 0).count == 0;
        scale = agree ? MAX(scale, oc_elements_scale(a)) : 0;
    }
    return agree && scale > 0;
}

bool oc_respelling_is_sound(oc_trial *trial, const oc_request *respelled, int slot)
{
    if (oc_respelling_family(respelled->respelling) != OC_FAMILY_BATCH)
        return true;
    for (int turn = 1; turn <= CALIBRATIONS; turn++) {
        g_autoptr(oc_case) ordinary = with_ordinary_values(respelled->c, turn);
        oc_request other = *respelled;
        other.c = ordinary;
        oc_request eager = oc_eager_request(&other);
        const oc_observation *real = oc_trial_observe(trial, &eager);
        if (!agree_in_earnest(real, oc_trial_observe(trial, &other), slot))
            return false;
    }
    return true;
}

static bool mentions(const char *message, const char *const *words)
{
    for (; *words; words++)
        if (strstr(message, *words))
            return true;
    return false;
}

#define MENTIONS(raised, ...) mentions((raised)->message, (const char *const[]){__VA_ARGS__, NULL})

/* A public operator on floats could be looped over. With integers, values may decide the sizes of
 * results. */
static bool deserves_batching(const oc_op *op, const oc_trial *trial, const oc_observation *raised)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(trial->c, OC_VALUE_TENSOR);
    g_auto(GStrv) parts = g_strsplit(op->name, ".", 3);
    g_autofree char *name = g_strconcat("::", parts[1], NULL);
    const oc_term *output = oc_ruling_output(trial->ruling, 0, 0);
    bool is_deserving =
        *parts[1] != '_' && !strstr(name, "backward") && !oc_op_writes(op) &&
        strstr(raised->message, name) && output &&
        oc_dtype_describe((oc_dtype)output->items[OC_OUTPUT_DTYPE]->integer)->class >=
            OC_CLASS_FLOAT;
    for (guint i = 0; i < tensors->len; i++) {
        oc_dtype dtype = ((oc_value *)tensors->pdata[i])->tensor->dtype;
        is_deserving &= oc_dtype_describe(dtype)->class >= OC_CLASS_FLOAT;
    }
    return is_deserving;
}

/* An operator may say that it does not take a layout or a batch. Its backward pass may not, since
 * the caller has no say in what that receives. */
static const char *refusal_in(const oc_trial *trial, const oc_request *respelled,
                              const oc_observation *raised, bool is_backward)
{
    oc_family family = oc_respelling_family(respelled->respelling);
    const oc_op *op = oc_trial_last_op(trial, respelled);
    if (MENTIONS(raised, "INTERNAL ASSERT FAILED"))
        return NULL;
    if (family == OC_FAMILY_VMAP && MENTIONS(raised, "Batching rule not implemented"))
        return !is_backward && deserves_batching(op, trial, raised) ? NULL
                                                                    : "vmap lacks the operator";
    if (family == OC_FAMILY_VMAP &&
        MENTIONS(raised, "vmap", "NYI", "atching rule", "required rank", "doesn't have storage"))
        return "vmap refuses the call";
    bool is_viewing = oc_op_is_view(op) || strstr(op->name, "view");
    if (!is_backward && !(MENTIONS(raised, "view size") && !is_viewing) &&
        MENTIONS(raised, "contig", "Contig", "stride", "memory location", "storage_offset",
                 "conjugate", "negated", "negation", "negative bit"))
        return "the operator refuses that layout";
    if (MENTIONS(raised, "modified by an inplace operation", "automatic differentiation",
                 "In-place"))
        return OC_NO_DERIVATIVE;
    return oc_skip_reason(OC_LANE_EAGER, raised);
}

static void judge_error(oc_trial *trial, const oc_request *respelled, const oc_observation *raised,
                        const oc_observation *returned, bool is_backward, oc_opinion *opinion)
{
    const char *refusal = refusal_in(trial, respelled, raised, is_backward);
    if (refusal) {
        oc_opinion_note_skip(opinion, refusal, oc_observation_print(raised));
        return;
    }
    oc_claim claim = {is_backward ? OC_CHECK_BACKWARD : OC_CHECK_REJECTS,
                      oc_observation_print(returned), oc_observation_print(raised)};
    claim.blames_eager = returned == oc_trial_observe(trial, respelled);
    oc_finding *finding = oc_findings_add(opinion->findings, OC_NO_OUTPUT, claim);
    finding->exception = g_strdup(raised->exception);
    finding->source = g_strdup(raised->source);
}

static void judge_backward(oc_trial *trial, const oc_request *respelled, const oc_observation *real,
                           const oc_observation *other, oc_opinion *opinion)
{
    const json_t *own = oc_observation_fact(real, "backward");
    const json_t *others = oc_observation_fact(other, "backward");
    g_autoptr(oc_observation) raised =
        !own != !others ? oc_observation_parse(own ? own : others, NULL) : NULL;
    if (!raised)
        return;
    raised->call = 0;
    judge_error(trial, respelled, raised, own ? other : real, true, opinion);
}

/* Each path through a kernel lays its results out as it likes, and keeps what it likes in a
 * workspace. */
static void drop_unpromised(oc_trial *trial, const oc_request *respelled, GPtrArray *findings)
{
    oc_findings_drop_placement(findings);
    for (guint i = findings->len; i-- > 0;) {
        int slot = ((const oc_finding *)findings->pdata[i])->output;
        if (oc_ruling_is_auxiliary(oc_trial_ruling(trial, respelled), slot) ||
            !oc_respelling_is_sound(trial, respelled, slot))
            g_ptr_array_remove_index(findings, i);
    }
}

/* Most operators mix their rows, so a difference is cheaper to dismiss than to judge. */
static bool is_worth_judging(oc_trial *trial, const oc_request *respelled,
                             const oc_observation *real, const oc_observation *other)
{
    if (oc_respelling_family(respelled->respelling) != OC_FAMILY_BATCH)
        return true;
    if (oc_values_roughly_agree(oc_trial_ruling(trial, respelled), real, other) ||
        !oc_inputs_are_moderate(real, false))
        return false;
    for (int i = 0; i < real->output_count; i++)
        if (oc_respelling_is_sound(trial, respelled, real->outputs[i].slot))
            return true;
    return false;
}

static void judge_results(oc_trial *trial, const oc_request *respelled, const oc_observation *real,
                          const oc_observation *other, oc_opinion *opinion)
{
    oc_metadata_compare(real, other, opinion->findings);
    /* A gradient that was not asked for may be None, or computed all the same. */
    if (real->output_count == other->output_count &&
        (strstr(real->structure, "None") || strstr(other->structure, "None")) &&
        opinion->findings->len > 0 && !g_str_equal(real->structure, other->structure))
        g_ptr_array_set_size(opinion->findings, 0);
    drop_unpromised(trial, respelled, opinion->findings);
    if (opinion->findings->len > 0 || !g_str_equal(real->structure, other->structure))
        return;
    oc_judge_values(trial, respelled, real, other, opinion);
    drop_unpromised(trial, respelled, opinion->findings);
    if (opinion->findings->len == 0)
        judge_backward(trial, respelled, real, other, opinion);
}

static void judge_respelling(oc_trial *trial, const oc_request *respelled,
                             const oc_observation *real, oc_opinion *opinion)
{
    const oc_observation *other = oc_trial_observe(trial, respelled);
    oc_family family = oc_respelling_family(respelled->respelling);
    /* These make another call of it, which the operator need not allow. */
    bool may_be_invalid = family == OC_FAMILY_BATCH || family == OC_FAMILY_PRECISION;
    if (trial->was_stopped || g_strcmp0(other->exception, OC_NOT_APPLICABLE) == 0 ||
        (may_be_invalid && !oc_metadata_same_sizes(real, other)))
        return;
    if (oc_observation_is_death(other))
        oc_add_death(opinion->findings, other);
    else if (family == OC_FAMILY_PRECISION)
        oc_judge_precision(trial, respelled, real, opinion);
    else if (real->outcome != other->outcome)
        judge_error(trial, respelled, real->outcome == OC_RAISED ? real : other,
                    real->outcome == OC_RAISED ? other : real, false, opinion);
    else if (real->outcome == OC_RETURNED && is_worth_judging(trial, respelled, real, other))
        judge_results(trial, respelled, real, other, opinion);
    if (!may_be_invalid && !oc_observation_fact(real, "overrun"))
        oc_judge_overrun(other, opinion->findings);
}

/* Where a function has no one derivative, each path may pick its own. */
static void drop_subgradients(oc_trial *trial, const oc_request *respelled, oc_opinion *opinion)
{
    const oc_finding *first = opinion->findings->len ? opinion->findings->pdata[0] : NULL;
    if (!first || first->claim.role != OC_ROLE_GRADIENT || !oc_case_has_kink(trial, respelled))
        return;
    oc_opinion_note_skip(opinion, OC_KINK, g_strdup(first->observed));
    g_ptr_array_set_size(opinion->findings, 0);
}

static void name_sides(oc_trial *trial, const oc_request *respelled, GPtrArray *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        oc_finding *finding = findings->pdata[i];
        finding->claim.respelling = g_strdup(respelled->respelling);
        oc_finding_reword(finding);
        if (finding->kind == OC_KIND_VALUE && oc_fault_lies_as_written(trial, respelled, finding))
            oc_finding_blame_eager(finding);
    }
}

void oc_judge_equivalence(oc_trial *trial, const oc_request *claim, oc_opinion *opinion)
{
    oc_request eager = oc_eager_request(claim);
    const oc_observation *real = oc_trial_observe(trial, &eager);
    if (real->outcome > OC_RAISED) {
        oc_opinion_skip(opinion, "eager did not finish", real);
        return;
    }
    bool is_invalid = oc_ruling_refuses(oc_trial_ruling(trial, claim));
    g_autoptr(GPtrArray) respellings =
        is_invalid ? g_ptr_array_new() : oc_respellings_list(trial->plan, claim, real);
    for (guint i = 0; i < respellings->len && opinion->findings->len == 0; i++) {
        oc_request respelled = oc_respelled_request(claim, respellings->pdata[i]);
        judge_respelling(trial, &respelled, real, opinion);
        drop_subgradients(trial, &respelled, opinion);
        name_sides(trial, &respelled, opinion->findings);
    }
    if (opinion->findings->len > 0 || (real->outcome == OC_RETURNED && respellings->len > 0))
        return;
    opinion->was_partly_judged = false;
    oc_opinion_skip(opinion,
                    real->outcome == OC_RAISED ? "eager refuses the case"
                    : is_invalid               ? "no values are promised for an invalid case"
                    : oc_observation_fact(real, "drew") ? "the values are random"
                                                        : "the call has no other spelling",
                    real);
}
