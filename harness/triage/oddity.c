#include "harness/triage/oddity.h"

#include "oracles/lanes/respelling.h"

#include <math.h>
#include <string.h>

enum { SLIGHT = 5, SOME = 15, MUCH = 40, SEVERE = 100, LAST = 1000 };

static bool is_extreme(const oc_value *number)
{
    double size = number->kind <= OC_VALUE_INT ? fabs((double)number->integer)
                                               : hypot(number->real, number->imaginary);
    return !(size <= G_MAXINT32);
}

oc_extremity oc_tensor_extremity(const oc_tensor *tensor)
{
    if (oc_layout_is_empty(&tensor->layout) || (!tensor->fill && !tensor->data))
        return OC_ORDINARY;
    int count = tensor->fill ? 1 : tensor->data->count, extreme = 0;
    for (int i = 0; i < count; i++)
        extreme += is_extreme(tensor->fill ? tensor->fill : tensor->data->items[i]);
    return extreme == 0 ? OC_ORDINARY : extreme < count ? OC_PARTLY_EXTREME : OC_EXTREME;
}

oc_extremity oc_case_extremity(const oc_case *c)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    oc_extremity most = OC_ORDINARY;
    for (guint i = 0; i < tensors->len; i++)
        most = MAX(most, oc_tensor_extremity(((const oc_value *)tensors->pdata[i])->tensor));
    return most;
}

bool oc_case_has_empty_input(const oc_case *c)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR);
    for (guint i = 0; i < tensors->len; i++) {
        const oc_value *input = tensors->pdata[i];
        /* An empty out= is the usual way to ask for a resize. */
        if (oc_layout_is_empty(&input->tensor->layout) && !input->keyword)
            return true;
    }
    return false;
}

static int oddity_of_input(const oc_value *input)
{
    const oc_tensor *tensor = input->tensor;
    oc_dtype dtype = tensor->dtype;
    int of_dtype = dtype == OC_F32 || dtype == OC_I64 || dtype == OC_BOOL ? 0
                   : dtype == OC_F64 || dtype == OC_F16 || dtype == OC_BF16 || dtype == OC_I32
                       ? SLIGHT
                   : dtype < OC_COMMON_DTYPE_COUNT ? SOME
                                                   : MUCH;
    return of_dtype + (tensor->neg ? 2 * SEVERE : 0) + (tensor->conj ? SOME : 0) +
           (oc_layout_may_overlap(&tensor->layout) ? SLIGHT : 0);
}

static int oddity_of_case(const oc_case *c)
{
    g_autoptr(GPtrArray) tensors = oc_case_collect(c, OC_VALUE_TENSOR),
                         lists = oc_case_collect(c, OC_VALUE_LIST);
    int of_inputs = 0, of_lists = 0;
    for (guint i = 0; i < tensors->len; i++)
        of_inputs = MAX(of_inputs, oddity_of_input(tensors->pdata[i]));
    for (guint i = 0; i < lists->len; i++)
        of_lists = ((const oc_value *)lists->pdata[i])->count == 0 ? MUCH : of_lists;
    static const int of_values[] = {[OC_PARTLY_EXTREME] = SEVERE, [OC_EXTREME] = LAST};
    g_autoptr(GPtrArray) complex_numbers = oc_case_collect(c, OC_VALUE_COMPLEX);
    g_auto(GStrv) flags = oc_case_list_flags(c);
    return of_inputs + of_lists + SLIGHT * (int)g_strv_length(flags) +
           (complex_numbers->len ? SOME : 0) + of_values[oc_case_extremity(c)] +
           (oc_case_has_empty_input(c) ? MUCH + SOME : 0);
}

static int oddity_of_respelling(const char *respelling)
{
    static const int by_family[] = {
        [OC_FAMILY_VMAP] = SOME,
        [OC_FAMILY_PRECISION] = MUCH, /* a narrow dtype may be meant to round so */
        [OC_FAMILY_FORWARD] = SOME,
        [OC_FAMILY_REVERSE_OVER_REVERSE] = SOME + SLIGHT,
        [OC_FAMILY_FORWARD_OVER_REVERSE] = MUCH,
        [OC_FAMILY_FORWARD_OVER_FORWARD] = MUCH,
    };
    if (!respelling)
        return 0;
    return by_family[oc_respelling_family(respelling)] +
           (strstr(respelling, "negated") ? 2 * SEVERE : 0) +
           (strstr(respelling, "expanded") ? SLIGHT : 0) +
           (strstr(respelling, "conjugated") ? SOME : 0);
}

static int oddity_of_demo(const oc_demo *demo)
{
    const json_t *calls = json_object_get(demo->calls, "calls");
    bool is_documented = true, has_out = false;
    int options = 0;
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *call = json_array_get(calls, i);
        is_documented &= json_is_true(json_object_get(call, "documented"));
        options += (int)json_object_size(json_object_get(call, "kwargs"));
        has_out |= json_object_get(json_object_get(call, "kwargs"), "out") != NULL;
    }
    /* Wrong values are silent, where a wrong size or dtype soon makes something raise. */
    int of_symptom = demo->symptom == OC_KIND_OVERRUN ? SEVERE /* its script prints nothing amiss */
                     : demo->symptom == OC_KIND_ALIAS ? SOME + SLIGHT
                     : demo->symptom == OC_KIND_VALUE ? 0
                                                      : SLIGHT;
    return of_symptom + MIN(options, SLIGHT) + (is_documented ? 0 : SEVERE) +
           (has_out || demo->other_calls ? SOME : 0) + (demo->way == OC_WAY_EXPORTED ? SLIGHT : 0);
}

int oc_oddity(const oc_finding *finding, const oc_case *c, const oc_demo *demo)
{
    return oddity_of_case(c) + oddity_of_respelling(finding->claim.respelling) +
           (demo ? oddity_of_demo(demo) : 0) + (finding->contract == OC_CONTRACT_IN ? 0 : MUCH) +
           (g_strcmp0(finding->at_fault, OC_FAULT_UNKNOWN) == 0 ? MUCH : 0);
}
