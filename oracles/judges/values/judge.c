#include "oracles/judges/values/judge.h"

#include "cases/model/other_values.h"
#include "oracles/judges/backends/declared.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/rule_oracle.h"
#include "oracles/judges/values/closeness.h"
#include "oracles/judges/values/invariants.h"
#include "oracles/judges/values/witness.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* What a sum of a few terms may lose, in units of the last place of its largest. */
enum { ROUNDING_STEPS = 64 };

static const char NOT_UNIQUE[] = "the values are not unique";
static const char UNREADABLE[] = "the values cannot be read";

/* One tensor that every run of the case has. */
typedef struct {
    oc_role role;
    int index;
    const char *uniqueness; /* as a rule's `values` */
    const oc_term *invariants;
    bool may_inherit; /* it may come from a result that is not unique, so a difference proves
                         nothing */
} place;

static const oc_output *tensor_at(const oc_observation *observation, place at)
{
    oc_output_list list = oc_observation_list(observation, at.role);
    return observation->outcome == OC_RETURNED && at.index < list.count ? &list.items[at.index]
                                                                        : NULL;
}

/* NULL unless the tensor is there, with the size of `model`. */
static oc_elements *read_at(const oc_observation *observation, place at, const oc_output *model)
{
    const oc_output *tensor = tensor_at(observation, at);
    oc_elements *elements =
        tensor && oc_metadata_same_size(tensor, model) ? oc_elements_read(tensor) : NULL;
    if (elements && g_str_equal(at.uniqueness, "magnitude"))
        oc_elements_take_magnitudes(elements);
    if (elements && g_str_equal(at.uniqueness, "any_order"))
        oc_elements_sort(elements);
    return elements;
}

static place place_of(const oc_ruling *ruling, const oc_observation *real, oc_role role, int index)
{
    bool drew = oc_observation_fact(real, "drew") != NULL;
    place at = {role, index, "exact", .may_inherit = ruling->has_loose_step};
    if (role != OC_ROLE_OUTPUT) {
        at.may_inherit |= drew || ruling->has_loose_result;
        return at;
    }
    const oc_term *output = oc_rule_of_output(ruling, real, index);
    at.uniqueness = drew ? "unspecified" : output ? oc_output_uniqueness(output) : "exact";
    if (g_str_equal(at.uniqueness, "invariants"))
        at.invariants = output->items[OC_OUTPUT_VALUES];
    /* A tensor that was written and is returned by name has no term of its own. */
    at.may_inherit |= !output && ruling->has_loose_result;
    return at;
}

static int granted_slack(place at)
{
    return g_str_equal(at.uniqueness, "rounded") ? 2 : 0;
}

/* Cancellation leaves errors in proportion to the inputs, however small the result. */
static long double scale_of(const oc_observation *real, const oc_elements *result)
{
    long double scale = MAX(1, oc_elements_scale(result));
    for (int i = 0; i < real->before.count; i++) {
        g_autoptr(oc_elements) input = oc_elements_read(&real->before.items[i]);
        scale = input ? MAX(scale, oc_elements_scale(input)) : scale;
    }
    return scale;
}

/* With `steps` of rounding allowed; for 0, with half of the digits. */
static bool agree_at(const oc_observation *real, const oc_observation *claimed, place at, int steps)
{
    const oc_output *model = tensor_at(real, at);
    g_autoptr(oc_elements) a = model ? read_at(real, at, model) : NULL;
    g_autoptr(oc_elements) b = a ? read_at(claimed, at, model) : NULL;
    if (!b)
        return false;
    long double epsilon = oc_dtype_epsilon(a->dtype);
    long double slack =
        (steps ? MIN(steps * epsilon, sqrtl(epsilon)) : sqrtl(epsilon)) * scale_of(real, a);
    return oc_elements_compare(a, b, slack + granted_slack(at)).count == 0;
}

static bool widen(oc_dtype *dtype)
{
    oc_dtype_class class = oc_dtype_describe(*dtype)->class;
    oc_dtype wide = class == OC_CLASS_COMPLEX ? OC_C128 : OC_F64;
    bool is_narrow = class >= OC_CLASS_FLOAT && *dtype != wide;
    *dtype = is_narrow ? wide : *dtype;
    return is_narrow;
}

