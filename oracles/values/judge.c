#include "oracles/values/judge.h"

#include "oracles/metadata.h"
#include "oracles/values/closeness.h"
#include "oracles/wording.h"

#include <inttypes.h>
#include <math.h>

/* What a sum of a few terms may lose, in units of the last place of its largest. */
enum { ROUNDING_STEPS = 64 };

/* One tensor that every run of the case has. */
typedef struct {
    oc_role role;
    int index;
    const char *uniqueness; /* as a rule's `values` */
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

static const char *uniqueness_of(const oc_ruling *ruling, const oc_observation *real, oc_role role,
                                 int index)
{
    if (ruling->has_loose_step || oc_observation_fact(real, "drew"))
        return "unspecified";
    if (role != OC_ROLE_OUTPUT)
        return ruling->has_loose_result ? "unspecified" : "exact";
    int slot = real->outputs[index].slot, first = index;
    while (first > 0 && real->outputs[first - 1].slot == slot)
        first--;
    const oc_term *output = oc_ruling_output(ruling, slot, index - first);
    return output ? oc_output_uniqueness(output) : "exact";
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
    oc_hearing *hearing;
    const oc_request *claim;
    const oc_observation *real, *claimed;
} dispute;

static bool is_rounding(const dispute *d, place at, const oc_elements *real,
                        const oc_elements *claimed)
{
    g_autoptr(oc_case) wide = in_float64(d->claim->c);
    oc_request wide_claim = *d->claim;
    wide_claim.c = wide;
    oc_request wide_eager = oc_eager_request(&wide_claim);
    const oc_observation *wide_real = wide ? oc_hearing_observe(d->hearing, &wide_eager) : NULL;
    g_autoptr(oc_elements) exact = wide ? read_at(wide_real, at, tensor_at(d->real, at)) : NULL;
    if (!exact)
        return agree_at(d->real, d->claimed, at, ROUNDING_STEPS);
    if (oc_equally_far(real, claimed, exact))
        return true;
    /* Eager may have been lucky. A small error that float64 does not repeat is rounding too. */
    return agree_at(d->real, d->claimed, at, 0) &&
           agree_at(wide_real, oc_hearing_observe(d->hearing, &wide_claim), at, ROUNDING_STEPS);
}

/* Catches uninitialised memory in operators whose rule, if they have one, does not mention it. */
static bool eager_repeats_itself(const dispute *d, place at)
{
    oc_request again = oc_eager_request(d->claim);
    again.has_other_luck = true;
    const oc_observation *other = oc_hearing_observe(d->hearing, &again);
    return other->outcome != OC_RETURNED || agree_at(d->real, other, at, ROUNDING_STEPS);
}

static char *print_element(const oc_output *tensor, place at, const oc_elements *elements,
                           int64_t index)
{
    g_autofree char *number = oc_number_print(elements->items[index], elements->dtype);
    if (g_str_equal(at.uniqueness, "any_order"))
        return g_strdup_printf(OC_SAYS_SORTED_ELEMENT, number, index);
    const oc_layout *layout = &tensor->layout;
    g_autofree int64_t *coordinates = g_new(int64_t, layout->rank);
    for (int dim = layout->rank - 1; dim >= 0; index /= layout->size[dim--])
        coordinates[dim] = index % layout->size[dim];
    g_autoptr(GString) where = g_string_new(NULL);
    oc_ints_print(where, coordinates, layout->rank);
    g_autofree char *element = g_strdup_printf(
        g_str_equal(at.uniqueness, "magnitude") ? OC_SAYS_MAGNITUDE : OC_SAYS_ELEMENT, number,
        where->str);
    if (at.role == OC_ROLE_OUTPUT)
        return g_steal_pointer(&element);
    return g_strdup_printf(at.role == OC_ROLE_INPUT ? OC_SAYS_OF_INPUT : OC_SAYS_OF_GRADIENT,
                           element, at.index);
}

static void judge_tensor(const dispute *d, place at, oc_opinion *opinion)
{
    const oc_output *tensor = tensor_at(d->real, at), *other = tensor_at(d->claimed, at);
    if (!other || !tensor->dtype || g_strcmp0(tensor->dtype, other->dtype) != 0)
        return;
    g_autoptr(oc_elements) real = read_at(d->real, at, tensor);
    g_autoptr(oc_elements) claimed = read_at(d->claimed, at, tensor);
    if (!real || !claimed) {
        if (oc_metadata_same_size(tensor, other) && !oc_layout_is_empty(&tensor->layout))
            oc_opinion_note_skip(opinion, "the values cannot be read", oc_output_print(tensor));
        return;
    }
    oc_difference difference = oc_elements_compare(real, claimed, granted_slack(at));
    if (difference.count == 0 || is_rounding(d, at, real, claimed))
        return;
    if (!eager_repeats_itself(d, at)) {
        oc_opinion_note_skip(opinion, "eager's own values vary", oc_output_print(tensor));
        return;
    }
    oc_finding *finding = oc_findings_add(opinion->findings, OC_KIND_VALUE,
                                          at.role == OC_ROLE_OUTPUT ? tensor->slot : OC_NO_OUTPUT,
                                          print_element(tensor, at, real, difference.worst),
                                          print_element(tensor, at, claimed, difference.worst));
    finding->detail =
        g_strdup_printf("%" PRId64 " of %" PRId64 " elements differ; this is the worst.",
                        difference.count, real->count);
}

static bool is_an_output(const oc_observation *observation, const oc_output *input)
{
    for (int i = 0; i < observation->output_count; i++) {
        const oc_output *output = &observation->outputs[i];
        if (output->dtype && output->storage == input->storage &&
            oc_metadata_same_size(output, input))
            return true;
    }
    return false;
}

/* Numbers such as strides and versions may rightly differ; those that come from data may not. */
static void judge_numbers(const dispute *d, oc_opinion *opinion)
{
    const oc_op *op = oc_hearing_last_op(d->hearing, d->claim);
    for (int i = 0; op && oc_op_has_tag(op, "data_dependent_output") && i < d->real->output_count;
         i++) {
        const char *real = d->real->outputs[i].number, *claimed = d->claimed->outputs[i].number;
        if (d->hearing->calls->len == 1 && real && claimed && !g_str_equal(real, claimed))
            oc_findings_add(opinion->findings, OC_KIND_VALUE, d->real->outputs[i].slot,
                            g_strdup(real), g_strdup(claimed));
    }
}

void oc_judge_values(oc_hearing *hearing, const oc_request *claim, const oc_observation *real,
                     const oc_observation *claimed, oc_opinion *opinion)
{
    const oc_ruling *ruling = oc_hearing_ruling(hearing, claim);
    if (oc_ruling_refuses(ruling))
        return; /* nothing is promised of the result */
    dispute d = {hearing, claim, real, claimed};
    judge_numbers(&d, opinion);
    /* A wrong output makes wrong gradients, which are no news. */
    for (oc_role role = OC_ROLE_OUTPUT; role <= OC_ROLE_GRADIENT; role++) {
        oc_output_list list = oc_observation_list(real, role);
        bool is_news = role == OC_ROLE_OUTPUT || opinion->findings->len == 0;
        for (int i = 0; is_news && i < list.count; i++) {
            place at = {role, i, uniqueness_of(ruling, real, role, i)};
            if (!g_str_equal(at.uniqueness, "unspecified") &&
                (role != OC_ROLE_INPUT || !is_an_output(real, &list.items[i])))
                judge_tensor(&d, at, opinion);
        }
    }
}

bool oc_values_roughly_agree(const oc_ruling *ruling, const oc_observation *real,
                             const oc_observation *claimed)
{
    for (int i = 0; i < real->output_count; i++) {
        place at = {OC_ROLE_OUTPUT, i, uniqueness_of(ruling, real, OC_ROLE_OUTPUT, i)};
        if (real->outputs[i].bytes && real->outputs[i].element_bytes &&
            !g_str_equal(at.uniqueness, "unspecified") && !agree_at(real, claimed, at, 0))
            return false;
    }
    return true;
}
