#include "oracles/judges/eager/precision.h"

#include "oracles/judges/eager/respellings.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/values/closeness.h"

#include <math.h>

enum { NUDGES = 5, SENSITIVITY_MARGIN = 4 };

/* Rounding a scalar argument can cost more than half of the digits of float32. */
static const long double LEAST_SHARE = 0.01;
static const long double MODERATE = 1e4;

bool oc_inputs_are_moderate(const oc_observation *real, bool allows_infinity)
{
    for (int i = 0; i < real->before.count; i++) {
        g_autoptr(oc_elements) input = oc_elements_read(&real->before.items[i]);
        for (int64_t k = 0; input && k < input->count; k++) {
            long double size = oc_number_distance(oc_elements_at(input, k), (oc_number){0});
            bool is_exempt =
                isnan(oc_elements_at(input, k).real) || (allows_infinity && isinf(size));
            if (!is_exempt && size > 0 && (size > MODERATE || size < 1 / MODERATE))
                return false;
        }
    }
    return true;
}

/* Of the narrowest dtype that takes part. */
static long double epsilon_of(const oc_observation *real, oc_dtype result)
{
    long double epsilon = oc_dtype_epsilon(result);
    oc_dtype dtype;
    for (int i = 0; epsilon > 0 && i < real->before.count; i++)
        if (oc_dtype_from_name(real->before.items[i].dtype, &dtype))
            epsilon = MAX(epsilon, oc_dtype_epsilon(dtype));
    return epsilon;
}

static oc_elements *read_like(const oc_observation *observation, oc_role role, int index,
                              const oc_output *model)
{
    oc_output_list list = oc_observation_list(observation, role);
    return observation->outcome == OC_RETURNED && index < list.count &&
                   oc_metadata_same_size(&list.items[index], model)
               ? oc_elements_read(&list.items[index])
               : NULL;
}

/* The element that is farthest beyond the slack, or -1. */
static int64_t find_worst(const oc_elements *narrow, const oc_elements *exact, long double slack)
{
    int64_t worst = -1;
    for (int64_t i = 0; i < narrow->count; i++) {
        long double apart = oc_number_distance(oc_elements_at(narrow, i), oc_elements_at(exact, i));
        if (oc_number_fits(oc_elements_at(exact, i), narrow->dtype) && apart > slack) {
            slack = apart;
            worst = i;
        }
    }
    return worst;
}

/* How far any element moves with the last places of the inputs. */
static long double measure_sensitivity(oc_trial *trial, const oc_request *wide, oc_role role,
                                       int index, const oc_output *model, const oc_elements *exact)
{
    long double farthest = 0;
    for (int nudge = 1; nudge <= NUDGES; nudge++) {
        oc_request nudged =
            oc_respelled_request(wide, oc_respelling_nudge(wide->respelling, nudge));
        g_autoptr(oc_elements) moved =
            read_like(oc_trial_observe(trial, &nudged), role, index, model);
        if (!moved)
            return INFINITY;
        for (int64_t i = 0; i < exact->count; i++)
            farthest = MAX(farthest,
                           oc_number_distance(oc_elements_at(exact, i), oc_elements_at(moved, i)));
    }
    return farthest;
}

static void judge_tensor(oc_trial *trial, const oc_request *wide, const oc_observation *real,
                         oc_role role, int index, oc_opinion *opinion)
{
    const oc_output *tensor = &oc_observation_list(real, role).items[index];
    g_autoptr(oc_elements) narrow = oc_elements_read(tensor);
    g_autoptr(oc_elements) exact =
        narrow ? read_like(oc_trial_observe(trial, wide), role, index, tensor) : NULL;
    if (!exact)
        return;
    long double epsilon = epsilon_of(real, narrow->dtype);
    long double share = epsilon > 0 ? MAX(sqrtl(epsilon), LEAST_SHARE) : 0;
    long double slack = share * MAX(1, oc_elements_scale(exact));
    if (find_worst(narrow, exact, slack) < 0)
        return;
    slack += SENSITIVITY_MARGIN * measure_sensitivity(trial, wide, role, index, tensor, exact);
    int64_t worst = oc_inputs_are_moderate(real, true) ? find_worst(narrow, exact, slack) : -1;
    if (worst < 0) {
        oc_opinion_note_skip(opinion, "rounding or extreme values may explain a difference",
                             oc_output_print(tensor));
        return;
    }
    oc_claim claim = {OC_CHECK_VALUES,
                      oc_number_print(oc_elements_at(narrow, worst), narrow->dtype),
                      oc_number_print(oc_elements_at(exact, worst), exact->dtype),
                      oc_claim_position(&tensor->layout, worst),
                      .role = role,
                      .index = role == OC_ROLE_OUTPUT ? 0 : index};
    oc_findings_add(opinion->findings, role == OC_ROLE_OUTPUT ? tensor->slot : OC_NO_OUTPUT, claim);
}

void oc_judge_precision(oc_trial *trial, const oc_request *wide, const oc_observation *real,
                        oc_opinion *opinion)
{
    const oc_ruling *ruling = oc_trial_ruling(trial, wide);
    for (int i = 0; i < real->output_count && opinion->findings->len == 0; i++)
        if (!ruling->has_loose_step && oc_ruling_promises(ruling, real->outputs[i].slot))
            judge_tensor(trial, wide, real, OC_ROLE_OUTPUT, i, opinion);
    /* A tie that rounding has made sends a gradient elsewhere. */
    for (int i = 0; i < real->gradients.count && opinion->findings->len == 0; i++)
        if (!ruling->has_loose_result && !opinion->skip_reason)
            judge_tensor(trial, wide, real, OC_ROLE_GRADIENT, i, opinion);
}