/* NULL where nothing in the case is narrower than float64. */
static oc_case *in_float64(const oc_case *c)
{
    g_autoptr(oc_case) wide = oc_case_copy(c);
    g_autoptr(GPtrArray) tensors = oc_case_collect(wide, OC_VALUE_TENSOR);
    g_autoptr(GPtrArray) constants = oc_case_collect(wide, OC_VALUE_CONSTANT);
    bool has_changed = false;
    for (guint i = 0; i < tensors->len; i++)
        has_changed |= widen(&((oc_value *)tensors->pdata[i])->tensor->dtype);
    for (guint i = 0; i < constants->len; i++) {
        oc_value *constant = constants->pdata[i];
        oc_dtype dtype;
        if (oc_dtype_from_torch_name(constant->text, &dtype) && widen(&dtype)) {
            constant->text = oc_dtype_describe(dtype)->torch_name;
            has_changed = true;
        }
    }
    return has_changed ? g_steal_pointer(&wide) : NULL;
}

typedef struct {
    oc_trial *trial;
    const oc_request *claim;
    const oc_observation *real, *claimed;
    const oc_ruling *ruling;
} dispute;

/* A wide result of a program is no more exact than what an earlier call made of a narrow input. */
static bool is_within_narrow_rounding(const dispute *d, const oc_elements *real,
                                      const oc_elements *claimed)
{
    if (d->trial->calls->len < 2 || oc_dtype_epsilon(real->dtype) == 0)
        return false;
    g_autoptr(GPtrArray) inputs = oc_case_collect(d->claim->c, OC_VALUE_TENSOR);
    long double epsilon = 0;
    for (guint i = 0; i < inputs->len; i++)
        epsilon =
            MAX(epsilon, oc_dtype_epsilon(((const oc_value *)inputs->pdata[i])->tensor->dtype));
    return oc_elements_compare(real, claimed, sqrtl(epsilon) * scale_of(d->real, real)).count == 0;
}

/* A call makes float32 of integers however wide the rest of the case is, and later calls inherit
 * that rounding. `eager` and `claim` are of the widest form of the case. */
static bool inherits_rounding(const dispute *d, const oc_request *eager, const oc_request *claim,
                              place at)
{
    int calls = eager->calls ? eager->calls : (int)d->trial->calls->len;
    const oc_observation *real = oc_trial_observe(d->trial, eager);
    const oc_output *model = tensor_at(real, at);
    g_autoptr(oc_elements) a = model && calls > 1 ? read_at(real, at, model) : NULL;
    if (!a || oc_dtype_epsilon(a->dtype) != oc_dtype_epsilon(OC_F64))
        return false;
    oc_request prefix = *eager;
    for (prefix.calls = 1; prefix.calls < calls; prefix.calls++) {
        const oc_observation *earlier = oc_trial_observe(d->trial, &prefix);
        if (earlier->output_count == 0 || g_strcmp0(earlier->outputs[0].dtype, "f32") != 0)
            continue;
        g_autoptr(oc_elements) b = read_at(oc_trial_observe(d->trial, claim), at, model);
        long double tolerance = ROUNDING_STEPS * oc_dtype_epsilon(OC_F32) * scale_of(real, a);
        return b && oc_elements_compare(a, b, tolerance).count == 0;
    }
    return false;
}

/* Whether the exact result moves as far when the inputs move by the rounding of float32, as that
 * of a normalisation does on a constant input. The cap keeps out a result that jumps. */
static bool is_ill_conditioned(const dispute *d, place at, const oc_request *wide_eager,
                               const oc_elements *real, const oc_elements *claimed,
                               const oc_elements *exact)
{
    long double epsilon = oc_dtype_epsilon(OC_F32);
    long double cap = sqrtl(sqrtl(epsilon)) * scale_of(d->real, exact);
    if (oc_dtype_epsilon(claimed->dtype) == 0 || oc_elements_compare(real, claimed, cap).count > 0)
        return false;
    g_autoptr(oc_case) nearby = oc_case_perturb(wide_eager->c, (double)(ROUNDING_STEPS * epsilon));
    oc_request request = *wide_eager;
    request.c = nearby;
    g_autoptr(oc_elements) moved =
        read_at(oc_trial_observe(d->trial, &request), at, tensor_at(d->real, at));
    if (!moved)
        return false;
    int64_t worst = oc_elements_compare(exact, moved, 0).worst;
    long double reach =
        oc_number_distance(oc_elements_at(exact, worst), oc_elements_at(moved, worst));
    return reach <= cap && oc_elements_compare(real, claimed, reach).count == 0;
}

