/* Finds the plainest difference between two answers that have both returned. */
#include "harness/triage/experiment.h"
#include "oracles/judges/metadata.h"
#include "oracles/judges/values/closeness.h"
#include "oracles/lanes/respelling.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_PRINTED_WHOLE = 8, MOST_PICTURED = 64, ROUNDING_STEPS = 16 };

typedef struct {
    const oc_bench *bench;
    oc_demo *demo;
    oc_outcome_of_experiment *outcome;
} comparison;

/* The judge of the finding has seen that these values are unique, and that rounding is not why. */
static bool is_disputed(const comparison *of, oc_role role, int slot)
{
    const oc_finding *finding = of->bench->finding;
    oc_check check = finding->claim.check;
    if (check == OC_CHECK_UNWRITTEN || check == OC_CHECK_DERIVATIVE)
        return true;
    return (check == OC_CHECK_VALUES || check == OC_CHECK_RESULT) && role == finding->claim.role &&
           (role != OC_ROLE_OUTPUT || slot == finding->output);
}

static bool is_comparable(const comparison *of, oc_role role, int slot)
{
    const oc_ruling *ruling = of->bench->ruling;
    return is_disputed(of, role, slot) ||
           (of->bench->is_repeatable && !ruling->has_loose_step &&
            (role == OC_ROLE_OUTPUT ? oc_ruling_promises(ruling, slot)
                                    : !ruling->has_loose_result));
}

static char *draw(const oc_layout *layout, const oc_elements *right, const oc_elements *wrong,
                  int64_t worst, long double slack)
{
    int64_t columns = layout->rank ? layout->size[layout->rank - 1] : 1;
    int64_t shown = columns > MOST_PICTURED ? MOST_PICTURED : MOST_PICTURED / columns * columns;
    int64_t first = worst - worst % shown;
    json_t *cells = json_array();
    for (int64_t i = first; i < MIN(first + shown, right->count); i++) {
        oc_number a = oc_elements_at(right, i), b = oc_elements_at(wrong, i);
        g_autofree char *expected = oc_number_print(a, right->dtype),
                        *observed = oc_number_print(b, wrong->dtype),
                        *position = oc_claim_position(layout, i);
        json_array_append_new(cells, json_pack("[sssb]", position, expected, observed,
                                               !oc_numbers_agree(a, b, right->dtype, slack)));
    }
    json_auto_t *picture = json_pack("{sI sI so}", "columns", (json_int_t)columns, "elements",
                                     (json_int_t)right->count, "cells", cells);
    char *dumped = json_dumps(picture, JSON_COMPACT), *text = g_strdup(dumped);
    free(dumped);
    return text;
}

static bool values_differ(const comparison *of, const oc_output *first, const oc_output *second,
                          bool is_known)
{
    if (!first->dtype)
        return first->number && second->number && is_known &&
               !g_str_equal(first->number, second->number);
    g_autoptr(oc_elements) a = oc_elements_read(first), b = oc_elements_read(second);
    if (!a || !b)
        return false;
    long double epsilon = MAX(oc_dtype_epsilon(a->dtype), oc_dtype_epsilon(b->dtype));
    bool is_sharp = is_known && of->demo->way != OC_WAY_DERIVED;
    long double slack =
        MIN(is_sharp ? ROUNDING_STEPS * epsilon : 1, sqrtl(epsilon)) * MAX(oc_elements_scale(a), 1);
    oc_difference difference = oc_elements_compare(a, b, slack);
    if (difference.count == 0)
        return false;
    const oc_elements *right = of->demo->is_first_wrong ? b : a, *wrong = right == a ? b : a;
    oc_number answer = oc_elements_at(right, difference.worst);
    of->outcome->is_right_answer_finite = isfinite(answer.real) && isfinite(answer.imaginary);
    if (of->demo->way != OC_WAY_DERIVED)
        of->outcome->seen.picture = draw(&first->layout, right, wrong, difference.worst, slack);
    /* A tensor is printed with four decimals, and with dots if it is long. */
    bool is_plain =
        a->count <= MOST_PRINTED_WHOLE && oc_number_distance(oc_elements_at(a, difference.worst),
                                                             oc_elements_at(b, difference.worst)) >
                                              1e-3 * MAX(oc_elements_scale(a), 1);
    of->demo->first_element = is_plain ? OC_WHOLE : (int)MAX(difference.worst - 2, 0);
    return true;
}