static bool is_rounding(const dispute *d, place at, const oc_elements *real,
                        const oc_elements *claimed)
{
    g_autoptr(oc_case) wide = in_float64(d->claim->c);
    oc_request wide_claim = *d->claim;
    wide_claim.c = wide;
    oc_request wide_eager = oc_eager_request(&wide_claim);
    const oc_observation *wide_real = wide ? oc_trial_observe(d->trial, &wide_eager) : NULL;
    g_autoptr(oc_elements) exact = wide ? read_at(wide_real, at, tensor_at(d->real, at)) : NULL;
    oc_request eager = oc_eager_request(d->claim);
    if (!exact)
        return agree_at(d->real, d->claimed, at, ROUNDING_STEPS) ||
               inherits_rounding(d, &eager, d->claim, at);
    /* A lane may be more accurate than eager, unless it is there to test eager. */
    const oc_lane *lane = d->claim->target.lane;
    bool tests_eager = oc_lane_doubts_eager(lane) || oc_lane_has(lane, OC_LANE_SPECIFIES);
    if (oc_equally_far(real, claimed, exact) &&
        (!tests_eager || oc_equally_far(claimed, real, exact)))
        return true;
    /* Eager may have been lucky. A small error that float64 does not repeat is rounding too. */
    return (agree_at(d->real, d->claimed, at, 0) || is_within_narrow_rounding(d, real, claimed) ||
            is_ill_conditioned(d, at, &wide_eager, real, claimed, exact)) &&
           (agree_at(wide_real, oc_trial_observe(d->trial, &wide_claim), at, ROUNDING_STEPS) ||
            inherits_rounding(d, &wide_eager, &wide_claim, at));
}

/* Catches uninitialised memory in operators whose rule, if they have one, does not mention it. */
static bool eager_repeats_itself(const dispute *d, place at)
{
    oc_request again = oc_eager_request(d->claim);
    again.has_other_luck = true;
    const oc_observation *other = oc_trial_observe(d->trial, &again);
    return other->outcome != OC_RETURNED || agree_at(d->real, other, at, ROUNDING_STEPS);
}

/* Atomic additions come in any order, so one more run of a device proves little. */
static bool device_repeats_itself(const dispute *d, place at)
{
    enum { REPEATS = 4 };
    if (g_str_equal(d->claim->target.device, "cpu"))
        return true;
    oc_request again = d->claim->is_held_against_cpu ? *d->claim : oc_eager_request(d->claim);
    const oc_observation *first = d->claim->is_held_against_cpu ? d->claimed : d->real;
    for (again.repeat = 2; again.repeat < 2 + REPEATS; again.repeat++) {
        again.has_other_luck = again.repeat == 2;
        const oc_observation *other = oc_trial_observe(d->trial, &again);
        if (other->outcome == OC_RETURNED && !agree_at(first, other, at, ROUNDING_STEPS))
            return false;
    }
    return true;
}

static oc_claim claim_element(const oc_layout *layout, place at, const oc_elements *real,
                              const oc_elements *claimed, int64_t index)
{
    oc_claim claim = {OC_CHECK_SORTED_VALUES,
                      oc_number_print(oc_elements_at(real, index), real->dtype),
                      oc_number_print(oc_elements_at(claimed, index), claimed->dtype),
                      .role = at.role, .index = at.role == OC_ROLE_OUTPUT ? 0 : at.index};
    if (g_str_equal(at.uniqueness, "any_order")) {
        claim.place = oc_claim_integer(index);
        return claim;
    }
    claim.check = g_str_equal(at.uniqueness, "magnitude") ? OC_CHECK_MAGNITUDES : OC_CHECK_VALUES;
    claim.place = oc_claim_position(layout, index);
    return claim;
}

/* Adds a finding for the first invariant that differs. False where none does, and one cannot be
 * computed. */
static bool compare_invariants(const oc_ruling *ruling, const oc_observation *real,
                               const oc_observation *claimed, place at, GPtrArray *findings)
{
    bool is_decided = true;
    for (int i = 0; i < at.invariants->count; i++) {
        const oc_term *invariant = at.invariants->items[i];
        g_autoptr(oc_elements) a =
            oc_invariant_compute(invariant, real, at.index, ruling->returns_one_call);
        g_autoptr(oc_elements) b =
            a ? oc_invariant_compute(invariant, claimed, at.index, ruling->returns_one_call) : NULL;
        bool rounds = b && oc_invariant_rounds(invariant);
        if (!b || a->count != b->count || (rounds && !oc_elements_are_finite(a))) {
            is_decided = false;
            continue;
        }
        /* Another algorithm rounds in other places, so half of the digits must do. */
        oc_difference difference = oc_elements_compare(
            a, b, rounds ? sqrtl(oc_dtype_epsilon(a->dtype)) * MAX(1, oc_elements_scale(a)) : 0);
        if (difference.count == 0)
            continue;
        oc_claim claim = {OC_CHECK_INVARIANT,
                          oc_number_print(oc_elements_at(a, difference.worst), a->dtype),
                          oc_number_print(oc_elements_at(b, difference.worst), b->dtype),
                          oc_claim_integer(difference.worst), oc_invariant_print(invariant)};
        oc_finding *finding = oc_findings_add(findings, real->outputs[at.index].slot, claim);
        finding->detail = g_strdup_printf("%" PRId64 " of %" PRId64 " elements differ; this is the "
                                          "worst. The output is not unique, but %s is.",
                                          difference.count, a->count, claim.subject);
        return true;
    }
    return is_decided;
}

/* The example names every tensor that is left out for the same reason. */
static void leave_out(const dispute *d, place at, const char *reason, oc_opinion *opinion)
{
    enum { LONGEST_LIST = 200 };
    const char *earlier = opinion->skip_reason == reason ? opinion->example : NULL;
    if (earlier && strlen(earlier) > LONGEST_LIST)
        return;
    const oc_output *tensor = tensor_at(d->real, at);
    g_autofree char *printed = oc_output_print(tensor);
    oc_opinion_note_skip(opinion, reason,
                         g_strdup_printf("%s%s%s %d: %s", earlier ? earlier : "",
                                         earlier ? "; " : "", oc_role_names[at.role],
                                         at.role == OC_ROLE_OUTPUT ? tensor->slot : at.index,
                                         printed));
}

/* Why the values of a tensor that has elements cannot even be laid side by side, or NULL. */
static const char *find_obstacle(const dispute *d, place at)
{
    if (oc_ruling_refuses(d->ruling))
        return "no values are promised for an invalid case";
    if (!g_str_equal(at.uniqueness, "unspecified"))
        return NULL;
    return oc_observation_fact(d->real, "drew") ? "the values are random" : NOT_UNIQUE;
}

/* Eager's own eigenvectors are wrong beside eigenvalues in another order. */
static bool has_reordered_sibling(const dispute *d)
{
    for (int i = 0; i < d->real->output_count; i++)
        if (g_str_equal(place_of(d->ruling, d->real, OC_ROLE_OUTPUT, i).uniqueness, "any_order") &&
            !agree_at(d->real, d->claimed, (place){OC_ROLE_OUTPUT, i, "exact"}, ROUNDING_STEPS))
            return true;
    return false;
}

static void judge_loose_tensor(const dispute *d, place at, oc_opinion *opinion)
{
    if (!at.may_inherit &&
        compare_invariants(d->ruling, d->real, d->claimed, at, opinion->findings))
        return;
    leave_out(d, at, NOT_UNIQUE, opinion);
    /* A shorter prefix may still return the very result that has invariants. */
    opinion->suspects_earlier_call |= at.role == OC_ROLE_OUTPUT;
}

static void judge_tensor(const dispute *d, place at, oc_opinion *opinion)
{
    const oc_output *tensor = tensor_at(d->real, at), *other = tensor_at(d->claimed, at);
    if (!other || oc_layout_is_empty(&tensor->layout))
        return;
    if (g_strcmp0(tensor->dtype, other->dtype) != 0 || !oc_metadata_same_size(tensor, other)) {
        /* That is a finding already, unless two devices may differ in it. */
        if (opinion->findings->len == 0)
            leave_out(d, at, "the sizes or dtypes rightly differ", opinion);
        return;
    }
    const char *obstacle = find_obstacle(d, at);
    g_autoptr(oc_elements) real = obstacle ? NULL : read_at(d->real, at, tensor);
    g_autoptr(oc_elements) claimed = real ? read_at(d->claimed, at, tensor) : NULL;
    if (!claimed) {
        leave_out(d, at, obstacle ? obstacle : UNREADABLE, opinion);
        return;
    }
    oc_difference difference = oc_elements_compare(real, claimed, granted_slack(at));
    bool agrees = at.invariants ? difference.count == 0 && !has_reordered_sibling(d)
                                : difference.count == 0 || is_rounding(d, at, real, claimed);
    if (oc_declared_tolerance_covers(d->trial, d->claim, real, claimed, !agrees))
        return;
    if (at.invariants || at.may_inherit) {
        judge_loose_tensor(d, at, opinion);
        return;
    }
    if (!eager_repeats_itself(d, at) || !device_repeats_itself(d, at)) {
        leave_out(d, at, "eager's own values vary", opinion);
        return;
    }
    oc_finding *finding =
        oc_findings_add(opinion->findings, at.role == OC_ROLE_OUTPUT ? tensor->slot : OC_NO_OUTPUT,
                        claim_element(&tensor->layout, at, real, claimed, difference.worst));
    finding->detail =
        g_strdup_printf("%" PRId64 " of %" PRId64 " elements differ; this is the worst.",
                        difference.count, real->count);
}