static bool show(const comparison *of, oc_showing showing, oc_kind symptom)
{
    of->demo->showing = showing;
    of->demo->symptom = symptom;
    return true;
}

static bool tensors_differ(const comparison *of, oc_role role, const oc_output *first,
                           const oc_output *second)
{
    const oc_demo *demo = of->demo;
    int slot = *demo->pick ? of->bench->picked_slot : first->slot;
    bool is_widened = oc_respelling_family(demo->respelling) == OC_FAMILY_PRECISION;
    if (!first->dtype != !second->dtype)
        return show(of, OC_SHOW_LENGTH, OC_KIND_STRUCTURE);
    if (!oc_metadata_same_size(first, second))
        return show(of, OC_SHOW_SIZE, OC_KIND_SIZE);
    if (g_strcmp0(first->dtype, second->dtype) != 0 && !is_widened)
        return show(of, OC_SHOW_DTYPE, OC_KIND_DTYPE);
    return is_comparable(of, role, slot) &&
           values_differ(of, first, second, is_disputed(of, role, slot)) &&
           show(of, first->dtype ? OC_SHOW_VALUES : OC_SHOW_RESULT,
                of->bench->finding->kind == OC_KIND_UNINITIALIZED ? OC_KIND_UNINITIALIZED
                                                                  : OC_KIND_VALUE);
}

/* The input whose gradient has this index. */
static int find_differentiated(const comparison *of, int index)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(of->bench->c, OC_VALUE_TENSOR);
    g_autoptr(GArray) used = oc_demo_list_inputs(of->bench->c, of->demo->calls);
    guint place = 0;
    for (; place < used->len; place++) {
        const oc_value *input = tensors->pdata[g_array_index(used, guint, place)];
        if (input->tensor->grad && index-- == 0)
            break;
    }
    return (int)place;
}

static bool sharing_differs(const comparison *of, const oc_observation *first,
                            const oc_observation *second)
{
    for (int i = 0; i < first->output_count; i++) {
        const oc_output *a = &first->outputs[i], *b = &second->outputs[i];
        int owner = MIN(a->storage, b->storage);
        if (!a->dtype || oc_layout_is_empty(&a->layout) || a->storage == b->storage ||
            owner >= first->inputs.count)
            continue;
        of->demo->role = OC_ROLE_OUTPUT;
        of->demo->path = oc_leaf_path(first, i);
        of->demo->input = owner;
        return show(of, OC_SHOW_SHARING, OC_KIND_ALIAS);
    }
    return false;
}

bool oc_difference_find(const oc_bench *bench, const oc_observation *first,
                        const oc_observation *second, oc_demo *demo,
                        oc_outcome_of_experiment *outcome)
{
    comparison of = {bench, demo, outcome};
    /* Export returns nothing for None, and a form in place returns nothing at all. */
    if (first->output_count != second->output_count)
        return bench->finding->kind == OC_KIND_STRUCTURE &&
               show(&of, OC_SHOW_LENGTH, OC_KIND_STRUCTURE);
    /* Another form has other inputs, and a transform writes into copies. */
    oc_family family = oc_respelling_family(demo->respelling);
    bool has_same_inputs = family == OC_FAMILY_NONE || family == OC_FAMILY_LAYOUT;
    for (oc_role role = OC_ROLE_OUTPUT; role <= OC_ROLE_GRADIENT; role++) {
        oc_output_list a = oc_observation_list(first, role), b = oc_observation_list(second, role);
        for (int i = 0; i < MIN(a.count, b.count) && (role != OC_ROLE_INPUT || has_same_inputs);
             i++) {
            if (!tensors_differ(&of, role, &a.items[i], &b.items[i]))
                continue;
            demo->role = role;
            demo->path = role == OC_ROLE_OUTPUT ? oc_leaf_path(first, i) : "";
            demo->input = role == OC_ROLE_GRADIENT ? find_differentiated(&of, i) : i;
            return true;
        }
    }
    return bench->finding->kind == OC_KIND_ALIAS && demo->way == OC_WAY_COMPILED &&
           sharing_differs(&of, first, second);
}