static bool is_an_output(const oc_observation *observation, place at)
{
    const oc_output *input = tensor_at(observation, at);
    for (int i = 0; input && input->layout.stride && i < observation->output_count; i++) {
        const oc_output *output = &observation->outputs[i];
        if (output->layout.stride && output->storage == input->storage &&
            output->layout.offset == input->layout.offset && oc_metadata_same_size(output, input) &&
            oc_metadata_same_addressing(&output->layout, &input->layout))
            return true;
    }
    return false;
}

/* Compiled code that returns a copy of an input must still write the input itself. */
static bool is_judged_as_output(const dispute *d, place at)
{
    return at.role == OC_ROLE_INPUT && is_an_output(d->real, at) &&
           (!oc_lane_compiles(d->claim->target.lane) || is_an_output(d->claimed, at));
}

/* Numbers such as strides and versions may rightly differ, and so may what a chain has rounded. */
static void judge_number(const dispute *d, place at, oc_opinion *opinion)
{
    const oc_output *real = tensor_at(d->real, at), *claimed = tensor_at(d->claimed, at);
    if (!claimed || g_str_equal(real->type, "None"))
        return;
    const oc_op *op = oc_trial_last_op(d->trial, d->claim);
    const char *obstacle = real->number && claimed->number ? find_obstacle(d, at) : UNREADABLE;
    if (obstacle)
        leave_out(d, at, obstacle, opinion);
    else if (g_str_equal(real->number, claimed->number))
        return;
    else if (op && oc_op_has_tag(op, "data_dependent_output") && d->trial->calls->len == 1)
        oc_findings_add(
            opinion->findings, real->slot,
            (oc_claim){OC_CHECK_RESULT, g_strdup(real->number), g_strdup(claimed->number)});
    else
        leave_out(d, at, "a returned number may rightly differ", opinion);
}

void oc_judge_values(oc_trial *trial, const oc_request *claim, const oc_observation *real,
                     const oc_observation *claimed, oc_opinion *opinion)
{
    const oc_ruling *ruling = oc_trial_ruling_on_values(trial, claim);
    dispute d = {trial, claim, real, claimed, ruling};
    /* A wrong output makes wrong gradients, which are no news. */
    for (oc_role role = OC_ROLE_OUTPUT; role <= OC_ROLE_GRADIENT; role++) {
        oc_output_list list = oc_observation_list(real, role);
        bool is_news = role == OC_ROLE_OUTPUT || opinion->findings->len == 0;
        for (int i = 0; is_news && i < list.count; i++) {
            place at = place_of(ruling, real, role, i);
            if (!list.items[i].dtype)
                judge_number(&d, at, opinion);
            else if (!is_judged_as_output(&d, at))
                judge_tensor(&d, at, opinion);
        }
    }
}

bool oc_values_roughly_agree(const oc_ruling *ruling, const oc_observation *real,
                             const oc_observation *claimed)
{
    g_autoptr(GPtrArray) differences = oc_finding_list_new();
    for (int i = 0; i < real->output_count; i++) {
        place at = place_of(ruling, real, OC_ROLE_OUTPUT, i);
        if (!real->outputs[i].bytes || !real->outputs[i].element_bytes || at.may_inherit ||
            g_str_equal(at.uniqueness, "unspecified") || agree_at(real, claimed, at, 0))
            continue;
        if (!at.invariants || !tensor_at(claimed, at))
            return false;
        compare_invariants(ruling, real, claimed, at, differences);
    }
    return differences->len == 0;
}
